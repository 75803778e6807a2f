/* The qfunction family: one of a plan's calls by itself, on arrays of points. */
#ifndef ELSTAR_CODELETS_QFUNCTION_H
#define ELSTAR_CODELETS_QFUNCTION_H

#include "codelets/builtin.h"
#include "plan/plan.h"

struct qfunction_kernel {
    struct kernel kernel;
    void (*function)(void);
};

elstar_status qfunction_source(const struct plan *plan, const struct plan_call *call, bool cuda,
                               char **source);

/* Adds what is missing for these devices. `compiled_in` may be NULL. */
elstar_status qfunction_load(elstar_runtime *runtime, const struct plan *plan,
                             const struct plan_call *call, elstar_qfunction_pointer compiled_in,
                             device_set devices, struct qfunction_kernel *kernel);

/* `slots` has an array for each slot of the plan. */
void qfunction_add(struct commands *commands, const struct qfunction_kernel *kernel,
                   const struct plan *plan, const struct plan_call *call,
                   const struct buffer *context, struct elements elements,
                   const struct span *slots);

#endif
