/* A form's terms as expressions, and their residual. */
#ifndef ELSTAR_FORM_EQUATIONS_H
#define ELSTAR_FORM_EQUATIONS_H

#include "form/dirichlet.h"
#include "form/kernel.h"

/* The terms that have the same elements and points, summed. */
struct integral {
    const elstar_term *where; /* the first of them */
    struct physics physics;
    struct pieces pieces;
};

struct equations {
    object counted;
    elstar_form *form;
    symbols *all;
    int64_t count, capacity;
    struct integral *integrals;
    bool is_linear, has_rates, has_requirements;
    struct dirichlet *dirichlet;
    struct form_operator *residual; /* once it is needed */
};

/* Prepares the form. The result lives until the form is changed. */
elstar_status equations_of(elstar_form *form, struct equations **result);

/* Fails if a parameter or a field is set that nothing can read. */
elstar_status equations_check_names(const elstar_form *form);

elstar_status equations_impose(struct equations *self, elstar_vector *u);

/* Copies the constrained entries, and leaves the others. */
elstar_status equations_copy_constrained(struct equations *self, elstar_vector *from,
                                         elstar_vector *to);

/* r = F(u), with what the supports supply in its constrained entries. */
elstar_status equations_evaluate(struct equations *self, elstar_vector *u, elstar_vector *rate,
                                 elstar_vector *r);

/* The same with u less its Dirichlet value there. */
elstar_status equations_residual(struct equations *self, elstar_vector *u, elstar_vector *rate,
                                 elstar_vector *r);

#endif
