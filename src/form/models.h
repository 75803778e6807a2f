/* Symmetric, positive models of a Jacobian's diagonal blocks, for which multigrid works. */
#ifndef ELSTAR_FORM_MODELS_H
#define ELSTAR_FORM_MODELS_H

#include "form/jacobian.h"

/* Fills is_elliptic[unknown]: whether its own block has a derivative of it, in any cells. */
elstar_status model_find_elliptic(struct equations *equations, enum derivative by,
                                  bool *is_elliptic);

/* Fills scales[unknown] with a typical diagonal entry of its block, or of its Schur complement,
 * with its sign, for the Jacobian as it is now. Where that is 0 or not finite, it gives 1. */
elstar_status model_find_scales(struct equations *equations, enum derivative by,
                                const struct form_operator *jacobian, double *scales);

/* Fills action[slot] with what is like FACTOR_SIGN times the block, or its Schur complement. A
 * cautious model couples nothing, so that it is positive whatever the block is. */
elstar_status model_of_block(struct equations *equations, const struct integral *integral,
                             enum derivative by, const bool *is_elliptic, int unknown,
                             bool cautious, expr *action);

#endif
