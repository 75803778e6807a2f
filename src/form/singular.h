/* Why a solve has failed, in the terms of the form. */
#ifndef ELSTAR_FORM_SINGULAR_H
#define ELSTAR_FORM_SINGULAR_H

#include "form/equations.h"

/* Adds to the message of a failure if the Jacobian at u is zero, has rows of zeros with a load, or
 * is blind to a constant. It returns `failure`, unless it fails itself. */
elstar_status singular_explain(struct equations *equations, const struct form_operator *jacobian,
                               elstar_vector *u, elstar_status failure);

/* Likewise adds the place where a term is not finite at u, if there is one. */
elstar_status singular_explain_start(struct equations *equations, elstar_vector *u,
                                     elstar_status failure);

#endif
