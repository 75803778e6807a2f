/* Joins the sides that a Gmsh file declares periodic.
 *
 * Its lists of nodes are not enough. A curve or a point has only one master, though it may bound
 * surfaces that are periodic in several directions, and a Gmsh built without the ANN library, as
 * Debian's is, lists no nodes for transfinite surfaces. So sides are matched by the affine map of
 * the entity that they lie on, and by the lists only where the file does not tell either. */
#include "io/gmsh_file.h"
#include "mesh/side_finder.h"
#include "mesh/topology.h"

typedef struct linker {
    const gmsh_file *file;
    elstar_mesh *mesh;
    side_finder finder;
    table side_entities; /* from a side to the entity of its element, where that was saved */
    table saved;         /* the entities of those elements */
    /* From an entity to twice the number of each period that it is part of, plus 1 as its image. */
    table periods;
    table outlines;   /* from an entity to each periodic one that it bounds */
    bool *map_serves; /* [period] */
} linker;

static void linker_clear(linker *self)
{
    side_finder_clear(&self->finder);
    table_clear(&self->side_entities);
    table_clear(&self->saved);
    table_clear(&self->periods);
    table_clear(&self->outlines);
    free(self->map_serves);
}

static bool is_of_sides(const linker *self, gmsh_entity entity)
{
    return gmsh_entity_dimension(entity) == self->mesh->dimension - 1;
}

static bool bounds(const linker *self, gmsh_entity part, gmsh_entity whole)
{
    return table_has(&self->outlines, part, whole);
}

static elstar_status add_to_outline(linker *self, gmsh_entity part, gmsh_entity whole)
{
    return bounds(self, part, whole) ? ELSTAR_OK : table_add(&self->outlines, part, whole);
}

static elstar_status add_outline(linker *self, gmsh_entity whole)
{
    const table *all = &self->file->bounding;
    for (const table_entry *part = table_find(all, whole); part; part = table_next(all, part)) {
        if (bounds(self, part->value, whole))
            continue;
        TRY(add_to_outline(self, part->value, whole));
        for (const table_entry *end = table_find(all, part->value); end; end = table_next(all, end))
            TRY(add_to_outline(self, end->value, whole));
    }
    return ELSTAR_OK;
}

/* The file's map, between the points of a mesh that may have fewer axes. */
static rigid_motion map_of(const linker *self, const gmsh_period *period)
{
    rigid_motion map = {.is_translation = false};
    for (int i = 0; i < 3; i++) {
        map.shift[i] = period->map[i][3] - self->mesh->place[i];
        for (int j = 0; j < 3; j++) {
            map.rotation[i][j] = period->map[i][j];
            map.shift[i] += period->map[i][j] * self->mesh->place[j];
        }
    }
    return map;
}

static bool map_fits_pairs(const linker *self, const gmsh_period *period)
{
    const rigid_motion map = map_of(self, period);
    bool fits = period->has_map;
    for (int64_t pair = period->first_pair; fits && pair < period->end_pair; pair++) {
        const int64_t *nodes = &self->file->pairs[2 * pair];
        fits = vec3_distance(motion_move(&map, mesh_point(self->mesh, nodes[1])),
                             mesh_point(self->mesh, nodes[0])) <= self->finder.tolerance;
    }
    return fits;
}

static elstar_status index_entities(linker *self, const int64_t *sides)
{
    const gmsh_file *file = self->file;
    for (int64_t e = 0; e < file->element_count; e++) {
        const gmsh_entity entity = file->elements[e].entity;
        if (sides[e] < 0 || !entity || !is_of_sides(self, entity))
            continue;
        TRY(table_add(&self->side_entities, sides[e], entity));
        if (!table_find(&self->saved, entity))
            TRY(table_add(&self->saved, entity, 0));
    }
    TRY(ALLOCATE(self->map_serves, file->period_count));
    for (int64_t p = 0; p < file->period_count; p++) {
        const gmsh_period *period = &file->periods[p];
        if (!is_of_sides(self, period->master))
            continue;
        self->map_serves[p] = map_fits_pairs(self, period);
        for (int is_image = 0; is_image < 2; is_image++) {
            const gmsh_entity entity = is_image ? period->image : period->master;
            if (!table_find(&self->periods, entity) && !table_find(&self->saved, entity))
                TRY(add_outline(self, entity));
            TRY(table_add(&self->periods, entity, 2 * p + is_image));
        }
    }
    return ELSTAR_OK;
}

static gmsh_entity corner_entity(const linker *self, int64_t side, int corner)
{
    return self->file->nodes[mesh_side_corner(self->mesh, side, corner)].entity;
}

/* The entity that a side surely lies on, or 0. */
static gmsh_entity entity_of(const linker *self, int64_t side)
{
    const table_entry *element = table_find(&self->side_entities, side);
    if (element)
        return element->value;
    for (int c = 0; c < mesh_side(self->mesh, side)->shape->corner_count; c++)
        if (corner_entity(self, side, c) && is_of_sides(self, corner_entity(self, side, c)))
            return corner_entity(self, side, c);
    return 0;
}

