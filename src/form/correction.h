/* Corrects the residual of a steady solution for the rounding of that solution. */
#ifndef ELSTAR_FORM_CORRECTION_H
#define ELSTAR_FORM_CORRECTION_H

#include "form/solvers.h"

/* Notes that u solves the form, as it is now, to this tolerance. */
elstar_status correction_note_solution(struct solvers *self, elstar_vector *u, double tolerance);

/* `whole` is the residual at u, and `entries` has one unknown's part of it, as supplies_read()
 * gives that. If u is the noted solution, and yet its supports miss the balance of the loads, this
 * corrects `whole` by a further solve, and sets `*corrected`. */
elstar_status correction_apply(elstar_form *form, int unknown, elstar_vector *u,
                               const double *entries, elstar_vector *whole, bool *corrected);

#endif
