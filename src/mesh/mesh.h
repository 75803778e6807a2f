/* The inside of a mesh, and the steps by which its makers build one. */
#ifndef ELSTAR_MESH_MESH_H
#define ELSTAR_MESH_MESH_H

#include "cell/cell.h"
#include "comm/team.h"

/* Nodes, cells and entities are stored in 32 bits, which halves a mesh's memory. */
typedef int32_t mesh_index;
#define MESH_INDEX_MAX INT32_MAX

/* On all ranks together, so that every value of a solution has a number of 63 bits. */
#define MESH_MOST_CELLS 0x1p40

/* Of a space or of the geometry. Dense bases grow with its sixth power. */
static inline int max_degree(elstar_shape family)
{
    return family == ELSTAR_TENSOR ? ELSTAR_MAX_NODES - 1 : 10;
}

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

/* One number for an entity of a cell. */
static inline int64_t slot_code(int64_t cell, int slot)
{
    return cell * MAX_SLOTS + slot;
}

/* A group's codimension is the mesh's dimension less that of its members. Those are cells, side
 * codes, or beyond these two, slot codes. An edge or a vertex is listed for each cell that has it,
 * so that it serves spaces that jump there. */
enum { OF_CELLS, OF_SIDES };

/* A member is its cell times this, plus its number in the cell. */
static inline int member_stride(int codimension)
{
    return codimension == OF_CELLS ? 1 : codimension == OF_SIDES ? MAX_SIDES : MAX_SLOTS;
}

typedef struct mesh_group {
    char *name; /* may be NULL */
    int number, codimension;
    int64_t count, capacity;
    int64_t *members;
    int64_t total_count; /* only in a distributed mesh: all ranks' members, without repeats */
} mesh_group;

/* Two sides that periodicity makes one. */
typedef struct mesh_link {
    int64_t sides[2];
    int orientation; /* from the frame of the first to that of the second */
    int motion;      /* among the mesh's, plus 1; 0 stands for a translation */
} mesh_link;

/* The cells of one shape, on all ranks. All is 0 if there are none. */
typedef struct mesh_block {
    const cell_shape *shape;
    int64_t count;
    bool affine;
    int node_count;                /* of a cell */
    int corner_nodes[MAX_CORNERS]; /* among those */
} mesh_block;

/* What a cell of a distributed mesh is in the whole. */
typedef struct cell_label {
    int64_t number;
    int32_t rank, part;
} cell_label;

struct elstar_mesh {
    object counted;
    int dimension, axes, order;
    int nodes_per_cell; /* the most that any has */
    int64_t node_count, cell_count;
    int64_t ghost_count; /* in all arrays, after the cells; see subdomain.h */
    cell_label *labels;  /* NULL for a whole mesh */
    elstar_team *team;
    double *coordinates; /* [node][axis] */
    double place[3];     /* the coordinates beyond `axes`; the others are 0 */
    /* [cell][nodes_per_cell]. Neighbours share their corners, though maybe no other nodes.
     * Periodic images are different nodes. */
    mesh_index *nodes;
    mesh_block blocks[SHAPE_COUNT];
    uint8_t *families;   /* [cell] in a mixed mesh; else NULL */
    elstar_shape family; /* of all cells, or the last that a mixed mesh has */
    int64_t group_count, group_capacity;
    mesh_group *groups;
    struct table *group_index; /* from the hash of a name or a number to a group; see select.c */
    int64_t link_count, link_capacity;
    mesh_link *links;
    int64_t motion_count, motion_capacity;
    struct rigid_motion *motions; /* none unless some link turns; see motion.h */
    struct topology *topology;    /* with linked sides glued together */
    /* Of all ranks. */
    int64_t total_cell_count, boundary_side_count, part_count;
    bool periodic;
    bool turns; /* some link is no translation */
};

static inline int64_t mesh_stored_count(const elstar_mesh *mesh)
{
    return mesh->cell_count + mesh->ghost_count;
}

static inline int64_t mesh_cell_number(const elstar_mesh *mesh, int64_t cell)
{
    return mesh->labels ? mesh->labels[cell].number : cell;
}

static inline elstar_shape mesh_family(const elstar_mesh *mesh, int64_t cell)
{
    return mesh->families ? (elstar_shape)mesh->families[cell] : mesh->family;
}

static inline const mesh_block *mesh_block_of(const elstar_mesh *mesh, int64_t cell)
{
    return &mesh->blocks[mesh_family(mesh, cell)];
}

static inline const cell_shape *mesh_shape(const elstar_mesh *mesh, int64_t cell)
{
    return mesh_block_of(mesh, cell)->shape;
}

static inline const cell_side *mesh_side(const elstar_mesh *mesh, int64_t side)
{
    return &mesh_shape(mesh, side_cell(side))->sides[side_number(side)];
}

static inline mesh_index mesh_corner(const elstar_mesh *mesh, int64_t cell, int corner)
{
    return mesh
        ->nodes[cell * mesh->nodes_per_cell + mesh_block_of(mesh, cell)->corner_nodes[corner]];
}

static inline mesh_index mesh_side_corner(const elstar_mesh *mesh, int64_t side, int corner)
{
    return mesh_corner(mesh, side_cell(side), mesh_side(mesh, side)->corners[corner]);
}

/* The same, in a frame that gives the outward normal. */
static inline mesh_index mesh_outward_corner(const elstar_mesh *mesh, int64_t side, int corner)
{
    const cell_side *own = mesh_side(mesh, side);
    return mesh_side_corner(
        mesh, side,
        own->faces_inward ? orientation_apply(own->shape->orientations[1], 2, corner) : corner);
}

