/* A Jacobian of a form, and the solves with it. */
#ifndef ELSTAR_FORM_LINEAR_H
#define ELSTAR_FORM_LINEAR_H

#include "form/blocks.h"

struct linear {
    object counted;
    struct equations *equations;
    enum derivative by;
    struct form_operator *jacobian;
    elstar_storage storage;
    bool is_symmetric;

    /* The ways to solve, from the fastest to the surest. It moves on when one fails. */
    enum { WAY_CG, WAY_BLOCKS, WAY_LU } way;
    elstar_solver_options options;
    elstar_hierarchy_options multigrid;
    elstar_solver *solver;
    struct blocks *blocks;
    elstar_map *lu;
    double scales[MOST_UNKNOWNS];
    /* With several unknowns, GMRES solves W J W y = W b, in which all have one unit. */
    elstar_vector *weights;
    bool is_made, refuses_lu;
    bool has_failed; /* the latest solve, for a numerical reason */
    int64_t version; /* of the Jacobian, when the preconditioner was made */
    double pace;     /* iterations for each digit, when it was new */
    double residual; /* of the latest solve */
};

elstar_status linear_create(struct equations *equations, enum derivative by, struct linear **self);

/* Moves the Jacobian to a state. */
elstar_status linear_set_state(struct linear *self, elstar_vector *u, elstar_vector *rate,
                               double shift);

/* Takes the method, the limit on iterations and the monitor for later solves. */
elstar_status linear_set_options(struct linear *self, const elstar_solve_options *options);

/* Fills a vector with powers of two that bring the unknowns' rows to one unit, at the present
 * state: about 1 over the root of the diagonal. Constrained entries get those to the power
 * `exponent`. */
elstar_status linear_find_weights(struct linear *self, int exponent, elstar_vector *weights);

/* Solves from x = 0, for a b whose constrained entries are 0, and adds to `*iterations`. */
elstar_status linear_solve(struct linear *self, elstar_vector *b, elstar_vector *x,
                           double tolerance, int64_t *iterations);

/* Whether another method, or another right-hand side, might not have failed in this way. */
static inline bool linear_failure_is_numerical(elstar_status status)
{
    return status == ELSTAR_ERROR_CONVERGENCE || status == ELSTAR_ERROR_BREAKDOWN;
}

/* Gives a preconditioner for the present state. The caller releases it before the next call. */
elstar_status linear_preconditioner(struct linear *self, elstar_map **map);

/* The solver behind the present preconditioner, which may be NULL, and its method. */
const elstar_solver *linear_solver(const struct linear *self);
elstar_method linear_method(const struct linear *self);

#endif
