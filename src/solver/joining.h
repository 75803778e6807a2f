/* What a solver needs to know before it puts many steps in one task. */
#ifndef ELSTAR_SOLVER_JOINING_H
#define ELSTAR_SOLVER_JOINING_H

#include "operator/operator.h"

/* Whether a device's batches all stay in its memory, and wait for one stream anyway. The partition
 * may be NULL. */
bool is_resident_gpu(const elstar_partition *partition, int device);

/* For a prepared operator. A staged one may have steps that only some devices can run. */
bool operator_is_fused(const elstar_operator *op);

/* Whether a prepared operator's applications are faster as steps of one task, at the home of the
 * first batch, than as tasks of their own. Messages to other ranks cannot be steps. */
bool operator_gains_by_joining(const elstar_operator *op);

#endif
