/* Runs a term's function on symbols. */
#ifndef ELSTAR_FORM_PHYSICS_H
#define ELSTAR_FORM_PHYSICS_H

#include "form/form.h"

/* Expressions at a point, with what must hold for them to be valid. */
struct physics {
    int count;
    expr *values;
    int requirement_count;
    struct requirement *requirements; /* one for each message */
};

void physics_clear(struct physics *self);
#define SCOPED_PHYSICS __attribute__((cleanup(physics_clear)))

/* Adds what multiplies the test functions, by slot, to `self`, which may be all zeros. */
elstar_status physics_add_term(elstar_form *form, symbols *all, const elstar_term *term,
                               struct physics *self);

/* Runs a quantity, which must give `count` values. With `spreads`, one value may stand for all. */
elstar_status physics_of_quantity(elstar_form *form, symbols *all, const elstar_term *term,
                                  int count, bool spreads, struct physics *self);

/* 1 where any requirement is broken, and else 0. */
expr physics_broken(const struct physics *self, graph *g);

/* Fills values[count] with its values, which are NaN where a requirement is broken. */
void physics_guard(const struct physics *self, graph *g, expr *values);

#endif
