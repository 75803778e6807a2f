/* The derivatives of a form's terms, as expressions and as operators. */
#ifndef ELSTAR_FORM_JACOBIAN_H
#define ELSTAR_FORM_JACOBIAN_H

#include "form/equations.h"

enum derivative {
    BY_VALUE, /* ∂F/∂u, at a rate of zero */
    BY_BOTH,  /* ∂F/∂u + FACTOR_SHIFT ∂F/∂rate */
    BY_RATE,  /* ∂F/∂rate, at a rate of zero */
    DERIVATIVE_COUNT
};

/* Fills matrix[test slot][direction slot] with an integral's derivative, in physical space. */
elstar_status jacobian_matrix(struct equations *equations, const struct integral *integral,
                              enum derivative by, expr *matrix);

/* It compares the entries as functions, so a yes holds for all values of the symbols. */
elstar_status jacobian_is_symmetric(struct equations *equations, enum derivative by,
                                    bool *symmetric);

/* Adds members for expressions by slot that are linear in the directions. `storage` receives what
 * was chosen for the last piece. */
elstar_status jacobian_add_action(struct form_operator *owner, symbols *all,
                                  const struct integral *integral, const expr *action,
                                  elstar_storage *storage);

/* `storage` receives what was chosen for the first term on cells. */
elstar_status jacobian_create(struct equations *equations, enum derivative by,
                              struct form_operator **jacobian, elstar_storage *storage);

#endif
