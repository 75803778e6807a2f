/* A preconditioner for a Jacobian that has several unknowns, or is not symmetric and positive. */
#ifndef ELSTAR_FORM_BLOCKS_H
#define ELSTAR_FORM_BLOCKS_H

#include "form/jacobian.h"

/* It is an object. */
struct blocks;

/* For the Jacobian as it is now. It borrows that, and the `scales` of model_find_scales().
 * `options` has the method and the multigrid's options. */
elstar_status blocks_create(struct equations *equations, enum derivative by,
                            const struct form_operator *jacobian, const double *scales,
                            const elstar_solver_options *options, struct blocks **self);

/* Makes it anew, for the Jacobian as it is now. */
elstar_status blocks_renew(struct blocks *self);

/* It must not outlive `self`. */
elstar_status map_from_blocks(struct blocks *self, elstar_map **map);

/* That of the first unknown which has one, or NULL. */
const elstar_solver *blocks_solver(const struct blocks *self);

#endif
