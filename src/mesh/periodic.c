/* Works out which sides are periodic from pairs of nodes. */
#include "base/table.h"
#include "mesh/side_finder.h"
#include "mesh/topology.h"

/* No lattice gives a node more images. */
enum { MOST_IMAGES = 27 };

typedef struct matcher {
    elstar_mesh *mesh;
    table images;     /* from a node to each node that it is paired with */
    table candidates; /* from a node to the boundary sides whose first corner it is */
    side_finder finder;
} matcher;

static void matcher_clear(matcher *self)
{
    table_clear(&self->images);
    table_clear(&self->candidates);
    side_finder_clear(&self->finder);
}

/* How far the link is from a translation; infinite unless it joins paired nodes only. */
static double distortion(const matcher *self, const mesh_link *link)
{
    const elstar_mesh *mesh = self->mesh;
    double sum = 0;
    vec3 first_shift = {{0}};
    for (int corner = 0; corner < mesh_side(mesh, link->sides[0])->shape->corner_count; corner++) {
        const int64_t node = mesh_side_corner(mesh, link->sides[0], corner);
        const int64_t image =
            mesh_side_corner(mesh, link->sides[1], orientation_apply(link->orientation, 2, corner));
        if (!table_has(&self->images, node, image))
            return INFINITY;
        const vec3 shift = vec3_subtract(mesh_point(mesh, image), mesh_point(mesh, node));
        first_shift = corner == 0 ? shift : first_shift;
        sum += vec3_distance(shift, first_shift);
    }
    return sum;
}

/* In a mesh one cell wide the pairs can fit several sides. The nearest to a translation wins. */
static bool find_partner(const matcher *self, int64_t side, mesh_link *best)
{
    const cell_shape *shape = mesh_side(self->mesh, side)->shape;
    double least = INFINITY;
    for (int corner = 0; corner < shape->corner_count; corner++)
        for (const table_entry *image =
                 table_find(&self->images, mesh_side_corner(self->mesh, side, corner));
             image; image = table_next(&self->images, image))
            for (const table_entry *other = table_find(&self->candidates, image->value); other;
                 other = table_next(&self->candidates, other)) {
                if (other->value == side || side_finder_is_linked(&self->finder, other->value) ||
                    mesh_side(self->mesh, other->value)->shape != shape)
                    continue;
                for (int i = 0; i < shape->orientation_count; i++) {
                    const int orientation = shape->orientations[i];
                    if (orientation_apply(orientation, 2, corner) != 0)
                        continue;
                    const mesh_link link = {.sides = {side, other->value},
                                            .orientation = orientation};
                    const double measure = distortion(self, &link);
                    *best = measure < least ? link : *best;
                    least = MIN(measure, least);
                }
            }
    return least < INFINITY;
}

/* The nodes that chains of pairs lead to from one, which comes first. */
typedef struct orbit {
    int count;
    int64_t nodes[MOST_IMAGES];
} orbit;

static orbit orbit_of(const matcher *self, int64_t node)
{
    orbit found = {1, {node}};
    for (int i = 0; i < found.count; i++)
        for (const table_entry *image = table_find(&self->images, found.nodes[i]);
             image && found.count < MOST_IMAGES; image = table_next(&self->images, image)) {
            bool is_new = true;
            for (int j = 0; j < found.count; j++)
                is_new &= found.nodes[j] != image->value;
            if (is_new)
                found.nodes[found.count++] = image->value;
        }
    return found;
}

/* Whether the motion takes each corner of the side to a node of its orbit. */
static bool keeps_orbits(const matcher *self, int64_t side, const orbit *orbits,
                         const rigid_motion *motion)
{
    const elstar_mesh *mesh = self->mesh;
    for (int c = 0; c < mesh_side(mesh, side)->shape->corner_count; c++) {
        const vec3 moved = motion_move(motion, mesh_point(mesh, orbits[c].nodes[0]));
        bool found = false;
        for (int i = 0; i < orbits[c].count; i++)
            found |= vec3_distance(moved, mesh_point(mesh, orbits[c].nodes[i])) <=
                     self->finder.tolerance;
        if (!found)
            return false;
    }
    return true;
}

/* A node that is periodic in several directions is often paired with one master only. Its sides are
 * joined by a translation within the orbits, or by a rotation that other sides have shown. */
static elstar_status link_by_orbits(matcher *self, int64_t side, bool last_try,
                                    mesh_culprit *culprit)
{
    elstar_mesh *mesh = self->mesh;
    orbit orbits[MAX_SIDE_CORNERS] = {{0}};
    for (int c = 0; c < mesh_side(mesh, side)->shape->corner_count; c++) {
        if (!table_find(&self->images, mesh_side_corner(mesh, side, c)))
            return ELSTAR_OK;
        orbits[c] = orbit_of(self, mesh_side_corner(mesh, side, c));
    }
    const int shift_count = orbits[0].count - 1;
    for (int i = 0; i < shift_count + MIN(mesh->motion_count, MOST_IMAGES); i++) {
        const rigid_motion motion = i < shift_count
                                        ? motion_by_shift(mesh_point(mesh, orbits[0].nodes[0]),
                                                          mesh_point(mesh, orbits[0].nodes[i + 1]))
                                        : mesh->motions[i - shift_count];
        mesh_link link;
        if (!keeps_orbits(self, side, orbits, &motion))
            continue;
        if (last_try)
            TRY(side_finder_check_unmatched(&self->finder, side, &motion, culprit));
        else if (side_finder_match(&self->finder, side, &motion, &link) &&
                 !(mesh->axes == mesh->dimension && mesh_link_mirrors(mesh, &link)))
            return side_finder_link(&self->finder, mesh, link);
    }
    return ELSTAR_OK;
}

