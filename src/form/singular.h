/* Why a solve with a form's Jacobian has failed, in the terms of the form. */
#ifndef ELSTAR_FORM_SINGULAR_H
#define ELSTAR_FORM_SINGULAR_H

#include "form/kernel.h"

/* Adds to the message of a failure if the Jacobian is zero, or blind to a constant. It returns
 * `failure`, unless it fails itself. */
elstar_status singular_explain(const struct form_operator *jacobian, bool is_linear,
                               elstar_status failure);

#endif
