/* The small dense problems of LOBPCG. All ranks solve them, and take the first rank's answer. */
#ifndef ELSTAR_SOLVER_RITZ_H
#define ELSTAR_SOLVER_RITZ_H

#include "comm/team.h"

/* The matrices are stored by columns, `capacity` apart. */
struct ritz {
    elstar_team *team;
    int capacity;
    double *stiffness, *mass; /* the pencil on a basis that is nearly M-orthonormal */
    double *vectors;          /* combinations of that basis */
    double *values, *factor, *work;
};

elstar_status ritz_create(struct ritz *ritz, elstar_team *team, int capacity);
void ritz_clear(struct ritz *ritz);

static inline double *ritz_entry(const struct ritz *ritz, double *matrix, int row, int column)
{
    return &matrix[(int64_t)column * ritz->capacity + row];
}

/* Sets the first `count` vectors to the lowest eigenvectors of the pencil's first `order` rows and
 * columns, of which it reads the upper triangle. */
elstar_status ritz_solve(struct ritz *ritz, int order, int count);

/* Makes vector `column` from what vector `source` has beyond its first `count` rows, orthonormal to
 * all vectors before it. It returns false if nothing is left of that. */
bool ritz_add_direction(struct ritz *ritz, int order, int count, int source, int column);

#endif
