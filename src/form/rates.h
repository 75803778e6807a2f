/* The rate that goes with a state, for results. */
#ifndef ELSTAR_FORM_RATES_H
#define ELSTAR_FORM_RATES_H

#include "form/form.h"

/* Notes the state at which time steps have ended, with the stepper's rate. */
elstar_status rates_keep(elstar_form *form, elstar_stepper *stepper, elstar_vector *u);

/* Whether u is that state. */
elstar_status rates_recognise(const elstar_form *form, elstar_vector *u, bool *is_stepped);

/* Gives that rate if u is that state, and else NULL, which stands for zeros. Between time steps and
 * the next steady solve it refuses another u, if the rate `is_needed`. */
elstar_status rates_find(const elstar_form *form, elstar_vector *u, bool is_needed,
                         elstar_vector **rate);

/* Sets the results' state, for a quantity that reads these symbols. */
elstar_status rates_set_state(elstar_form *form, const struct symbol_list *read, elstar_vector *u);

#endif
