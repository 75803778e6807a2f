/* Runtimes that the cases of a program share, since StarPU takes seconds to start on a GPU. */
#include <stdio.h>
#include <string.h>

#include "support/test.h"

static struct {
    char devices[64];
    elstar_runtime *runtime;
} shared[16];
static int shared_count;

static void destroy_runtime(void *runtime)
{
    elstar_runtime_destroy(runtime);
}

static elstar_runtime *shared_runtime(const char *devices)
{
    const char *key = devices ? devices : "";
    for (int i = 0; i < shared_count; i++)
        if (strcmp(shared[i].devices, key) == 0)
            return shared[i].runtime;
    assert_that(shared_count < COUNT(shared), "too many shared runtimes");

    elstar_runtime *runtime = NULL;
    assert_ok(elstar_runtime_create(ELSTAR_OPTIONS(elstar_runtime_options, .devices = devices),
                                    &runtime));
    test_defer_to_exit(destroy_runtime, runtime);
    snprintf(shared[shared_count].devices, sizeof shared[0].devices, "%s", key);
    shared[shared_count++].runtime = runtime;
    return runtime;
}

/* The default runtime comes first, so that StarPU starts with all its workers. */
static void require_devices(const char *devices)
{
    const elstar_runtime_info info = test_runtime_info(shared_runtime(NULL));
    if (devices && strstr(devices, "cuda") && info.cuda_workers == 0)
        test_skip(info.cuda_version ? "there is no GPU" : "this build has no CUDA");
}

elstar_runtime *test_runtime(const char *devices)
{
    require_devices(devices);
    return shared_runtime(devices);
}

elstar_runtime *test_new_runtime(const elstar_runtime_options *options)
{
    require_devices(options ? options->devices : NULL);
    elstar_runtime *runtime = NULL;
    assert_ok(elstar_runtime_create(options, &runtime));
    test_defer(destroy_runtime, runtime);
    return runtime;
}

elstar_runtime_info test_runtime_info(elstar_runtime *runtime)
{
    elstar_runtime_info info = {.size = sizeof info};
    assert_ok(elstar_runtime_describe(runtime, &info));
    return info;
}

elstar_statistics test_statistics(elstar_runtime *runtime)
{
    elstar_statistics statistics = {.size = sizeof statistics};
    assert_ok(elstar_runtime_statistics(runtime, &statistics));
    return statistics;
}
