/* A library to preload, which presents the first card as $ELSTAR_TEST_GPUS devices.
 *
 * StarPU then has a worker and a memory node for each, and really copies between them. Each has a
 * UUID, a part of the memory and a context of its own, so CUDA refuses a module, stream or event on
 * the wrong one. Contexts on one card can reach each other's memory, so pointers are checked here.
 *
 * Contexts take turns on the card. For timings, $ELSTAR_TEST_SHARED_CONTEXT makes all devices share
 * one, and nothing is checked then. */
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_DEVICES = 16 };

/* The header turns some names into others, such as cudaGetDeviceProperties_v2 in CUDA 12. The
 * definitions below follow it, and so must the look-up. */
#define QUOTE(name) #name
#define REAL(name)                                                                                 \
    __extension__({                                                                                \
        static _Atomic(void *) found;                                                              \
        if (!found)                                                                                \
            found = dlsym(RTLD_NEXT, QUOTE(name));                                                 \
        (__typeof__(name) *)(void *)found;                                                         \
    })

static struct {
    int count;
    bool shares_context;
} presented = {.count = 1};

/* The driver is not linked, so that the library loads on a machine without it. */
static struct {
    CUresult (*create_context)(CUcontext *context, unsigned flags, CUdevice device);
    CUresult (*describe_parameter)(CUfunction function, size_t index, size_t *offset,
                                   size_t *bytes);
    __typeof__(cuCtxGetCurrent) *get_current;
    __typeof__(cuCtxSetCurrent) *set_current;
    __typeof__(cuCtxPopCurrent) *pop_current;
    __typeof__(cuDevicePrimaryCtxGetState) *get_state;
    __typeof__(cuLaunchKernel) *launch;
    __typeof__(cuMemcpyPeerAsync) *copy_between;
    __typeof__(cuPointerGetAttributes) *describe_pointer;
} driver;

/* Device 0 has the card's primary context, which a thread gets if it never chooses one. */
static _Atomic(CUcontext) contexts[MOST_DEVICES];
static _Thread_local int chosen;

__attribute__((constructor)) static void read_settings(void)
{
    const char *count = getenv("ELSTAR_TEST_GPUS"), *shared = getenv("ELSTAR_TEST_SHARED_CONTEXT");
    const long wanted = count ? strtol(count, NULL, 10) : 1;
    presented.count = (int)(wanted < 1 ? 1 : wanted > MOST_DEVICES ? MOST_DEVICES : wanted);
    presented.shares_context = shared && strcmp(shared, "0") != 0;
}

static void load_driver(void)
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    if (!library)
        return;
    *(void **)&driver.create_context = dlsym(library, "cuCtxCreate_v2");
    *(void **)&driver.describe_parameter = dlsym(library, "cuFuncGetParamInfo");
    *(void **)&driver.get_current = dlsym(library, "cuCtxGetCurrent");
    *(void **)&driver.set_current = dlsym(library, "cuCtxSetCurrent");
    *(void **)&driver.pop_current = dlsym(library, "cuCtxPopCurrent_v2");
    *(void **)&driver.get_state = dlsym(library, "cuDevicePrimaryCtxGetState");
    *(void **)&driver.launch = dlsym(library, "cuLaunchKernel");
    *(void **)&driver.copy_between = dlsym(library, "cuMemcpyPeerAsync");
    *(void **)&driver.describe_pointer = dlsym(library, "cuPointerGetAttributes");
}

static bool exists(int device)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_driver);
    return driver.launch && device >= 0 && device < presented.count;
}

/* ---- Devices and their contexts ---- */

static int device_of(CUcontext context)
{
    for (int device = 1; context && device < presented.count; device++)
        if (contexts[device] == context)
            return device;
    return 0;
}

static int current_device(void)
{
    CUcontext context = NULL;
    if (presented.shares_context)
        return chosen;
    return exists(0) && driver.get_current(&context) == CUDA_SUCCESS ? device_of(context) : 0;
}

static cudaError_t enter_primary(void)
{
    CUcontext context = NULL;
    cudaError_t error = REAL(cudaSetDevice)(0);
    if (error == cudaSuccess && !contexts[0] && (error = cudaFree(NULL)) == cudaSuccess &&
        driver.get_current(&context) == CUDA_SUCCESS)
        contexts[0] = context;
    return error;
}

static cudaError_t enter_own(int device)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    CUcontext made = NULL;
    int count = 0;
    pthread_mutex_lock(&lock);
    if (!contexts[device] && cudaGetDeviceCount(&count) == cudaSuccess /* starts the driver */ &&
        driver.create_context(&made, 0, 0) == CUDA_SUCCESS) {
        contexts[device] = made;
        driver.pop_current(&made);
    }
    pthread_mutex_unlock(&lock);
    return contexts[device] && driver.set_current(contexts[device]) == CUDA_SUCCESS
               ? cudaSuccess
               : cudaErrorDevicesUnavailable;
}

cudaError_t cudaSetDevice(int device)
{
    if (!exists(device))
        return cudaErrorInvalidDevice;
    chosen = device;
    return device == 0 || presented.shares_context ? enter_primary() : enter_own(device);
}

