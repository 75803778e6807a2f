/* Refuses cells that touch or overlap without being joined, which leaves a slit that no one sees.
 *
 * The corners and the middles of all boundary sides are probes, and so are all vertices of a
 * surface or a curve. In a sound mesh a probe lies in no cells but its own. Each cell looks up the
 * probes in its hull, so the work is that of sorting the probes and of one search for each cell.
 *
 * Bars that cross, and shells that meet along a curve, may hold none of each other's probes. So
 * each cell also looks up the boundary sides of the other parts, and follows their edges. */
#include <float.h>

#include "base/table.h"
#include "cell/interpolation.h"
#include "mesh/cell_reach.h"
#include "mesh/point_tree.h"
#include "mesh/topology.h"

/* A narrower gap, relative to a cell's size, is none. */
static const double CONTACT = 1e-8;
/* A probe that lies deeper in a cell, relative to its thickness, is no mere touch. */
static const double OVERLAP = 1e-2;

typedef struct probe {
    mesh_index cell;   /* one of its own */
    mesh_index vertex; /* an entity, or -1 for the middle of a side */
    double reach;
} probe;

/* What the cells of one shape need. */
typedef struct shape_tools {
    cell_map map, other_map; /* of the cell at hand, and of one whose edges it follows */
    interpolation *to_bezier;
    vec3 *work; /* room for twice the nodes */
} shape_tools;

typedef struct search {
    const elstar_mesh *mesh;
    shape_tools tools[SHAPE_COUNT];
    probe *probes;
    int64_t probe_capacity;
    point_tree tree; /* its items are the probes' numbers */
    int64_t first_side_probe;
    point_tree sides; /* its items are places in the topology's `boundary` */
    /* The cell at hand. */
    int64_t cell;
    const cell_map *map;
    vec3 normals[3]; /* of its sides at corner 0, and then of the surface or the curve */
    double reach;
    hull around;
    /* What a search has found in it. */
    double depth;
    vec3 crossing;
} search;

static void search_clear(search *self)
{
    for (int family = 0; family < SHAPE_COUNT; family++) {
        cell_map_clear(&self->tools[family].map);
        cell_map_clear(&self->tools[family].other_map);
        object_release(self->tools[family].to_bezier);
        free(self->tools[family].work);
    }
    free(self->probes);
    point_tree_clear(&self->tree);
    point_tree_clear(&self->sides);
}

static elstar_status prepare_tools(const elstar_mesh *mesh, const mesh_block *block,
                                   shape_tools *tools)
{
    TRY(cell_map_begin(&tools->map, block->shape, mesh->order));
    TRY(cell_map_begin(&tools->other_map, block->shape, mesh->order));
    TRY(ALLOCATE(tools->work, 2 * (int64_t)block->node_count));
    return interpolation_to_bezier(block->shape, mesh->order, &tools->to_bezier);
}

/* Only one of its edges runs upwards. */
static void find_pyramid_edges(const cell_map *map, const mesh_block *block, vec3 edges[3])
{
    const int *corners = block->corner_nodes;
    const vec3 skew = vec3_subtract(map->offsets[corners[1]], map->offsets[corners[2]]);
    edges[0] = vec3_scale(0.5, vec3_add(map->offsets[corners[3]], 1, skew));
    edges[1] = vec3_scale(0.5, vec3_subtract(map->offsets[corners[3]], skew));
    edges[2] = map->offsets[corners[4]];
}

/* The mean of the cell's edges along each direction. */
static void find_mean_edges(const cell_map *map, const mesh_block *block, vec3 edges[3])
{
    const cell_shape *shape = map->shape;
    if (shape->kind == CELL_PYRAMID) {
        find_pyramid_edges(map, block, edges);
        return;
    }
    for (int f = 0, d = 0, stride = 1; f < shape->factor_count; stride *= shape->factors[f++] + 1)
        for (const int end = d + shape->factors[f]; d < end; d++) {
            const double share = (shape->factors[f] + 1.0) / shape->corner_count;
            for (int c = 0; c < shape->corner_count; c++) {
                if (c / stride % (shape->factors[f] + 1) != 0)
                    continue;
                const vec3 to = map->offsets[block->corner_nodes[c + shape->direction_corners[d]]];
                edges[d] = vec3_add(edges[d], share,
                                    vec3_subtract(to, map->offsets[block->corner_nodes[c]]));
            }
        }
}

