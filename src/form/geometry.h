/* Takes expressions from physical space to a piece's reference element, in two steps. */
#ifndef ELSTAR_FORM_GEOMETRY_H
#define ELSTAR_FORM_GEOMETRY_H

#include "form/pieces.h"

/* From what multiplies the test functions in space to what does so on the reference element, both
 * by slot. The gradients of directions become slopes too. `results` is not `tests`. */
elstar_status geometry_pull_back(const elstar_form *form, symbols *all, const struct piece *piece,
                                 const expr *tests, expr *results);

/* Expresses all that is physical by what a kernel gets. `results` may be `roots`. */
elstar_status geometry_resolve(const elstar_form *form, symbols *all, const struct piece *piece,
                               int count, const expr *roots, expr *results);

#endif
