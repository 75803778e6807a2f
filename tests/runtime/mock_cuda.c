/* A library to preload, which plays a node with GPUs and a CUDA-aware MPI, but runs no kernel.
 *
 * $CUDA_VISIBLE_DEVICES lists its cards by number. Card 35 is of that compute capability, and too
 * old. The host crashes if it touches device memory. Each context that is opened, also by a call
 * from a thread that has chosen none, adds the card's number to the file $ELSTAR_TEST_GPU_LOG. */
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters,performance-no-int-to-ptr,readability-non-const-parameter)
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

enum { MOST_DEVICES = 8, OLD_CARD = 35, CARD_MEBIBYTES = 1024, FREE_MEBIBYTES = 600 };

static int device_count, cards[MOST_DEVICES];
static atomic_int is_open[MOST_DEVICES];
static _Thread_local int current = -1;

__attribute__((constructor)) static void list_cards(void)
{
    char *next = getenv("CUDA_VISIBLE_DEVICES");
    while (next && *next && device_count < MOST_DEVICES) {
        cards[device_count++] = (int)strtol(next, &next, 10);
        next += *next != '\0';
    }
}

static cudaError_t enter(void)
{
    current = current < 0 ? 0 : current;
    const char *path = getenv("ELSTAR_TEST_GPU_LOG");
    FILE *log = !atomic_exchange(&is_open[current], 1) && path ? fopen(path, "a") : NULL;
    if (log) {
        fprintf(log, "%d\n", cards[current]);
        fclose(log);
    }
    return cudaSuccess;
}

int MPIX_Query_cuda_support(void);
int MPIX_Query_cuda_support(void)
{
    return 1;
}

/* ---- Devices and contexts ---- */

cudaError_t cudaGetDeviceCount(int *count)
{
    *count = device_count;
    return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *prop, int device)
{
    const int capability = cards[device] == OLD_CARD ? OLD_CARD : 80;
    *prop = (struct cudaDeviceProp){.totalGlobalMem = (size_t)CARD_MEBIBYTES << 20,
                                    .major = capability / 10,
                                    .minor = capability % 10,
                                    .multiProcessorCount = 100,
                                    .sharedMemPerBlockOptin = 96 << 10,
                                    .sharedMemPerMultiprocessor = 100 << 10,
                                    .maxThreadsPerMultiProcessor = 2048,
                                    .concurrentKernels = 1};
    snprintf(prop->name, sizeof prop->name, "Mock %d", cards[device]);
    prop->uuid.bytes[15] = (char)cards[device]; /* they have one bus address, as under MIG */
    return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attr, int device)
{
    *value = 0;
    return cudaSuccess;
}

cudaError_t cudaDeviceCanAccessPeer(int *can, int device, int peer)
{
    *can = 1;
    return cudaSuccess;
}

cudaError_t cudaSetDevice(int device)
{
    current = device;
    return enter();
}

cudaError_t cudaGetLastError(void)
{
    return cudaSuccess;
}

CUresult cuCtxGetCurrent(CUcontext *context)
{
    *context = (CUcontext)(intptr_t)(current + 1);
    return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context)
{
    current = (int)(intptr_t)context - 1;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal)
{
    *device = ordinal;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned *flags, int *active)
{
    *active = is_open[device];
    return CUDA_SUCCESS;
}

/* ---- Memory. A device's address is the host's with bits set that make it invalid. ---- */

enum { TAG_SHIFT = 48 };

static void *on_host(const void *address)
{
    return (void *)((uintptr_t)address & (((uintptr_t)1 << TAG_SHIFT) - 1));
}

cudaError_t cudaHostAlloc(void **memory, size_t bytes, unsigned flags)
{
    *memory = malloc(bytes);
    return *memory ? enter() : cudaErrorMemoryAllocation;
}

cudaError_t cudaMalloc(void **memory, size_t bytes)
{
    const cudaError_t error = cudaHostAlloc(memory, bytes, 0);
    *memory = (void *)((uintptr_t)*memory | (uintptr_t)(current + 1) << TAG_SHIFT);
    return error;
}

cudaError_t cudaFree(void *memory)
{
    free(on_host(memory));
    return enter();
}

