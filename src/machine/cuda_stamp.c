/* Times kernels and copies on GPUs, for a recording. */
#include <cuda_runtime_api.h>
#include <starpu.h>

#include "base/clock.h"
#include "machine/cuda.h"
#include "machine/cuda_driver.h"

/* An event belongs to its stream's GPU, which need not be the calling thread's. */
static struct cuda_stamp stamp_in(void *context, void *stream)
{
    void *previous = cuda_current_context();
    cudaEvent_t event = NULL;
    cuda_restore_context(context);
    if (cudaEventCreate(&event) == cudaSuccess)
        cudaEventRecord(event, stream);
    cuda_restore_context(previous);
    return (struct cuda_stamp){context, event};
}

struct cuda_stamp cuda_stamp(void *stream)
{
    CUcontext context = NULL;
    cuda_driver()->cuStreamGetCtx(stream, &context);
    return stamp_in(context, stream);
}

/* For each GPU, one event whose time on the host's clock is known. The record's lock guards it. */
static struct {
    struct cuda_stamp stamp;
    double seconds;
} anchors[STARPU_MAXCUDADEVS];

double cuda_stamp_resolve(struct cuda_stamp stamp)
{
    void *previous = cuda_ensure_context();
    size_t i = 0;
    while (i + 1 < STARPU_MAXCUDADEVS && anchors[i].stamp.event &&
           anchors[i].stamp.context != stamp.context)
        i++;
    if (!anchors[i].stamp.event) {
        anchors[i].stamp = stamp_in(stamp.context, cudaStreamPerThread);
        cudaEventSynchronize(anchors[i].stamp.event);
        anchors[i].seconds = clock_seconds();
    }
    float milliseconds = 0;
    cudaEventSynchronize(stamp.event);
    cudaEventElapsedTime(&milliseconds, stamp.event, anchors[i].stamp.event);
    cudaEventDestroy(stamp.event);
    cuda_restore_context(previous);
    return anchors[i].seconds - 1e-3 * milliseconds;
}

void cuda_stamps_done(void)
{
    void *previous = cuda_ensure_context();
    for (size_t i = 0; i < STARPU_MAXCUDADEVS && anchors[i].stamp.event; i++) {
        cudaEventDestroy(anchors[i].stamp.event);
        anchors[i].stamp.event = NULL;
    }
    cuda_restore_context(previous);
}
