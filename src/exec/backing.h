/* The host memory behind buffers. StarPU allocates when a task is about to run, where nothing can
 * fail: if it is refused, it tries again for ever. So whether a buffer fits is settled when it is
 * made, and under a limit of the system's its memory is taken then too. */
#ifndef ELSTAR_EXEC_BACKING_H
#define ELSTAR_EXEC_BACKING_H

#include "base/error.h"

struct starpu_data_interface_ops;

/* Makes a handle for a vector. `array` is the caller's own on that memory node, or NULL with the
 * node -1. */
elstar_status backing_register(const struct starpu_data_interface_ops *vectors, int node,
                               void *array, uint32_t count, size_t item_bytes, void **handle);

/* From the interface that StarPU gives a task or a copy. */
void *buffer_address(void *interface);

/* Call just before the handle is unregistered. */
void backing_retire(void *handle, bool borrowed);

/* Whether GPUs will be able to reach the handle's array in StarPU's main memory. */
bool backing_is_pinned(void *handle);

#endif
