/* The iterations of conjugate gradients. The scalars stay on the devices, and the host only reads
 * reports of them. */
#ifndef ELSTAR_SOLVER_CG_STEPS_H
#define ELSTAR_SOLVER_CG_STEPS_H

#include "linalg/replicas.h"
#include "solver/map.h"

/* A copy of the scalars after an iteration. */
struct cg_report {
    struct buffer buffer;
    struct history history;
    bool pending;
};

/* The maps and the vectors are references. */
struct cg {
    elstar_runtime *runtime;
    elstar_map *map;
    elstar_map *preconditioner; /* NULL if there is none, or if it is `inverse_diagonal` */
    elstar_vector *x, *r, *z, *p, *q, *inverse_diagonal;
    bool has_tolerance;
    struct cg_settings settings;
    enum cg_stage opening;
    struct replicas scalars; /* of struct cg_state */
    int report_count;
    struct cg_report *reports;
    /* The latest report, and the factor by which each iteration before it cut r·r. */
    struct cg_state reported;
    double rate;
    int64_t submitted;      /* iterations */
    bool finished;          /* the last of them is known to be the last that counts */
    struct history history; /* of all commands so far */
};

/* x lies in the map's layout. The preconditioner may be NULL. The other vectors start as zeros. */
elstar_status cg_create(struct cg *s, elstar_map *map, elstar_map *preconditioner, elstar_vector *x,
                        int report_count);
void cg_clear(struct cg *s);

/* Submits what comes between a residual, which is in r, and the next iteration. `opening` is
 * CG_START or CG_RESUME. If `reports`, report 0 receives the scalars after that. */
elstar_status cg_submit_start(struct cg *s, enum cg_stage opening, bool reports);

/* Submits up to `count` iterations, and stops early if the solve is `finished`. If `report` is not
 * NULL, it receives the scalars after the last one. */
elstar_status cg_submit_iterations(struct cg *s, int64_t count, struct cg_report *report);

/* Waits for a report, unless it is not pending, and then leaves `state` alone. */
elstar_status cg_read_report(struct cg *s, struct cg_report *report, struct cg_state *state);

#endif
