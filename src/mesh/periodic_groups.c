/* Joins two groups of sides by the translation or the rotation that their geometry gives. */
#include <inttypes.h>
#include <string.h>

#include "base/table.h"
#include "mesh/side_finder.h"
#include "mesh/topology.h"

/* A curved side may be so far from its partner, relative to its size, though their corners match.
 */
static const double CURVE_TOLERANCE = 1e-2;

typedef struct side_group {
    const char *name;
    int64_t count, *sides;
    int64_t corner_count;
    vec3 centre, *corners; /* each once, and as seen from their centre */
} side_group;

typedef struct candidate {
    rigid_motion motion;
    double rank; /* the lowest is the likeliest */
} candidate;

typedef struct pairing {
    const elstar_mesh *mesh;
    side_group groups[2];
    side_finder finder; /* among the second group */
    candidate *candidates;
    int64_t candidate_count, candidate_capacity;
    mesh_link *links; /* [side of the first group] */
} pairing;

static void pairing_clear(pairing *self)
{
    for (int g = 0; g < 2; g++) {
        free(self->groups[g].sides);
        free(self->groups[g].corners);
    }
    side_finder_clear(&self->finder);
    free(self->candidates);
    free(self->links);
}

/* Keeps a group's boundary sides. Any others must be joined to the other group already: `others`
 * leads from an entity to that group's side of it. */
static elstar_status keep_boundary(const elstar_mesh *mesh, const table *others, side_group *group)
{
    const topology *shared = mesh->topology;
    int64_t kept = 0;
    for (int64_t i = 0; i < group->count; i++) {
        const int64_t side = group->sides[i];
        const table_entry *other = table_find(others, topology_side_entity(shared, side));
        REQUIRE(!other || other->value != side, "both have the side at %s",
                mesh_describe_point(mesh, mesh_side_centre(mesh, side)).text);
        if (topology_is_boundary(shared, side))
            group->sides[kept++] = side;
        else
            REQUIRE(other,
                    "the side of \"%s\" at %s lies between two cells, or is periodic already",
                    group->name, mesh_describe_point(mesh, mesh_side_centre(mesh, side)).text);
    }
    group->count = kept;
    return ELSTAR_OK;
}

static elstar_status select_sides(pairing *self)
{
    SCOPED_TABLE table first = {0}, second = {0};
    table *const by_entity[2] = {&first, &second};
    for (int g = 0; g < 2; g++) {
        side_group *group = &self->groups[g];
        TRY(mesh_select(self->mesh,
                        &(elstar_region_options){.boundary = true, .group = group->name},
                        &group->count, &group->sides));
        for (int64_t i = 0; i < group->count; i++)
            TRY(table_add(by_entity[g], topology_side_entity(self->mesh->topology, group->sides[i]),
                          group->sides[i]));
    }
    for (int g = 0; g < 2; g++)
        TRY(keep_boundary(self->mesh, by_entity[1 - g], &self->groups[g]));
    return ELSTAR_OK;
}

static elstar_status list_corners(const elstar_mesh *mesh, side_group *group)
{
    SCOPED_TABLE table nodes = {0};
    for (int64_t i = 0; i < group->count; i++)
        for (int c = 0; c < mesh_side(mesh, group->sides[i])->shape->corner_count; c++)
            if (!table_find(&nodes, mesh_side_corner(mesh, group->sides[i], c)))
                TRY(table_add(&nodes, mesh_side_corner(mesh, group->sides[i], c), 0));
    group->corner_count = nodes.count;
    TRY(ALLOCATE(group->corners, nodes.count));
    for (int64_t i = 0; i < nodes.count; i++)
        group->corners[i] = mesh_point(mesh, nodes.entries[i].key);
    group->centre = vec3_mean(nodes.count, group->corners);
    for (int64_t i = 0; i < nodes.count; i++)
        group->corners[i] = vec3_subtract(group->corners[i], group->centre);
    return ELSTAR_OK;
}

