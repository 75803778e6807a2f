/* Meshes: from arrays, as boxes, and from Gmsh's files.
 * <elstar.h> includes this header and states the rules that hold for it. */
#ifndef ELSTAR_H
#include <elstar.h>
#elif !defined(ELSTAR_MESH_H)
#define ELSTAR_MESH_H

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Meshes ---------------------------------------------------------------------------------- */

/** Cells with their geometry, groups and periodicity. A mesh never changes, and needs no runtime.
 * Inside-out cells are turned round when it is made. A folded cell is an error, and so are cells
 * that overlap, or that touch without sharing nodes. */
typedef struct elstar_mesh elstar_mesh;

/** With a dimension, the shape of a cell or of a side.
 *
 * A reference cell has corner 0 at -1 in every direction, and edges of length 2 from there. Its
 * nodes of degree p stand for the whole (i, j, k) from 0 to p, with i running fastest. A simplex
 * has those with i + j + k <= p, a prism those with i + j <= p, and a pyramid those with
 * i + k <= p and j + k <= p. */
typedef enum elstar_shape {
    /** Points, lines, quadrilaterals, hexahedra. Side 2 * direction is at the lower end of that
     * direction, and the next at its upper end. */
    ELSTAR_TENSOR = 0,
    /** Triangles and tetrahedra. The sides are at the lower end of each direction, and then
     * opposite corner 0. */
    ELSTAR_SIMPLEX,
    /** A triangle times a line, with the sides of the one and then those of the other. */
    ELSTAR_PRISM,
    /** Its apex lies above corner 0. It has the sides of a hexahedron, but for the last. */
    ELSTAR_PYRAMID
} elstar_shape;

/** The length of arrays with an entry for each shape. It leaves room for later versions. */
#define ELSTAR_MAX_SHAPES 8

/** The order in which a cell lists its nodes. Sides keep the numbers of elstar_shape. */
typedef enum elstar_node_order {
    ELSTAR_ORDER_LATTICE = 0, /**< as elstar_shape says */
    ELSTAR_ORDER_GMSH,
    /** That of VTK's linear, quadratic and Lagrange cells, since VTK 9. Pyramids have it up to
     * order 2, with the middle of the base last. */
    ELSTAR_ORDER_VTK
} elstar_node_order;

/** A named set of cells, or of their sides, edges or vertices. */
typedef struct elstar_mesh_group {
    size_t size;
    const char *name; /**< may be NULL */
    int number;
    int64_t count;
    const int64_t *cells;
    const int *sides; /**< the side of each, or NULL for a group of cells */
    /** In place of `cells` and `sides`: each member's corner nodes, as [count][corner_count].
     * Points have 1 and edges 2. Faces have 3 or 4, going round; among 4, a triangle ends with -1.
     * Of the two sides between two cells, the one that the normal points out of is meant. */
    const int64_t *corners;
    int corner_count;
} elstar_mesh_group;

typedef struct elstar_mesh_options {
    size_t size;
    int dimension; /**< of the cells: 1, 2 or 3 */
    int axes;      /**< of space: by default the dimension, and more for a surface or a curve */
    int order;     /**< of the geometry; 1 by default */
    int64_t node_count;
    const double *coordinates; /**< [node][axis] */
    int64_t cell_count;
    elstar_shape shape;
    const elstar_shape *shapes; /**< [cell], in place of `shape`, for a mixed mesh */
    /** Each cell's equally spaced nodes of that order, one cell's after another's. */
    const int64_t *cells;
    int group_count;
    const elstar_mesh_group *const *groups;
    /** Pairs of vertices that are one: [pair][2], a node and its periodic image. Two boundary sides
     * are joined if all their corners are paired; one on a rotation's axis pairs with itself. A
     * node with several images needs only one pair, with their common master. */
    int64_t periodic_count;
    const int64_t *periodic;
    double place[3]; /**< where a flat mesh lies: see elstar_mesh_info */
    bool slits;      /**< cells that touch or overlap without being joined are meant */
    /** If this is not 0, cells list only the nodes on their edges, as the 20 of a hexahedron. Those
     * are the first nodes of Gmsh's or VTK's order. */
    int64_t edges_only;
    elstar_node_order node_order;
} elstar_mesh_options;

