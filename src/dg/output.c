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
    interpolation *map;
    /* Of the selected array: */
    elstar_dg_output_field field;
    bool keeps_sign;
    double *values;
    int64_t node_stride, component_stride, cell_stride;
};

static void output_clear(struct output *self)
{
    object_release(self->map);
    free(self->values);
}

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

static elstar_status select_array(void *data, int array)
{
    struct output *self = data;
    const elstar_dg *dg = self->dg;
    const int dimension = dg->law.plan.dimension, degree = dg->law.plan.nodes - 1;
    if (!self->map)
        TRY(interpolation_between_nodes(cell_shape_of(ELSTAR_TENSOR, dimension),
                                        ELSTAR_GAUSS_LOBATTO, degree, ELSTAR_UNIFORM, degree,
                                        &self->map));
    self->field = array == VTK_POINTS ? (elstar_dg_output_field){.vector = dg->precise_coordinates,
                                                                 .components = dimension}
                                      : self->fields[array];
    self->keeps_sign = array != VTK_POINTS;
    const elstar_layout *layout = self->field.vector->layout;
    const int64_t nodes = dg->nodes_per_cell;
    const bool has_strides = layout->kind == LAYOUT_STRIDED && layout->node_count == nodes &&
                             layout->partition == dg->cells;
    self->node_stride = has_strides ? layout->node_stride : 1;
    self->component_stride = has_strides ? layout->component_stride : nodes;
    self->cell_stride =
        has_strides ? layout->element_stride : layout->length / dg->cells->cell_count;
    free(TAKE(self->values));
    TRY(ALLOCATE(self->values, layout->length));
    return elstar_vector_read(self->field.vector, layout->length, self->values);
}

static const double *sample(const void *data, int64_t cell, double *work)
{
    const struct output *self = data;
    const int64_t nodes = self->dg->nodes_per_cell;
    const int components = self->field.components;
    double *samples = work + 2 * nodes;
    for (int c = 0; c < components; c++) {
        const double *values =
            &self->values[cell * self->cell_stride +
                          (self->field.first_component + c) * self->component_stride];
        for (int64_t n = 0; n < nodes; n++)
            work[n] = values[n * self->node_stride];
        const double least = least_of(nodes, work);
        const double *result = interpolation_apply(self->map, 1, work, work + nodes);
        const double bound =
            self->keeps_sign ? lower_bound(least, least_of(nodes, result)) : -INFINITY;
        for (int64_t n = 0; n < nodes; n++)
            samples[n * components + c] = result[n] < bound ? bound : result[n];
    }
    return samples;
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
    __attribute__((cleanup(output_clear))) struct output sampled = {.dg = dg, .fields = given};
    return vtk_write(path, &(vtk_grid){.team = dg->runtime->team,
                                       .dimension = dg->law.plan.dimension,
                                       .axes = dg->law.plan.dimension,
                                       .degree = dg->law.plan.nodes - 1,
                                       .place = dg->place,
                                       .cell_count = dg->cells->cell_count,
                                       .array_count = field_count,
                                       .arrays = arrays,
                                       .select = select_array,
                                       .sample = sample,
                                       .data = &sampled});
}
