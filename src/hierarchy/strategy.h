/* The solver's choices: the preconditioner to begin with, and the one to move to. All ranks make
 * these calls together, and choose alike. */
#ifndef ELSTAR_HIERARCHY_STRATEGY_H
#define ELSTAR_HIERARCHY_STRATEGY_H

#include "hierarchy/costs.h"
#include "solver/multigrid.h"

struct choice {
    elstar_method method;
    elstar_hierarchy_options multigrid;
    /* Changes to the smoothers once they are made. */
    int degree_factor;
    double bound_factor;
};

struct strategy {
    struct problem *problem;
    struct choice asked; /* by the caller */
    double application_seconds;
    struct vertex_factor vertices;
    bool lacks_memory; /* for a larger preconditioner */
};

struct choice strategy_begin(struct strategy *strategy);

/* How a solve is going with the present preconditioner. */
struct progress {
    int64_t iterations;
    double remaining; /* at the present rate; it may be infinite */
};

/* Replaces `choice` by a stronger one, if one should finish sooner. `cycle` is the present one's.
 */
elstar_status strategy_strengthen(struct strategy *strategy, const elstar_multigrid_info *cycle,
                                  struct progress progress, struct choice *choice, bool *changed);

/* After a failure, replaces `choice` by a more cautious one, and returns whether there was one. */
bool strategy_retreat(const elstar_multigrid_info *cycle, struct choice *choice);

#endif
