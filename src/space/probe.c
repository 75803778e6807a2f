/* Reads fields at fixed points. The rank that has a point works out its values, and the others add
 * zeros to them. */
#include "space/probe.h"

#include <inttypes.h>
#include <string.h>

#include "base/table.h"
#include "cell/basis.h"
#include "linalg/vector.h"
#include "mesh/locate.h"
#include "space/space.h"

typedef struct own_point {
    int64_t cell, index; /* the latter among the caller's points */
    vec3 reference;
} own_point;

struct elstar_probe {
    object counted;
    elstar_mesh *mesh;
    int64_t count, own_count;
    double *points; /* [point][axis] */
    own_point *own; /* this rank's, by cell */
};

static void probe_clear(void *self)
{
    elstar_probe *probe = self;
    free(probe->points);
    free(probe->own);
    object_release(probe->mesh);
}

static elstar_status probe_begin(elstar_mesh *mesh, int64_t count, const double *points,
                                 elstar_probe **probe, point_location **locations)
{
    REQUIRE(count >= 0, "a probe cannot have %" PRId64 " points", count);
    REQUIRE(points || count == 0, "elstar_probe_create: points is NULL");
    TRY(ALLOCATE(*locations, count));
    TRY(OBJECT_CREATE(*probe, probe_clear));
    (*probe)->mesh = object_retain(mesh);
    (*probe)->count = count;
    TRY(ALLOCATE((*probe)->points, count * mesh->axes));
    if (count > 0)
        memcpy((*probe)->points, points, (size_t)(count * mesh->axes) * sizeof *points);
    return ELSTAR_OK;
}

static int compare_cells(const void *first, const void *second)
{
    const own_point *a = first, *b = second;
    return (a->cell > b->cell) - (a->cell < b->cell);
}

static elstar_status keep_own(elstar_probe *self, const point_location *locations)
{
    for (int64_t p = 0; p < self->count; p++)
        self->own_count += locations[p].cell >= 0;
    TRY(ALLOCATE(self->own, self->own_count));
    for (int64_t p = 0, i = 0; p < self->count; p++)
        if (locations[p].cell >= 0)
            self->own[i++] = (own_point){locations[p].cell, p, locations[p].reference};
    qsort(self->own, (size_t)self->own_count, sizeof *self->own, compare_cells);
    return ELSTAR_OK;
}

elstar_status elstar_probe_create(elstar_mesh *mesh, int64_t count, const double *points,
                                  elstar_probe **probe)
{
    REQUIRE_GIVEN(probe);
    *probe = NULL;
    REQUIRE_GIVEN(mesh);
    SCOPED_OBJECT elstar_probe *self = NULL;
    SCOPED point_location *locations = NULL;
    int64_t lost = -1;
    TRY_TOGETHER(mesh->team, probe_begin(mesh, count, points, &self, &locations));
    TRY(mesh_locate_points(mesh, count, self->points, locations, &lost));
    REQUIRE(lost < 0, "the probe at %s lies outside the mesh",
            mesh_describe_point(mesh, point_in_array(self->points, mesh->axes, lost)).text);
    TRY_TOGETHER(mesh->team, keep_own(self, locations));
    *probe = TAKE(self);
    return ELSTAR_OK;
}

void elstar_probe_destroy(elstar_probe *probe)
{
    object_release(probe);
}

/* Past the points that are in the same cell as this one. */
static int64_t end_of_cell(const elstar_probe *self, int64_t first)
{
    int64_t end = first + 1;
    while (end < self->own_count && self->own[end].cell == self->own[first].cell)
        end++;
    return end;
}

/* ---- Fields ---- */

typedef struct reading {
    const elstar_probe *probe;
    const elstar_space *space;
    double *values, *gradients; /* the caller's */
    double *entries;
    cell_functions field, geometry;
} reading;

static void reading_clear(reading *self)
{
    free(self->entries);
    cell_functions_clear(&self->field);
    cell_functions_clear(&self->geometry);
}

/* Up to three components, from `first` on. */
static const cell_function *load_field(reading *self, int64_t cell, int first)
{
    cell_function *field = &self->field.of[mesh_family(self->probe->mesh, cell)];
    space_gather_cell(self->space, self->entries, cell, first, 3, (double *)field->values);
    cell_function_update(field);
    return field;
}

