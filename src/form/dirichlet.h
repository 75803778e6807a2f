/* The values of a form's Dirichlet conditions. */
#ifndef ELSTAR_FORM_DIRICHLET_H
#define ELSTAR_FORM_DIRICHLET_H

#include "form/host.h"

/* It is an object. */
struct dirichlet;
elstar_status dirichlet_create(elstar_form *form, struct dirichlet **self);

/* A vector of the form, whose constrained entries have their present values. It stays `self`'s. */
elstar_status dirichlet_values(struct dirichlet *self, elstar_vector **values);

#endif
