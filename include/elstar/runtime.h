/* The runtime: its devices, statistics and traces.
 * <elstar.h> includes this header and states the rules that hold for it. */
#ifndef ELSTAR_H
#include <elstar.h>
#elif !defined(ELSTAR_RUNTIME_H)
#define ELSTAR_RUNTIME_H

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Runtime --------------------------------------------------------------------------------- */

typedef struct elstar_runtime elstar_runtime;
typedef struct elstar_team elstar_team;

typedef enum elstar_precision { ELSTAR_DOUBLE = 0, ELSTAR_SINGLE } elstar_precision;

typedef enum elstar_graph {
    ELSTAR_GRAPH_DEFAULT = 0, /**< for an operator, the runtime's choice; for a runtime, fused */
    ELSTAR_GRAPH_FUSED,       /**< one kernel for all stages, if the operator can be fused */
    ELSTAR_GRAPH_STAGED       /**< one task for each stage */
} elstar_graph;

typedef enum elstar_placement {
    ELSTAR_PLACEMENT_HOME = 0, /**< a batch's tasks run on the workers of its home device */
    ELSTAR_PLACEMENT_FREE      /**< the scheduler may put any task anywhere */
} elstar_placement;

typedef struct elstar_runtime_options {
    size_t size;
    elstar_graph graph;
    elstar_placement placement;
    /** The same bits on every run, for the same devices and batch count. Implies home placement
     * and shares that do not depend on timings. */
    bool reproducible;
    /** The devices that get batches, with optional relative shares: "cuda", "cuda0=3,cpu=1".
     * `cpu` and `cuda` name all of a kind. By default $ELSTAR_DEVICES, or else all that help. */
    const char *devices;
    /** Optional: the ranks that share its problems. Those on one machine share out its cores and
     * GPUs. A process's runtimes can have only one team of several ranks at a time. */
    elstar_team *team;
} elstar_runtime_options;

/** Starts StarPU, or joins it if the program already has. `options` may be NULL. */
elstar_status elstar_runtime_create(const elstar_runtime_options *options,
                                    elstar_runtime **runtime);
void elstar_runtime_destroy(elstar_runtime *runtime);

/** Waits for all the runtime's tasks, for timing. Failures stay with the results they spoil. */
elstar_status elstar_runtime_wait(elstar_runtime *runtime);

/** The strings live as long as the runtime. */
typedef struct elstar_runtime_info {
    size_t size;
    const char *starpu_version;
    const char *scheduler;
    const char *cuda_version;    /**< of NVRTC, or NULL in a build without CUDA */
    const char *compiler;        /**< the C compiler for CPU kernels, or NULL if there is none */
    const char *cache_directory; /**< NULL if kernels are not being kept */
    int cpu_workers, cuda_workers;
    int device_count;
    int vector_bytes;     /**< the width of the CPU kernels' vectors */
    int cores;            /**< that this process may run on */
    int cpu_worker_limit; /**< that this build of StarPU has */
    int gpus;             /**< that the NVIDIA driver reports, used or not */
} elstar_runtime_info;

elstar_status elstar_runtime_describe(elstar_runtime *runtime, elstar_runtime_info *info);

/** A device is one GPU, or the cores of one NUMA node. Several of the latter may share one of
 * StarPU's memory nodes. */
typedef struct elstar_device_info {
    size_t size;
    const char *name;  /**< "cpu0", "cuda1" */
    const char *model; /**< the processor's own name */
    int cuda_ordinal;  /**< -1 for a CPU */
    int memory_node;   /**< StarPU's number */
    int workers;
    int64_t memory_bytes;
    double share;     /**< of the cells, for a problem that fits; the shares sum to 1 */
    const char *uuid; /**< as nvidia-smi gives it, or NULL for a CPU */
    const char *cpus; /**< that its workers are bound to, as "0-3,8", or NULL if they are not */
} elstar_device_info;

elstar_status elstar_runtime_describe_device(elstar_runtime *runtime, int device,
                                             elstar_device_info *info);

/** Counts since the runtime was created. A family counts one task for each stage of each batch that
 * is submitted, also where several of these run as one of StarPU's. */
typedef struct elstar_statistics {
    size_t size;
    int64_t restriction_tasks, basis_tasks, qfunction_tasks, mirror_tasks, fused_tasks;
    int64_t geometry_tasks, split_form_tasks, vector_tasks;
    int64_t conversions;  /**< of a whole vector from one layout to another */
    int64_t bytes_moved;  /**< between memory nodes and to other ranks, by the whole process */
    int64_t compilations; /**< kernels that the cache did not have */
    int64_t starpu_tasks; /**< that StarPU has been given */
    int64_t sparse_tasks;
} elstar_statistics;

elstar_status elstar_runtime_statistics(elstar_runtime *runtime, elstar_statistics *statistics);

/** Starts to record tasks and transfers, and forgets any earlier record. */
elstar_status elstar_runtime_record(elstar_runtime *runtime);

/** Waits for all tasks, ends the recording, and writes a timeline for Perfetto (JSON) and the task
 * graph for Graphviz (DOT). Either path may be NULL. The timeline has all ranks, and the graph the
 * first. */
elstar_status elstar_runtime_write_record(elstar_runtime *runtime, const char *timeline_path,
                                          const char *graph_path);

#ifdef __cplusplus
}
#endif

#endif