static elstar_status link_by_maps_of(linker *self, int64_t side, gmsh_entity master,
                                     mesh_culprit *culprit)
{
    for (const table_entry *entry = table_find(&self->periods, master); entry;
         entry = table_next(&self->periods, entry)) {
        const gmsh_period *period = &self->file->periods[entry->value / 2];
        if (entry->value % 2 || !self->map_serves[entry->value / 2] ||
            side_finder_is_linked(&self->finder, side))
            continue;
        const rigid_motion map = map_of(self, period);
        mesh_link link;
        if (side_finder_match(&self->finder, side, &map, &link))
            TRY(side_finder_link(&self->finder, self->mesh, link));
        else
            TRY(side_finder_check_unmatched(&self->finder, side, &map, culprit));
    }
    return ELSTAR_OK;
}

/* A side without an element or a node inside its entity may lie on any that its corners bound. */
static elstar_status link_side(linker *self, int64_t side, mesh_culprit *culprit)
{
    const gmsh_entity own = entity_of(self, side);
    if (own)
        return link_by_maps_of(self, side, own, culprit);
    for (const table_entry *whole = table_find(&self->outlines, corner_entity(self, side, 0));
         whole; whole = table_next(&self->outlines, whole)) {
        bool lies_on = true;
        for (int c = 1; c < mesh_side(self->mesh, side)->shape->corner_count; c++)
            lies_on &= bounds(self, corner_entity(self, side, c), whole->value);
        if (lies_on)
            TRY(link_by_maps_of(self, side, whole->value, culprit));
    }
    return ELSTAR_OK;
}

static bool sides_are_known(const linker *self, gmsh_entity entity)
{
    return table_find(&self->saved, entity) || table_find(&self->file->bounding, entity);
}

static bool maps_suffice(const linker *self)
{
    for (int64_t p = 0; p < self->file->period_count; p++) {
        const gmsh_entity master = self->file->periods[p].master;
        if (is_of_sides(self, master) && !(self->map_serves[p] && sides_are_known(self, master)))
            return false;
    }
    return self->periods.count > 0;
}

/* Refuses a boundary side that is left on a periodic entity. */
static elstar_status check_boundary(const linker *self, mesh_culprit *culprit)
{
    const topology *glued = self->mesh->topology;
    for (int64_t b = 0; b < glued->boundary_count; b++)
        if (table_find(&self->periods, entity_of(self, glued->boundary[b])))
            return refuse_unjoined_side(self->mesh, glued->boundary[b], culprit);
    return ELSTAR_OK;
}

/* Where the file gives a map and nothing else, any boundary sides that it fits may be meant. */
static elstar_status check_bare_maps(const linker *self, mesh_culprit *culprit)
{
    const topology *glued = self->mesh->topology;
    SCOPED_SIDE_FINDER side_finder left = {0};
    for (int64_t p = 0; p < self->file->period_count; p++) {
        const gmsh_period *period = &self->file->periods[p];
        if (!self->map_serves[p] || period->end_pair > period->first_pair ||
            sides_are_known(self, period->master))
            continue;
        if (!left.mesh)
            TRY(side_finder_begin(&left, self->mesh, glued->boundary_count, glued->boundary));
        const rigid_motion map = map_of(self, period);
        mesh_link link;
        for (int64_t b = 0; b < glued->boundary_count; b++)
            if (side_finder_match(&left, glued->boundary[b], &map, &link)) {
                culprit->cell = side_cell(link.sides[0]);
                return FAIL(
                    ELSTAR_ERROR_MESH,
                    "has a side at %s that a periodic map fits, but the file does not say "
                    "whether it is meant; put both periodic sides in physical groups",
                    mesh_describe_point(self->mesh, mesh_side_centre(self->mesh, link.sides[0]))
                        .text);
            }
    }
    return ELSTAR_OK;
}

elstar_status gmsh_join_periodic(const gmsh_file *file, const int64_t *sides, elstar_mesh *mesh,
                                 mesh_culprit *culprit)
{
    if (file->period_count == 0)
        return mesh_join(mesh, 0, NULL, culprit);
    const topology *unglued = mesh->topology;
    __attribute__((cleanup(linker_clear))) linker self = {.file = file, .mesh = mesh};
    TRY(side_finder_begin(&self.finder, mesh, unglued->boundary_count, unglued->boundary));
    TRY(index_entities(&self, sides));
    for (int64_t b = 0; b < unglued->boundary_count; b++)
        TRY(link_side(&self, unglued->boundary[b], culprit));
    TRY(mesh_join(mesh, maps_suffice(&self) ? 0 : file->pair_count, file->pairs, culprit));
    TRY(check_boundary(&self, culprit));
    TRY(periodic_check_pairs(mesh, file->pair_count, file->pairs, culprit));
    return check_bare_maps(&self, culprit);
}