/* Makes this the cell at hand. Its reach stays well below its thickness, or the probes of a thin
 * layer would reach the cells behind it. */
static void take_cell(search *self, int64_t cell)
{
    const int dimension = self->mesh->dimension;
    cell_map *map = &self->tools[mesh_family(self->mesh, cell)].map;
    cell_map_load(map, self->mesh, cell);
    self->cell = cell;
    self->map = map;

    vec3 edges[3] = {{{0}}}, *normals = self->normals;
    find_mean_edges(map, mesh_block_of(self->mesh, cell), edges);
    dual_basis(dimension, edges, normals);
    double size = 0, steepness = 0;
    for (int d = 0; d < dimension; d++) {
        size = MAX(size, vec3_length(edges[d]));
        steepness += vec3_length(normals[d]);
    }
    const double rounding = 32 * DBL_EPSILON * (vec3_length(map->origin) + size);
    self->reach = fmin(fmin(CONTACT * size, 1e-3 / steepness) + rounding, 0.1 / steepness);
    if (dimension == 1)
        normals[1] = vec3_perpendicular(edges[0]);
    if (dimension < 3)
        normals[2] = vec3_cross(vec3_unit(normals[0]), vec3_unit(normals[1]));
}

static elstar_status add_probe(search *self, vec3 place, mesh_index vertex)
{
    TRY(RESERVE(self->probes, self->probe_capacity, self->tree.count + 1));
    self->probes[self->tree.count] = (probe){(mesh_index)self->cell, vertex, self->reach};
    return point_tree_add(&self->tree, place, self->tree.count);
}

static elstar_status probe_vertices(search *self)
{
    enum { UNPROBED, WANTED, FIRST_PROBE };
    const elstar_mesh *mesh = self->mesh;
    const topology *shared = mesh->topology;
    SCOPED int64_t *states = NULL; /* [node] */
    TRY(ALLOCATE(states, mesh->node_count));
    for (int64_t node = 0; mesh->axes > mesh->dimension && node < mesh->node_count; node++)
        states[node] = WANTED;
    for (int64_t b = 0; b < shared->boundary_count; b++)
        for (int c = 0; c < mesh_side(mesh, shared->boundary[b])->shape->corner_count; c++)
            states[mesh_side_corner(mesh, shared->boundary[b], c)] = WANTED;

    for (int64_t cell = 0; cell < mesh->cell_count; cell++)
        for (int corner = 0; corner < mesh_shape(mesh, cell)->corner_count; corner++) {
            const mesh_index node = mesh_corner(mesh, cell, corner);
            if (states[node] == UNPROBED)
                continue;
            if (self->cell != cell)
                take_cell(self, cell);
            if (states[node] == WANTED) {
                states[node] = FIRST_PROBE + self->tree.count;
                TRY(add_probe(self, mesh_point(mesh, node), topology_vertex(shared, cell, corner)));
            }
            probe *own = &self->probes[states[node] - FIRST_PROBE];
            own->reach = fmin(own->reach, self->reach);
        }
    return ELSTAR_OK;
}

static elstar_status probe_sides(search *self)
{
    const topology *shared = self->mesh->topology;
    self->first_side_probe = self->tree.count;
    for (int64_t b = 0; self->mesh->dimension > 1 && b < shared->boundary_count; b++) {
        const int64_t side = shared->boundary[b];
        take_cell(self, side_cell(side));
        vec3 tangents[3];
        const vec3 middle = cell_map_middle(self->map, mesh_side(self->mesh, side)->slot);
        const vec3 offset = cell_map_apply(self->map, middle, tangents);
        TRY(add_probe(self, vec3_add(self->map->origin, 1, offset), -1));
    }
    return ELSTAR_OK;
}

