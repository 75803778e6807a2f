/* Estimates how far a mesh misses its true shape, from the kinks between its facets. */
#include "mesh/facets.h"

#include "base/table.h"
#include "mesh/cell_function.h"
#include "mesh/topology.h"

/* A side or a cell, at one of its corners. */
typedef struct facet_corner {
    int64_t cell;
    mesh_index node;
    vec3 direction; /* the tangent of a curve, or the normal of a surface, either way round */
    double diameter;
} facet_corner;

typedef struct survey {
    const elstar_mesh *mesh;
    cell_functions geometry;
    int64_t count, capacity;
    facet_corner *corners;
    table at_node; /* to `corners` */
} survey;

static void survey_clear(survey *self)
{
    cell_functions_clear(&self->geometry);
    free(self->corners);
    table_clear(&self->at_node);
}

static vec3 direction_at(const cell_function *geometry, const cell_entity *facet, int corner)
{
    const cell_shape *shape = geometry->map.shape;
    vec3 tangents[3] = {{{0}}}, along[2] = {{{0}}};
    cell_function_apply(geometry, cell_corner_point(shape, facet->corners[corner]), tangents);
    for (int e = 0; e < facet->shape->dimension; e++) {
        const vec3 edge = vec3_subtract(cell_corner_point(shape, facet->corners[1 + e]),
                                        cell_corner_point(shape, facet->corners[0]));
        for (int d = 0; d < 3; d++)
            along[e] = vec3_add(along[e], edge.x[d], tangents[d]);
    }
    return vec3_unit(facet->shape->dimension == 1 ? along[0] : vec3_cross(along[0], along[1]));
}

static elstar_status add_facet(survey *self, int64_t cell, int slot)
{
    const elstar_mesh *mesh = self->mesh;
    const cell_function *geometry = cell_functions_load(&self->geometry, mesh, cell);
    const cell_entity *facet = &mesh_shape(mesh, cell)->slots[slot];
    const int count = facet->shape->corner_count;
    TRY(RESERVE(self->corners, self->capacity, self->count + count));
    facet_corner *own = &self->corners[self->count];
    double diameter = 0;
    for (int c = 0; c < count; c++) {
        own[c] = (facet_corner){.cell = cell,
                                .node = mesh_corner(mesh, cell, facet->corners[c]),
                                .direction = direction_at(geometry, facet, c)};
        TRY(table_add(&self->at_node, own[c].node, self->count++));
        for (int other = 0; other < c; other++)
            diameter = fmax(diameter, vec3_distance(mesh_point(mesh, own[c].node),
                                                    mesh_point(mesh, own[other].node)));
    }
    for (int c = 0; c < count; c++)
        own[c].diameter = diameter;
    return ELSTAR_OK;
}

/* A chord misses its arc by an eighth of its length times the kink at its ends. Twice that leaves
 * room for chords of unequal lengths. */
static void raise_slacks(const survey *self, double *slacks)
{
    enum { MOST_NEIGHBOURS = 64 }; /* keeps a pole of many facets from costing their square */
    for (int64_t i = 0; i < self->count; i++) {
        const facet_corner *own = &self->corners[i];
        const table_entry *entry = table_find(&self->at_node, own->node);
        int neighbours = 0;
        double kink = 0;
        for (; entry && neighbours <= MOST_NEIGHBOURS; entry = table_next(&self->at_node, entry)) {
            const vec3 other = self->corners[entry->value].direction;
            const double sine = vec3_length(vec3_cross(own->direction, other));
            kink = sine <= sin(SMOOTH_ANGLE) ? fmax(kink, sine) : kink;
            neighbours++;
        }
        if (own->cell < self->mesh->cell_count && neighbours <= MOST_NEIGHBOURS)
            slacks[own->cell] = fmax(slacks[own->cell], own->diameter * kink / 4);
    }
}

static elstar_status survey_facets(const elstar_mesh *mesh, bool of_sides, double *slacks)
{
    __attribute__((cleanup(survey_clear))) survey self = {.mesh = mesh};
    TRY(cell_functions_begin(&self.geometry, mesh, ELSTAR_UNIFORM, mesh->order));
    const int64_t *sides = mesh->topology->boundary;
    for (int64_t i = 0; of_sides && i < mesh->topology->boundary_count; i++)
        TRY(add_facet(&self, side_cell(sides[i]), mesh_side(mesh, sides[i])->slot));
    for (int64_t cell = 0; !of_sides && cell < mesh_stored_count(mesh); cell++)
        TRY(add_facet(&self, cell, mesh_shape(mesh, cell)->interior_slot));
    raise_slacks(&self, slacks);
    return ELSTAR_OK;
}

elstar_status mesh_find_slacks(const elstar_mesh *mesh, double *slacks)
{
    if (mesh->dimension > 1)
        TRY(survey_facets(mesh, true, slacks));
    return mesh->dimension < mesh->axes ? survey_facets(mesh, false, slacks) : ELSTAR_OK;
}
