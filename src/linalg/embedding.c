/* Vectors for hosts that have their own GPU arrays or their own StarPU tasks. */
#include <elstar/cuda.h>
#include <elstar/starpu.h>

#include "exec/queue.h"
#include "linalg/vector.h"

elstar_status elstar_vector_borrow_cuda(elstar_layout *layout, void *array,
                                        struct CUstream_st *stream, elstar_vector **vector)
{
    REQUIRE_GIVEN(layout);
    REQUIRE_GIVEN(array);
    REQUIRE_GIVEN(vector);
    elstar_runtime *runtime = layout->runtime;
    int ordinal = -1, device = 0;
    TRY(cuda_await_array(array, stream, &ordinal));
    while (device < runtime->machine.device_count &&
           runtime_device(runtime, device)->ordinal != ordinal)
        device++;
    REQUIRE(device < runtime->machine.device_count,
            "vector: the array is on GPU %d, where StarPU has no worker; check STARPU_NCUDA",
            ordinal);
    const int node = runtime_device(runtime, device)->memory_node;
    SUBMISSION(submission, runtime);
    if (layout->in_callers_order || layout->kind == LAYOUT_PLAIN)
        return vector_borrow(layout, layout, node, array, vector);
    elstar_layout **plain = &layout->for_device_arrays;
    if (!*plain || layout_home(*plain, 0) != device) {
        object_release(TAKE(*plain));
        TRY(layout_create_pieces(runtime, layout->length, layout->precision, 1, device_bit(device),
                                 plain));
    }
    return vector_borrow(layout, *plain, node, array, vector);
}

elstar_status elstar_vector_handle(elstar_vector *vector, int batch,
                                   enum starpu_data_access_mode mode, starpu_data_handle_t *handle)
{
    REQUIRE_GIVEN(vector);
    REQUIRE_GIVEN(handle);
    REQUIRE(!engine_is_ours(), "vector: handles are for a program that owns StarPU; call "
                               "starpu_init() before elstar_runtime_create()");
    REQUIRE(vector_counted_layout(vector) == vector->layout,
            "vector: its borrowed array is not in the batches of its layout; copy it to a vector "
            "from elstar_vector_create()");
    REQUIRE(batch >= 0 && batch < vector->layout->batch_count,
            "batch %d is out of range; the vector has %d", batch, vector->layout->batch_count);
    SCOPED_OBJECT elstar_vector *self = NULL;
    SUBMISSION(submission, vector->layout->runtime);
    TRY(mode & STARPU_W ? vector_for_writing(&submission, vector, vector->layout, true, &self)
                        : vector_for_reading(&submission, vector, vector->layout, &self));
    *handle = self->buffers[batch].handle;
    if (*handle)
        queue_yield_buffer(&self->buffers[batch], BUFFER_TO_EXPOSE);
    return mode & STARPU_W ? vector_written(&submission, self) : ELSTAR_OK;
}
