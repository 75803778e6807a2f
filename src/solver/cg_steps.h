/* The tasks of conjugate gradients. The scalars stay on a device, and the host only reads reports
 * of them. */
#ifndef ELSTAR_SOLVER_CG_STEPS_H
#define ELSTAR_SOLVER_CG_STEPS_H

#include "operator/operator.h"
#include "runtime/tree.h"

/* A copy of the scalars after an iteration. */
struct cg_report {
    struct buffer buffer;
    struct history history;
    bool pending;
};

struct cg {
    elstar_cg_options given;
    elstar_runtime *runtime;
    elstar_vector *x, *r, *z, *p, *q, *inverse_diagonal;
    struct cg_settings settings;
    enum cg_stage opening;
    int home; /* of the scalars */
    device_set resident_gpus;
    bool in_one_stream;              /* there is one batch, or all are on one resident GPU */
    int batch_count, *batch_numbers; /* those that are not empty */
    struct cg_batch *batches;
    struct buffer state, *sums;
    struct tree tree; /* of states, for the sums over ranks */
    int report_count;
    struct cg_report *reports;
    /* The latest report, and the factor by which each iteration before it cut r·r. */
    struct cg_state reported;
    double rate;
    int64_t submitted;      /* iterations */
    bool finished;          /* the last of them is known to be the last that counts */
    struct history history; /* of all tasks so far */
    struct task task;       /* that steps are being added to, if it has a submission */
};

void cg_clear(struct cg *s);

/* For `given` and `runtime`. All but x are zero. */
elstar_status cg_create_vectors(struct cg *s, elstar_vector *x);

elstar_status cg_apply(const struct cg *s, elstar_vector *x, elstar_vector *y);
elstar_status cg_precondition(const struct cg *s, elstar_vector *r, elstar_vector *z);

elstar_status cg_create_state(struct cg *s, int report_count);

/* Submits what comes between a residual, which is in r, and the next iteration. `opening` is
 * CG_START or CG_RESUME. Report 0 is made of that, if `reports`. */
elstar_status cg_submit_start(struct cg *s, enum cg_stage opening, bool reports);

/* `report`, which may be NULL, is for the last. There are fewer if that is `finished`. */
elstar_status cg_submit_iterations(struct cg *s, int64_t count, struct cg_report *report);

/* Waits for a report, unless it is not pending, and then leaves `state` alone. */
elstar_status cg_read_report(struct cg *s, struct cg_report *report, struct cg_state *state);

#endif
