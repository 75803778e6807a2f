/* The values that parameters have on elements. */
#ifndef ELSTAR_FORM_PARAMETERS_H
#define ELSTAR_FORM_PARAMETERS_H

#include "form/pieces.h"

/* Whether a symbol has one value on all elements, of cells or of sides. */
bool symbol_is_uniform(const elstar_form *form, struct symbol symbol, bool on_sides);

/* Sets the value of the time, the unit or a parameter outside its groups, and leaves any other. */
void symbol_update(const elstar_form *form, struct symbol symbol, double *value);

/* For parameters and the group: fills values[element][symbol]. */
elstar_status parameters_on_elements(const elstar_form *form, const struct piece *piece, int count,
                                     const struct listed_symbol *listed, double *values);

#endif