/* The corner that lies farthest from the line through the centre along a unit vector, or with a
 * zero vector from the centre itself. */
static vec3 farthest_corner(const side_group *group, vec3 along)
{
    vec3 farthest = {{0}};
    for (int64_t i = 0; i < group->corner_count; i++)
        if (vec3_length(vec3_reject(group->corners[i], along)) >
            vec3_length(vec3_reject(farthest, along)))
            farthest = group->corners[i];
    return farthest;
}

/* A symmetric group fits in several ways. A plain rotation is likelier than one that also shifts
 * along its axis, and a small angle likelier than a large one. */
static double rank_of(const pairing *self, const rigid_motion *motion)
{
    const double(*r)[3] = motion->rotation;
    const double trace = r[0][0] + r[1][1] + r[2][2];
    vec3 axis = {{0}};
    for (int j = 0; j < 3; j++) { /* each column of R + R' + (1 - trace) I lies along it */
        vec3 column = {{r[0][j] + r[j][0], r[1][j] + r[j][1], r[2][j] + r[j][2]}};
        column.x[j] += 1 - trace;
        axis = vec3_length(column) > vec3_length(axis) ? column : axis;
    }
    const vec3 shift = vec3_subtract(self->groups[1].centre, self->groups[0].centre);
    const bool screws =
        fabs(vec3_dot(vec3_unit(axis), shift)) > self->finder.tolerance + 1e-4 * vec3_length(shift);
    return (screws ? 8 : 0) - trace;
}

/* Adds the rotation that takes the plane of two vectors from one centre to that of two from the
 * other. */
static elstar_status add_rotation(pairing *self, const vec3 from[2], const vec3 to[2])
{
    vec3 frames[2][3];
    for (int g = 0; g < 2; g++) {
        const vec3 *given = g ? to : from;
        frames[g][0] = vec3_unit(given[0]);
        frames[g][1] = vec3_unit(vec3_reject(given[1], frames[g][0]));
        frames[g][2] = vec3_cross(frames[g][0], frames[g][1]);
    }
    const rigid_motion motion =
        motion_by_frames(self->groups[0].centre, frames[0], self->groups[1].centre, frames[1]);
    TRY(RESERVE(self->candidates, self->candidate_capacity, self->candidate_count + 1));
    self->candidates[self->candidate_count++] = (candidate){motion, rank_of(self, &motion)};
    return ELSTAR_OK;
}

static bool lengths_agree(const pairing *self, vec3 a, vec3 b)
{
    return fabs(vec3_length(a) - vec3_length(b)) <= 2 * self->finder.tolerance;
}

/* Adds the rotations that take anchors[0] to `image`, and anchors[1] to any corner. */
static elstar_status add_rotations_to(pairing *self, const vec3 anchors[2], vec3 image)
{
    const side_group *second = &self->groups[1];
    const bool is_line =
        vec3_length(vec3_reject(anchors[1], vec3_unit(anchors[0]))) <= self->finder.tolerance;
    if (self->mesh->axes < 3 || (is_line && self->mesh->dimension < 3)) {
        vec3 axis = vec3_cross(vec3_unit(anchors[0]), vec3_unit(image));
        axis = self->mesh->axes < 3       ? (vec3){{0, 0, 1}}
               : vec3_length(axis) > 1e-8 ? axis
                                          : vec3_perpendicular(image);
        return add_rotation(self, (vec3[]){anchors[0], axis}, (vec3[]){image, axis});
    }
    for (int64_t i = 0; i < second->corner_count; i++)
        if (lengths_agree(self, anchors[1], second->corners[i]) &&
            lengths_agree(self, vec3_subtract(anchors[1], anchors[0]),
                          vec3_subtract(second->corners[i], image)))
            TRY(add_rotation(self, anchors, (vec3[]){image, second->corners[i]}));
    return ELSTAR_OK;
}

