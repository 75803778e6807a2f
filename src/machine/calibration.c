/* Makes StarPU's first start on a machine safe. */
#include "machine/calibration.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <starpu_config.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/process.h"
#include "base/text.h"
#include "machine/cuda.h"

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
    return FAIL(ELSTAR_ERROR_RUNTIME, "%s/elstar/elstar-calibrate is missing; reinstall Elstar",
                directory);
}

static bool exists(const char *folder, const char *name, const char *ending)
{
    SCOPED char *path = NULL;
    return text_format(&path, "%s/%s.%s", folder, name, ending) == ELSTAR_OK &&
           access(path, F_OK) == 0;
}

/* Has the helper save estimates, unless it has. StarPU measures anew if the numbers of cores, NUMA
 * nodes or GPUs differ from the saved ones, so they are part of the name. Under a name of the
 * user's, only StarPU knows whether they do, and the helper always runs. */
static elstar_status estimate(hwloc_topology_t topology, const char *helper, const char *folder,
                              const char *host, struct defaults *defaults)
{
    const char *forced = getenv("STARPU_BUS_CALIBRATE");
    if (forced && strcmp(forced, "0") != 0)
        return FAIL(ELSTAR_ERROR_RUNTIME,
                    "STARPU_BUS_CALIBRATE would reset GPUs that are in use or are not this "
                    "process's; set it for a single elstar-info instead");
    SCOPED char *name = NULL, *output = NULL;
    TRY(text_format(&name, "%.*s-%d.%d-%dc%dn%dg", (int)MIN(strcspn(host, "."), 40), host,
                    STARPU_MAJOR_VERSION, STARPU_MINOR_VERSION,
                    hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_CORE),
                    hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_NUMANODE), cuda_gpu_count()));
    const bool is_saved = !getenv("STARPU_HOSTNAME") && exists(folder, name, "config") &&
                          exists(folder, name, "platform.v4.xml");
    TRY(defaults_add(defaults, "STARPU_HOSTNAME", name));
    bool succeeded = is_saved;
    if (!is_saved)
        TRY(process_run((const char *const[]){helper, NULL}, &succeeded, &output));
    return succeeded ? ELSTAR_OK : FAIL(ELSTAR_ERROR_RUNTIME, "%s failed:\n%s", helper, output);
}

static bool any_gpu_is_open(void)
{
    for (int ordinal = 0; ordinal < cuda_gpu_count(); ordinal++)
        if (cuda_is_open(ordinal))
            return true;
    return false;
}

/* StarPU itself measures only for a process that is about to use all its GPUs, alone. */
static elstar_status spare_gpus(hwloc_topology_t topology, int own_gpus, bool in_team,
                                const char *folder, const char *host, struct defaults *defaults)
{
    const bool is_needed = cuda_gpu_count() > 0 && (in_team || any_gpu_is_open());
    if (!is_needed && own_gpus == cuda_gpu_count())
        return ELSTAR_OK;
    SCOPED char *helper = NULL;
    const elstar_status found = find_helper(&helper);
    if (found != ELSTAR_OK)
        return is_needed ? found : ELSTAR_OK;
    return estimate(topology, helper, folder, host, defaults);
}

elstar_status calibration_begin(hwloc_topology_t topology, int own_gpus, bool in_team,
                                struct defaults *defaults, int *lock)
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
    const elstar_status status = spare_gpus(topology, own_gpus, in_team, path, host, defaults);
    if (status == ELSTAR_OK)
        *lock = file;
    else
        close(file);
    return status;
}
