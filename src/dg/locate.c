/* Finds the cells in which points lie, in the geometry that the discretisation has. */
#include "dg/locate.h"

#include "base/lagrange.h"
#include "base/text.h"
#include "linalg/vector.h"
#include "mesh/locate.h"

struct geometry {
    const elstar_dg *dg;
    double *coordinates;       /* [cell][axis][node] */
    struct cell_place *places; /* [cell] */
    point_location *points;    /* [point] */
    cell_function function;
};

static void geometry_clear(struct geometry *self)
{
    free(self->coordinates);
    free(self->places);
    free(self->points);
    cell_function_clear(&self->function);
}

static elstar_status geometry_begin(struct geometry *self, int point_count)
{
    const elstar_dg *dg = self->dg;
    const int64_t length = dg->precise_coordinates->layout->length;
    TRY(ALLOCATE(self->coordinates, length));
    TRY(faces_place_cells(dg->cells, &self->places));
    TRY(ALLOCATE(self->points, point_count));
    TRY(elstar_vector_read(dg->precise_coordinates, length, self->coordinates));
    return cell_function_begin(&self->function,
                               cell_shape_of(ELSTAR_TENSOR, dg->law.plan.dimension),
                               ELSTAR_GAUSS_LOBATTO, dg->law.plan.nodes - 1);
}

static const cell_function *load_cell(void *data, int64_t cell)
{
    struct geometry *self = data;
    const int dimension = self->dg->law.plan.dimension, nodes = self->dg->nodes_per_cell;
    for (int node = 0; node < nodes; node++)
        for (int axis = 0; axis < dimension; axis++)
            self->function.values[node].x[axis] =
                self->coordinates[(cell * dimension + axis) * nodes + node];
    cell_function_update(&self->function);
    return &self->function;
}

static int64_t number_cell(void *data, int64_t cell)
{
    return partition_cell_number(((const struct geometry *)data)->dg->cells, cell);
}

/* A direction that the cell lacks has only the factor 1. */
static struct location tabulate(const struct geometry *self, const double *abscissae,
                                point_location found)
{
    const struct dg_plan *plan = &self->dg->law.plan;
    if (found.cell < 0)
        return (struct location){.batch = -1};
    struct location result = {self->places[found.cell].batch,
                              {{{1}, {1}, {1}}, self->places[found.cell].index}};
    for (int d = 0; d < plan->dimension; d++)
        lagrange_evaluate(plan->nodes, abscissae, 1, (double[]){2 * found.reference.x[d] - 1},
                          result.probe.factors[d], NULL);
    return result;
}

elstar_status dg_locate(const elstar_dg *dg, int count, const double *points,
                        struct location *locations)
{
    const struct dg_plan *plan = &dg->law.plan;
    __attribute__((cleanup(geometry_clear))) struct geometry self = {.dg = dg};
    TRY_TOGETHER(dg->runtime->team, geometry_begin(&self, count));
    const cell_source cells = {.team = dg->runtime->team,
                               .axes = plan->dimension,
                               .count = dg->cells->cell_count,
                               .rounding = 5e-6, /* enough for single precision */
                               .data = &self,
                               .load = load_cell,
                               .number = number_cell};
    int64_t lost = -1;
    TRY(locate_points(&cells, count, points, self.points, &lost));
    char place[PLACE_BYTES];
    text_of_place(plan->dimension, &points[MAX(lost, 0) * plan->dimension], PLACE_DIGITS, place);
    REQUIRE(lost < 0, "DG: the probe at %s lies outside the mesh", place);
    double abscissae[DG_MOST_NODES];
    TRY(elstar_rule_evaluate(ELSTAR_GAUSS_LOBATTO, plan->nodes, abscissae, NULL));
    for (int p = 0; p < count; p++)
        locations[p] = tabulate(&self, abscissae, self.points[p]);
    return ELSTAR_OK;
}
