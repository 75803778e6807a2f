/* Meshes and spaces that all ranks share under mpiexec, so that a test also runs there. */
#ifndef ELSTAR_TESTS_MESH_SPREAD_H
#define ELSTAR_TESTS_MESH_SPREAD_H

#include "mesh/meshes.h"

#define SPREAD_SPACE(mesh, ...)                                                                    \
    spread_space(mesh, ELSTAR_OPTIONS(elstar_space_options, __VA_ARGS__))

elstar_team *spread_team(void);
elstar_runtime *spread_runtime(void);
elstar_mesh *spread(elstar_mesh *whole);
elstar_space *spread_space(elstar_mesh *mesh, const elstar_space_options *options);

/* A periodic mesh of tests/cases. */
elstar_mesh *spread_case(const char *name);

/* The vector whose nodes have values[component] of a function of place[3]. Where there is a frame,
 * that is taken into it. */
typedef void (*place_function)(const double *place, int component_count, double *values);
elstar_vector *interpolate(elstar_space *space, place_function function);

#endif
