/* Compiles CUDA kernels with NVRTC. */
#include <nvrtc.h>

#include "base/memory.h"
#include "jit/source.h"
#include "machine/cuda_target.h"

static elstar_status compile(nvrtcProgram program, struct cuda_target target, char **image,
                             size_t *bytes)
{
    char architecture[32];
    snprintf(architecture, sizeof architecture, "-arch=%s_%d", target.is_ptx ? "compute" : "sm",
             target.architecture);
    const char *const options[] = {architecture, "-std=c++17", "-default-device", "-w",
                                   target.has_bulk_copies ? "-DELSTAR_HAS_BULK_COPIES=1"
                                                          : "-DELSTAR_HAS_BULK_COPIES=0"};
    const nvrtcResult result =
        nvrtcCompileProgram(program, sizeof options / sizeof *options, options);
    SCOPED char *output = NULL;
    if (result != NVRTC_SUCCESS) {
        nvrtcGetProgramLogSize(program, bytes);
        TRY(ALLOCATE(output, (int64_t)*bytes + 1));
        nvrtcGetProgramLog(program, output);
        return FAIL(ELSTAR_ERROR_COMPILE, "%s", *output ? output : nvrtcGetErrorString(result));
    }
    (target.is_ptx ? nvrtcGetPTXSize : nvrtcGetCUBINSize)(program, bytes);
    TRY(ALLOCATE(output, (int64_t)*bytes));
    (target.is_ptx ? nvrtcGetPTX : nvrtcGetCUBIN)(program, output);
    *image = TAKE(output);
    return ELSTAR_OK;
}

elstar_status cuda_compile(const char *source, int architecture, char **image, size_t *bytes)
{
    /* NVRTC has no standard headers. The prelude of every kernel has what these would bring. */
    static const char *const standard[] = {"float.h",  "math.h",   "stdbool.h",
                                           "stddef.h", "stdint.h", "stdlib.h"};
    enum { STANDARD_COUNT = sizeof standard / sizeof *standard };
    const struct cuda_compiler compiler = cuda_compiler();
    TRY(cuda_check_card(&compiler, &(struct cuda_card){"GPU", .architecture = architecture}));
    SCOPED_FILES struct source_files files = {0};
    TRY(source_split(source, STANDARD_COUNT, &files));
    for (int i = 0; i < STANDARD_COUNT; i++) {
        files.names[files.count] = standard[i];
        files.texts[files.count++] = "";
    }
    nvrtcProgram program = NULL;
    const nvrtcResult result = nvrtcCreateProgram(&program, files.main, "kernel.cu", files.count,
                                                  files.texts, files.names);
    if (result != NVRTC_SUCCESS)
        return FAIL(ELSTAR_ERROR_COMPILE, "NVRTC did not start: %s", nvrtcGetErrorString(result));
    const elstar_status status =
        compile(program, cuda_choose_target(&compiler, architecture), image, bytes);
    nvrtcDestroyProgram(&program);
    return status;
}
