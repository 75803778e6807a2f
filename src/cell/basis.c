/* The bases of the reference cells. */
#include "cell/basis.h"

#include "cell/factor.h"

void cell_points_clear(cell_points *self)
{
    for (int f = 0; f < 3; f++)
        point_set_clear(&self->factors[f]);
}

elstar_status cell_points_of_exactness(const cell_shape *shape, int exactness, cell_points *self)
{
    *self = (cell_points){.shape = shape, .rule = ELSTAR_GAUSS, .count = 1};
    for (int f = 0; f < shape->factor_count; self->count *= self->factors[f++].count)
        TRY(shape->kind == CELL_PYRAMID
                ? pyramid_quadrature(exactness, &self->factors[f])
                : simplex_quadrature(shape->factors[f], exactness, &self->factors[f]));
    return ELSTAR_OK;
}

/* The weights grow linearly with the height, such that their centre is the centroid, at -1/2. */
static void weigh_pyramid_nodes(point_set *nodes)
{
    double mean = 0, spread = 0;
    for (int i = 0; i < nodes->count; i++)
        mean += nodes->points[3 * i + 2] / nodes->count;
    for (int i = 0; i < nodes->count; i++)
        spread += (nodes->points[3 * i + 2] - mean) * (nodes->points[3 * i + 2] - mean);
    const double rate = nodes->count > 1 ? (-0.5 - mean) / spread : 0;
    for (int i = 0; i < nodes->count; i++)
        nodes->weights[i] =
            PYRAMID_MEASURE * (1.0 / nodes->count + rate * (nodes->points[3 * i + 2] - mean));
}

elstar_status cell_points_of_rule(const cell_shape *shape, elstar_rule rule, int width,
                                  cell_points *self)
{
    *self = (cell_points){.shape = shape, .rule = rule, .count = cell_node_count(shape, width - 1)};
    for (int f = 0; f < shape->factor_count; f++) {
        const int dimension = shape->factors[f];
        point_set *own = &self->factors[f];
        TRY(point_set_allocate(own, dimension, factor_node_count(shape, f, width - 1)));
        const bool has_weights = dimension == 1 && rule != ELSTAR_UNIFORM;
        TRY(has_weights ? elstar_rule_evaluate(rule, width, own->points, own->weights)
                        : factor_nodes(shape, f, rule, width - 1, own->points));
        for (int i = 0; !has_weights && i < own->count; i++)
            own->weights[i] = simplex_measure(dimension) / own->count;
    }
    if (shape->kind == CELL_PYRAMID)
        weigh_pyramid_nodes(&self->factors[0]);
    return ELSTAR_OK;
}

/* `*table` gets [derivative][point][node]: the values, and then the gradient. */
static elstar_status tabulate_factor(const cell_points *points, int f, elstar_rule node_rule,
                                     int degree, double **table)
{
    const int dimension = points->shape->factors[f];
    const point_set *own = &points->factors[f];
    const int size = own->count * factor_node_count(points->shape, f, degree);
    TRY(ALLOCATE(*table, (dimension + 1) * size));
    return factor_lagrange(points->shape, f, node_rule, degree, own->count, own->points, *table,
                           *table + size);
}

static elstar_status create_tensor(elstar_runtime *runtime, const cell_points *points,
                                   elstar_rule node_rule, int degree, elstar_basis **basis)
{
    /* The end of a line counts as a line with one node and one point. */
    static const double one = 1, zero = 0;
    elstar_basis_options options = {.size = sizeof options,
                                    .dimension = 1,
                                    .nodes = 1,
                                    .points = 1,
                                    .values = &one,
                                    .derivatives = &zero,
                                    .weights = &one};
    /* It is given by its rules and not by matrices, so that it serves at arbitrary points too. */
    if (points->shape->dimension > 0)
        options = (elstar_basis_options){.size = sizeof options,
                                         .dimension = points->shape->dimension,
                                         .nodes = degree + 1,
                                         .points = points->factors[0].count,
                                         .node_rule = node_rule,
                                         .quadrature = points->rule};
    return elstar_basis_create(runtime, &options, basis);
}

/* Equally spaced points are no quadrature of elstar_basis_create(), so it gets the matrices. */
static elstar_status create_tensor_at_uniform(elstar_runtime *runtime, const cell_points *points,
                                              elstar_rule node_rule, int degree,
                                              elstar_basis **basis)
{
    const point_set *line = &points->factors[0];
    SCOPED double *table = NULL;
    TRY(tabulate_factor(points, 0, node_rule, degree, &table));
    return elstar_basis_create(
        runtime,
        ELSTAR_OPTIONS(elstar_basis_options, .dimension = points->shape->dimension,
                       .nodes = degree + 1, .points = line->count, .values = table,
                       .derivatives = &table[line->count * (degree + 1)], .weights = line->weights),
        basis);
}

/* Multiplies out the factors' tables and weights. */
static elstar_status tabulate_product(const cell_points *points, elstar_rule node_rule, int degree,
                                      double *table, double *weights)
{
    const cell_shape *shape = points->shape;
    const int nodes = cell_node_count(shape, degree);
    int first_direction = 1, node_stride = 1, point_stride = 1;
    for (int f = 0; f < shape->factor_count; first_direction += shape->factors[f++]) {
        const point_set *own = &points->factors[f];
        const int own_nodes = factor_node_count(shape, f, degree);
        SCOPED double *factor = NULL;
        TRY(tabulate_factor(points, f, node_rule, degree, &factor));
        for (int q = 0; q < points->count; q++) {
            const int own_point = q / point_stride % own->count;
            weights[q] = (f > 0 ? weights[q] : 1) * own->weights[own_point];
            for (int d = 0; d <= shape->dimension; d++) {
                const bool inside = d >= first_direction && d < first_direction + shape->factors[f];
                const int derivative = inside ? d - first_direction + 1 : 0;
                const double *from = &factor[(derivative * own->count + own_point) * own_nodes];
                double *row = &table[(d * points->count + q) * nodes];
                for (int n = 0; n < nodes; n++)
                    row[n] = (f > 0 ? row[n] : 1) * from[n / node_stride % own_nodes];
            }
        }
        node_stride *= own_nodes;
        point_stride *= own->count;
    }
    return ELSTAR_OK;
}

elstar_status cell_basis_create(elstar_runtime *runtime, const cell_points *points,
                                elstar_rule node_rule, int degree, elstar_basis **basis)
{
    const cell_shape *shape = points->shape;
    if (shape->family == ELSTAR_TENSOR)
        return points->rule == ELSTAR_UNIFORM && shape->dimension > 0
                   ? create_tensor_at_uniform(runtime, points, node_rule, degree, basis)
                   : create_tensor(runtime, points, node_rule, degree, basis);
    const int nodes = cell_node_count(shape, degree);
    SCOPED double *table = NULL, *weights = NULL;
    TRY(ALLOCATE(table, (shape->dimension + 1) * points->count * nodes));
    TRY(ALLOCATE(weights, points->count));
    TRY(tabulate_product(points, node_rule, degree, table, weights));
    return elstar_basis_create_dense(
        runtime,
        ELSTAR_OPTIONS(elstar_dense_basis_options, .dimension = shape->dimension, .nodes = nodes,
                       .points = points->count, .values = table,
                       .gradients = &table[points->count * nodes], .weights = weights),
        basis);
}
