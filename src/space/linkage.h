/* Rigid bodies whose small motions are tied by linear equations, and whether those leave any free.
 *
 * It keeps the normal equations, in blocks for each body and each pair that is joined. They square
 * the condition, which long double makes up for. */
#ifndef ELSTAR_SPACE_LINKAGE_H
#define ELSTAR_SPACE_LINKAGE_H

#include "base/table.h"
#include "comm/team.h"

enum { MOST_MOTIONS = 6 };

/* Square blocks by pairs of bodies, in the order of their keys' entries. */
typedef struct block_map {
    table keys;
    int64_t capacity;
    long double *values;
} block_map;

/* Set the first two members, and the rest to zero. */
typedef struct linkage {
    int motion_count; /* of each body */
    int64_t body_count;
    block_map diagonals; /* (a, b): what a's equations with b add to a's own block; b may be a */
    block_map couplings; /* (a, b) for a < b */
} linkage;

void linkage_clear(linkage *self);

/* One side of an equation: a body, and the factors of its motions, which are at most about 1. */
typedef struct linkage_term {
    int64_t body;
    double factors[MOST_MOTIONS];
} linkage_term;

/* Adds the equation that the two are equal, or with NULL that the first is zero. */
elstar_status linkage_add(linkage *self, const linkage_term *first, const linkage_term *second);

/* Gives each rank the equations of all, which call it together with the status of adding theirs. */
elstar_status linkage_share(linkage *self, elstar_team *team, elstar_status added);

/* Sets `*body` to one that can move, or to -1. `*motion` is the first of its motions that, with the
 * earlier ones, it is free to make. The equations are used up. */
elstar_status linkage_find_free(linkage *self, int64_t *body, int *motion);

#endif