elstar_status elstar_mesh_create(const elstar_mesh_options *options, elstar_mesh **mesh);

typedef struct elstar_box_options {
    size_t size;
    int dimension;
    int64_t cells[3];
    double lower[3], upper[3]; /**< 0 and 1 where both are 0 */
    bool periodic[3];
    /** Optional: moves each node, in place, of a geometry of this order (1 by default). */
    void (*map)(void *data, double *point);
    void *data;
    int order;
    /** Cuts each cell into 2 triangles, 6 tetrahedra, 2 prisms along z, or 6 pyramids that meet
     * in its middle. */
    elstar_shape shape;
    int axes; /**< as in elstar_mesh_options; the further ones are 0 until they are mapped */
    elstar_team *team; /**< optional: each of its ranks makes and keeps only its own share */
} elstar_box_options;

/** Its sides are the groups "xmin", "xmax" … "zmax", numbered from 1. */
elstar_status elstar_mesh_create_box(const elstar_box_options *options, elstar_mesh **mesh);

typedef struct elstar_gmsh_options {
    size_t size;
    bool ignore_periodic;
    int64_t slits; /**< true or false, as in elstar_mesh_options */
} elstar_gmsh_options;

/** Reads Gmsh's formats 1, 2, 4.0 and 4.1, ASCII or binary. `options` may be NULL. */
elstar_status elstar_mesh_read_gmsh(const char *path, const elstar_gmsh_options *options,
                                    elstar_mesh **mesh);

/** Makes a mesh in which two groups of boundary sides are periodic. They must match, side for side,
 * by a translation or a rotation, which is found from their geometry. Call it once for each pair,
 * and before the mesh is distributed. */
elstar_status elstar_mesh_join_periodic(const elstar_mesh *mesh, const char *first_group,
                                        const char *second_group, elstar_mesh **joined);

/** Deals rank 0's mesh out, so that each rank gets an equal, compact share. The other ranks'
 * `whole` is not read, and may be NULL. Refine afterwards, which needs no rank to hold it all. */
elstar_status elstar_mesh_distribute(elstar_team *team, elstar_mesh *whole, elstar_mesh **mesh);

/** Halves every cell in every direction, `times` times, keeping its curved shape. A pyramid gives 6
 * pyramids and 4 tetrahedra. A mesh that could not fit in memory is refused before any work is
 * done. */
elstar_status elstar_mesh_refine(elstar_mesh *mesh, int times, elstar_mesh **refined);
void elstar_mesh_destroy(elstar_mesh *mesh);

typedef struct elstar_mesh_info {
    size_t size;
    int dimension, axes, order;
    int64_t cell_count;
    int64_t total_cell_count;                /**< this and the rest are of all ranks together */
    int64_t shape_counts[ELSTAR_MAX_SHAPES]; /**< the cells of each shape */
    int64_t boundary_side_count;             /**< sides of one cell only; periodic sides are none */
    int64_t part_count;                      /**< pieces that share no vertex */
    bool affine;                             /**< every cell has a constant Jacobian */
    bool periodic;                           /**< some sides are joined to others */
    /** The coordinates beyond `axes`, which all points share; the others are 0. A mesh in the plane
     * z = 5 has 2 axes and the place (0, 0, 5). */
    double place[3];
    bool turns; /**< some periodic sides are joined by a rotation, with which vectors turn */
    int64_t group_count;
} elstar_mesh_info;

elstar_status elstar_mesh_describe(const elstar_mesh *mesh, elstar_mesh_info *info);

typedef struct elstar_group_info {
    size_t size;
    const char *name; /**< NULL if it has none; it lives as long as the mesh */
    int number;
    int dimension; /**< of its members: 0 for points, 1 for curves, and so on */
    /** Its cells, sides, edges or vertices, on all ranks. Periodic images count as one. */
    int64_t count;
} elstar_group_info;

/** `index` is below the mesh's `group_count`. All ranks have the same groups. */
elstar_status elstar_mesh_describe_group(const elstar_mesh *mesh, int64_t index,
                                         elstar_group_info *info);

/** Fills parts[cell] with the number of each cell's piece, below `part_count`. */
elstar_status elstar_mesh_cell_parts(const elstar_mesh *mesh, int64_t *parts);

#ifdef __cplusplus
}
#endif

#endif
