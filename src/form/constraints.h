/* Turns a form's Dirichlet conditions into constraints of its spaces. */
#ifndef ELSTAR_FORM_CONSTRAINTS_H
#define ELSTAR_FORM_CONSTRAINTS_H

#include "form/form.h"

/* Constrains one unknown's space, unless that has these very conditions already. */
elstar_status constraints_apply(const elstar_form *form, int unknown);

/* Fails if another form has constrained one of the spaces otherwise. */
elstar_status constraints_check(const elstar_form *form);

#endif