bool mesh_is_affine(const elstar_mesh *mesh);

/* How many squares or cubes could be cut into its cells, for each cell. */
double mesh_cubes_per_cell(const elstar_mesh *mesh);

/* Of the corners, as [cell][axis]. The caller frees it. */
elstar_status mesh_centroids(const elstar_mesh *mesh, double **centroids);

/* Fills points[node][axis]. */
void mesh_cell_points(const elstar_mesh *mesh, int64_t cell, double *points);

/* ---- Building: allocate, fill coordinates and cells, add groups and links, and finish -------- */

typedef struct mesh_sizes {
    int dimension, axes, order;
    double place[3];
    int64_t node_count, cell_counts[SHAPE_COUNT];
    /* A rank's share has labels, and room for so many of the cells. None is a ghost yet. */
    bool is_share;
    int64_t stored_count;
} mesh_sizes;

/* Those of a mesh like this one, with no nodes or cells yet. */
mesh_sizes mesh_sizes_like(const elstar_mesh *mesh);

/* Checks all but the counts, for cells of one family. */
elstar_status mesh_check_sizes(const mesh_sizes *sizes, elstar_shape family);
elstar_status mesh_check_counts(int64_t node_count, int64_t cell_count);
elstar_status mesh_allocate(const mesh_sizes *sizes, elstar_mesh **mesh);

/* Gives a cell its shape, and returns its nodes to be filled. */
static inline mesh_index *mesh_begin_cell(elstar_mesh *mesh, int64_t cell, const cell_shape *shape)
{
    if (mesh->families)
        mesh->families[cell] = (uint8_t)shape->family;
    return &mesh->nodes[cell * mesh->nodes_per_cell];
}

/* `*group` is valid until the next group is added. */
elstar_status mesh_add_group(elstar_mesh *mesh, const char *name, int number, int codimension,
                             mesh_group **group);
elstar_status mesh_group_add(mesh_group *group, int64_t member);
elstar_status mesh_add_link(elstar_mesh *mesh, mesh_link link);

/* What a failed step blames, if not -1. The message then continues a sentence that begins with the
 * cell or the pair of nodes, so that each maker can name them in its own terms. */
typedef struct mesh_culprit {
    int64_t cell, pair;
} mesh_culprit;

#define NO_CULPRIT ((mesh_culprit){-1, -1})

/* From a loop on several threads. The least cell stays, as does its message. */
void mesh_blame_cell(mesh_culprit *culprit, int64_t cell);

/* Turns inside-out cells round, with the sides that groups and links have of them; refuses folded
 * ones; and finds which blocks are affine. Groups get their edges and vertices afterwards. */
elstar_status mesh_orient(elstar_mesh *mesh, mesh_culprit *culprit);

/* For a new, oriented mesh that has its topology without periodicity: adds the links that periodic
 * pairs[pair][2] of nodes give, finds the motions of all, and glues them. */
elstar_status mesh_join(elstar_mesh *mesh, int64_t pair_count, const int64_t *pairs,
                        mesh_culprit *culprit);

/* Refuses cells of a whole mesh that touch or overlap without being joined. The maker adds the
 * remedy, and then this advice. */
elstar_status mesh_check_contacts(const elstar_mesh *mesh, mesh_culprit *culprit);
#define MESH_SLITS_ADVICE "if the slit is meant, as in a crack, give --slits, or the option `slits`"

/* All those steps, naming a culprit by its number. */
elstar_status mesh_finish(elstar_mesh *mesh, int64_t pair_count, const int64_t *pairs, bool slits);

/* Builds the topology of a mesh that has its links and motions from another. */
elstar_status mesh_connect(elstar_mesh *mesh, mesh_culprit *culprit);

/* ---- Groups ---------------------------------------------------------------------------------- */

/* Makes a group known by its name and its number. */
elstar_status mesh_index_group(elstar_mesh *mesh, int64_t group);

/* A number for a member, below the count. The cells that share an entity have one for it. */
int64_t mesh_member_key(const elstar_mesh *mesh, int codimension, int64_t member);
int64_t mesh_member_key_count(const elstar_mesh *mesh, int codimension);

/* Counts a group's members without repeats. Each counts on one rank. */
elstar_status mesh_count_members(const elstar_mesh *mesh, const mesh_group *group, int64_t *count);

/* Gives the groups of a distributed mesh their `total_count`. The ranks call it together. */
elstar_status mesh_total_groups(elstar_mesh *mesh);

/* Whether a name that is given for sides is only that of curves or points. To leave such a group
 * out of a region changes nothing. */
bool mesh_group_is_below_sides(const elstar_mesh *mesh, bool of_sides, const char *name);

/* A hash of the groups that a name stands for, which a group's name and its number therefore share.
 * A name for sides may be that of curves or points. NULL has the key -1. */
int64_t mesh_key_of_group(const elstar_mesh *mesh, bool of_sides, const char *name);

/* The cells or side codes that a region with these options has, each once, and those of ghosts
 * too. The caller frees `*members`. */
elstar_status mesh_select(const elstar_mesh *mesh, const elstar_region_options *options,
                          int64_t *count, int64_t **members);

/* The same for a group, or with NULL for all, but with repeats: a periodic side and its image are
 * both listed if the group has both. `*codimension` is OF_CELLS or OF_SIDES. The latter is raised
 * if the name is only that of edges or vertices. */
elstar_status mesh_list_group(const elstar_mesh *mesh, int *codimension, const char *group,
                              int64_t *count, int64_t **members);

#endif
