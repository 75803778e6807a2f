/* A form's vectors, and the unknowns within them. */
#ifndef ELSTAR_FORM_UNKNOWNS_H
#define ELSTAR_FORM_UNKNOWNS_H

#include "form/form.h"

/* Constrains the spaces and makes the form's layout, once. */
elstar_status unknowns_prepare(elstar_form *form);

/* Fails unless the vector has the form's length, or is NULL. */
elstar_status unknowns_check(const elstar_form *form, const elstar_vector *vector,
                             const char *name);

elstar_status unknowns_extract(const elstar_form *form, int unknown, elstar_vector *whole,
                               elstar_vector *part);
elstar_status unknowns_insert(const elstar_form *form, int unknown, elstar_vector *part,
                              elstar_vector *whole);

/* Fills each unknown's entries with its own value. */
elstar_status unknowns_fill(const elstar_form *form, const double *values, elstar_vector *whole);

/* For a form of several unknowns, gives the restriction from its vectors to one unknown on these
 * elements. The form keeps the restriction. */
elstar_status unknowns_restriction(elstar_form *form, int unknown, element_set *elements,
                                   elstar_restriction **restriction);

/* Releases those restrictions, since the next equations choose their elements anew. */
void unknowns_forget_restrictions(const elstar_form *form);

/* Says at which vectors kernels are to work, for the rest of a public call. NULL stands for zeros.
 */
elstar_status unknowns_set_state(elstar_form *form, enum state state, elstar_vector *u,
                                 elstar_vector *rate);

/* The vector from which a kernel reads a field's value or rate. The form keeps it. */
elstar_status unknowns_copy(elstar_form *form, enum state state, int field, enum role role,
                            elstar_vector **copy);

#endif
