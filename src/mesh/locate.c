/* Finds the cells in which points lie. Each cell asks a tree for the points near it, so the memory
 * does not grow with the mesh. A second, slower pass serves the points that no cell contains. */
#include "mesh/locate.h"

#include <inttypes.h>
#include <string.h>

#include "mesh/cell_inverse.h"
#include "mesh/facets.h"
#include "mesh/point_tree.h"

typedef struct search {
    const cell_source *cells;
    int64_t count;
    const double *points;
    point_location *locations;
    double *distances;  /* [point]: from its best cell on this rank */
    double *nearnesses; /* [point]: minus that on any rank */
    int64_t *claims;    /* [point] */
    point_tree tree;    /* of the points that are still sought */
    reference_cell references[SHAPE_COUNT];
    bool is_second_pass;
    double *slacks; /* [cell], or NULL */
    /* The cell at hand. */
    int64_t cell, tries;
    cell_inverse inverse;
} search;

static void search_clear(search *self)
{
    free(self->distances);
    free(self->nearnesses);
    free(self->claims);
    free(self->slacks);
    point_tree_clear(&self->tree);
}

static double slack_of(const search *self)
{
    return self->slacks ? self->slacks[self->cell] : 0;
}

/* It accepts none, so that the tree shows it all. */
static bool try_point(void *data, const tree_point *point)
{
    search *self = data;
    double *best = &self->distances[point->item], distance = INFINITY;
    vec3 reference = {{0}};
    if (*best == 0)
        return false;
    if (self->tries++ == 0)
        cell_inverse_survey(&self->inverse);
    if (self->is_second_pass)
        distance = cell_inverse_approach(&self->inverse, point->place, slack_of(self), &reference);
    else if (cell_inverse_contains(&self->inverse, point->place, &reference))
        distance = 0;
    if (distance < *best) {
        *best = distance;
        self->locations[point->item] = (point_location){self->cell, reference};
    }
    return false;
}

static bool accept_any(void *data, const tree_point *point)
{
    (void)data;
    (void)point;
    return true;
}

/* Round the cell's nodes, with room for it to bulge between them. */
static hull find_hull(search *self)
{
    const cell_map *map = &self->inverse.geometry->map;
    const double bulge = (map->order > 1 ? 0.25 : 0.02) * (self->is_second_pass ? 3 : 1);
    hull around =
        hull_around(map->origin, map->node_count, map->offsets, self->inverse.gradients, 0);
    self->inverse.diameter = vec3_distance(around.box.lower, around.box.upper);
    const double beyond = slack_of(self) + 1e-14 * vec3_length(map->origin);
    for (int d = 0; d < 3; d++) {
        const double margin = bulge * (around.upper[d] - around.lower[d]) + beyond;
        around.lower[d] -= margin;
        around.upper[d] += margin;
        around.box.lower.x[d] -= bulge * self->inverse.diameter + beyond;
        around.box.upper.x[d] += bulge * self->inverse.diameter + beyond;
    }
    return around;
}

static void try_cell(search *self)
{
    const cell_function *geometry = self->cells->load(self->cells->data, self->cell);
    const cell_shape *shape = geometry->map.shape;
    reference_cell *reference = &self->references[shape->family];
    if (!reference->shape)
        reference_cell_fill(reference, shape);
    self->inverse =
        (cell_inverse){.cell = reference, .geometry = geometry, .rounding = self->cells->rounding};
    self->tries = 0;
    hull around = find_hull(self);
    if (!point_tree_find(&self->tree, &around, accept_any, NULL))
        return;
    cell_inverse_begin(&self->inverse);
    around = find_hull(self);
    point_tree_find(&self->tree, &around, try_point, self);
}

static elstar_status try_cells(search *self)
{
    const cell_source *cells = self->cells;
    point_tree_clear(&self->tree);
    for (int64_t p = 0; p < self->count; p++)
        if (isinf(self->nearnesses[p]))
            TRY(point_tree_add(&self->tree, point_in_array(self->points, cells->axes, p), p));
    if (self->tree.count == 0)
        return ELSTAR_OK;
    TRY(point_tree_build(&self->tree));
    if (self->is_second_pass && cells->find_slacks) {
        TRY(ALLOCATE(self->slacks, cells->count));
        TRY(cells->find_slacks(cells->data, self->slacks));
    }
    for (self->cell = 0; self->cell < cells->count; self->cell++)
        try_cell(self);
    return ELSTAR_OK;
}

