/* For programs that own StarPU: they call starpu_init() before they create a runtime. */
#ifndef ELSTAR_STARPU_H
#define ELSTAR_STARPU_H

#include <elstar.h>
#include <starpu.h>

#ifdef __cplusplus
extern "C" {
#endif

/** A batch's handle, a StarPU vector, or NULL if the batch is empty. A task on it follows Elstar's
 * earlier ones, and Elstar's later ones follow it. elstar_layout_describe_batch() says what the
 * entries are; a task that writes them must keep all copies of an entry equal.
 *
 * Ask again, with `mode`, before each task that writes, so that what Elstar has derived from the
 * vector is renewed. The handle lives as long as the vector. */
elstar_status elstar_vector_handle(elstar_vector *vector, int batch,
                                   enum starpu_data_access_mode mode, starpu_data_handle_t *handle);

#ifdef __cplusplus
}
#endif

#endif
