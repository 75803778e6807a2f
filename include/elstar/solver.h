/* A linear solver that chooses its own method.
 * <elstar.h> includes this header and states the rules that hold for it. */
#ifndef ELSTAR_H
#include <elstar.h>
#elif !defined(ELSTAR_SOLVER_H)
#define ELSTAR_SOLVER_H

#ifdef __cplusplus
extern "C" {
#endif

/* ---- The solver ------------------------------------------------------------------------------ */

/** Conjugate gradients, with a preconditioner that it makes for an operator on a space. Where they
 * converge slowly, it moves to a stronger one, and keeps that for later solves. One thread at a
 * time may use it. */
typedef struct elstar_solver elstar_solver;

typedef enum elstar_method {
    ELSTAR_METHOD_AUTOMATIC = 0,
    ELSTAR_METHOD_JACOBI,
    ELSTAR_METHOD_MULTIGRID,
    ELSTAR_METHOD_DIRECT /**< as elstar_map_from_factor() */
} elstar_method;

typedef struct elstar_solver_options {
    size_t size;
    elstar_method method;
    /** May be NULL. The solver changes only what these leave at its default. */
    const elstar_hierarchy_options *multigrid;
    /** As in elstar_cg_options. The iterations of all methods count together. */
    double tolerance;
    int64_t max_iterations;
    void (*monitor)(void *data, int64_t iteration, double residual);
    void *data;
} elstar_solver_options;

/** For an operator as elstar_multigrid_create_for() needs it. It makes the first preconditioner,
 * and waits. `options` may be NULL. */
elstar_status elstar_solver_create(elstar_operator *op, elstar_space *space,
                                   const elstar_solver_options *options, elstar_solver **solver);
void elstar_solver_destroy(elstar_solver *solver);

/** As elstar_cg_solve(). It always solves with the operator as it is now. */
elstar_status elstar_solver_solve(elstar_solver *solver, elstar_vector *b, elstar_vector *x,
                                  elstar_cg_result *result);

/** Makes the preconditioner again, which pays once the operator's vectors or contexts have changed
 * much. After a failure it is as it was. */
elstar_status elstar_solver_renew(elstar_solver *solver);

typedef struct elstar_solver_info {
    size_t size;
    elstar_method method; /**< the present one, which is never automatic */
    int switches;         /**< to a stronger preconditioner, so far */
    /** NULL for the other methods. It lives until the next solve or renewal. */
    const elstar_multigrid *multigrid;
} elstar_solver_info;

elstar_status elstar_solver_describe(const elstar_solver *solver, elstar_solver_info *info);

#ifdef __cplusplus
}
#endif

#endif
