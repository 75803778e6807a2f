/* The runtime: the devices in use, the tasks in flight, and one call's submission of them. */
#ifndef ELSTAR_EXEC_RUNTIME_H
#define ELSTAR_EXEC_RUNTIME_H

#include <math.h>

#include "exec/history.h"
#include "machine/device.h"
#include "machine/engine.h"
#include "trace/label.h"

/* A worker's own memory for its kernels. On a GPU it has a fixed size and starts as zeros. */
struct scratch {
    void *memory;
    size_t bytes;
};

enum { CUDA_SCRATCH_BYTES = 320 << 10 };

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
    struct ledger ledger;
    struct queue *queue;
    atomic_int_fast64_t starpu_tasks;

    /* Held, recursively, during a submission. It guards all that is built on first use. */
    pthread_mutex_t lock;
    struct jit *jit;
    object *reducer; /* the buffers of reductions */
    /* If not 0, the one GPU that runs the commands of all batches, until the submission ends. */
    device_set confined;
    int64_t tasks[FAMILY_COUNT], conversions;
    int64_t bytes_moved_before;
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

/* Where and how a batch's commands run. */
struct site {
    int home;
    /* Works that take less time than this share tasks. Longer ones gain more from tasks of their
     * own, which can run side by side or make room for each other. */
    double grouped_seconds;
};

/* The home of what belongs to no batch: the device with the largest share. */
int runtime_lead_device(const elstar_runtime *runtime);

/* For single numbers. */
static inline struct site runtime_lead_site(const elstar_runtime *runtime)
{
    return (struct site){runtime_lead_device(runtime), INFINITY};
}

/* One call's tasks. It holds the runtime's lock, so wait for results only after it has ended. */
struct submission {
    elstar_runtime *runtime;
    struct visit visit;
    struct outcome *outcome;
    struct history history; /* of all that it has read, and its own outcome */
    bool staged;            /* while set, no works share a task */
    device_set confined_before;
};

elstar_status submission_begin(struct submission *submission, elstar_runtime *runtime);
void submission_end(struct submission *submission);

/* Declares and begins a submission that ends with the scope. */
#define SUBMISSION(name, runtime)                                                                  \
    struct submission name __attribute__((cleanup(submission_end))) = {0};                         \
    TRY(submission_begin(&(name), (runtime)))

/* If `wanted`, the calls in the rest of the scope count as one, whose commands StarPU gets
 * together. It is for code that neither waits nor runs the caller's functions. */
#define SEQUENCE(name, runtime, wanted)                                                            \
    struct submission name __attribute__((cleanup(submission_end))) = {0};                         \
    TRY((wanted) ? submission_begin(&(name), (runtime)) : ELSTAR_OK)

#endif
