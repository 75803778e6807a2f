/* Spaces on meshes, integrals over their parts, and output for ParaView.
 * <elstar.h> includes this header and states the rules that hold for it. */
#ifndef ELSTAR_H
#include <elstar.h>
#elif !defined(ELSTAR_SPACE_H)
#define ELSTAR_SPACE_H

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Spaces ---------------------------------------------------------------------------------- */

/** Polynomials on the cells, by default continuous, and with Gauss-Lobatto points as the nodes on
 * every edge. Its numbering does not depend on batches or devices. */
typedef struct elstar_space elstar_space;

/** What a space's components are, which matters where the mesh's periodicity turns. */
typedef enum elstar_component_kind {
    /** Scalars; but on such a mesh, a space with a component for each axis must say which it is. */
    ELSTAR_KIND_DEFAULT = 0,
    ELSTAR_SCALARS,
    /** A component for each axis. The vector turns with the periodicity, and on a rotation's axis
     * it is constrained to lie along that. Operators with such a field then run staged. */
    ELSTAR_VECTOR
} elstar_component_kind;

typedef struct elstar_space_options {
    size_t size;
    int degree;     /**< 1 to 16; to 10 with simplices, prisms or pyramids */
    int components; /**< 1 by default, or for a vector the mesh's axes */
    elstar_ordering ordering;
    elstar_precision precision;
    /** A space on the same mesh whose batches to share. Fields of one operator must share them. */
    elstar_space *like;
    /** As in elstar_partition_options; `bytes_per_cell` is by default that of a stored Laplacian
     * and a solver's vectors. */
    int batch_count;
    int64_t bytes_per_cell;
    bool keep_numbering; /**< as in elstar_layout_options */
    /** Groups of cells, such as materials, at whose borders the functions may jump. */
    const char *const *separate;
    int separate_count;
    bool discontinuous; /**< the functions may jump between any two cells */
    elstar_component_kind kind;
    /** ELSTAR_GAUSS_LOBATTO by default. ELSTAR_UNIFORM gives the points of a .vtu file of the same
     * degree, so that the file holds the very values at the nodes. It is no basis to solve in. */
    elstar_rule node_rule;
} elstar_space_options;

elstar_status elstar_space_create(elstar_runtime *runtime, elstar_mesh *mesh,
                                  const elstar_space_options *options, elstar_space **space);
void elstar_space_destroy(elstar_space *space);

/** The objects live as long as the space and must not be destroyed. */
typedef struct elstar_space_info {
    size_t size;
    int degree, components;
    int nodes_per_cell; /**< the most that any has */
    int64_t node_count;
    int64_t length; /**< of a vector: nodes times components */
    int64_t total_length;
    int64_t total_constrained_count; /**< entries */
    elstar_partition *partition;
    elstar_layout *layout; /**< for elstar_vector_create() */
    elstar_component_kind kind;
} elstar_space_info;

elstar_status elstar_space_describe(const elstar_space *space, elstar_space_info *info);

#define ELSTAR_ALL_COMPONENTS (-1)

/** A roller: an ELSTAR_VECTOR may move along the sides, but not across them. Where they meet at an
 * edge or a corner of the shape, all their normals are held. A node whose normal is not along an
 * axis has its entries in a frame of its own, see elstar_node_view, and operators then run staged.
 */
#define ELSTAR_NORMAL_COMPONENT (-2)

/** Puts a Dirichlet constraint on a group's sides, or with NULL on the whole boundary. A group is
 * given by its name or its number. Call it before asking a region for the space's fields.
 * Here and in the calls on nodes below, a group of curves or points serves as one of sides does. */
elstar_status elstar_space_constrain(elstar_space *space, const char *group, int component);

/** The same for any number of groups, in one pass over the nodes. */
elstar_status elstar_space_constrain_groups(elstar_space *space, int group_count,
                                            const char *const *groups, int component);

