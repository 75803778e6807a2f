/* What the embedding examples share: -Δu + k²u = 0 on the unit square, held at u = 1 along x = 0
 * and free on the other sides. Its solution is cosh(k - kx) / cosh(k). */
#ifndef EMBEDDING_MEMBRANE_H
#define EMBEDDING_MEMBRANE_H

#include <elstar.h>

enum { CELLS = 8, DEGREE = 5, NODES = (CELLS * DEGREE + 1) * (CELLS * DEGREE + 1) };

typedef struct problem {
    double k;
    elstar_space *space;
    elstar_layout *layout;
    elstar_operator *op;
    int node_count; /* of this rank: NODES, unless several share the problem */
    double points[NODES][2];
} problem;

/* Ends the program with Elstar's message if a call has failed. */
void check(elstar_status status);

/* With one batch, vectors are stored in the caller's order. 0 leaves the count to Elstar. */
problem *problem_create(elstar_runtime *runtime, double k, int batch_count);

/* The same on the ranks of the runtime's team. */
problem *problem_create_shared(elstar_runtime *runtime, elstar_team *team, double k,
                               int batch_count);
void problem_destroy(problem *self);

/* Prints the largest error at a node, and says whether it is as small as the degree promises. */
bool problem_is_solved_by(const problem *self, const double *u);

#endif
