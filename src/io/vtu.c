/* Samples a mesh and the fields of its spaces for ParaView. */
#include "io/vtk.h"
#include "space/space.h"

typedef struct output {
    const elstar_mesh *mesh;
    const numbering *points;
    const elstar_output_field *fields;
    /* Of the selected array: */
    const elstar_space *space; /* NULL for the coordinates */
    double *values;
    interpolation *maps[SHAPE_COUNT]; /* NULL if the nodes are the points */
} output;

static void output_clear(output *self)
{
    free(TAKE(self->values));
    for (int family = 0; family < SHAPE_COUNT; family++)
        object_release(TAKE(self->maps[family]));
}

static elstar_status create_maps(output *self, elstar_rule rule, int degree)
{
    if (rule == ELSTAR_UNIFORM && degree == self->points->degree)
        return ELSTAR_OK;
    for (int family = 0; family < SHAPE_COUNT; family++)
        if (self->mesh->blocks[family].count > 0)
            TRY(interpolation_between_nodes(self->mesh->blocks[family].shape, rule, degree,
                                            ELSTAR_UNIFORM, self->points->degree,
                                            &self->maps[family]));
    return ELSTAR_OK;
}

static elstar_status select_array(void *data, int array)
{
    output *self = data;
    output_clear(self);
    const elstar_space *space = self->space =
        array == VTK_POINTS ? NULL : self->fields[array].space;
    if (!space)
        return create_maps(self, ELSTAR_UNIFORM, self->mesh->order);
    const int64_t length = space->numbering->node_count * space->components;
    TRY(ALLOCATE(self->values, length));
    TRY(elstar_vector_read(self->fields[array].vector, length, self->values));
    return create_maps(self, space->node_rule, space->numbering->degree);
}

static const double *sample(const void *data, int64_t cell, double *work)
{
    const output *self = data;
    const int components = self->space ? self->space->components : self->mesh->axes;
    if (self->space)
        space_gather_cell(self->space, self->values, cell, 0, components, work);
    else
        mesh_cell_points(self->mesh, cell, work);
    const interpolation *map = self->maps[mesh_family(self->mesh, cell)];
    double *scratch = work + (int64_t)self->points->nodes_per_cell * components;
    return map ? interpolation_apply(map, components, work, scratch) : work;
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
    __attribute__((cleanup(output_clear)))
    output sampled = {.mesh = mesh, .points = points, .fields = given};
    return vtk_write(path, &(vtk_grid){.team = mesh->team,
                                       .dimension = mesh->dimension,
                                       .axes = mesh->axes,
                                       .place = mesh->place,
                                       .degree = degree,
                                       .cell_count = mesh->cell_count,
                                       .points = points,
                                       .array_count = field_count,
                                       .arrays = arrays,
                                       .select = select_array,
                                       .sample = sample,
                                       .data = &sampled});
}
