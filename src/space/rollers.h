/* Constraints along normals. They are laid over a space's other constraints, and anew whenever any
 * is added, so that the order of the calls does not matter. */
#ifndef ELSTAR_SPACE_ROLLERS_H
#define ELSTAR_SPACE_ROLLERS_H

#include "space/normals.h"
#include "space/turns.h"

/* Those that are held at a node, at its first image. They are independent unit vectors. */
typedef struct node_normals {
    int count;
    vec3 items[3];
} node_normals;

/* All zeros is a space without any. */
typedef struct space_rollers {
    smooth_sides *sides;
    /* The space's members as they would be without the rollers. */
    uint8_t *constrained;
    space_turns *turns;
    table places; /* from a node to its place in `normals` */
    node_normals *normals;
} space_rollers;

void rollers_clear(space_rollers *self);

/* Swaps the space's constraints with those beneath its rollers, if it has any. */
void rollers_swap(elstar_space *space);

/* Gives the space rollers on these sides, in place of any that it has. All ranks call it together.
 * After a failure the space is as it was. */
elstar_status rollers_lay(elstar_space *space, smooth_sides *sides);

/* The same for a level of multigrid below `fine`, on one rank alone. */
elstar_status rollers_lay_like(elstar_space *space, const elstar_space *fine);

/* NULL for a node on no roller. */
const node_normals *rollers_find(const space_rollers *self, int64_t node);

#endif
