/* Samples a mesh and the fields of its spaces for ParaView. */
#include "mesh/space.h"
#include "mesh/vtk.h"

typedef struct output {
    const elstar_mesh *mesh;
    const numbering *points;
    const elstar_output_field *fields;
} output;

static elstar_status sample_field(const output *self, const elstar_output_field *field,
                                  double *samples)
{
    const elstar_space *space = field->space;
    const numbering *nodes = space->numbering, *points = self->points;
    SCOPED double *values = NULL, *work = NULL;
    TRY(ALLOCATE(values, nodes->node_count * space->components));
    TRY(elstar_vector_read(field->vector, nodes->node_count * space->components, values));
    TRY(ALLOCATE(work, 2 * (int64_t)points->nodes_per_cell));
    interpolation matrix;
    TRY(interpolation_between_rules(ELSTAR_GAUSS_LOBATTO, nodes->degree + 1, ELSTAR_UNIFORM,
                                    points->degree + 1, &matrix));
    const interpolation *const matrices[3] = {&matrix, &matrix, &matrix};

    for (int64_t cell = 0; cell < self->mesh->cell_count; cell++)
        for (int c = 0; c < space->components; c++) {
            for (int n = 0; n < nodes->nodes_per_cell; n++)
                work[n] = values[space_entry(space, numbering_node(nodes, cell, n), c)];
            const double *result = cell_interpolate(self->mesh->dimension, 1, matrices, work,
                                                    work + points->nodes_per_cell);
            for (int n = 0; n < points->nodes_per_cell; n++)
                samples[numbering_node(points, cell, n) * space->components + c] = result[n];
        }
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
    return vtk_write(path, &(vtk_grid){.dimension = mesh->dimension,
                                       .degree = degree,
                                       .cell_count = mesh->cell_count,
                                       .points = points,
                                       .array_count = field_count,
                                       .arrays = arrays,
                                       .sample = sample,
                                       .data = &(output){mesh, points, given}});
}