static int compare_ranks(const void *a, const void *b)
{
    const double first = ((const candidate *)a)->rank, second = ((const candidate *)b)->rank;
    return (first > second) - (first < second);
}

/* A rotation keeps the distances between the centre and two corners that lie far apart. */
static elstar_status list_rotations(pairing *self)
{
    const side_group *first = &self->groups[0], *second = &self->groups[1];
    vec3 anchors[2] = {farthest_corner(first, (vec3){{0}})};
    anchors[1] = farthest_corner(first, vec3_unit(anchors[0]));
    for (int64_t i = 0; i < second->corner_count; i++)
        if (lengths_agree(self, anchors[0], second->corners[i]))
            TRY(add_rotations_to(self, anchors, second->corners[i]));
    if (self->candidates)
        qsort(self->candidates, (size_t)self->candidate_count, sizeof *self->candidates,
              compare_ranks);
    return ELSTAR_OK;
}

static bool curves_agree(const elstar_mesh *mesh, const mesh_link *link, const rigid_motion *motion)
{
    int nodes[2][ELSTAR_MAX_NODES * ELSTAR_MAX_NODES] = {{0}};
    const mesh_index *cell_nodes[2];
    for (int end = 0; end < 2; end++) {
        const int64_t cell = side_cell(link->sides[end]);
        cell_side_nodes(mesh_shape(mesh, cell), mesh->order, side_number(link->sides[end]), false,
                        nodes[end]);
        cell_nodes[end] = &mesh->nodes[cell * mesh->nodes_per_cell];
    }
    const vec3 start = mesh_point(mesh, cell_nodes[0][nodes[0][0]]);
    double size = 0, misfit = 0;
    for (int n = cell_node_count(mesh_side(mesh, link->sides[0])->shape, mesh->order); n-- > 0;) {
        const vec3 point = mesh_point(mesh, cell_nodes[0][nodes[0][n]]);
        const int image = nodes[1][orientation_apply(link->orientation, mesh->order + 1, n)];
        size = fmax(size, vec3_distance(point, start));
        misfit = fmax(misfit, vec3_distance(motion_move(motion, point),
                                            mesh_point(mesh, cell_nodes[1][image])));
    }
    return misfit <= CURVE_TOLERANCE * size;
}

/* Fills `links` as far as the motion matches the sides, and returns how far that is. The cells of a
 * surface may face either way, so only a rotation has to keep the way that they face. */
static int64_t try_motion(pairing *self, const rigid_motion *motion)
{
    const elstar_mesh *mesh = self->mesh;
    const bool may_mirror = motion->is_translation && mesh->axes > mesh->dimension;
    int64_t i = 0;
    for (; i < self->groups[0].count; i++) {
        mesh_link *link = &self->links[i];
        if (!side_finder_match(&self->finder, self->groups[0].sides[i], motion, link) ||
            (mesh_link_mirrors(mesh, link) && !may_mirror) ||
            (mesh->order > 1 && mesh->dimension > 1 && !curves_agree(mesh, link, motion)))
            break;
    }
    return i;
}

static elstar_status find_links(pairing *self)
{
    const elstar_mesh *mesh = self->mesh;
    side_group *first = &self->groups[0], *second = &self->groups[1];
    TRY(list_corners(mesh, first));
    TRY(list_corners(mesh, second));
    TRY(side_finder_begin(&self->finder, mesh, second->count, second->sides));
    TRY(ALLOCATE(self->links, first->count));
    const rigid_motion shift = motion_by_shift(first->centre, second->centre);
    int64_t matched = try_motion(self, &shift);
    if (matched < first->count && mesh->dimension > 1)
        TRY(list_rotations(self));
    for (int64_t c = 0; matched < first->count && c < self->candidate_count; c++) {
        const int64_t count = try_motion(self, &self->candidates[c].motion);
        matched = MAX(matched, count);
    }
    if (matched == first->count)
        return ELSTAR_OK;
    return FAIL(ELSTAR_ERROR_MESH,
                "they do not match by any translation or rotation, which leaves the side at %s "
                "without a partner; in Gmsh, Periodic Curve or Periodic Surface meshes both alike",
                mesh_describe_point(mesh, mesh_side_centre(mesh, first->sides[matched])).text);
}

