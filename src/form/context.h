/* The numbers that are the same at all points of a kernel. The host works them out from the time
 * and the parameters, so that no point repeats it, and in double precision. */
#ifndef ELSTAR_FORM_CONTEXT_H
#define ELSTAR_FORM_CONTEXT_H

#include "form/pieces.h"

/* All zeros is an empty one. A qfunction gets `values`, in any precision. */
struct context {
    elstar_qfunction *qfunction; /* for the caller to set; it is a reference */
    int count;
    double *values;
    struct symbol_list inputs;
    double *variables; /* by the `variable` of each input */
    evaluator *evaluator;
    double *scratch;
    bool is_set;
};

void context_clear(struct context *self);

/* Replaces each largest part of the roots that is the same on all the piece's elements by a
 * SYMBOL_UNIFORM, whose index is its place among `values`. */
elstar_status context_take(struct context *self, const elstar_form *form, symbols *all,
                           const struct piece *piece, int count, expr *roots);

/* Gives the qfunction new values, if anything that they depend on has changed. */
elstar_status context_update(struct context *self, const elstar_form *form,
                             const double factors[FACTOR_COUNT]);

#endif
