/* Samples a DG solution for ParaView. */
#include <inttypes.h>
#include <math.h>

#include "cell/interpolation.h"
#include "dg/dg.h"
#include "io/vtk.h"
#include "linalg/vector.h"

struct output {
    const elstar_dg *dg;
    const elstar_dg_output_field *fields;
};

static int64_t node_count(const elstar_dg *dg)
{
    return dg->cells->cell_count * dg->nodes_per_cell;
}

static double least_of(int64_t count, const double *values)
{
    double least = values[0];
    for (int64_t n = 1; n < count; n++)
        least = MIN(least, values[n]);
    return least;
}

/* Beside a shock, the polynomial through positive nodes can dip below zero between them. The cell's
 * samples then get the least of its nodal values as a lower bound. */
static double lower_bound(double least_node, double least_sample)
{
    return least_node >= 0 && least_sample <= 0 ? least_node : -INFINITY;
}

static elstar_status sample(const void *data, int array, double *samples)
{
    const struct output *output = data;
    const elstar_dg *dg = output->dg;
    const int dimension = dg->law.plan.dimension;
    const elstar_dg_output_field field =
        array == VTK_POINTS
            ? (elstar_dg_output_field){.vector = dg->precise_coordinates, .components = dimension}
            : output->fields[array];
    const elstar_layout *layout = field.vector->layout;
    const int64_t nodes = dg->nodes_per_cell;
    const bool has_strides = layout->kind == LAYOUT_STRIDED && layout->node_count == nodes &&
                             layout->partition == dg->cells;
    const int64_t node_stride = has_strides ? layout->node_stride : 1;
    const int64_t component_stride = has_strides ? layout->component_stride : nodes;
    const int64_t cell_stride =
        has_strides ? layout->element_stride : layout->length / MAX(1, dg->cells->cell_count);
    SCOPED double *values = NULL, *work = NULL;
    TRY(ALLOCATE(values, layout->length));
    TRY(elstar_vector_read(field.vector, layout->length, values));
    TRY(ALLOCATE(work, 2 * nodes));
    const int degree = dg->law.plan.nodes - 1;
    SCOPED_OBJECT interpolation *map = NULL;
    TRY(interpolation_between_nodes(cell_shape_of(ELSTAR_TENSOR, dimension), ELSTAR_GAUSS_LOBATTO,
                                    degree, ELSTAR_UNIFORM, degree, &map));
    for (int64_t cell = 0; cell < dg->cells->cell_count; cell++)
        for (int c = 0; c < field.components; c++) {
            for (int64_t n = 0; n < nodes; n++)
                work[n] = values[cell * cell_stride +
                                 (field.first_component + c) * component_stride + n * node_stride];
            const double least = least_of(nodes, work);
            const double *result = interpolation_apply(map, 1, work, work + nodes);
            const double bound =
                array == VTK_POINTS ? -INFINITY : lower_bound(least, least_of(nodes, result));
            for (int64_t n = 0; n < nodes; n++)
                samples[(cell * nodes + n) * field.components + c] =
                    result[n] < bound ? bound : result[n];
        }
    return ELSTAR_OK;
}

static elstar_status check_field(const elstar_dg *dg, const elstar_dg_output_field *field, int f)
{
    REQUIRE(field->name && field->vector, "output field %d needs a name and a vector", f);
    if (dg->cells->cell_count == 0)
        return ELSTAR_OK;
    const int64_t length = field->vector->layout->length, all = length / node_count(dg);
    REQUIRE(length % node_count(dg) == 0,
            "output field \"%s\" has %" PRId64 " values, which is no multiple of the %" PRId64
            " nodes",
            field->name, length, node_count(dg));
    REQUIRE(
        field->first_component >= 0 && field->components > 0 &&
            field->components <= all - field->first_component,
        "output field \"%s\" takes %d components from number %d on, and its vector has %" PRId64,
        field->name, field->components, field->first_component, all);
    return ELSTAR_OK;
}

elstar_status elstar_dg_write_vtu(elstar_dg *dg, const char *path, int field_count,
                                  const elstar_dg_output_field *const *fields)
{
    REQUIRE_GIVEN(dg);
    REQUIRE_GIVEN(path);
    REQUIRE(field_count == 0 || (field_count > 0 && fields),
            "%s: `field_count` is %d, which needs to be that of `fields`", __func__, field_count);
    SCOPED elstar_dg_output_field *given = NULL;
    SCOPED vtk_array *arrays = NULL;
    TRY(ALLOCATE(given, field_count));
    TRY(ALLOCATE(arrays, field_count));
    for (int f = 0; f < field_count; f++) {
        TRY(OPTIONS_READ(given[f], fields[f]));
        given[f].components = given[f].components ? given[f].components : 1;
        TRY_TOGETHER(dg->runtime->team, check_field(dg, &given[f], f));
        arrays[f] = (vtk_array){given[f].name, given[f].components};
    }
    return vtk_write(path, &(vtk_grid){.team = dg->runtime->team,
                                       .dimension = dg->law.plan.dimension,
                                       .axes = dg->law.plan.dimension,
                                       .degree = dg->law.plan.nodes - 1,
                                       .place = dg->place,
                                       .cell_count = dg->cells->cell_count,
                                       .array_count = field_count,
                                       .arrays = arrays,
                                       .sample = sample,
                                       .data = &(struct output){dg, given}});
}
