/* What a runtime has: StarPU, its workers, the compilers and the cache. */
#include <glob.h>
#include <hwloc.h>
#include <starpu.h>

#include "exec/runtime.h"
#include "jit/jit.h"
#include "machine/cpu.h"

#define TEXT(token) #token
#define VERSION_TEXT(major, minor, release) TEXT(major) "." TEXT(minor) "." TEXT(release)

static int count_cores(void)
{
    hwloc_topology_t topology = NULL;
    if (hwloc_topology_init(&topology) != 0)
        return 0;
    int cores = 0;
    hwloc_bitmap_t allowed = hwloc_bitmap_alloc_full();
    if (allowed && hwloc_topology_load(topology) == 0) {
        hwloc_get_cpubind(topology, allowed, HWLOC_CPUBIND_THREAD);
        for (hwloc_obj_t core = NULL;
             (core = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_CORE, core));)
            cores += hwloc_bitmap_intersects(core->cpuset, allowed);
    }
    hwloc_bitmap_free(allowed);
    hwloc_topology_destroy(topology);
    return cores;
}

/* By their device files, since a build without CUDA should be able to say what it misses. */
static int count_gpus(void)
{
    glob_t files = {0};
    const int count = glob("/dev/nvidia[0-9]*", 0, NULL, &files) == 0 ? (int)files.gl_pathc : 0;
    globfree(&files);
    return count;
}

elstar_status elstar_runtime_describe(elstar_runtime *runtime, elstar_runtime_info *info)
{
    REQUIRE_GIVEN(runtime);
    SUBMISSION(submission, runtime);
    struct jit_setup setup;
    TRY(jit_describe(runtime->jit, &setup));
    const struct starpu_sched_policy *policy = starpu_sched_ctx_get_sched_policy(0);
    elstar_runtime_info ours = {
        .starpu_version =
            VERSION_TEXT(STARPU_MAJOR_VERSION, STARPU_MINOR_VERSION, STARPU_RELEASE_VERSION),
        .scheduler = policy && policy->policy_name ? policy->policy_name : "custom",
        .cuda_version = cuda_version(),
        .compiler = setup.compiler,
        .cache_directory = setup.cache,
        .device_count = runtime->machine.device_count,
        .vector_bytes = cpu_vector_bytes(),
        .cores = count_cores(),
        .cpu_worker_limit = STARPU_MAXCPUS,
        .gpus = count_gpus()};
    for (int d = 0; d < ours.device_count; d++) {
        const struct device *device = runtime_device(runtime, d);
        *(device->ordinal < 0 ? &ours.cpu_workers : &ours.cuda_workers) += device->worker_count;
    }
    return INFO_WRITE(ours, info);
}