static void read_point(const reading *self, const cell_function *field,
                       const cell_function *geometry, const own_point *point, int first)
{
    const int components = self->space->components, axes = self->probe->mesh->axes;
    vec3 slopes[3] = {{{0}}}, tangents[3] = {{{0}}}, duals[3] = {{{0}}};
    const vec3 value =
        vec3_add(field->map.origin, 1, cell_function_apply(field, point->reference, slopes));
    if (self->gradients) {
        cell_function_apply(geometry, point->reference, tangents);
        dual_basis(self->probe->mesh->dimension, tangents, duals);
    }
    for (int c = 0; c < MIN(3, components - first); c++) {
        const int64_t entry = point->index * components + first + c;
        if (self->values)
            self->values[entry] = value.x[c];
        for (int axis = 0; self->gradients && axis < axes; axis++)
            for (int d = 0; d < 3; d++)
                self->gradients[entry * axes + axis] += slopes[d].x[c] * duals[d].x[axis];
    }
}

static elstar_status read_own(reading *self, elstar_vector *vector)
{
    const elstar_probe *probe = self->probe;
    const elstar_space *space = self->space;
    const int64_t length = space->numbering->node_count * space->components;
    REQUIRE(vector->layout->length == length,
            "probe: the vector's length is %" PRId64 ", but the space's is %" PRId64,
            vector->layout->length, length);
    if (probe->own_count == 0)
        return elstar_vector_wait(vector);
    TRY(ALLOCATE_UNSET(self->entries, length));
    TRY(elstar_vector_read(vector, length, self->entries));
    TRY(cell_functions_begin(&self->field, probe->mesh, space->node_rule,
                             space->numbering->degree));
    TRY(cell_functions_begin(&self->geometry, probe->mesh, ELSTAR_UNIFORM, probe->mesh->order));
    for (int64_t begin = 0, end = 0; begin < probe->own_count; begin = end) {
        const int64_t cell = probe->own[begin].cell;
        const cell_function *geometry = cell_functions_load(&self->geometry, probe->mesh, cell);
        end = end_of_cell(probe, begin);
        for (int first = 0; first < space->components; first += 3) {
            const cell_function *field = load_field(self, cell, first);
            for (int64_t i = begin; i < end; i++)
                read_point(self, field, geometry, &probe->own[i], first);
        }
    }
    return ELSTAR_OK;
}

elstar_status elstar_probe_read(elstar_probe *probe, elstar_space *space, elstar_vector *vector,
                                double *values, double *gradients)
{
    REQUIRE_GIVEN(probe);
    REQUIRE_GIVEN(space);
    REQUIRE_GIVEN(vector);
    const elstar_mesh *mesh = probe->mesh;
    REQUIRE(space->domain->mesh == mesh, "probe: the space is on another mesh than the probe");
    int64_t wanted[2] = {values != NULL, gradients != NULL};
    team_reduce_integers(mesh->team, ELSTAR_REDUCE_SUM, 2, wanted);
    REQUIRE(wanted[0] % team_size(mesh->team) == 0 && wanted[1] % team_size(mesh->team) == 0,
            "probe: `values` or `gradients` is NULL on some ranks only");
    const int64_t count = probe->count * space->components;
    if (values)
        memset(values, 0, (size_t)count * sizeof *values);
    if (gradients)
        memset(gradients, 0, (size_t)(count * mesh->axes) * sizeof *gradients);
    __attribute__((cleanup(reading_clear)))
    reading self = {.probe = probe, .space = space, .values = values, .gradients = gradients};
    TRY_TOGETHER(mesh->team, read_own(&self, vector));
    if (values)
        team_reduce(mesh->team, ELSTAR_REDUCE_SUM, count, values);
    if (gradients)
        team_reduce(mesh->team, ELSTAR_REDUCE_SUM, count * mesh->axes, gradients);
    return ELSTAR_OK;
}

/* ---- The points' cells ---- */

const elstar_mesh *probe_mesh(const elstar_probe *probe)
{
    return probe->mesh;
}

int probe_axes(const elstar_probe *probe)
{
    return probe->mesh->axes;
}

