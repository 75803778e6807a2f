/* Meshes and spaces that end with the case, and what the tests ask of them. */
#ifndef ELSTAR_TESTS_MESH_MESHES_H
#define ELSTAR_TESTS_MESH_MESHES_H

#include "support/test.h"

#define BOX(...) make_box(ELSTAR_OPTIONS(elstar_box_options, __VA_ARGS__))
#define MESH(...) make_mesh(ELSTAR_OPTIONS(elstar_mesh_options, __VA_ARGS__))
#define SPACE(mesh, ...) make_space(mesh, ELSTAR_OPTIONS(elstar_space_options, __VA_ARGS__))
#define REGION(space, ...) make_region(space, ELSTAR_OPTIONS(elstar_region_options, __VA_ARGS__))

elstar_mesh *make_box(const elstar_box_options *options);
elstar_mesh *make_mesh(const elstar_mesh_options *options);
elstar_mesh *read_mesh(const char *path, bool periodic);
elstar_mesh *refine(elstar_mesh *mesh, int times);
elstar_space *make_space(elstar_mesh *mesh, const elstar_space_options *options);
elstar_region *make_region(elstar_space *space, const elstar_region_options *options);
elstar_vector *make_vector(const elstar_space *space);

/* A shape that is no tensor cell. */
typedef struct cell_type {
    const char *name;
    elstar_shape shape;
    int dimension, corners, per_cube;
} cell_type;

/* Adds a case for each, whose `*state` is the cell_type. */
void test_add_on_cell_types(CMUnitTestFunction function, const char *name);
#define TEST_ON_CELL_TYPES(function) test_add_on_cell_types(function, #function)

/* The path of a file in tests/mesh/files. */
const char *fixture(const char *name);

elstar_mesh_info mesh_info(const elstar_mesh *mesh);
elstar_space_info space_info(const elstar_space *space);
elstar_region_info region_info(const elstar_region *region);
int64_t element_count(const elstar_region *region);

/* The nodes of a scalar space. */
typedef struct sampling {
    elstar_space *space;
    int dimension, axes, nodes_per_cell;
    int64_t cell_count, node_count;
    const double *coordinates; /* [node][axis] */
    const int64_t *nodes;      /* [cell][nodes_per_cell] */
} sampling;

sampling sample(elstar_mesh *mesh, int degree);

/* The place of a cell's node. */
const double *sample_point(const sampling *nodes, int64_t cell, int node);

/* Fills xi[3] with the place of a cell's node in the unit cube. */
void unit_point(int dimension, int degree, int node, double *xi);

/* A group's sides have `count` nodes, all with this coordinate. */
void assert_group_on_plane(const sampling *nodes, const char *group, int64_t count, int axis,
                           double coordinate);

/* Integrals over a region. With `position` x and the outward normal n: */
typedef enum integrand {
    MEASURE, /* 1; negative for a cell that is inside out */
    MOMENT,  /* x[0] */
    FLUX     /* x . n, on sides */
} integrand;

double integrate(elstar_mesh *mesh, elstar_space *space, const elstar_region_options *options,
                 integrand what);
#define INTEGRATE(mesh, space, what, ...)                                                          \
    integrate(mesh, space, ELSTAR_OPTIONS(elstar_region_options, __VA_ARGS__), what)

/* An operator without fields, whose qfunction is `name` in `source`. */
elstar_operator *make_operator(const char *name, const char *source, const void *context,
                               size_t bytes);

#endif
