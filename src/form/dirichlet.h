/* The values of a form's Dirichlet conditions. */
#ifndef ELSTAR_FORM_DIRICHLET_H
#define ELSTAR_FORM_DIRICHLET_H

#include "form/host.h"

/* A counted object. */
struct dirichlet;
elstar_status dirichlet_create(elstar_form *form, struct dirichlet **self);

/* Lends a vector of the form whose constrained entries have their present values. */
elstar_status dirichlet_values(struct dirichlet *self, elstar_vector **values);

#endif