int64_t probe_count(const elstar_probe *probe)
{
    return probe->count;
}

const double *probe_points(const elstar_probe *probe)
{
    return probe->points;
}

/* `*labels` gets [point]: for this rank's points the index of the group plus 1, and else 0. */
static elstar_status label_own(const elstar_probe *self, int group_count, const char *const *groups,
                               int64_t **labels)
{
    SCOPED_TABLE table firsts = {0}; /* from a cell to its first point */
    TRY(ALLOCATE(*labels, self->count));
    for (int64_t i = 0; i < self->own_count; i = end_of_cell(self, i))
        TRY(table_add(&firsts, self->own[i].cell, self->own[i].index));
    for (int g = 0; g < group_count; g++) {
        SCOPED int64_t *cells = NULL;
        int64_t count = 0;
        TRY(mesh_select(self->mesh, &(elstar_region_options){.group = groups[g]}, &count, &cells));
        for (int64_t i = 0; i < count; i++) {
            const table_entry *first = table_find(&firsts, cells[i]);
            if (first)
                (*labels)[first->value] = g + 1;
        }
    }
    for (int64_t i = 1; i < self->own_count; i++)
        if (self->own[i].cell == self->own[i - 1].cell)
            (*labels)[self->own[i].index] = (*labels)[self->own[i - 1].index];
    return ELSTAR_OK;
}

elstar_status probe_groups(const elstar_probe *probe, int group_count, const char *const *groups,
                           int *indices)
{
    SCOPED int64_t *labels = NULL;
    TRY_TOGETHER(probe->mesh->team, label_own(probe, group_count, groups, &labels));
    team_reduce_integers(probe->mesh->team, ELSTAR_REDUCE_SUM, probe->count, labels);
    for (int64_t p = 0; p < probe->count; p++)
        indices[p] = (int)labels[p] - 1;
    return ELSTAR_OK;
}

static double measure_cell(const cell_function *geometry, const cell_points *rule)
{
    const cell_shape *shape = rule->shape;
    double measure = 0;
    for (int q = 0; q < rule->count; q++) {
        vec3 tangents[3] = {{{0}}};
        double weight = 0;
        cell_function_apply(geometry, cell_points_place(rule, q, &weight), tangents);
        const vec3 area = vec3_cross(tangents[0], tangents[1]);
        measure += weight * (shape->dimension == 3
                                 ? vec3_dot(area, tangents[2])
                                 : vec3_length(shape->dimension == 2 ? area : tangents[0]));
    }
    return measure;
}

static elstar_status size_own(const elstar_probe *self, elstar_shape family, double *sizes)
{
    const elstar_mesh *mesh = self->mesh;
    SCOPED_CELL_FUNCTIONS cell_functions geometry = {0};
    __attribute__((cleanup(cell_points_clear))) cell_points rule = {0};
    TRY(cell_functions_begin(&geometry, mesh, ELSTAR_UNIFORM, mesh->order));
    TRY(cell_points_of_exactness(mesh->blocks[family].shape,
                                 MIN(mesh->axes * mesh->order, MAX_EXACTNESS), &rule));
    for (int64_t begin = 0, end = 0; begin < self->own_count; begin = end) {
        const int64_t cell = self->own[begin].cell;
        end = end_of_cell(self, begin);
        if (mesh_family(mesh, cell) != family)
            continue;
        const double size = pow(measure_cell(cell_functions_load(&geometry, mesh, cell), &rule),
                                1.0 / mesh->dimension);
        for (int64_t i = begin; i < end; i++)
            sizes[self->own[i].index] = size;
    }
    return ELSTAR_OK;
}

elstar_status probe_cell_sizes(const elstar_probe *probe, double *sizes)
{
    for (int64_t p = 0; p < probe->count; p++)
        sizes[p] = 0;
    for (int family = 0; family < SHAPE_COUNT; family++)
        if (probe->mesh->blocks[family].shape)
            TRY_TOGETHER(probe->mesh->team, size_own(probe, (elstar_shape)family, sizes));
    team_reduce(probe->mesh->team, ELSTAR_REDUCE_SUM, probe->count, sizes);
    return ELSTAR_OK;
}
