/* Makes StarPU's first start on a machine safe. */
#include "runtime/calibration.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/process.h"
#include "base/text.h"
#include "runtime/cuda.h"

/* By StarPU's own rule. */
static elstar_status model_directory(char **path)
{
    static const char *const homes[] = {"XDG_CACHE_HOME", "STARPU_HOME", "HOME"};
    const char *given = getenv("STARPU_PERF_MODEL_DIR"), *home = NULL;
    if (given)
        return text_format(path, "%s/bus", given);
    for (size_t i = 0; !home && i < sizeof homes / sizeof *homes; i++)
        home = getenv(homes[i]);
    return text_format(path, "%s/.starpu/sampling/bus", home ? home : "/tmp");
}

/* The helper is found from the library, so that an installation can be moved. */
static elstar_status find_helper(char **path)
{
    static const char *const places[] = {"elstar", "."}; /* installed; in the build tree */
    static const char inside = 0;
    Dl_info library = {0};
    SCOPED char *file = dladdr(&inside, &library) ? realpath(library.dli_fname, NULL) : NULL;
    const char *directory = file ? dirname(file) : ".";
    for (size_t i = 0; file && i < sizeof places / sizeof *places; i++) {
        SCOPED char *candidate = NULL;
        TRY(text_format(&candidate, "%s/%s/elstar-calibrate", directory, places[i]));
        if (access(candidate, X_OK) == 0) {
            *path = TAKE(candidate);
            return ELSTAR_OK;
        }
    }
    return FAIL(ELSTAR_ERROR_RUNTIME,
                "%s/elstar/elstar-calibrate is missing; reinstall Elstar, or create the runtime "
                "before the program first uses a GPU",
                directory);
}

/* Only StarPU knows whether its saved result still fits the machine, so the child always runs. */
static elstar_status calibrate_in_child(void)
{
    const char *forced = getenv("STARPU_BUS_CALIBRATE");
    if (forced && strcmp(forced, "0") != 0)
        return FAIL(ELSTAR_ERROR_RUNTIME, "STARPU_BUS_CALIBRATE would reset a GPU that this "
                                          "program is using; set it for elstar-info instead");
    SCOPED char *helper = NULL, *output = NULL;
    bool succeeded = false;
    TRY(find_helper(&helper));
    TRY(process_run((const char *const[]){helper, NULL}, &succeeded, &output));
    if (!succeeded)
        return FAIL(ELSTAR_ERROR_RUNTIME, "%s failed; run elstar-info once on this machine:\n%s",
                    helper, output);
    return ELSTAR_OK;
}

elstar_status calibration_begin(int *lock)
{
    SCOPED char *path = NULL, *lock_path = NULL;
    char host[256] = "";
    gethostname(host, sizeof host - 1);
    TRY(model_directory(&path));
    TRY(text_format(&lock_path, "%s/%s.lock", path, host));
    const int file = directory_create(path) && access(path, W_OK) == 0
                         ? open(lock_path, O_RDWR | O_CREAT | O_CLOEXEC, 0666)
                         : -1;
    if (file < 0)
        return FAIL(
            ELSTAR_ERROR_FILE,
            "StarPU cannot keep its models in %s: %s; set STARPU_PERF_MODEL_DIR to a folder "
            "that you can write to",
            path, strerror(errno));
    /* Any start may rewrite the files, and another process must not read them half written. */
    flock(file, LOCK_EX);
    const elstar_status status = cuda_is_in_use() ? calibrate_in_child() : ELSTAR_OK;
    if (status == ELSTAR_OK)
        *lock = file;
    else
        close(file);
    return status;
}
