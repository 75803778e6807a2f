/* Each device's share of the cells: the user's choice, or by measured throughput. */
#include <math.h>
#include <starpu.h>
#include <string.h>

#include "base/clock.h"
#include "base/parallel.h"
#include "base/text.h"
#include "machine/device.h"

/* A device with less than this part of the fastest one's throughput gets no cells: exchanging with
 * it costs the others more than it contributes. */
static const double least_useful = 0.15;

/* Throughputs this close are taken as equal, so that noise does not unbalance equal devices. */
static const double noise = 0.15;

static bool is_named(const struct device *device, const char *name)
{
    return strcmp(name, device->name) == 0 ||
           strcmp(name, device->ordinal < 0 ? "cpu" : "cuda") == 0;
}

static elstar_status refuse_name(const struct machine *machine, const char *name)
{
    error_set("there is no device \"%s\"; there are:", name);
    for (int d = 0; d < machine->device_count; d++)
        error_set("%s %s", elstar_error_message(), machine->devices[d].name);
    return ELSTAR_ERROR_ARGUMENT;
}

/* One NAME or NAME=SHARE. A share for a kind of device is divided among them. */
static elstar_status choose(struct machine *machine, char *item, int *share_count)
{
    char *equals = strchr(item, '='), *end = NULL;
    double share = 0;
    if (equals) {
        *equals = '\0';
        const locale_t previous = locale_enter_c();
        share = strtod(equals + 1, &end);
        locale_leave(previous);
        REQUIRE(end > equals + 1 && *end == '\0' && share > 0 && isfinite(share),
                "the share of device %s is \"%s\"; it must be a positive number", item, equals + 1);
    }
    device_set named = 0;
    for (int d = 0; d < machine->device_count; d++)
        named |= is_named(&machine->devices[d], item) ? device_bit(d) : 0;
    if (!named)
        return refuse_name(machine, item);
    for (int d = 0; d < machine->device_count; d++)
        if (device_set_has(named, d))
            machine->devices[d].share = share / __builtin_popcount(named);
    machine->usable |= named;
    *share_count += equals != NULL;
    return ELSTAR_OK;
}

/* All cores copy at once, for a while, so that each sees its part of the memory's bandwidth. */
static void probe_core(void *data)
{
    enum { HALF_BYTES = 16 << 20 };
    const double duration = 0.02;
    double *of_worker = data;
    char *volatile memory = malloc((size_t)2 * HALF_BYTES);
    if (!memory)
        return;
    memory_prefer_huge_pages(memory, (size_t)2 * HALF_BYTES);
    memset(memory, 1, (size_t)2 * HALF_BYTES);
    const double start = clock_seconds();
    double bytes = 0;
    do {
        memcpy(memory + HALF_BYTES, memory, HALF_BYTES);
        bytes += 2.0 * HALF_BYTES;
    } while (clock_seconds() - start < duration);
    of_worker[starpu_worker_get_id()] = bytes / (clock_seconds() - start);
    free(memory);
}

/* Returns the fastest one's. */
static double measure_gpus(struct machine *machine, double *throughput)
{
    double fastest = 0;
    for (int d = 0; d < machine->device_count; d++)
        /* A GPU that is too full to measure keeps its estimate. */
        if (device_set_has(machine->usable & machine->gpus, d) &&
            cuda_measure_bandwidth(machine->devices[d].ordinal, &throughput[d]) == ELSTAR_OK) {
            machine->devices[d].bytes_per_second = throughput[d];
            fastest = MAX(fastest, throughput[d]);
        }
    return fastest;
}

/* The probes delay the start, so they are skipped if no CPU device could reach `wanted`. */
static elstar_status measure_cpus(const struct machine *machine, double wanted, double *throughput)
{
    /* CPU kernels reach about this part of what a copy does, and GPU kernels nearly all. */
    const double efficiency = 0.5, most_of_a_busy_core = 40e9;
    bool may_help = false;
    for (int d = 0; d < machine->device_count; d++)
        may_help |= device_set_has(machine->usable & machine->cpus, d) &&
                    efficiency * most_of_a_busy_core * machine->devices[d].worker_count >= wanted;
    if (!may_help)
        return ELSTAR_OK;
    SCOPED double *of_worker = NULL;
    TRY(ALLOCATE(of_worker, machine->worker_count));
    parallel_pause(); /* another thread may be making a mesh */
    starpu_execute_on_each_worker(probe_core, of_worker, STARPU_CPU);
    parallel_resume();
    for (int w = 0; w < machine->worker_count; w++)
        if (machine->device_of_worker[w] >= 0)
            throughput[machine->device_of_worker[w]] += efficiency * of_worker[w];
    return ELSTAR_OK;
}

static elstar_status measure_throughput(struct machine *machine, bool drop_slow, double *throughput)
{
    const double fastest_gpu = measure_gpus(machine, throughput);
    TRY(measure_cpus(machine, drop_slow ? least_useful * fastest_gpu : 0, throughput));
    for (int d = 0; d < machine->device_count; d++) {
        const struct device *device = &machine->devices[d];
        if (!(throughput[d] > 0))
            throughput[d] = device->bytes_per_second;
        for (int other = 0; other < d; other++)
            if (device->worker_count == machine->devices[other].worker_count &&
                fabs(throughput[d] - throughput[other]) < noise * throughput[d])
                throughput[d] = throughput[other];
    }
    return ELSTAR_OK;
}

static elstar_status share_by_throughput(struct machine *machine, bool measure, bool drop_slow)
{
    double throughput[MAX_DEVICES] = {0}, fastest = 0;
    if (measure && __builtin_popcount(machine->usable) > 1)
        TRY(measure_throughput(machine, drop_slow, throughput));
    for (int d = 0; d < machine->device_count; d++) {
        if (!(throughput[d] > 0))
            throughput[d] = machine->devices[d].bytes_per_second;
        if (!device_set_has(machine->usable, d))
            throughput[d] = 0;
        fastest = MAX(fastest, throughput[d]);
    }
    for (int d = 0; d < machine->device_count; d++)
        machine->devices[d].share =
            drop_slow && throughput[d] < least_useful * fastest ? 0 : throughput[d];
    return ELSTAR_OK;
}

elstar_status machine_share(struct machine *machine, const char *choice, bool measure)
{
    int item_count = 0, share_count = 0;
    SCOPED char *items = NULL;
    char *position = NULL;
    TRY(text_format(&items, "%s", choice ? choice : ""));
    for (char *item = strtok_r(items, ", ", &position); item;
         item = strtok_r(NULL, ", ", &position), item_count++)
        TRY(choose(machine, item, &share_count));
    REQUIRE(share_count == 0 || share_count == item_count,
            "in the devices \"%s\", give a share to all or to none", choice);

    machine->chosen = machine->usable != 0;
    if (!machine->chosen)
        machine->usable = machine->cpus | machine->gpus;
    if (share_count == 0)
        TRY(share_by_throughput(machine, measure, !machine->chosen));
    double total = 0;
    for (int d = 0; d < machine->device_count; d++)
        total += machine->devices[d].share;
    for (int d = 0; d < machine->device_count; d++)
        machine->devices[d].share /= total;
    return ELSTAR_OK;
}
