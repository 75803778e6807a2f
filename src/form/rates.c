/* The rate that goes with a state, for results. */
#include "form/rates.h"

#include "form/unknowns.h"
#include "linalg/vector.h"

elstar_status rates_keep(elstar_form *form, elstar_stepper *stepper, elstar_vector *u)
{
    if (!form->rate)
        TRY(elstar_vector_create(form->layout, &form->rate));
    if (!form->stepped)
        TRY(elstar_vector_create(form->layout, &form->stepped));
    form->is_transient = true;
    TRY(elstar_stepper_rate(stepper, form->rate));
    return elstar_vector_copy(u, form->stepped);
}

elstar_status rates_recognise(const elstar_form *form, elstar_vector *u, bool *is_stepped)
{
    *is_stepped = false;
    if (!form->stepped || !u)
        return ELSTAR_OK;
    SCOPED_OBJECT elstar_vector *difference = NULL;
    double distance = 0;
    TRY(vector_new(form->layout, &difference));
    TRY(elstar_vector_copy(u, difference));
    TRY(elstar_vector_axpby(-1, form->stepped, 1, difference));
    TRY(elstar_vector_norm(difference, ELSTAR_NORM_MAX, &distance));
    *is_stepped = distance == 0;
    return ELSTAR_OK;
}

elstar_status rates_find(const elstar_form *form, elstar_vector *u, bool is_needed,
                         elstar_vector **rate)
{
    bool is_stepped = false;
    TRY(unknowns_check(form, u, "u"));
    if (is_needed)
        TRY(rates_recognise(form, u, &is_stepped));
    *rate = is_stepped ? form->rate : NULL;
    REQUIRE(
        is_stepped || !is_needed || !form->is_transient || !u,
        "this result depends on the rate of u, which the form has only for the state at which its "
        "latest time step ended; take the result before you advance again, or after a steady "
        "solve");
    return ELSTAR_OK;
}

elstar_status rates_set_state(elstar_form *form, const struct symbol_list *read, elstar_vector *u)
{
    bool is_needed = false;
    elstar_vector *rate = NULL;
    for (int i = 0; i < read->count; i++)
        is_needed = is_needed || read->items[i].symbol.role == ROLE_RATE;
    TRY(rates_find(form, u, is_needed, &rate));
    return unknowns_set_state(form, STATE_OF_RESULTS, u, rate);
}
