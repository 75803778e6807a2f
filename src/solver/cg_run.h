/* A run of conjugate gradients: iterations from one residual until they reach a threshold or go
 * wrong. The host only reads reports, some iterations late, so no iteration waits for it, but for
 * the last few with a preconditioner that is no diagonal. */
#ifndef ELSTAR_SOLVER_CG_RUN_H
#define ELSTAR_SOLVER_CG_RUN_H

#include "solver/cg_steps.h"
#include "solver/krylov.h"

struct cg_run {
    struct krylov krylov;
    struct cg cg;
    struct cg_state state; /* of the latest report */
    /* Since the last start. */
    double least_rho;
    int64_t least_at;
    struct cg_state progress; /* the latest report with a much smaller residual or error */
};

/* Its solves are the first member of a struct cg_run. */
extern const struct krylov_method cg_method;

#endif
