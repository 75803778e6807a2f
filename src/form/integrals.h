/* Integrals of a form's expressions, and the search for what has made them invalid. */
#ifndef ELSTAR_FORM_INTEGRALS_H
#define ELSTAR_FORM_INTEGRALS_H

#include "form/kernel.h"
#include "form/physics.h"

/* Adds the integrals over all ranks to sums[count]. `like` gives the form, the state and the
 * factors. */
elstar_status integrals_add(const struct form_operator *like, symbols *all,
                            const struct pieces *pieces, int count, const expr *roots,
                            double *sums);

/* Fails with the message and the place of a requirement that is broken at the results' state. */
elstar_status integrals_find_broken(elstar_form *form, symbols *all, const struct pieces *pieces,
                                    const struct physics *physics);

#endif