static elstar_status link_left_sides(matcher *self, bool last_try, mesh_culprit *culprit)
{
    const topology *unglued = self->mesh->topology;
    for (int64_t b = 0; b < unglued->boundary_count; b++)
        if (!side_finder_is_linked(&self->finder, unglued->boundary[b]))
            TRY(link_by_orbits(self, unglued->boundary[b], last_try, culprit));
    return ELSTAR_OK;
}

static mesh_index find_root(mesh_index *parents, mesh_index node)
{
    while (parents[node] != node)
        node = parents[node] = parents[parents[node]];
    return node;
}

/* Fills roots[] with the sets of nodes that a link has at the two ends of one corner. */
static void find_roots(const elstar_mesh *mesh, mesh_index *parents, const mesh_link *link,
                       int corner, mesh_index roots[2])
{
    roots[0] = find_root(parents, mesh_side_corner(mesh, link->sides[0], corner));
    roots[1] =
        find_root(parents, mesh_side_corner(mesh, link->sides[1],
                                            orientation_apply(link->orientation, 2, corner)));
}

/* Two sides of a wall may have paired corners by chance. They stay apart if the links so far have
 * joined those already. */
static elstar_status link_by_pairs(matcher *self)
{
    elstar_mesh *mesh = self->mesh;
    SCOPED mesh_index *parents = NULL;
    TRY(ALLOCATE(parents, mesh->node_count));
    for (mesh_index node = 0; node < mesh->node_count; node++)
        parents[node] = node;
    mesh_index roots[2];
    for (int64_t l = 0; l < mesh->link_count; l++)
        for (int c = 0; c < mesh_side(mesh, mesh->links[l].sides[0])->shape->corner_count; c++) {
            find_roots(mesh, parents, &mesh->links[l], c, roots);
            parents[roots[0]] = roots[1];
        }
    for (int64_t b = 0; b < mesh->topology->boundary_count; b++) {
        const int64_t side = mesh->topology->boundary[b];
        mesh_link link = {.orientation = 0};
        if (side_finder_is_linked(&self->finder, side) || !find_partner(self, side, &link))
            continue;
        bool is_needed = false;
        for (int c = 0; c < mesh_side(mesh, side)->shape->corner_count; c++) {
            find_roots(mesh, parents, &link, c, roots);
            is_needed |= roots[0] != roots[1];
        }
        if (is_needed)
            TRY(side_finder_link(&self->finder, mesh, link));
    }
    return ELSTAR_OK;
}

elstar_status periodic_find_links(elstar_mesh *mesh, int64_t pair_count, const int64_t *pairs,
                                  mesh_culprit *culprit)
{
    const topology *unglued = mesh->topology;
    __attribute__((cleanup(matcher_clear))) matcher self = {.mesh = mesh};
    TRY(side_finder_begin(&self.finder, mesh, unglued->boundary_count, unglued->boundary));
    for (int64_t i = 0; i < 2 * pair_count; i++)
        if (!table_has(&self.images, pairs[i], pairs[i ^ 1]))
            TRY(table_add(&self.images, pairs[i], pairs[i ^ 1]));
    for (int64_t b = 0; b < unglued->boundary_count; b++)
        TRY(table_add(&self.candidates, mesh_side_corner(mesh, unglued->boundary[b], 0),
                      unglued->boundary[b]));

    /* Translations come first: a single square whose corners have one master also fits a turn. */
    TRY(link_left_sides(&self, false, culprit));
    TRY(link_by_pairs(&self));
    TRY(mesh_find_motions(mesh));
    TRY(link_left_sides(&self, false, culprit));
    return link_left_sides(&self, true, culprit);
}

elstar_status periodic_check_pairs(const elstar_mesh *mesh, int64_t pair_count,
                                   const int64_t *pairs, mesh_culprit *culprit)
{
    const topology *glued = mesh->topology;
    SCOPED mesh_index *vertices = NULL; /* [node]: its entity plus 1, or 0 if it is no corner */
    TRY(ALLOCATE(vertices, mesh->node_count));
    for (int64_t cell = 0; cell < mesh->cell_count; cell++) {
        const cell_shape *shape = mesh_shape(mesh, cell);
        for (int corner = 0; corner < shape->corner_count; corner++)
            vertices[mesh_corner(mesh, cell, corner)] = topology_vertex(glued, cell, corner) + 1;
    }
    for (int64_t pair = 0; pair < pair_count; pair++) {
        const mesh_index first = vertices[pairs[2 * pair]], second = vertices[pairs[2 * pair + 1]];
        if (first && second && first != second) {
            culprit->pair = pair;
            return FAIL(ELSTAR_ERROR_MESH, "are a periodic pair, but lie on no two boundary sides "
                                           "whose corners are all paired");
        }
    }
    return ELSTAR_OK;
}
