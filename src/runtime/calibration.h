/* Makes StarPU's first start on a machine safe. That start measures the buses and saves the result.
 * It aborts if it cannot save, and it resets every GPU, which frees what the host has on them. */
#ifndef ELSTAR_RUNTIME_CALIBRATION_H
#define ELSTAR_RUNTIME_CALIBRATION_H

#include "base/error.h"

/* Call before starpu_init(), and close `*lock` after it. */
elstar_status calibration_begin(int *lock);

#endif
