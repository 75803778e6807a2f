/* Copies to and from GPUs that are counted and recorded. */
#include <cuda_runtime_api.h>
#include <starpu.h>

#include "exec/backing.h"
#include "machine/cuda.h"
#include "trace/record.h"

static int copy(void *from, unsigned from_node, void *to, unsigned to_node, cudaStream_t stream)
{
    const size_t bytes = STARPU_VECTOR_GET_NX(from) * STARPU_VECTOR_GET_ELEMSIZE(from);
    const enum cudaMemcpyKind kind =
        starpu_node_get_kind(from_node) == STARPU_CPU_RAM ? cudaMemcpyHostToDevice
        : starpu_node_get_kind(to_node) == STARPU_CPU_RAM ? cudaMemcpyDeviceToHost
                                                          : cudaMemcpyDeviceToDevice;
    const struct moment start = record_moment(stream);
    const int result = starpu_cuda_copy_async_sync(
        buffer_address(from), from_node, buffer_address(to), to_node, bytes, stream, kind);
    starpu_interface_data_copy(from_node, to_node, bytes);
    record_transfer((int)from_node, (int)to_node, (int64_t)bytes, start, stream);
    return result;
}

void cuda_add_copy_methods(struct starpu_data_copy_methods *methods)
{
    methods->ram_to_cuda_async = copy;
    methods->cuda_to_ram_async = copy;
    methods->cuda_to_cuda_async = copy;
}
