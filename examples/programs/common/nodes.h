/* The nodes of a space on the host: where they are, and which are connected. */
#ifndef EXAMPLES_NODES_H
#define EXAMPLES_NODES_H

#include "common/expression.h"

#include <elstar.h>

/** base^exponent, as for the nodes or points of a tensor cell. */
int64_t tensor_size(int64_t base, int exponent);

/** How many squares or cubes could be cut into the mesh's cells. Each has degree^dimension nodes.
 */
double nodes_cubes(const elstar_mesh_info *mesh);

/** The Lagrange polynomial of one of `count` nodes at x, and its slope unless that is NULL. At a
 * node it is exactly 0 or 1. */
double nodes_lagrange(int count, const double *nodes, int node, double x, double *slope);

elstar_space_info nodes_describe(const elstar_space *space);
elstar_vector *nodes_create_vector(const elstar_space *space);

/** A new vector of the space, with the values of one that may have the other precision. */
elstar_vector *nodes_copy_to(const elstar_space *space, elstar_vector *vector);
void nodes_scale(elstar_vector *vector, double factor);

/** A vector's values, for free(). */
double *nodes_read(elstar_vector *vector);

/** These return arrays for free(): [node][axis], and [cell][nodes_per_cell]. */
double *nodes_coordinates(const elstar_space *space, const elstar_mesh_info *mesh);
int64_t *nodes_of_cells(const elstar_space *space, const elstar_mesh_info *mesh);

/** A node's place for a message, such as "(0.5, 1)", for free(). */
char *nodes_place(const elstar_space *space, const elstar_mesh_info *mesh, int64_t node);

/** Ends the program, with the place, if the formula has no finite value there. */
double nodes_evaluate(const expression *formula, int axes, const double *point);

/** The connected part that each node is in, below the mesh's `part_count`, for free(). */
int64_t *nodes_parts(const elstar_space *space, const elstar_mesh *mesh);

/** The place of one node of each set, as [set][axis], for free(): of all ranks' nodes, that with
 * the least x, and then y and z. sets[node] is below `set_count`, or -1. An empty set's is
 * infinite. */
double *nodes_least(const elstar_space *space, const elstar_mesh_info *mesh, int64_t set_count,
                    const int64_t *sets);

/** Whether this rank is the one that counts each node, for free(). */
bool *nodes_owned(const elstar_space *space);

#endif
