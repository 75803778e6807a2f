/* Groups StarPU's workers into devices, by hwloc's picture of the machine. */
#include "machine/device.h"

#include <hwloc.h>
#include <starpu.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "machine/cpu.h"
#include "machine/cuda_target.h"
#include "machine/engine.h"

static int64_t private_cache_bytes(hwloc_obj_t core)
{
    for (hwloc_obj_t level = core; level; level = level->parent)
        if (level->type == HWLOC_OBJ_L2CACHE)
            return (int64_t)level->attr->cache.size;
    return 1 << 20;
}

/* Until they are measured. They err on the slow side: dmda takes a worker that overruns its
 * prediction for idle, and gives it more. */
static const double core_bytes_per_second = 2e9, multiprocessor_bytes_per_second = 15e9;

static elstar_status describe_worker(int worker, struct device *device)
{
    hwloc_obj_t core = starpu_worker_get_hwloc_obj(worker);
    const unsigned node = starpu_worker_get_memory_node((unsigned)worker);
    *device = (struct device){
        .ordinal = -1,
        .memory_node = (int)node,
        .host_node = (int)node,
        .numa_node = core && core->nodeset ? MAX(0, hwloc_bitmap_first(core->nodeset)) : 0,
        .memory_bytes = engine_memory_bytes((int)node),
        .cache_bytes = private_cache_bytes(core)};
    if (device->memory_bytes <= 0)
        device->memory_bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    device->room_bytes = device->memory_bytes - device->memory_bytes / 32;
    if (starpu_worker_get_type(worker) == STARPU_CPU_WORKER) {
        snprintf(device->card.name, sizeof device->card.name, "%s", cpu_model());
        return ELSTAR_OK;
    }
    if (engine_has_chunks()) /* StarPU keeps up to four of 32 MiB, even when they are empty */
        device->room_bytes -= MIN((int64_t)4 * 32 << 20, device->memory_bytes / 4);
    device->ordinal = starpu_worker_get_devid(worker);
    device->host_node = STARPU_MAIN_RAM;
    return cuda_describe(device->ordinal, &device->card);
}

static int compare_devices(const void *left, const void *right)
{
    const struct device *a = left, *b = right;
    return a->numa_node != b->numa_node ? a->numa_node - b->numa_node
           : a->ordinal != b->ordinal   ? a->ordinal - b->ordinal
                                        : a->memory_node - b->memory_node;
}

static int find_device(const struct machine *machine, const struct device *wanted)
{
    for (int d = 0; d < machine->device_count; d++) {
        const struct device *device = &machine->devices[d];
        if (device->memory_node == wanted->memory_node &&
            (device->ordinal >= 0 || device->numa_node == wanted->numa_node))
            return d;
    }
    return -1;
}

/* A host's StarPU may have a worker on a card that is too old. */
static bool is_used(int worker)
{
    const enum starpu_worker_archtype type = starpu_worker_get_type(worker);
    if (type != STARPU_CUDA_WORKER || !cuda_version())
        return type == STARPU_CPU_WORKER;
    const struct cuda_compiler compiler = cuda_compiler();
    const int ordinal = starpu_worker_get_devid(worker);
    struct cuda_card card;
    const bool used = cuda_describe(ordinal, &card) == ELSTAR_OK &&
                      cuda_check_card(&compiler, &card) == ELSTAR_OK;
    if (!used)
        warn_user("GPU %d is left out: %s", ordinal, elstar_error_message());
    return used;
}

static void list_cpus(struct machine *machine, int d)
{
    const char *unbound = getenv("STARPU_WORKERS_NOBIND");
    hwloc_bitmap_t cpus = unbound && strcmp(unbound, "0") != 0 ? NULL : hwloc_bitmap_alloc();
    if (!cpus)
        return;
    for (int w = 0; w < machine->worker_count; w++) {
        hwloc_obj_t thread = starpu_worker_get_hwloc_obj(w);
        if (machine->device_of_worker[w] == d && thread)
            hwloc_bitmap_or(cpus, cpus, thread->cpuset);
    }
    hwloc_bitmap_list_snprintf(machine->devices[d].cpus, sizeof machine->devices[d].cpus, cpus);
    hwloc_bitmap_free(cpus);
}

static void name_devices(struct machine *machine)
{
    int cpu_count = 0;
    for (int d = 0; d < machine->device_count; d++) {
        struct device *device = &machine->devices[d];
        list_cpus(machine, d);
        if (device->ordinal < 0) {
            snprintf(device->name, sizeof device->name, "cpu%d", cpu_count++);
            device->bytes_per_second = core_bytes_per_second * device->worker_count;
            machine->cpus |= device_bit(d);
            continue;
        }
        snprintf(device->name, sizeof device->name, "cuda%d", device->ordinal);
        device->bytes_per_second = multiprocessor_bytes_per_second * device->card.multiprocessors;
        machine->gpus |= device_bit(d);
        for (int near = 0; near < d; near++)
            if (machine->devices[near].ordinal < 0 &&
                machine->devices[near].numa_node == device->numa_node)
                device->host_node = machine->devices[near].memory_node;
    }
}

elstar_status machine_discover(struct machine *machine)
{
    machine->worker_count = (int)starpu_worker_get_count();
    SCOPED struct device *of_worker = NULL;
    TRY(ALLOCATE(of_worker, machine->worker_count));
    TRY(ALLOCATE(machine->device_of_worker, machine->worker_count));
    for (int w = 0; w < machine->worker_count; w++) {
        machine->device_of_worker[w] = is_used(w) ? 0 : -1;
        if (machine->device_of_worker[w] < 0)
            continue;
        TRY(describe_worker(w, &of_worker[w]));
        if (find_device(machine, &of_worker[w]) >= 0)
            continue;
        if (machine->device_count == MAX_DEVICES)
            return FAIL(ELSTAR_ERROR_RUNTIME,
                        "one process can use %d GPUs and NUMA nodes together; narrow them with "
                        "taskset or CUDA_VISIBLE_DEVICES",
                        MAX_DEVICES);
        machine->devices[machine->device_count++] = of_worker[w];
    }
    if (machine->device_count == 0)
        return FAIL(ELSTAR_ERROR_RUNTIME,
                    "StarPU has no worker that Elstar can use; check STARPU_NCPU and STARPU_NCUDA");
    qsort(machine->devices, (size_t)machine->device_count, sizeof *machine->devices,
          compare_devices);
    for (int w = 0; w < machine->worker_count; w++) {
        const int d = machine->device_of_worker[w] >= 0 ? find_device(machine, &of_worker[w]) : -1;
        machine->device_of_worker[w] = d;
        if (d >= 0)
            machine->devices[d].worker_count++;
    }
    name_devices(machine);
    return ELSTAR_OK;
}

int machine_count_workers(const struct machine *machine, device_set devices)
{
    int count = 0;
    for (int d = 0; d < machine->device_count; d++)
        count += device_set_has(devices, d) ? machine->devices[d].worker_count : 0;
    return count;
}
