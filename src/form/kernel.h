/* Operators whose qfunctions are written from expressions. */
#ifndef ELSTAR_FORM_KERNEL_H
#define ELSTAR_FORM_KERNEL_H

#include "form/pieces.h"

/* A sum of such operators, with the numbers that they read. It lives no longer than its form. */
struct form_operator {
    object counted;
    elstar_form *form;
    enum state state;
    bool is_block; /* its active fields are one unknown's own space */
    double factors[FACTOR_COUNT];
    elstar_operator *op; /* once it is finished */

    int64_t member_count, member_capacity;
    elstar_operator **members;
    int64_t context_count, context_capacity;
    struct context *contexts;
    int64_t read_count, read_capacity;
    elstar_vector **read; /* its passive fields */
};

elstar_status form_operator_create(elstar_form *form, enum state state,
                                   struct form_operator **self);

/* Sums the members. There may be none. */
elstar_status form_operator_finish(struct form_operator *self);

/* Gives the kernels the form's present time and parameters, and the operator's factors. */
elstar_status form_operator_update(struct form_operator *self);

/* It rises whenever anything changes that the kernels read. */
int64_t form_operator_version(const struct form_operator *self);

struct kernel_request {
    struct form_operator *owner;
    symbols *all;
    const struct piece *piece;
    const char *name;
    elstar_operator *setup; /* whose only output has the symbols SYMBOL_STORED; may be NULL */
};

/* An operator with its inputs, whose only output the caller adds. The roots are resolved. */
elstar_status kernel_create(const struct kernel_request *kernel, int count, const expr *roots,
                            elstar_operator **op);

/* Adds a member that integrates against the test functions. The roots are by slot, pulled back and
 * resolved. */
elstar_status kernel_add_member(const struct kernel_request *kernel, const expr *roots);

/* Integrates physical expressions over each of this rank's elements, and waits. With a space, each
 * is multiplied by each of its shape functions. The caller frees values[element][root][node]. */
elstar_status kernel_integrate(const struct kernel_request *kernel, int count, const expr *roots,
                               const elstar_space *space, double **values);

#endif
