/* Stands in, within elstar-calibrate, for the calls with which StarPU times the GPUs' buses. None
 * of them opens a GPU, and a copy takes as long as it would on PCIe 4. StarPU thus writes its files
 * in its own format. The figures steer only free placement and the choice of a copy's source. */
#include <cuda_runtime_api.h>

#include "base/clock.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters)

static cudaError_t take_time(size_t bytes, double bytes_per_second)
{
    const double latency = 10e-6;
    const double end = clock_seconds() + latency + (double)bytes / bytes_per_second;
    while (clock_seconds() < end)
        continue;
    return cudaSuccess;
}

cudaError_t cudaMemcpy(void *dst, const void *src, size_t count, enum cudaMemcpyKind kind)
{
    return take_time(count, 25e9);
}

/* Faster, so that StarPU prefers it to two copies through the host. */
cudaError_t cudaMemcpyPeer(void *dst, int dstDevice, const void *src, int srcDevice, size_t count)
{
    return take_time(count, 50e9);
}

cudaError_t cudaMalloc(void **devPtr, size_t size)
{
    static char anywhere;
    *devPtr = &anywhere;
    return cudaSuccess;
}

cudaError_t cudaMemGetInfo(size_t *free, size_t *total)
{
    *free = *total = (size_t)1 << 30;
    return cudaSuccess;
}

#define SUCCEEDS(name, parameters)                                                                 \
    cudaError_t name parameters                                                                    \
    {                                                                                              \
        return cudaSuccess;                                                                        \
    }

SUCCEEDS(cudaSetDevice, (int device))
SUCCEEDS(cudaDeviceEnablePeerAccess, (int peerDevice, unsigned flags))
SUCCEEDS(cudaDeviceSynchronize, (void))
SUCCEEDS(cudaDeviceReset, (void))
SUCCEEDS(cudaFree, (void *devPtr))
SUCCEEDS(cudaMemset, (void *devPtr, int value, size_t count))
SUCCEEDS(cudaHostRegister, (void *ptr, size_t size, unsigned flags))
SUCCEEDS(cudaHostUnregister, (void *ptr))

// NOLINTEND(misc-unused-parameters)