static elstar_status run_pass(search *self)
{
    TRY_TOGETHER(self->cells->team, try_cells(self));
    for (int64_t p = 0; p < self->count; p++)
        self->nearnesses[p] = -self->distances[p];
    team_reduce(self->cells->team, ELSTAR_REDUCE_MAX, self->count, self->nearnesses);
    return ELSTAR_OK;
}

static int64_t claim_of(const search *self, int64_t p)
{
    const int64_t cell = self->locations[p].cell;
    return cell >= 0 && self->distances[p] == -self->nearnesses[p]
               ? -self->cells->number(self->cells->data, cell)
               : -INT64_MAX;
}

/* Leaves each point to the rank with the first of its best cells. */
static void settle(search *self, int64_t *lost)
{
    for (int64_t p = 0; p < self->count; p++)
        self->claims[p] = claim_of(self, p);
    team_reduce_integers(self->cells->team, ELSTAR_REDUCE_MAX, self->count, self->claims);
    *lost = -1;
    for (int64_t p = self->count - 1; p >= 0; p--) {
        *lost = self->claims[p] == -INT64_MAX ? p : *lost;
        if (self->claims[p] != claim_of(self, p))
            self->locations[p].cell = -1;
    }
}

static elstar_status search_begin(search *self)
{
    TRY(ALLOCATE(self->distances, self->count));
    TRY(ALLOCATE(self->nearnesses, self->count));
    TRY(ALLOCATE(self->claims, self->count));
    for (int64_t i = 0; i < self->count * self->cells->axes; i++)
        REQUIRE(isfinite(self->points[i]), "point %" PRId64 " of the probe has the coordinate %g",
                i / self->cells->axes, self->points[i]);
    for (int64_t p = 0; p < self->count; p++) {
        self->distances[p] = INFINITY;
        self->nearnesses[p] = -INFINITY;
        self->locations[p] = (point_location){.cell = -1};
    }
    return ELSTAR_OK;
}

static elstar_status check_ranks_agree(const search *self)
{
    uint64_t sum = (uint64_t)self->count;
    for (int64_t i = 0; i < self->count * self->cells->axes; i++) {
        uint64_t bits = 0;
        memcpy(&bits, &(double){self->points[i] + 0.0}, sizeof bits);
        sum = (sum ^ sum >> 29 ^ bits) * UINT64_C(0x9e3779b97f4a7c15);
    }
    int64_t bounds[2] = {(int64_t)(sum >> 1), -(int64_t)(sum >> 1)};
    team_reduce_integers(self->cells->team, ELSTAR_REDUCE_MAX, 2, bounds);
    REQUIRE(bounds[0] == -bounds[1], "all ranks must give a probe the same points");
    return ELSTAR_OK;
}

elstar_status locate_points(const cell_source *cells, int64_t count, const double *points,
                            point_location *locations, int64_t *lost)
{
    __attribute__((cleanup(search_clear)))
    search self = {.cells = cells, .count = count, .points = points, .locations = locations};
    TRY_TOGETHER(cells->team, search_begin(&self));
    TRY(check_ranks_agree(&self));
    TRY(run_pass(&self));
    self.is_second_pass = true;
    TRY(run_pass(&self));
    settle(&self, lost);
    return ELSTAR_OK;
}

/* ---- In a mesh ---- */

typedef struct mesh_cells {
    const elstar_mesh *mesh;
    cell_functions *geometry;
} mesh_cells;

static const cell_function *load_of_mesh(void *data, int64_t cell)
{
    const mesh_cells *self = data;
    return cell_functions_load(self->geometry, self->mesh, cell);
}

static int64_t number_of_mesh(void *data, int64_t cell)
{
    return mesh_cell_number(((const mesh_cells *)data)->mesh, cell);
}

static elstar_status slacks_of_mesh(void *data, double *slacks)
{
    return mesh_find_slacks(((const mesh_cells *)data)->mesh, slacks);
}

elstar_status mesh_locate_points(const elstar_mesh *mesh, int64_t count, const double *points,
                                 point_location *locations, int64_t *lost)
{
    SCOPED_CELL_FUNCTIONS cell_functions geometry = {0};
    TRY_TOGETHER(mesh->team, cell_functions_begin(&geometry, mesh, ELSTAR_UNIFORM, mesh->order));
    const cell_source cells = {.team = mesh->team,
                               .axes = mesh->axes,
                               .count = mesh->cell_count,
                               .rounding = 1e-10,
                               .data = &(mesh_cells){mesh, &geometry},
                               .load = load_of_mesh,
                               .number = number_of_mesh,
                               .find_slacks = slacks_of_mesh};
    return locate_points(&cells, count, points, locations, lost);
}
