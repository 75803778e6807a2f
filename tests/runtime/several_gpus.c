/* A library to preload, which presents the first card as $ELSTAR_TEST_GPUS devices.
 *
 * StarPU then has a worker and a memory node for each, and really copies between them. They share
 * one context, so a module loaded on the wrong device goes unnoticed. */
#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <stdbool.h>
#include <stdlib.h>

/* The header turns some names into others, such as cudaGetDeviceProperties_v2 in CUDA 12. The
 * definitions below follow it, and so must the look-up. */
#define QUOTE(name) #name
#define REAL(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, QUOTE(name)))

static _Thread_local int current;

static int presented(void)
{
    const char *count = getenv("ELSTAR_TEST_GPUS");
    return count ? (int)strtol(count, NULL, 10) : 1;
}

static bool exists(int device)
{
    return device >= 0 && device < presented();
}

cudaError_t cudaGetDeviceCount(int *count)
{
    const cudaError_t error = REAL(cudaGetDeviceCount)(count);
    if (error == cudaSuccess && *count > 0)
        *count = presented();
    return error;
}

cudaError_t cudaSetDevice(int device)
{
    if (!exists(device))
        return cudaErrorInvalidDevice;
    current = device;
    return REAL(cudaSetDevice)(0);
}

cudaError_t cudaGetDevice(int *device)
{
    *device = current;
    return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *prop, int device)
{
    return exists(device) ? REAL(cudaGetDeviceProperties)(prop, 0) : cudaErrorInvalidDevice;
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attr, int device)
{
    return exists(device) ? REAL(cudaDeviceGetAttribute)(value, attr, 0) : cudaErrorInvalidDevice;
}

/* StarPU resets each device after measuring it, which here would hit all the others. */
cudaError_t cudaDeviceReset(void)
{
    return cudaSuccess;
}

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

cudaError_t cudaMemcpyPeer(void *dst, int dstDevice, const void *src, int srcDevice, size_t count)
{
    return exists(dstDevice) && exists(srcDevice)
               ? cudaMemcpy(dst, src, count, cudaMemcpyDeviceToDevice)
               : cudaErrorInvalidDevice;
}

cudaError_t cudaMemcpyPeerAsync(void *dst, int dstDevice, const void *src, int srcDevice,
                                size_t count, cudaStream_t stream)
{
    return exists(dstDevice) && exists(srcDevice)
               ? cudaMemcpyAsync(dst, src, count, cudaMemcpyDeviceToDevice, stream)
               : cudaErrorInvalidDevice;
}
