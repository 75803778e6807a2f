/* What all Krylov methods share: their options, how a solve begins, and when it is done. A method
 * only iterates, from a residual down to a threshold. */
#ifndef ELSTAR_SOLVER_KRYLOV_H
#define ELSTAR_SOLVER_KRYLOV_H

#include "solver/map.h"

/* Asked with each report of a solve that goes on, alike on all ranks. The first 30 iterations have
 * a report each. The residual and the one that is now aimed at are relative to |b|. */
struct patience {
    bool (*gives_up)(void *data, int64_t iterations, double residual, double goal);
    void *data;
};

enum { KRYLOV_DEFAULT_ITERATIONS = 10000 };

struct krylov;

struct krylov_method {
    const char *name;
    bool needs_symmetry;
    /* It makes the residual least, and not the error. Then rounding leaves its errors where the
     * residual shows them least, and a singular operator does not make the residual grow. */
    bool minimises_residual;
    /* Iterates while krylov_goes_on(), and leaves x up to date. It starts anew from r, unless it
     * `resumes`, with a lower threshold, as if it had never stopped. */
    elstar_status (*run)(struct krylov *k, bool resumes);
};

/* The first member of a method's own struct. */
struct krylov {
    const struct krylov_method *method;
    elstar_krylov_options given;
    const struct patience *patience; /* may be NULL */
    /* References. The preconditioner may be NULL, and the vectors lie in the map's layout. */
    elstar_map *map, *preconditioner;
    elstar_vector *b, *x;
    /* Three of the method's vectors, which start as zeros. Before a run that starts anew, all are
     * overwritten, and r holds (b - A x) / unit. */
    elstar_vector *r, *spare[2];
    double unit;
    double norm_of_b;
    int64_t unknowns; /* of all ranks */
    double threshold;
    double ceiling; /* for |x|, in a method that `minimises_residual` */
    int64_t iterations;
    double residual;   /* the norm of b - A x, by the method's recurrence */
    int64_t monitored; /* the iterations that the monitor has seen, plus 1 */
    bool abandoned;
    bool symmetry_is_known;
};

/* Checks the options in `given`, and takes the maps and the vectors. */
elstar_status krylov_prepare(struct krylov *k, elstar_vector *b, elstar_vector *x);
void krylov_clear(struct krylov *k);

/* `x` is the vector that was prepared. The result is set whether or not the solve succeeds. */
elstar_status krylov_solve(struct krylov *k, elstar_vector *x, elstar_krylov_result *result);

/* The same, for the caller's result, which may be NULL. */
elstar_status krylov_solve_for_caller(struct krylov *k, elstar_vector *x,
                                      elstar_krylov_result *result);

/* ---- For a method's run ---- */

static inline bool krylov_goes_on(const struct krylov *k)
{
    return k->residual > k->threshold && k->iterations < k->given.max_iterations && !k->abandoned;
}

/* The growth, of a product of two residuals or of the solution, that a problem cannot have if it is
 * to be solved in this precision: the machine's epsilon to the power -3/2. */
static inline double krylov_singular_growth(const struct krylov *k)
{
    return k->x->layout->precision == ELSTAR_SINGLE ? 2e10 : 3e23;
}

/* Tells the monitor and the patience of the iterations and the residual. */
void krylov_report(struct krylov *k);

/* Fails on all ranks if the caller has interrupted any. It does not wait for the devices. */
elstar_status krylov_check_interruption(const struct krylov *k);

/* Fails with "<method> <event> after <n> iterations, at a residual of <r>: <cause>". */
elstar_status krylov_fail(const struct krylov *k, elstar_status status, const char *event,
                          const char *cause);
elstar_status krylov_fail_for_nan(const struct krylov *k);
elstar_status krylov_fail_for_preconditioner(const struct krylov *k); /* that is not positive */
elstar_status krylov_fail_for_growth(const struct krylov *k, double norm_of_x);

/* Fails if x has passed the ceiling. It waits, so call it only now and then. */
elstar_status krylov_check_growth(const struct krylov *k);

/* For a symmetric method that has made no progress for `pause` iterations. It fails, with the
 * cause, if that is hopeless. */
elstar_status krylov_check_pause(struct krylov *k, int64_t pause);

/* Fails if the operator or the preconditioner is far from symmetric. Only the first call looks. */
elstar_status krylov_require_symmetry(struct krylov *k);

/* Iterations without progress that a sound solve seldom has. */
enum { KRYLOV_SUSPICIOUS_PAUSE = 200 };

#endif
