/* Samples a mesh and the fields of its spaces for ParaView. */
#include <string.h>

#include "io/vtk.h"
#include "space/space.h"

typedef struct output {
    const elstar_mesh *mesh;
    const numbering *points;
    const elstar_output_field *fields;
} output;

/* Fills at_nodes[node][component] with the field as the cell sees it. */
static void gather_cell(const elstar_space *space, const double *values, int64_t cell,
                        double *at_nodes)
{
    const numbering *nodes = space->numbering;
    const elstar_shape family = mesh_family(space->domain->mesh, cell);
    const size_t bytes = (size_t)space->components * sizeof *at_nodes;
    for (int n = 0; n < nodes->node_counts[family]; n++, at_nodes += space->components) {
        const node_place *place = &nodes->places[family][n];
        for (int c = 0; c < space->components; c++)
            at_nodes[c] = values[space_entry(space, numbering_node_at(nodes, cell, place), c)];
        const mesh_index image = turns_image(space->turns, cell, place->slot);
        if (image) {
            const mat3 frame = turns_frame(space->turns, image);
            vec3 stored = {{0}};
            memcpy(stored.x, at_nodes, bytes);
            const vec3 seen = mat3_apply(&frame, stored);
            memcpy(at_nodes, seen.x, bytes);
        }
    }
}

static elstar_status sample_block(const output *self, const cell_shape *shape,
                                  const elstar_space *space, const double *values, double *samples)
{
    const numbering *points = self->points;
    const int components = space->components, degree = space->numbering->degree;
    const int64_t length = (int64_t)points->nodes_per_cell * components;
    SCOPED double *work = NULL;
    SCOPED_OBJECT interpolation *map = NULL; /* NULL if the nodes are the points */
    TRY(ALLOCATE(work, 2 * length));
    if (space->node_rule != ELSTAR_UNIFORM || degree != points->degree)
        TRY(interpolation_between_nodes(shape, space->node_rule, degree, ELSTAR_UNIFORM,
                                        points->degree, &map));
    for (int64_t cell = 0; cell < self->mesh->cell_count; cell++) {
        if (mesh_shape(self->mesh, cell) != shape)
            continue;
        gather_cell(space, values, cell, work);
        const double *result =
            map ? interpolation_apply(map, components, work, work + length) : work;
        for (int n = 0; n < points->node_counts[shape->family]; n++)
            for (int c = 0; c < components; c++)
                samples[numbering_node(points, cell, n) * components + c] = *result++;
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

/* Cells share a point only if it is at one place, and no field jumps there. */
static elstar_status number_points(const elstar_mesh *mesh, int degree, int field_count,
                                   const elstar_output_field *fields, numbering **points)
{
    SCOPED_OBJECT topology *entities = NULL;
    TRY(topology_without_periodicity(mesh, &entities));
    for (int f = 0; f < field_count; f++) {
        const topology *own = fields[f].space->numbering->topology;
        if (own == mesh->topology)
            continue;
        SCOPED_OBJECT topology *whole = TAKE(entities);
        TRY(topology_cut(whole, own->entities, 1, &entities));
    }
    return numbering_create(entities, degree, points);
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
    TRY(number_points(mesh, degree, field_count, given, &points));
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
