/* The inside of a mesh, and the steps by which its makers build one. */
#ifndef ELSTAR_MESH_MESH_H
#define ELSTAR_MESH_MESH_H

#include "base/object.h"
#include "mesh/cell.h"

/* Nodes, cells and entities are stored in 32 bits, which halves a mesh's memory. */
typedef int32_t mesh_index;
#define MESH_INDEX_MAX INT32_MAX
#define MESH_MAX_ORDER (ELSTAR_MAX_NODES - 1)

/* One number for a side of a cell. */
static inline int64_t side_code(int64_t cell, int side)
{
    return cell * MAX_SIDES + side;
}

static inline int64_t side_cell(int64_t code)
{
    return code / MAX_SIDES;
}

static inline int side_number(int64_t code)
{
    return (int)(code % MAX_SIDES);
}

typedef struct mesh_group {
    char *name; /* may be NULL */
    int number;
    bool of_sides;
    int64_t count, capacity;
    int64_t *members; /* cells, or side codes */
} mesh_group;

/* Two sides that periodicity makes one. */
typedef struct mesh_link {
    int64_t sides[2];
    int orientation; /* from the frame of the first to that of the second */
} mesh_link;

struct elstar_mesh {
    object counted;
    int dimension, order, nodes_per_cell;
    bool affine;
    int64_t node_count, cell_count;
    double *coordinates; /* [node][dimension] */
    /* [cell][nodes_per_cell]. Neighbours share their corners, though maybe no other nodes.
     * Periodic images are different nodes. */
    mesh_index *nodes;
    int corner_nodes[MAX_CORNERS]; /* among the nodes of a cell */
    int64_t group_count, group_capacity;
    mesh_group *groups;
    int64_t link_count, link_capacity;
    mesh_link *links;
    struct topology *topology; /* with linked sides glued together */
};

static inline mesh_index mesh_corner(const elstar_mesh *mesh, int64_t cell, int corner)
{
    return mesh->nodes[cell * mesh->nodes_per_cell + mesh->corner_nodes[corner]];
}

/* Fills points[node][dimension]. */
void mesh_cell_points(const elstar_mesh *mesh, int64_t cell, double *points);

/* ---- Building: allocate, fill coordinates and nodes, add groups and links, and finish -------- */

elstar_status mesh_check_shape(int dimension, int order);
elstar_status mesh_allocate(int dimension, int order, int64_t node_count, int64_t cell_count,
                            elstar_mesh **mesh);

/* `*group` is valid until the next group is added. */
elstar_status mesh_add_group(elstar_mesh *mesh, const char *name, int number, bool of_sides,
                             mesh_group **group);
elstar_status mesh_group_add(mesh_group *group, int64_t member);
elstar_status mesh_add_link(elstar_mesh *mesh, mesh_link link);

/* What a failed step blames, if not -1. The message then continues a sentence that begins with the
 * cell or the pair of nodes, so that each maker can name them in its own terms. */
typedef struct mesh_culprit {
    int64_t cell, pair;
} mesh_culprit;

#define NO_CULPRIT ((mesh_culprit){-1, -1})

/* Turns inside-out cells round, with the sides that groups and links have of them; refuses folded
 * ones; and sets `affine`. */
elstar_status mesh_orient(elstar_mesh *mesh, mesh_culprit *culprit);

/* Builds the topology of an oriented mesh, with further links from periodic pairs[pair][2]. */
elstar_status mesh_connect(elstar_mesh *mesh, int64_t pair_count, const int64_t *pairs,
                           mesh_culprit *culprit);

/* Both steps, naming a culprit by its index. */
elstar_status mesh_finish(elstar_mesh *mesh, int64_t pair_count, const int64_t *pairs);

/* ---- Groups ---------------------------------------------------------------------------------- */

/* The cells or side codes that a region with these options has, each once. The caller frees
 * `*members`. */
elstar_status mesh_select(const elstar_mesh *mesh, const elstar_region_options *options,
                          int64_t *count, int64_t **members);

#endif
