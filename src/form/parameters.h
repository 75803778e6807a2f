/* The values that parameters have on elements. */
#ifndef ELSTAR_FORM_PARAMETERS_H
#define ELSTAR_FORM_PARAMETERS_H

#include "form/pieces.h"

/* Whether a symbol has one value on all elements, of cells or of sides. */
bool symbol_is_uniform(const elstar_form *form, struct symbol symbol, bool on_sides);

/* Sets the value of the time, the unit or a parameter outside its groups, and leaves any other. */
void symbol_update(const elstar_form *form, struct symbol symbol, double *value);

static inline const struct setting *parameter_general(const struct parameter *self)
{
    return self->general.values ? &self->general : NULL;
}

/* A setting's values at place[3]. If a function gives them, they are in `room`. */
static inline const double *setting_at(const struct setting *self, const double *place,
                                       double *room)
{
    if (!self->function)
        return self->values;
    self->function(self->data, place, room);
    return room;
}

/* Lists the setting that holds on each element, in an array for the caller to free. If the piece
 * has `cell_groups`, some may be NULL. */
elstar_status parameter_settings(const elstar_form *form, const struct piece *piece, int parameter,
                                 const struct setting ***settings);

/* For parameters and the group: fills values[element][symbol]. */
elstar_status parameters_on_elements(const elstar_form *form, const struct piece *piece, int count,
                                     const struct listed_symbol *listed, double *values);

#endif
