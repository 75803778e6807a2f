/* Symmetric, positive models of a Jacobian's diagonal blocks, for which multigrid works. */
#ifndef ELSTAR_FORM_MODELS_H
#define ELSTAR_FORM_MODELS_H

#include "form/jacobian.h"

/* What an unknown is to the preconditioner, in the order of their solves. */
enum block_kind {
    BLOCK_MULTIPLIER,
    BLOCK_ELLIPTIC, /* its model has a derivative of it, in some cells */
    /* In a time step: its equation has its own value and no derivative in space, as that of a
     * wave's displacement. It can be eliminated point by point. */
    BLOCK_FOLLOWER,
    BLOCK_KIND_COUNT
};

/* Fills kinds[unknown]. */
elstar_status model_find_kinds(struct equations *equations, enum derivative by,
                               enum block_kind *kinds);

/* Whether an unknown's rows of the Jacobian have any entry. */
elstar_status model_has_equation(struct equations *equations, enum derivative by, int unknown,
                                 bool *has_equation);

/* Fills scales[unknown] with a typical diagonal entry of its block, or of its Schur complement,
 * with its sign, for the Jacobian as it is now. Where that is 0 or not finite, it gives 1. */
elstar_status model_find_scales(struct equations *equations, enum derivative by,
                                const struct form_operator *jacobian, double *scales);

/* Fills action[slot] with what is like FACTOR_SIGN times the block, or its Schur complement. A
 * cautious model couples nothing, so that it is positive whatever the block is. */
elstar_status model_of_block(struct equations *equations, const struct integral *integral,
                             enum derivative by, const enum block_kind *kinds, int unknown,
                             bool cautious, expr *action);

#endif
