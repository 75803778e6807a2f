/* Places the nodes of a DG discretisation, and finds their metric terms. */
#include <inttypes.h>
#include <math.h>

#include "base/lagrange.h"
#include "cell/interpolation.h"
#include "dg/dg.h"
#include "linalg/vector.h"

elstar_status dg_create_layout(const elstar_dg *dg, int components, elstar_precision precision,
                               elstar_layout **layout)
{
    const elstar_strided_options options = {
        .nodes_per_element = dg->nodes_per_cell, .components = components, .precision = precision};
    return layout_create_strided(dg->cells, &options, layout);
}

static elstar_status create_vector(const elstar_dg *dg, int components, elstar_precision precision,
                                   elstar_vector **vector)
{
    SCOPED_OBJECT elstar_layout *layout = NULL;
    TRY(dg_create_layout(dg, components, precision, &layout));
    return vector_new(layout, vector);
}

static elstar_status create_coordinates(const elstar_dg *dg, elstar_precision precision,
                                        const double *coordinates, elstar_vector **vector)
{
    TRY(create_vector(dg, dg->law.plan.dimension, precision, vector));
    return elstar_vector_write(*vector, (*vector)->layout->length, coordinates);
}

/* Fills coordinates[cell][axis][node]. */
static elstar_status place_nodes(const elstar_dg *dg, const elstar_mesh *mesh,
                                 const elstar_dg_options *given, double *coordinates)
{
    const int64_t d = mesh->dimension, nodes = dg->nodes_per_cell;
    const int64_t length = MAX(nodes, mesh->nodes_per_cell) * d;
    SCOPED_OBJECT interpolation *map = NULL;
    TRY(interpolation_between_nodes(mesh->blocks[ELSTAR_TENSOR].shape, ELSTAR_UNIFORM, mesh->order,
                                    ELSTAR_GAUSS_LOBATTO, given->degree, &map));
    SCOPED double *work = NULL;
    TRY(ALLOCATE(work, 2 * length));
    for (int64_t cell = 0; cell < mesh->cell_count; cell++) {
        mesh_cell_points(mesh, cell, work);
        const double *points = interpolation_apply(map, mesh->dimension, work, work + length);
        for (int64_t node = 0; node < nodes; node++) {
            double point[3] = {0};
            for (int axis = 0; axis < d; axis++)
                point[axis] = points[node * d + axis];
            if (given->map)
                given->map(given->data, point);
            for (int axis = 0; axis < d; axis++)
                coordinates[(cell * d + axis) * nodes + node] = point[axis];
        }
    }
    return ELSTAR_OK;
}

static bool lies_far_from_origin(const elstar_dg *dg, const double *coordinates)
{
    const int d = dg->law.plan.dimension;
    double bounds[3][2] = {{-INFINITY, -INFINITY}, {-INFINITY, -INFINITY}, {-INFINITY, -INFINITY}};
    for (int64_t row = 0; row < dg->cells->cell_count * d; row++)
        for (int node = 0; node < dg->nodes_per_cell; node++) {
            const double x = coordinates[row * dg->nodes_per_cell + node];
            bounds[row % d][0] = MAX(bounds[row % d][0], -x);
            bounds[row % d][1] = MAX(bounds[row % d][1], x);
        }
    double reach = 0, width = 0;
    for (int axis = 0; axis < d; axis++) {
        team_reduce(dg->runtime->team, ELSTAR_REDUCE_MAX, 2, bounds[axis]);
        reach = fmax(reach, fmax(bounds[axis][0], bounds[axis][1]));
        width = fmax(width, bounds[axis][0] + bounds[axis][1]);
    }
    return reach > 64 * width;
}

/* The metric terms do not depend on where a cell lies, and at the origin its shape has all the
 * digits. */
static void centre_cells(const elstar_dg *dg, double *coordinates)
{
    const int nodes = dg->nodes_per_cell;
    for (int64_t row = 0; row < dg->cells->cell_count * dg->law.plan.dimension; row++) {
        double *x = &coordinates[row * nodes];
        const double centre = (x[0] + x[nodes - 1]) / 2;
        for (int node = 0; node < nodes; node++)
            x[node] -= centre;
    }
}

static elstar_status create_metrics(elstar_dg *dg)
{
    const struct dg_plan *plan = &dg->law.plan;
    TRY(create_vector(dg, plan->dimension * plan->dimension, plan->precision, &dg->metrics));
    return create_vector(dg, 1, plan->precision, &dg->inverse_jacobian);
}

/* Along a line the metric term is 1, and J is dx/dξ. */
static elstar_status measure_segments(const elstar_dg *dg, const double *coordinates)
{
    const int64_t n = dg->nodes_per_cell, length = dg->cells->cell_count * n;
    double nodes[DG_MOST_NODES], values[DG_MOST_NODES * DG_MOST_NODES];
    double d[DG_MOST_NODES * DG_MOST_NODES];
    SCOPED double *inverses = NULL;
    TRY(ALLOCATE(inverses, length));
    TRY(elstar_rule_evaluate(ELSTAR_GAUSS_LOBATTO, (int)n, nodes, NULL));
    lagrange_evaluate((int)n, nodes, (int)n, nodes, values, d);
    for (int64_t k = 0; k < length; k++) {
        double jacobian = 0;
        for (int64_t m = 0; m < n; m++)
            jacobian += d[k % n * n + m] * (coordinates[k - k % n + m] - coordinates[k]);
        if (!(jacobian > 0 && isfinite(jacobian)))
            return FAIL(ELSTAR_ERROR_MESH, "DG: cell %" PRId64 " is folded at x = %g",
                        partition_cell_number(dg->cells, k / n), coordinates[k]);
        inverses[k] = 1 / jacobian;
    }
    TRY(elstar_vector_fill(dg->metrics, 1));
    return elstar_vector_write(dg->inverse_jacobian, length, inverses);
}

elstar_status dg_create_geometry(elstar_dg *dg, const elstar_mesh *mesh,
                                 const elstar_dg_options *given)
{
    const int d = mesh->dimension;
    const bool is_single = given->precision == ELSTAR_SINGLE;
    SCOPED double *coordinates = NULL;
    TRY(ALLOCATE(coordinates, mesh->cell_count * d * dg->nodes_per_cell));
    TRY(place_nodes(dg, mesh, given, coordinates));
    dg_fingerprint_shape(dg, coordinates);
    TRY(create_coordinates(dg, given->precision, coordinates, &dg->coordinates));
    if (is_single && lies_far_from_origin(dg, coordinates))
        TRY(create_coordinates(dg, ELSTAR_DOUBLE, coordinates, &dg->precise_coordinates));
    else
        dg->precise_coordinates = object_retain(dg->coordinates);
    if (d == 1) {
        TRY(create_metrics(dg));
        return team_agree(dg->runtime->team, measure_segments(dg, coordinates));
    }
    SCOPED_OBJECT elstar_vector *centred = NULL;
    if (is_single) {
        centre_cells(dg, coordinates);
        TRY(create_coordinates(dg, ELSTAR_SINGLE, coordinates, &centred));
    }
    free(TAKE(coordinates));
    TRY(create_metrics(dg));
    return elstar_geometry_compute(ELSTAR_OPTIONS(elstar_geometry_options, .cells = dg->cells,
                                                  .dimension = d, .degree = given->degree,
                                                  .metrics = dg->metrics,
                                                  .inverse_jacobian = dg->inverse_jacobian),
                                   centred ? centred : dg->coordinates);
}