/** Sets `marks[node]` to 1 for each node on a group's sides, or with NULL on the whole boundary. */
elstar_status elstar_space_mark_boundary(const elstar_space *space, const char *group,
                                         uint8_t *marks);

/** Fills indices[node] with the index of the last of these groups that has the node on its sides,
 * or with -1. A group that is NULL stands for the whole boundary. */
elstar_status elstar_space_node_groups(const elstar_space *space, int group_count,
                                       const char *const *groups, int *indices);

/** Fills coordinates[node][axis]. A periodic node gets the place of one of its images: for a
 * vector that turns, the one at which it is stored. */
elstar_status elstar_space_coordinates(const elstar_space *space, double *coordinates);

/** Fills nodes[cell][nodes_per_cell]. A cell that has fewer repeats its first after them. */
elstar_status elstar_space_cell_nodes(const elstar_space *space, int64_t *nodes);

/** A node as one cell or side sees it. */
typedef struct elstar_node_view {
    size_t size;
    int64_t node;
    int group; /**< the index of the group that has the cell or the side */
    double place[3];
    /** [axis][component]: takes the node's entries to the vector at this place. It is the identity
     * but where a vector turns. At the place that elstar_space_coordinates() gives, it differs from
     * that only on a rotation's axis, or where a roller or a constraint of another image holds an
     * oblique direction. So it is final once the constraints are. */
    double frame[3][3];
    bool constrained[3]; /**< the first three of the node's entries */
    /** The unit normals that rollers hold at this place, as [normal][axis]. They are independent,
     * and on the boundary they point outward. */
    int64_t normal_count;
    double normals[3][3];
} elstar_node_view;

typedef void (*elstar_node_visitor)(void *data, const elstar_node_view *view);

/** Calls `visit` for each node of each cell, or with `boundary` each side, of each group in turn.
 * So it sees every image of a periodic node. A group that is NULL stands for all cells, or the
 * whole boundary. Ranks that share a node see it in the same order. */
elstar_status elstar_space_visit_nodes(const elstar_space *space, bool boundary, int group_count,
                                       const char *const *groups, elstar_node_visitor visit,
                                       void *data);

/** Counts the bodies: sets of cells that are joined by whole sides, periodic ones too. Unless it is
 * NULL, it fills bodies[node] with each node's, or with -1 where several touch, at a vertex or
 * along an edge. All ranks call it together, and have the same numbers. */
elstar_status elstar_space_node_bodies(const elstar_space *space, int64_t *body_count,
                                       int64_t *bodies);

/** For a displacement, an ELSTAR_VECTOR in a plane or a solid: fails, with the place, if the
 * constraints and the periodicity leave a motion without strain. That may be a rigid one, or that
 * of a mechanism, whose parts are joined only at vertices or along straight edges. */
elstar_status elstar_space_check_supports(const elstar_space *space);

/* ---- Regions --------------------------------------------------------------------------------- */

/** Cells or sides to integrate over, with a quadrature. It makes the fields of an operator. */
typedef struct elstar_region elstar_region;

typedef struct elstar_region_options {
    size_t size;
    bool boundary;     /**< sides rather than cells */
    const char *group; /**< by default all cells, or the whole boundary */
    /** Groups to leave out. */
    int excluded_count;
    const char *const *excluded;
    int points; /**< per direction; by default the space's degree plus 2 */
    /** ELSTAR_GAUSS_LOBATTO gives the nodes of a space of degree `points` - 1. On all but
     * tensor cells it serves to evaluate there, and integrates only linear functions exactly.
     * ELSTAR_UNIFORM gives equally spaced nodes, also to evaluate there. Their weights are equal,
     * except in a pyramid. */
    elstar_rule quadrature;
    /** Of a Gauss rule on all but tensor cells: the degree that it integrates exactly, up to 31. By
     * default that of `points`, if they are given. Else it is twice the space's degree, or, if that
     * is more, what makes the measure and linear solutions exact on curved cells. */
    int exactness;
    /** Several groups in place of `group`, so that one operator serves any number of materials or
     * boundary conditions. One that is NULL stands for all cells, or the whole boundary. The
     * elements are then in the order of the mesh's cells, as those of all cells are. */
    const char *const *groups;
    int group_count;
    /** An element comes once for each of the `groups` that has it, as for loads that add up. */
    bool repeated;
} elstar_region_options;

