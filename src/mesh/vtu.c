/* Samples a mesh and the fields of its spaces for ParaView. */
#include "mesh/interpolation.h"
#include "mesh/space.h"
#include "mesh/vtk.h"

typedef struct output {
    const elstar_mesh *mesh;
    const numbering *points;
    const elstar_output_field *fields;
} output;

static elstar_status sample_block(const output *self, const cell_shape *shape,
                                  const elstar_space *space, const double *values, double *samples)
{
    const numbering *nodes = space->numbering, *points = self->points;
    SCOPED double *work = NULL;
    SCOPED_OBJECT interpolation *map = NULL;
    TRY(ALLOCATE(work, 2 * (int64_t)points->nodes_per_cell));
    TRY(interpolation_between_nodes(shape, ELSTAR_GAUSS_LOBATTO, nodes->degree, ELSTAR_UNIFORM,
                                    points->degree, &map));
    for (int64_t cell = 0; cell < self->mesh->cell_count; cell++)
        for (int c = 0; mesh_shape(self->mesh, cell) == shape && c < space->components; c++) {
            for (int n = 0; n < nodes->node_counts[shape->family]; n++)
                work[n] = values[space_entry(space, numbering_node(nodes, cell, n), c)];
            const double *result = interpolation_apply(map, 1, work, work + points->nodes_per_cell);
            for (int n = 0; n < points->node_counts[shape->family]; n++)
                samples[numbering_node(points, cell, n) * space->components + c] = result[n];
        }
    return ELSTAR_OK;
}

static elstar_status sample_field(const output *self, const elstar_output_field *field,
                                  double *samples)
{
    const int64_t length = field->space->numbering->node_count * field->space->components;
    SCOPED double *values = NULL;
    TRY(ALLOCATE(values, length));
    TRY(elstar_vector_read(field->vector, length, values));
    for (int family = 0; family < SHAPE_COUNT; family++)
        if (self->mesh->blocks[family].count > 0)
            TRY(sample_block(self, self->mesh->blocks[family].shape, field->space, values,
                             samples));
    return ELSTAR_OK;
}

static elstar_status sample(const void *data, int array, double *samples)
{
    const output *self = data;
    return array == VTK_POINTS
               ? numbering_coordinates(self->points, self->mesh, ELSTAR_UNIFORM, samples)
               : sample_field(self, &self->fields[array], samples);
}

static elstar_status check_field(const elstar_mesh *mesh, const elstar_output_field *field, int f)
{
    REQUIRE(field->name && field->space && field->vector,
            "output field %d needs a name, a space and a vector", f);
    REQUIRE(field->space->domain->mesh == mesh, "output field \"%s\" is on another mesh",
            field->name);
    return ELSTAR_OK;
}

elstar_status elstar_mesh_write_vtu(const elstar_mesh *mesh, const char *path, int field_count,
                                    const elstar_output_field *const *fields)
{
    REQUIRE_GIVEN(mesh);
    REQUIRE_GIVEN(path);
    REQUIRE(field_count == 0 || (field_count > 0 && fields),
            "%s: `field_count` is %d, which needs to be that of `fields`", __func__, field_count);
    SCOPED elstar_output_field *given = NULL;
    SCOPED vtk_array *arrays = NULL;
    TRY(ALLOCATE(given, field_count));
    TRY(ALLOCATE(arrays, field_count));
    int degree = mesh->order;
    for (int f = 0; f < field_count; f++) {
        TRY(OPTIONS_READ(given[f], fields[f]));
        TRY(check_field(mesh, &given[f], f));
        arrays[f] = (vtk_array){given[f].name, given[f].space->components};
        degree = MAX(degree, given[f].space->numbering->degree);
    }
    SCOPED_OBJECT numbering *points = NULL;
    TRY(numbering_create_without_periodicity(mesh, degree, &points));
    return vtk_write(path, &(vtk_grid){.team = mesh->team,
                                       .dimension = mesh->dimension,
                                       .axes = mesh->axes,
                                       .place = mesh->place,
                                       .degree = degree,
                                       .cell_count = mesh->cell_count,
                                       .points = points,
                                       .array_count = field_count,
                                       .arrays = arrays,
                                       .sample = sample,
                                       .data = &(output){mesh, points, given}});
}