cudaError_t cudaGetDevice(int *device)
{
    *device = current_device();
    return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int *count)
{
    const cudaError_t error = REAL(cudaGetDeviceCount)(count);
    if (error == cudaSuccess && *count > 0)
        *count = presented.count;
    return error;
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *prop, int device)
{
    const cudaError_t error =
        exists(device) ? REAL(cudaGetDeviceProperties)(prop, 0) : cudaErrorInvalidDevice;
    if (error == cudaSuccess) {
        prop->uuid.bytes[15] = (char)(prop->uuid.bytes[15] ^ device);
        prop->totalGlobalMem /= (size_t)presented.count;
    }
    return error;
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attr, int device)
{
    return exists(device) ? REAL(cudaDeviceGetAttribute)(value, attr, 0) : cudaErrorInvalidDevice;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal)
{
    *device = ordinal;
    return exists(ordinal) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuDevicePrimaryCtxGetState(CUdevice dev, unsigned *flags, int *active)
{
    const CUresult result =
        exists(dev) ? driver.get_state(0, flags, active) : CUDA_ERROR_INVALID_DEVICE;
    if (result == CUDA_SUCCESS && dev > 0 && !presented.shares_context)
        *active = contexts[dev] != NULL;
    return result;
}

/* StarPU resets each device after measuring it. The contexts here last as long as the process. */
cudaError_t cudaDeviceReset(void)
{
    return cudaSuccess;
}

/* ---- Pointers ---- */

/* The device whose memory holds the address, or -1 if any device may use it. */
static int owner_of(uint64_t address)
{
    CUpointer_attribute asked[] = {CU_POINTER_ATTRIBUTE_CONTEXT, CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
                                   CU_POINTER_ATTRIBUTE_IS_MANAGED};
    CUcontext context = NULL;
    unsigned type = 0, is_managed = 0;
    void *answers[] = {&context, &type, &is_managed};
    if (presented.shares_context || address >> 32 == 0 || address >> 57 != 0 || !exists(0) ||
        driver.describe_pointer(3, asked, answers, address) != CUDA_SUCCESS)
        return -1;
    return type == CU_MEMORYTYPE_DEVICE && !is_managed ? device_of(context) : -1;
}

/* The end of an array is its owner's, even where another's array begins there. */
static bool is_foreign(uint64_t address, int device, const char *use)
{
    const int owner = owner_of(address);
    if (owner < 0 || owner == device || owner_of(address - 1) == device)
        return false;
    fprintf(stderr, "several_gpus: %s on GPU %d was given memory of GPU %d\n", use, device, owner);
    return true;
}

cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes, const void *ptr)
{
    const cudaError_t error = REAL(cudaPointerGetAttributes)(attributes, ptr);
    const int owner = owner_of((uintptr_t)ptr);
    if (error == cudaSuccess && owner >= 0)
        attributes->device = owner;
    return error;
}

/* Any aligned word of a parameter may be a pointer. Drivers tell the sizes from CUDA 12.4 on. */
static bool has_foreign_pointer(CUfunction function, void **parameters)
{
    const int device = current_device();
    size_t offset = 0, bytes = 0;
    for (size_t i = 0; parameters && driver.describe_parameter &&
                       driver.describe_parameter(function, i, &offset, &bytes) == CUDA_SUCCESS;
         i++)
        for (size_t first = 0; first + sizeof(uint64_t) <= bytes; first += sizeof(uint64_t)) {
            uint64_t word = 0;
            memcpy(&word, (const char *)parameters[i] + first, sizeof word);
            if (is_foreign(word, device, "a kernel"))
                return true;
        }
    return false;
}

CUresult cuLaunchKernel(CUfunction f, unsigned gridDimX, unsigned gridDimY, unsigned gridDimZ,
                        unsigned blockDimX, unsigned blockDimY, unsigned blockDimZ,
                        unsigned sharedMemBytes, CUstream hStream, void **kernelParams,
                        void **extra)
{
    if (!exists(0))
        return CUDA_ERROR_NO_DEVICE;
    if (!presented.shares_context && has_foreign_pointer(f, kernelParams))
        return CUDA_ERROR_ILLEGAL_ADDRESS;
    return driver.launch(f, gridDimX, gridDimY, gridDimZ, blockDimX, blockDimY, blockDimZ,
                         sharedMemBytes, hStream, kernelParams, extra);
}

/* ---- Copies between devices ---- */

cudaError_t cudaDeviceCanAccessPeer(int *canAccessPeer, int device, int peerDevice)
{
    *canAccessPeer = device != peerDevice;
    return exists(device) && exists(peerDevice) ? cudaSuccess : cudaErrorInvalidDevice;
}

cudaError_t cudaDeviceEnablePeerAccess(int peerDevice, unsigned flags)
{
    (void)flags;
    return exists(peerDevice) ? cudaSuccess : cudaErrorInvalidDevice;
}

cudaError_t cudaMemcpyPeerAsync(void *dst, int dstDevice, const void *src, int srcDevice,
                                size_t count, cudaStream_t stream)
{
    if (!exists(dstDevice) || !exists(srcDevice))
        return cudaErrorInvalidDevice;
    if (presented.shares_context)
        return cudaMemcpyAsync(dst, src, count, cudaMemcpyDeviceToDevice, stream);
    if (is_foreign((uintptr_t)dst, dstDevice, "a copy") ||
        is_foreign((uintptr_t)src, srcDevice, "a copy"))
        return cudaErrorInvalidValue;
    return (cudaError_t)driver.copy_between((uintptr_t)dst, contexts[dstDevice], (uintptr_t)src,
                                            contexts[srcDevice], count, stream);
}

cudaError_t cudaMemcpyPeer(void *dst, int dstDevice, const void *src, int srcDevice, size_t count)
{
    const cudaError_t error = cudaMemcpyPeerAsync(dst, dstDevice, src, srcDevice, count, NULL);
    return error == cudaSuccess ? cudaStreamSynchronize(NULL) : error;
}