/** `options` may be NULL. A region may be empty. A side between two cells counts once. */
elstar_status elstar_region_create(elstar_space *space, const elstar_region_options *options,
                                   elstar_region **region);
void elstar_region_destroy(elstar_region *region);

/** The objects live as long as the region and must not be destroyed. */
typedef struct elstar_region_info {
    size_t size;
    int64_t element_count, total_element_count;
    /** An operator works on elements of one shape. So a region has a block for each of its shapes:
     * make an operator from each block, and sum them. A region with one shape, or without elements,
     * is its own block. All ranks have the same blocks. */
    int block_count;
    elstar_region *blocks[ELSTAR_MAX_SHAPES];
    /** These three are 0 if there are several blocks. */
    elstar_shape shape;
    int points_per_element;
    elstar_partition *elements; /**< for strided restrictions */
} elstar_region_info;

elstar_status elstar_region_describe(const elstar_region *region, elstar_region_info *info);

/** For a region with one block, fills indices[element] with the index of the last of its `groups`
 * that has the element, or with 0 if it was made without them. If it is `repeated`, each copy of an
 * element has its own. */
elstar_status elstar_region_element_groups(const elstar_region *region, int *indices);

typedef enum elstar_quantity {
    ELSTAR_SPACE_VALUE = 0, /**< [component], honouring the space's constraints */
    ELSTAR_SPACE_GRADIENT,  /**< [direction][component] on the reference element, likewise */
    ELSTAR_POINT_WEIGHT,    /**< the quadrature weight */
    ELSTAR_POINT_POSITION,  /**< [axis] */
    /** dx/dξ as [direction][axis]. Where it is square, its determinant is positive. A side has one
     * direction fewer, turned so that the outward normal is along t0 × t1 in 3-D and (t0[1],
     * -t0[0]) in 2-D. The ends of a line or a curve have one value: 1 where its direction leads
     * out, else -1. */
    ELSTAR_POINT_JACOBIAN
} elstar_quantity;

/** Add a field of a region with one block to an operator. `space` is the region's own if NULL, or
 * another that shares its batches. A field of a space is active if `vector` is NULL. With a vector
 * it is passive, and reads constrained entries as they are. The other quantities take NULL for
 * both. */
elstar_status elstar_region_add_input(elstar_region *region, elstar_operator *op,
                                      elstar_quantity quantity, elstar_space *space,
                                      elstar_vector *vector);
elstar_status elstar_region_add_output(elstar_region *region, elstar_operator *op,
                                       elstar_quantity quantity, elstar_space *space,
                                       elstar_vector *vector);

/** Adds an input that is constant on each element, with a copy of values[element][component]. */
elstar_status elstar_region_add_constants(elstar_region *region, elstar_operator *op,
                                          int components, const double *values);

/* ---- Output ---------------------------------------------------------------------------------- */

typedef struct elstar_output_field {
    size_t size;
    const char *name;
    elstar_space *space;
    elstar_vector *vector;
} elstar_output_field;

/** Writes the mesh, with fields on it, as Lagrange cells in a .vtu file. Where a field may
 * jump, each side gets points of its own. An existing file is replaced only once the new one is
 * complete. Ranks write one file together; for a path NAME.pvtu each writes NAME_partRANK.vtu, and
 * the path gets their list. */
elstar_status elstar_mesh_write_vtu(const elstar_mesh *mesh, const char *path, int field_count,
                                    const elstar_output_field *const *fields);

#ifdef __cplusplus
}
#endif

#endif