/* A cell lies in the convex hull of its Bézier points, and so does each side in that of its own. */
static const vec3 *bezier_points(const search *self, const cell_map *map)
{
    const shape_tools *tools = &self->tools[map->shape->family];
    if (map->order == 1)
        return map->offsets;
    for (int n = 0; n < map->node_count; n++)
        tools->work[n] = map->offsets[n];
    return (const vec3 *)interpolation_apply(tools->to_bezier, 3, (double *)tools->work,
                                             (double *)&tools->work[map->node_count]);
}

static hull hull_of_cell(const search *self)
{
    return hull_around(self->map->origin, self->map->node_count, bezier_points(self, self->map),
                       self->normals, self->reach);
}

static bool is_foreign_and_inside(void *data, const tree_point *point)
{
    search *self = data;
    const probe *own = &self->probes[point->item];
    if (own->cell == self->cell)
        return false;
    for (int corner = 0; corner < self->map->shape->corner_count; corner++)
        if (topology_vertex(self->mesh->topology, self->cell, corner) == own->vertex)
            return false;
    return cell_map_reaches(self->map, point->place, fmin(own->reach, self->reach), &self->depth);
}

static elstar_status refuse(const elstar_mesh *mesh, int64_t cell, vec3 place, const char *how,
                            const char *why, mesh_culprit *culprit)
{
    culprit->cell = cell;
    return FAIL(ELSTAR_ERROR_MESH, "%s another at %s without being joined to it: %s", how,
                mesh_describe_point(mesh, place).text, why);
}

static bool is_foreign_vertex_inside(void *data, const tree_point *point)
{
    const search *self = data;
    return self->probes[point->item].vertex >= 0 && is_foreign_and_inside(data, point);
}

static elstar_status refuse_probe(search *self, const tree_point *found, mesh_culprit *culprit)
{
    const elstar_mesh *mesh = self->mesh;
    /* A vertex tells more of the cause than a side does. */
    const tree_point *vertex =
        point_tree_find(&self->tree, &self->around, is_foreign_vertex_inside, self);
    const tree_point *point = vertex ? vertex : found;
    if (self->depth > OVERLAP && mesh->axes == mesh->dimension)
        return refuse(mesh, self->cell, point->place, "overlaps",
                      "two parts cover the same place, or have unrelated nodes on a curved side",
                      culprit);
    bool doubled = false;
    for (int corner = 0; corner < self->map->shape->corner_count; corner++)
        doubled |= vec3_distance(mesh_point(mesh, mesh_corner(mesh, self->cell, corner)),
                                 point->place) <= 2 * self->reach;
    return refuse(mesh, self->cell, point->place, "touches",
                  doubled  ? "the node there is doubled"
                  : vertex ? "a hanging or unrelated node lies on it"
                           : "their sides have doubled or unrelated nodes, or are cut differently",
                  culprit);
}

static bounding_box box_of_side(search *self, int64_t side)
{
    enum { MOST_NODES = ELSTAR_MAX_NODES * ELSTAR_MAX_NODES };
    take_cell(self, side_cell(side));
    const vec3 *all = bezier_points(self, self->map);
    const int count = cell_node_count(mesh_side(self->mesh, side)->shape, self->map->order);
    int nodes[MOST_NODES];
    vec3 points[MOST_NODES];
    cell_side_nodes(self->map->shape, self->map->order, side_number(side), false, nodes);
    for (int n = 0; n < count; n++)
        points[n] = all[nodes[n]];
    return hull_around(self->map->origin, count, points, self->normals, self->reach).box;
}

static bool has_edge_inside(void *data, const tree_point *point)
{
    search *self = data;
    const elstar_mesh *mesh = self->mesh;
    const probe *middle = &self->probes[self->first_side_probe + point->item];
    const cell_side *side = mesh_side(mesh, mesh->topology->boundary[point->item]);
    cell_map *other = &self->tools[mesh_family(mesh, middle->cell)].other_map;
    cell_map_load(other, mesh, middle->cell);
    if (hull_excludes(&self->around, other->origin, other->node_count, bezier_points(self, other)))
        return false;
    for (int slot = 0; slot < side->shape->slot_count; slot++)
        if (side->shape->slots[slot].shape->kind == CELL_LINE &&
            cell_map_reaches_edge(self->map, other, side->slots[slot],
                                  fmin(middle->reach, self->reach), &self->crossing, &self->depth))
            return true;
    return false;
}

