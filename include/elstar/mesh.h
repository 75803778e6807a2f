/* The upper level: meshes, spaces on them, integrals over their parts, and output for ParaView.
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
 * Inside-out cells are turned round when it is made, and a folded cell is an error. */
typedef struct elstar_mesh elstar_mesh;

/** A named set of cells or of their sides. */
typedef struct elstar_mesh_group {
    size_t size;
    const char *name; /**< may be NULL */
    int number;
    int64_t count;
    const int64_t *cells;
    /** NULL for a group of cells. Else the side of each: 2 * direction, plus 1 at the upper end. */
    const int *sides;
} elstar_mesh_group;

typedef struct elstar_mesh_options {
    size_t size;
    int dimension; /**< 1, 2 or 3: lines, quadrilaterals or hexahedra */
    int order;     /**< of the geometry; 1 by default */
    int64_t node_count;
    const double *coordinates; /**< [node][dimension] */
    int64_t cell_count;
    /** [cell][(order + 1)^dimension]: equally spaced nodes, the first direction running fastest. */
    const int64_t *cells;
    int group_count;
    const elstar_mesh_group *const *groups;
    /** Pairs of vertices that are one: [pair][2], a node and its periodic image. Two boundary sides
     * are joined if all their corners are paired; one on a rotation's axis pairs with itself. */
    int64_t periodic_count;
    const int64_t *periodic;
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
} elstar_box_options;

/** Its sides are the groups "xmin", "xmax" … "zmax", numbered from 1. */
elstar_status elstar_mesh_create_box(const elstar_box_options *options, elstar_mesh **mesh);

typedef struct elstar_gmsh_options {
    size_t size;
    bool ignore_periodic;
} elstar_gmsh_options;

/** Reads Gmsh's formats 2.2 and 4.1, ASCII or binary. `options` may be NULL. */
elstar_status elstar_mesh_read_gmsh(const char *path, const elstar_gmsh_options *options,
                                    elstar_mesh **mesh);

/** Halves every cell in every direction, `times` times, keeping its curved shape. */
elstar_status elstar_mesh_refine(elstar_mesh *mesh, int times, elstar_mesh **refined);
void elstar_mesh_destroy(elstar_mesh *mesh);

typedef struct elstar_mesh_info {
    size_t size;
    int dimension, order;
    int64_t cell_count;
    int64_t boundary_side_count; /**< sides of one cell only; periodic sides are none */
    int64_t part_count;          /**< pieces that share no vertex */
    bool affine;                 /**< every cell has a constant Jacobian */
    bool periodic;               /**< some sides are joined to others */
} elstar_mesh_info;

elstar_status elstar_mesh_describe(const elstar_mesh *mesh, elstar_mesh_info *info);

/* ---- Spaces ---------------------------------------------------------------------------------- */

/** Continuous polynomials on Gauss-Lobatto nodes. Its numbering depends on the mesh and the degree
 * only, not on batches or devices. */
typedef struct elstar_space elstar_space;

typedef struct elstar_space_options {
    size_t size;
    int degree;     /**< 1 to 16 */
    int components; /**< 1 by default */
    elstar_ordering ordering;
    elstar_precision precision;
    /** A space on the same mesh whose batches to share. Fields of one operator must share them. */
    elstar_space *like;
    /** As in elstar_partition_options; `bytes_per_cell` is by default that of a stored Laplacian
     * and a solver's vectors. */
    int batch_count;
    int64_t bytes_per_cell;
    bool keep_numbering; /**< as in elstar_layout_options */
} elstar_space_options;

elstar_status elstar_space_create(elstar_runtime *runtime, elstar_mesh *mesh,
                                  const elstar_space_options *options, elstar_space **space);
void elstar_space_destroy(elstar_space *space);

/** The objects live as long as the space and must not be destroyed. */
typedef struct elstar_space_info {
    size_t size;
    int degree, components;
    int64_t node_count;
    int64_t length;            /**< of a vector: nodes times components */
    int64_t constrained_count; /**< entries */
    elstar_partition *partition;
    elstar_layout *layout; /**< for elstar_vector_create() */
} elstar_space_info;

elstar_status elstar_space_describe(const elstar_space *space, elstar_space_info *info);

#define ELSTAR_ALL_COMPONENTS (-1)

/** Puts a Dirichlet constraint on a group's sides, or with NULL on the whole boundary. A group is
 * given by its name or its number. Call it before asking a region for the space's fields. */
elstar_status elstar_space_constrain(elstar_space *space, const char *group, int component);

/** Sets `marks[node]` to 1 for each node on a group's sides, or with NULL on the whole boundary. */
elstar_status elstar_space_mark_boundary(const elstar_space *space, const char *group,
                                         uint8_t *marks);

/** Fills coordinates[node][dimension]. A periodic node gets the place of one of its images. */
elstar_status elstar_space_coordinates(const elstar_space *space, double *coordinates);

/** Fills nodes[cell][(degree + 1)^dimension], the first direction running fastest. */
elstar_status elstar_space_cell_nodes(const elstar_space *space, int64_t *nodes);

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
    elstar_rule quadrature;
} elstar_region_options;

/** `options` may be NULL. A region may be empty. A side between two cells counts once. */
elstar_status elstar_region_create(elstar_space *space, const elstar_region_options *options,
                                   elstar_region **region);
void elstar_region_destroy(elstar_region *region);

typedef struct elstar_region_info {
    size_t size;
    int64_t element_count;
    int points_per_element;
    elstar_partition *elements; /**< for strided restrictions; lives as long as the region */
} elstar_region_info;

elstar_status elstar_region_describe(const elstar_region *region, elstar_region_info *info);

typedef enum elstar_quantity {
    ELSTAR_SPACE_VALUE = 0, /**< [component], honouring the space's constraints */
    ELSTAR_SPACE_GRADIENT,  /**< [direction][component] on the reference element, likewise */
    ELSTAR_POINT_WEIGHT,    /**< the quadrature weight */
    ELSTAR_POINT_POSITION,  /**< [axis] */
    /** dx/dξ as [direction][axis]. Cells have a positive determinant. A side has one direction
     * fewer, turned so that the outward normal is along t0 × t1 in 3-D and (t0[1], -t0[0]) in 2-D.
     * The ends of a line have one value, their outward normal. */
    ELSTAR_POINT_JACOBIAN
} elstar_quantity;

/** Add a field of the region to an operator. `space` is the region's own if NULL, or another that
 * shares its batches. A field of a space is active if `vector` is NULL. With a vector it is
 * passive, and reads constrained entries as they are. The other quantities take NULL for both. */
elstar_status elstar_region_add_input(elstar_region *region, elstar_operator *op,
                                      elstar_quantity quantity, elstar_space *space,
                                      elstar_vector *vector);
elstar_status elstar_region_add_output(elstar_region *region, elstar_operator *op,
                                       elstar_quantity quantity, elstar_space *space,
                                       elstar_vector *vector);

/* ---- Output ---------------------------------------------------------------------------------- */

typedef struct elstar_output_field {
    size_t size;
    const char *name;
    elstar_space *space;
    elstar_vector *vector;
} elstar_output_field;

/** Writes the mesh, with fields on it, as Lagrange cells in a .vtu file. An existing file is
 * replaced only once the new one is complete. */
elstar_status elstar_mesh_write_vtu(const elstar_mesh *mesh, const char *path, int field_count,
                                    const elstar_output_field *const *fields);

#ifdef __cplusplus
}
#endif

#endif
