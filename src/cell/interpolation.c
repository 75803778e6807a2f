/* Linear maps between the nodes of a cell, applied one factor at a time. */
#include "cell/interpolation.h"

#include "cell/factor.h"
#include "cell/split.h"

static void interpolation_clear(void *self)
{
    for (int f = 0; f < 3; f++)
        free(((interpolation *)self)->factors[f].weights);
}

static elstar_status allocate(const cell_shape *shape, int from_degree, int to_degree,
                              interpolation **result)
{
    TRY(OBJECT_CREATE(*result, interpolation_clear));
    (*result)->factor_count = shape->factor_count;
    for (int f = 0; f < shape->factor_count; f++) {
        struct factor_matrix *matrix = &(*result)->factors[f];
        matrix->from = factor_node_count(shape, f, from_degree);
        matrix->to = factor_node_count(shape, f, to_degree);
        TRY(ALLOCATE(matrix->weights, matrix->from * matrix->to));
    }
    return ELSTAR_OK;
}

elstar_status interpolation_between_nodes(const cell_shape *shape, elstar_rule from_rule,
                                          int from_degree, elstar_rule to_rule, int to_degree,
                                          interpolation **result)
{
    SCOPED_OBJECT interpolation *self = NULL;
    TRY(allocate(shape, from_degree, to_degree, &self));
    for (int f = 0; f < shape->factor_count; f++) {
        const struct factor_matrix *matrix = &self->factors[f];
        SCOPED double *points = NULL;
        TRY(ALLOCATE(points, matrix->to * shape->factors[f]));
        TRY(factor_nodes(shape, f, to_rule, to_degree, points));
        TRY(factor_lagrange(shape, f, from_rule, from_degree, matrix->to, points, matrix->weights,
                            NULL));
    }
    *result = TAKE(self);
    return ELSTAR_OK;
}

elstar_status interpolation_to_bezier(const cell_shape *shape, int degree, interpolation **result)
{
    SCOPED_OBJECT interpolation *self = NULL;
    TRY(allocate(shape, degree, degree, &self));
    for (int f = 0; f < shape->factor_count; f++)
        TRY(factor_to_bezier(shape, f, degree, self->factors[f].weights));
    *result = TAKE(self);
    return ELSTAR_OK;
}

/* The child's nodes lie on its parent's lattice of twice the degree. */
static elstar_status tabulate_child(const cell_shape *factor, int degree, int child,
                                    struct factor_matrix *matrix)
{
    const cell_split halves = cell_halves(factor);
    const int dimension = factor->dimension;
    const int count = matrix->to = cell_node_count(halves.shapes[child], degree);
    SCOPED double *points = NULL;
    TRY(ALLOCATE(points, count * dimension));
    for (int node = 0; node < count; node++) {
        int at[3];
        split_node_place(&halves, child, degree, node, at);
        for (int d = 0; d < dimension; d++)
            points[node * dimension + d] = (double)(at[d] - degree) / degree;
    }
    return factor_lagrange(factor, 0, ELSTAR_UNIFORM, degree, count, points, matrix->weights, NULL);
}

elstar_status interpolation_to_child(const cell_shape *shape, int degree, int child, bool bezier,
                                     interpolation **result)
{
    SCOPED_OBJECT interpolation *self = NULL;
    TRY(allocate(shape, degree, degree, &self));
    if (shape->kind == CELL_PYRAMID)
        TRY(tabulate_child(shape, degree, child, &self->factors[0]));
    for (int f = 0; shape->kind != CELL_PYRAMID && f < shape->factor_count;
         child >>= shape->factors[f++]) {
        const int dimension = shape->factors[f], own = child % (1 << dimension);
        struct factor_matrix *matrix = &self->factors[f];
        TRY(bezier ? simplex_bezier_piece(dimension, degree, simplex_half(dimension, own),
                                          matrix->weights)
                   : tabulate_child(cell_shape_of(ELSTAR_SIMPLEX, dimension), degree, own, matrix));
    }
    *result = TAKE(self);
    return ELSTAR_OK;
}

/* in[line][from][inner] gives out[line][to][inner]. Summing differences from the value with the
 * largest weight is what keeps constants and common nodes exact. */
static void interpolate_lines(const struct factor_matrix *matrix, int64_t lines, int64_t inner,
                              const double *restrict in, double *restrict out)
{
    for (int64_t to = 0; to < matrix->to; to++) {
        const double *weights = &matrix->weights[to * matrix->from];
        int pivot = 0;
        for (int from = 1; from < matrix->from; from++)
            pivot = weights[from] > weights[pivot] ? from : pivot;
        for (int64_t line = 0; line < lines; line++)
            for (int64_t i = 0; i < inner; i++) {
                const double *values = &in[line * matrix->from * inner + i];
                const double base = values[pivot * inner];
                double sum = 0;
                for (int from = 0; from < matrix->from; from++)
                    sum += weights[from] * (values[from * inner] - base);
                out[(line * matrix->to + to) * inner + i] = base + sum;
            }
    }
}

double *interpolation_apply(const interpolation *self, int components, double *values,
                            double *scratch)
{
    int64_t inner = components;
    for (int f = 0; f < self->factor_count; f++) {
        int64_t lines = 1;
        for (int later = f + 1; later < self->factor_count; later++)
            lines *= self->factors[later].from;
        interpolate_lines(&self->factors[f], lines, inner, values, scratch);
        inner *= self->factors[f].to;
        double *const result = scratch;
        scratch = values;
        values = result;
    }
    return values;
}
