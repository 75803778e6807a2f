/* The NVIDIA driver's functions, looked up at run time so that Elstar loads without a driver. */
#ifndef ELSTAR_MACHINE_CUDA_DRIVER_H
#define ELSTAR_MACHINE_CUDA_DRIVER_H

#include <cuda.h>

#define CUDA_DRIVER_FUNCTIONS(X)                                                                   \
    X(cuCtxGetCurrent)                                                                             \
    X(cuCtxSetCurrent)                                                                             \
    X(cuDeviceGet)                                                                                 \
    X(cuDevicePrimaryCtxGetState)                                                                  \
    X(cuFuncSetAttribute)                                                                          \
    X(cuGetErrorString)                                                                            \
    X(cuLaunchKernel)                                                                              \
    X(cuModuleGetFunction)                                                                         \
    X(cuModuleLoadData)                                                                            \
    X(cuModuleUnload)                                                                              \
    X(cuStreamGetCtx)

struct cuda_driver {
#define MEMBER(name) __typeof__(name) *name; // NOLINT(bugprone-macro-parentheses)
    CUDA_DRIVER_FUNCTIONS(MEMBER)
#undef MEMBER
};

/* NULL on a machine without the driver. */
const struct cuda_driver *cuda_driver(void);

#endif
