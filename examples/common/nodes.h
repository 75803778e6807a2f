/* The nodes of a space on the host: where they are, and which are connected. */
#ifndef EXAMPLES_NODES_H
#define EXAMPLES_NODES_H

#include "common/expression.h"

#include <elstar.h>

struct conditions; /* in common/terms.h */

/** base^exponent, as for the nodes or points of a tensor cell. */
int64_t tensor_size(int64_t base, int exponent);

/** How many squares or cubes could be cut into the mesh's cells. Each has degree^dimension nodes.
 */
double nodes_cubes(const elstar_mesh_info *mesh);

/** The Lagrange polynomial of one of `count` nodes at x, and its slope unless that is NULL. At a
 * node it is exactly 0 or 1. */
double nodes_lagrange(int count, const double *nodes, int node, double x, double *slope);

elstar_space_info nodes_describe(const elstar_space *space);
elstar_precision nodes_precision(const elstar_space *space);
elstar_vector *nodes_create_vector(const elstar_space *space);

/** A vector's values, for free(). */
double *nodes_read(elstar_vector *vector);

/** These return arrays for free(): [node][axis], and [cell][nodes_per_cell]. */
double *nodes_coordinates(const elstar_space *space, const elstar_mesh_info *mesh);
int64_t *nodes_of_cells(const elstar_space *space, const elstar_mesh_info *mesh);

/** A node's place for a message, such as "(0.5, 1)", for free(). */
char *nodes_place(const elstar_space *space, const elstar_mesh_info *mesh, int64_t node);

/** Sets held[node] and values[node] from values[value] of the last condition that has the node on
 * its sides, or else to 0. It fails where that expression has no value. */
void nodes_hold_conditions(const elstar_space *space, const elstar_mesh_info *mesh,
                           const struct conditions *given, int value, bool *held, double *values);

/** Of the marked nodes, it takes those whose held[node * stride] is not yet set. It sets that, and
 * values[node * stride] unless the formula is zero, and fails where the formula has no value. */
void nodes_hold(const elstar_space *space, const elstar_mesh_info *mesh, const expression *formula,
                const uint8_t *marks, int stride, bool *held, double *values);

/** The connected part that each node is in, below the mesh's `part_count`, for free(). */
int64_t *nodes_parts(const elstar_space *space, const elstar_mesh *mesh);

/** Whether this rank is the one that counts each node, for free(). */
bool *nodes_owned(const elstar_space *space);

#endif
