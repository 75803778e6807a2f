/* The elastic constants of each cell. */
#ifndef ELASTICITY_MATERIALS_H
#define ELASTICITY_MATERIALS_H

#include "common/source.h"
#include "elasticity/problem.h"

enum { LAMBDA, MU, LAME_CONSTANTS };

typedef struct materials {
    double unit; /**< of the constants: a power of two between the least modulus and the largest */
    bool by_cell;
    double general[LAME_CONSTANTS]; /**< unless they go by cell */
    /** For each block of a region of all cells, as [element][constant]. */
    double *of_blocks[ELSTAR_MAX_SHAPES];
} materials;

/** Ends the program if some cells were given a modulus and others not. */
materials materials_create(const problem *posed, elstar_space *space);
void materials_destroy(materials *self);

/** Defines BY_CELL, and without it lambda() and mu(). */
void materials_define(const materials *self, source *code);

/** With BY_CELL, adds the constants as the next input of an operator on this block of all cells. */
void materials_add_input(const materials *self, int block, elstar_region *cells,
                         elstar_operator *op);

/** The groups at whose borders the constants may jump. The array is for free(). */
const char **materials_groups(const problem *posed, int *count);

#endif