cudaError_t cudaMemGetInfo(size_t *unused, size_t *total)
{
    *unused = (size_t)FREE_MEBIBYTES << 20;
    *total = (size_t)CARD_MEBIBYTES << 20;
    return enter();
}

static cudaError_t copy(void *to, const void *from, size_t bytes)
{
    enum { MOST_BYTES = 1 << 20 }; /* larger ones are only timed */
    memcpy(on_host(to), on_host(from), bytes < MOST_BYTES ? bytes : MOST_BYTES);
    return enter();
}

static cudaError_t make(void *handle_address)
{
    *(void **)handle_address = cards;
    return enter();
}

#define MOCK(name, parameters, result)                                                             \
    cudaError_t name parameters                                                                    \
    {                                                                                              \
        return result;                                                                             \
    }

// clang-format off
MOCK(cudaMemcpy, (void *to, const void *from, size_t n, enum cudaMemcpyKind k), copy(to, from, n))
MOCK(cudaMemcpyAsync, (void *to, const void *from, size_t n, enum cudaMemcpyKind k, cudaStream_t s),
     copy(to, from, n))
MOCK(cudaMemcpyPeer, (void *to, int t, const void *from, int f, size_t n), copy(to, from, n))
MOCK(cudaMemcpyPeerAsync, (void *to, int t, const void *from, int f, size_t n, cudaStream_t s),
     copy(to, from, n))
MOCK(cudaFreeHost, (void *memory), cudaFree(memory))
MOCK(cudaMemset, (void *memory, int value, size_t n), enter())
MOCK(cudaMemsetAsync, (void *memory, int value, size_t n, cudaStream_t s), enter())
MOCK(cudaHostRegister, (void *memory, size_t n, unsigned flags), enter())
MOCK(cudaHostUnregister, (void *memory), enter())
MOCK(cudaDeviceEnablePeerAccess, (int peer, unsigned flags), enter())
MOCK(cudaDeviceReset, (void), enter())
MOCK(cudaDeviceSynchronize, (void), enter())
MOCK(cudaStreamCreateWithFlags, (cudaStream_t *stream, unsigned flags), make(stream))
MOCK(cudaStreamDestroy, (cudaStream_t stream), enter())
MOCK(cudaStreamQuery, (cudaStream_t stream), enter())
MOCK(cudaStreamSynchronize, (cudaStream_t stream), enter())
MOCK(cudaEventCreateWithFlags, (cudaEvent_t *event, unsigned flags), make(event))
MOCK(cudaEventDestroy, (cudaEvent_t event), enter())
MOCK(cudaEventQuery, (cudaEvent_t event), enter())
MOCK(cudaEventRecord, (cudaEvent_t event, cudaStream_t stream), enter())
MOCK(cudaEventSynchronize, (cudaEvent_t event), enter())
// clang-format on

/* ---- Kernels, which load, and compute nothing ---- */

#define MOCK_DRIVER(name, parameters, result)                                                      \
    CUresult name parameters                                                                       \
    {                                                                                              \
        return (CUresult)(result);                                                                 \
    }

// clang-format off
MOCK_DRIVER(cuModuleLoadData, (CUmodule *module, const void *image), make(module))
MOCK_DRIVER(cuModuleUnload, (CUmodule module), enter())
MOCK_DRIVER(cuModuleGetFunction, (CUfunction *f, CUmodule module, const char *name), make(f))
MOCK_DRIVER(cuFuncSetAttribute, (CUfunction f, CUfunction_attribute attribute, int value), enter())
MOCK_DRIVER(cuGetErrorString, (CUresult error, const char **text), CUDA_ERROR_NOT_SUPPORTED)
MOCK_DRIVER(cuStreamGetCtx, (CUstream stream, CUcontext *context), cuCtxGetCurrent(context))
MOCK_DRIVER(cuLaunchKernel, (CUfunction f, unsigned x, unsigned y, unsigned z, unsigned tx,
                             unsigned ty, unsigned tz, unsigned shared, CUstream stream,
                             void **parameters, void **extra), CUDA_ERROR_NOT_SUPPORTED)
// clang-format on

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
// NOLINTEND(misc-unused-parameters,performance-no-int-to-ptr,readability-non-const-parameter)
