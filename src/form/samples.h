/* Parameters that the host evaluates at each point of a piece. */
#ifndef ELSTAR_FORM_SAMPLES_H
#define ELSTAR_FORM_SAMPLES_H

#include "form/pieces.h"

/* Adds all of the parameter's values as an operator's next input. */
elstar_status samples_add_input(const elstar_form *form, const struct piece *piece, int parameter,
                                elstar_operator *op);

#endif
