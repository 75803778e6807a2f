/* Compiles CUDA kernels with NVRTC. */
#include <nvrtc.h>
#include <pthread.h>
#include <stdio.h>

#include "base/memory.h"
#include "runtime/cuda.h"

static char version[32];

static void read_version(void)
{
    int major = 0, minor = 0;
    nvrtcVersion(&major, &minor);
    snprintf(version, sizeof version, "%d.%d", major, minor);
}

const char *cuda_version(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_version);
    return version;
}

static elstar_status compile(nvrtcProgram program, int architecture, char **image, size_t *bytes)
{
    char target[32];
    snprintf(target, sizeof target, "-arch=sm_%d", architecture);
    const char *const options[] = {target, "-std=c++17", "-default-device", "-w"};
    const nvrtcResult result =
        nvrtcCompileProgram(program, sizeof options / sizeof *options, options);
    SCOPED char *output = NULL;
    if (result != NVRTC_SUCCESS) {
        nvrtcGetProgramLogSize(program, bytes);
        TRY(ALLOCATE(output, (int64_t)*bytes + 1));
        nvrtcGetProgramLog(program, output);
        return FAIL(ELSTAR_ERROR_COMPILE, "%s", *output ? output : nvrtcGetErrorString(result));
    }
    nvrtcGetCUBINSize(program, bytes);
    TRY(ALLOCATE(output, (int64_t)*bytes));
    nvrtcGetCUBIN(program, output);
    *image = TAKE(output);
    return ELSTAR_OK;
}

elstar_status cuda_compile(const char *source, int architecture, char **image, size_t *bytes)
{
    /* NVRTC has no standard headers. The prelude of every kernel has what these would bring. */
    static const char *const names[] = {"elstar.h",  "elstar/qfunction.h", "float.h",  "math.h",
                                        "stdbool.h", "stddef.h",           "stdint.h", "stdlib.h"};
    static const char *const texts[] = {"", "", "", "", "", "", "", ""};
    nvrtcProgram program = NULL;
    const nvrtcResult result = nvrtcCreateProgram(&program, source, "kernel.cu",
                                                  sizeof names / sizeof *names, texts, names);
    if (result != NVRTC_SUCCESS)
        return FAIL(ELSTAR_ERROR_COMPILE, "NVRTC did not start: %s", nvrtcGetErrorString(result));
    const elstar_status status = compile(program, architecture, image, bytes);
    nvrtcDestroyProgram(&program);
    return status;
}
