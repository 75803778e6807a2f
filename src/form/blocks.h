/* A preconditioner for a Jacobian that has several unknowns, or is not symmetric and positive. */
#ifndef ELSTAR_FORM_BLOCKS_H
#define ELSTAR_FORM_BLOCKS_H

#include "form/jacobian.h"

/* A counted object. */
struct blocks;

/* Makes the preconditioner for the Jacobian's present state. It borrows the Jacobian, and the
 * `scales` of model_find_scales(). `options` has the method and the multigrid's options. */
elstar_status blocks_create(struct equations *equations, enum derivative by,
                            const struct form_operator *jacobian, const double *scales,
                            const elstar_solver_options *options, struct blocks **self);

/* Makes it anew, for the Jacobian as it is now. */
elstar_status blocks_renew(struct blocks *self);

/* The map must not outlive `self`. */
elstar_status map_from_blocks(struct blocks *self, elstar_map **map);

/* The solver of the first unknown that has one, or NULL. */
const elstar_solver *blocks_solver(const struct blocks *self);

#endif
