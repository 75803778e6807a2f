/* The machine as devices: each GPU, and the cores of each NUMA node, with their workers. */
#ifndef ELSTAR_MACHINE_DEVICE_H
#define ELSTAR_MACHINE_DEVICE_H

#include "machine/cuda.h"

enum { MAX_DEVICES = 32 };

/* One bit for each device. */
typedef uint32_t device_set;

struct device {
    char name[16];
    int ordinal;     /* CUDA's, or -1 for a CPU */
    int memory_node; /* StarPU's */
    int host_node;   /* the host memory node that is nearest */
    int numa_node;   /* hwloc's; for a GPU, that of the core that drives it */
    int worker_count;
    int64_t memory_bytes;
    int64_t room_bytes;      /* what one task can count on */
    int64_t cache_bytes;     /* of one core's own cache */
    double bytes_per_second; /* of all its workers together */
    double share;
    char cpus[128];        /* that its workers are bound to, as "0-3,8"; empty if they are not */
    struct cuda_card card; /* a CPU has only the name */
};

struct machine {
    int device_count;
    /* In the order of their NUMA nodes, so that neighbouring batches get neighbouring devices. */
    struct device devices[MAX_DEVICES];
    device_set cpus, gpus;
    device_set usable; /* those that the user allows */
    bool chosen;       /* the user named them, so all are to get cells */
    int worker_count;
    int *device_of_worker; /* -1 for a kind of worker that Elstar does not use */
};

elstar_status machine_discover(struct machine *machine);

/* Sets `usable` and the shares from the user's choice, which may be NULL. With `measure`, shares
 * that the user leaves open follow measured throughput. */
elstar_status machine_share(struct machine *machine, const char *choice, bool measure);

int machine_count_workers(const struct machine *machine, device_set devices);

static inline device_set device_bit(int device)
{
    return (device_set)1 << device;
}

static inline bool device_set_has(device_set set, int device)
{
    return (set & device_bit(device)) != 0;
}

/* Of a set that is not empty. */
static inline int device_set_first(device_set set)
{
    return __builtin_ctz(set);
}

#define FOR_EACH_DEVICE(device, set)                                                               \
    for (int device = 0; device < MAX_DEVICES && (set) >> (device) != 0; (device)++)               \
        if (device_set_has((set), (device)))

#endif