/* All but its topology and its motions. */
static elstar_status copy_mesh(const elstar_mesh *mesh, elstar_mesh **copy)
{
    mesh_sizes sizes = mesh_sizes_like(mesh);
    sizes.node_count = mesh->node_count;
    for (int family = 0; family < SHAPE_COUNT; family++)
        sizes.cell_counts[family] = mesh->blocks[family].count;
    TRY(mesh_allocate(&sizes, copy));
    elstar_mesh *self = *copy;
    memcpy(self->blocks, mesh->blocks, sizeof self->blocks);
    memcpy(self->coordinates, mesh->coordinates,
           (size_t)(mesh->node_count * mesh->axes) * sizeof *self->coordinates);
    memcpy(self->nodes, mesh->nodes,
           (size_t)(mesh->cell_count * mesh->nodes_per_cell) * sizeof *self->nodes);
    if (mesh->families)
        memcpy(self->families, mesh->families, (size_t)mesh->cell_count);
    for (int64_t g = 0; g < mesh->group_count; g++) {
        const mesh_group *source = &mesh->groups[g];
        mesh_group *group = NULL;
        TRY(mesh_add_group(self, source->name, source->number, source->codimension, &group));
        for (int64_t i = 0; i < source->count; i++)
            TRY(mesh_group_add(group, source->members[i]));
    }
    for (int64_t l = 0; l < mesh->link_count; l++)
        TRY(mesh_add_link(self, mesh->links[l]));
    return ELSTAR_OK;
}

static elstar_status join(pairing *self, elstar_mesh **joined)
{
    const side_group *first = &self->groups[0], *second = &self->groups[1];
    TRY(select_sides(self));
    if (first->count != second->count)
        return FAIL(ELSTAR_ERROR_MESH,
                    "they do not match, as one has %" PRId64 " sides and the other %" PRId64
                    "; in Gmsh, Periodic Curve or Periodic Surface meshes both alike",
                    first->count, second->count);
    if (first->count > 0)
        TRY(find_links(self));
    SCOPED_OBJECT elstar_mesh *mesh = NULL;
    TRY(copy_mesh(self->mesh, &mesh));
    for (int64_t i = 0; i < first->count; i++)
        TRY(mesh_add_link(mesh, self->links[i]));
    TRY(mesh_find_motions(mesh));
    mesh_culprit culprit = NO_CULPRIT;
    const elstar_status status = mesh_connect(mesh, &culprit);
    if (culprit.cell >= 0)
        error_set("cell %" PRId64 " %s", culprit.cell, elstar_error_message());
    TRY(status);
    *joined = TAKE(mesh);
    return ELSTAR_OK;
}

elstar_status elstar_mesh_join_periodic(const elstar_mesh *mesh, const char *first_group,
                                        const char *second_group, elstar_mesh **joined)
{
    REQUIRE_GIVEN(joined);
    *joined = NULL;
    REQUIRE_GIVEN(mesh);
    REQUIRE_GIVEN(first_group);
    REQUIRE_GIVEN(second_group);
    REQUIRE(!mesh->team, "the mesh is distributed; join its periodic groups before that");
    __attribute__((cleanup(pairing_clear)))
    pairing self = {.mesh = mesh, .groups = {{.name = first_group}, {.name = second_group}}};
    const elstar_status status = join(&self, joined);
    if (status == ELSTAR_OK)
        return ELSTAR_OK;
    return FAIL(status, "the groups \"%s\" and \"%s\" cannot be a periodic pair: %s", first_group,
                second_group, elstar_error_message());
}
