/* Symmetric, positive models of a Jacobian's diagonal blocks, for which multigrid works. */
#ifndef ELSTAR_FORM_MODELS_H
#define ELSTAR_FORM_MODELS_H

#include "form/jacobian.h"

/* Fills is_elliptic[unknown]: whether its own block has a derivative of it, in any cells. */
elstar_status model_find_elliptic(struct equations *equations, enum derivative by,
                                  bool *is_elliptic);

struct model {
    /* By slot. It is like FACTOR_SIGN times the block, or times its Schur complement. */
    expr action[MOST_SLOTS];
    expr weight; /* whose integral has the sign that FACTOR_SIGN needs */
};

/* A cautious one couples nothing, so that it is positive whatever the block is. */
elstar_status model_of_block(struct equations *equations, const struct integral *integral,
                             enum derivative by, int unknown, bool cautious, struct model *self);

#endif
