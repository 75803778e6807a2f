/* The runtime: the devices in use, the tasks in flight, and one call's submission of them. */
#ifndef ELSTAR_RUNTIME_RUNTIME_H
#define ELSTAR_RUNTIME_RUNTIME_H

#include "runtime/device.h"
#include "runtime/engine.h"
#include "runtime/outcome.h"

enum family {
    FAMILY_RESTRICTION,
    FAMILY_BASIS,
    FAMILY_QFUNCTION,
    FAMILY_MIRROR,
    FAMILY_FUSED,
    FAMILY_GEOMETRY,
    FAMILY_SPLIT_FORM,
    FAMILY_VECTOR,
    FAMILY_COUNT
};

/* A worker's own memory for its kernels. On a GPU it has a fixed size and starts as zeros. */
struct scratch {
    void *memory;
    size_t bytes;
};

enum { CUDA_SCRATCH_BYTES = 64 << 10 };

struct elstar_runtime {
    object base;
    bool started;
    elstar_team *team; /* NULL for a single rank */
    elstar_graph graph;
    elstar_placement placement;
    bool reproducible;
    struct machine machine;
    struct scratch *scratch; /* [worker] */
    struct fault_pool faults;

    /* Held, recursively, during a submission. It guards all that is built on first use. */
    pthread_mutex_t lock;
    object *compiler; /* the JIT layer's state */
    int64_t tasks[FAMILY_COUNT], conversions, compilations;
    int64_t bytes_moved_before;
    bool said_no_compiler;

    pthread_mutex_t flight_lock;
    pthread_cond_t landed;
    int64_t in_flight, sending;
    /* Of finished tasks, for reuse: a worker that frees what the host allocated stalls both. */
    struct work *spare_work;
};

static inline size_t scalar_bytes(elstar_precision precision)
{
    return precision == ELSTAR_SINGLE ? sizeof(float) : sizeof(double);
}

static inline const struct device *runtime_device(const elstar_runtime *runtime, int device)
{
    return &runtime->machine.devices[device];
}

/* Where the tasks of a batch with this home may run. */
static inline device_set runtime_reach(const elstar_runtime *runtime, int home)
{
    return device_bit(home) |
           (runtime->placement == ELSTAR_PLACEMENT_FREE ? runtime->machine.usable : 0);
}

/* The home of what belongs to no batch: the device with the largest share. */
int runtime_lead_device(const elstar_runtime *runtime);

/* Count tasks. Taking off waits while too many are in flight. */
void runtime_take_off(elstar_runtime *runtime);
void runtime_land(elstar_runtime *runtime);

/* Count sends to other ranks. They are outside the limit: one may not end before the other rank has
 * submitted a receive, which it does only after all its own sends. */
void runtime_begin_send(elstar_runtime *runtime);
void runtime_end_send(elstar_runtime *runtime);

/* Taking gives NULL if there is none. */
void runtime_keep_spare(elstar_runtime *runtime, struct work *work);
struct work *runtime_take_spare(elstar_runtime *runtime);

/* One call's tasks. It holds the runtime's lock, so wait for results only after it has ended. */
struct submission {
    elstar_runtime *runtime;
    struct visit visit;
    struct outcome *outcome;
    struct history history; /* of all that it has read, and its own outcome */
    struct task *joined;    /* if set, it takes the steps of all other tasks; see task_join() */
};

elstar_status submission_begin(struct submission *submission, elstar_runtime *runtime);
void submission_end(struct submission *submission);

/* Declares and begins a submission that ends with the scope. */
#define SUBMISSION(name, runtime)                                                                  \
    struct submission name __attribute__((cleanup(submission_end))) = {0};                         \
    TRY(submission_begin(&(name), (runtime)))

#endif