static elstar_status check_crossing_parts(search *self, mesh_culprit *culprit)
{
    const elstar_mesh *mesh = self->mesh;
    const topology *shared = mesh->topology;
    SCOPED mesh_index *parts = NULL;
    TRY(topology_find_parts(shared, &parts));
    for (int64_t b = 0; b < shared->boundary_count; b++)
        TRY(point_tree_add_box(&self->sides, box_of_side(self, shared->boundary[b]), b,
                               parts[side_cell(shared->boundary[b])] + 1));
    TRY(point_tree_build(&self->sides));
    for (int64_t cell = 0; self->sides.count > 0 && cell < mesh->cell_count; cell++) {
        take_cell(self, cell);
        self->around = hull_of_cell(self);
        self->around.skipped_part = parts[cell] + 1;
        if (point_tree_find(&self->sides, &self->around, has_edge_inside, self))
            return refuse(mesh, cell, self->crossing,
                          self->depth > OVERLAP && mesh->axes == mesh->dimension ? "overlaps"
                                                                                 : "touches",
                          "two parts with unrelated nodes cross there", culprit);
    }
    return ELSTAR_OK;
}

static bool has_corners_of(const elstar_mesh *mesh, int64_t quadrilateral, int64_t triangle)
{
    int shared = 0;
    for (int c = 0; c < 4; c++)
        for (int t = 0; t < 3; t++)
            shared +=
                mesh_side_corner(mesh, quadrilateral, c) == mesh_side_corner(mesh, triangle, t);
    return shared == 3;
}

/* Two triangles may cover a warped quadrilateral and touch it along its edges only. */
static elstar_status check_covered_quadrilaterals(const elstar_mesh *mesh, mesh_culprit *culprit)
{
    const topology *shared = mesh->topology;
    SCOPED_TABLE table triangles = {0}; /* by their first corner */
    for (int64_t b = 0; b < shared->boundary_count; b++)
        if (mesh_side(mesh, shared->boundary[b])->shape->kind == CELL_TRIANGLE)
            TRY(table_add(&triangles, mesh_side_corner(mesh, shared->boundary[b], 0),
                          shared->boundary[b]));
    for (int64_t b = 0; b < shared->boundary_count; b++) {
        const int64_t side = shared->boundary[b];
        for (int c = 0; mesh_side(mesh, side)->shape->kind == CELL_QUADRILATERAL && c < 4; c++)
            for (const table_entry *entry = table_find(&triangles, mesh_side_corner(mesh, side, c));
                 entry; entry = table_next(&triangles, entry))
                if (has_corners_of(mesh, side, entry->value))
                    return refuse(mesh, side_cell(side), mesh_side_centre(mesh, side), "touches",
                                  "a quadrilateral side meets triangles", culprit);
    }
    return ELSTAR_OK;
}

elstar_status mesh_check_contacts(const elstar_mesh *mesh, mesh_culprit *culprit)
{
    TRY(check_covered_quadrilaterals(mesh, culprit));
    __attribute__((cleanup(search_clear))) search self = {.mesh = mesh, .cell = -1};
    for (int family = 0; family < SHAPE_COUNT; family++)
        if (mesh->blocks[family].count > 0)
            TRY(prepare_tools(mesh, &mesh->blocks[family], &self.tools[family]));
    TRY(probe_vertices(&self));
    TRY(probe_sides(&self));
    TRY(point_tree_build(&self.tree));
    for (int64_t cell = 0; self.tree.count > 0 && cell < mesh->cell_count; cell++) {
        take_cell(&self, cell);
        self.around = hull_of_cell(&self);
        const tree_point *found =
            point_tree_find(&self.tree, &self.around, is_foreign_and_inside, &self);
        if (found)
            return refuse_probe(&self, found, culprit);
    }
    return mesh->dimension > 1 && mesh->part_count > 1 ? check_crossing_parts(&self, culprit)
                                                       : ELSTAR_OK;
}
