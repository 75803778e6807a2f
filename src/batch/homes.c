/* Decides how many cells and batches each device gets. */
#include <math.h>

#include "batch/partition.h"

/* Keeps a batch's indices within 32 bits, with room for a poor estimate of a cell's bytes. */
static const double largest_batch_bytes = 16.0 * (1 << 30);

/* A GPU with less to do than this spends longer on exchanges than it saves. */
static const double least_gpu_bytes = 128.0 * (1 << 20);

int64_t homes_capacity(const elstar_partition *partition, int device)
{
    const double usable = 0.95; /* the rest is for what the estimate leaves out */
    const struct device *own = runtime_device(partition->runtime, device);
    return own->ordinal < 0
               ? INT64_MAX
               : (int64_t)(usable * (double)own->room_bytes / (double)partition->bytes_per_cell);
}

static void normalise(double *shares, int count)
{
    double total = 0;
    for (int d = 0; d < count; d++)
        total += shares[d];
    for (int d = 0; d < count; d++)
        shares[d] /= total;
}

static void keep_largest(double *shares, int count, double most)
{
    for (int kept = count; kept > most && kept > 1; kept--) {
        int smallest = -1, with_share = 0;
        for (int d = 0; d < count; d++) {
            with_share += shares[d] > 0;
            if (shares[d] > 0 && (smallest < 0 || shares[d] <= shares[smallest]))
                smallest = d;
        }
        if (with_share == kept)
            shares[smallest] = 0;
    }
    normalise(shares, count);
}

/* What a GPU has no room for goes to the cores. Without any, it stays and StarPU evicts. */
static void spill_to_host(const elstar_partition *partition, double *shares)
{
    const struct machine *machine = &partition->runtime->machine;
    const device_set cpus = machine->usable & machine->cpus;
    for (int gpu = 0; cpus && partition->cell_count > 0 && gpu < machine->device_count; gpu++) {
        const double excess =
            shares[gpu] - (double)homes_capacity(partition, gpu) / (double)partition->cell_count;
        if (excess <= 0)
            continue;
        shares[gpu] -= excess;
        const int workers = machine_count_workers(machine, cpus);
        for (int d = 0; d < machine->device_count; d++)
            if (device_set_has(cpus, d))
                shares[d] += excess * machine->devices[d].worker_count / workers;
    }
}

static void find_shares(const elstar_partition *partition, int batch_count, double *shares)
{
    const struct machine *machine = &partition->runtime->machine;
    const double bytes = (double)partition->cell_count * (double)partition->bytes_per_cell;
    double least = least_gpu_bytes;
    for (int d = 0; d < machine->device_count; d++) {
        shares[d] = machine->devices[d].share;
        least = MIN(least, (double)machine->devices[d].memory_bytes / 4);
    }
    if (!machine->chosen && batch_count == 0 && (machine->usable & machine->gpus))
        keep_largest(shares, machine->device_count, bytes / least);
    if (partition->runtime->placement == ELSTAR_PLACEMENT_HOME)
        spill_to_host(partition, shares);
    if (batch_count > 0)
        keep_largest(shares, machine->device_count, batch_count);
}

static int natural_batch_count(const elstar_partition *partition, int d, double cells)
{
    const elstar_runtime *runtime = partition->runtime;
    const struct device *device = runtime_device(runtime, d);
    const double bytes = cells * (double)partition->bytes_per_cell;
    double count = 1, largest = largest_batch_bytes;
    if (device->ordinal < 0 && device->worker_count > 1) {
        /* A batch smaller than a core's cache costs more in tasks than it gains. Several for each
         * core let the scheduler even out, once they are large enough for their rims not to matter.
         */
        const double caches = bytes / (double)device->cache_bytes, workers = device->worker_count;
        const double per_worker = MAX(1, MIN(4, floor(caches / workers / 16)));
        count = MIN(floor(caches), per_worker * workers);
    }
    /* Where a GPU must evict, several batches have to fit at once. */
    for (int gpu = 0; gpu < runtime->machine.device_count; gpu++) {
        const double needed =
            runtime->placement == ELSTAR_PLACEMENT_FREE ? (double)partition->cell_count : cells;
        if (device_set_has(runtime_reach(runtime, d), gpu) &&
            needed > (double)homes_capacity(partition, gpu) + 1)
            largest = MIN(largest, (double)runtime_device(runtime, gpu)->memory_bytes / 8);
    }
    return (int)MAX(1, MIN(ceil(cells), MAX(count, ceil(bytes / largest))));
}

/* One batch for each device with a share; each further one goes where batches are largest. */
static void deal_batches(const double *shares, int device_count, int wanted, int *counts)
{
    for (int d = 0; d < device_count; d++)
        wanted -= counts[d] = shares[d] > 0;
    for (; wanted > 0; wanted--) {
        int next = 0;
        for (int d = 1; d < device_count; d++)
            if (shares[d] * MAX(1, counts[next]) > shares[next] * MAX(1, counts[d]))
                next = d;
        counts[next]++;
    }
}

void homes_survey(elstar_partition *root)
{
    /* A core's only batch may run beside other partitions' work, if it is long enough to matter. */
    const double only_batch_seconds = 1e-3;
    const elstar_runtime *runtime = root->runtime;
    int64_t cells[MAX_DEVICES] = {0};
    int batches[MAX_DEVICES] = {0};
    for (int b = 0; b < root->batch_count; b++) {
        cells[root->batches[b].home] += root->batches[b].count;
        batches[root->batches[b].home]++;
    }
    for (int d = 0; d < runtime->machine.device_count; d++) {
        const struct device *device = runtime_device(runtime, d);
        const bool runs_in_turn = device->ordinal >= 0 ? cells[d] <= homes_capacity(root, d) + 1
                                                       : device->worker_count == 1;
        const bool has_only_batch = device->ordinal < 0 && batches[d] == 1;
        root->grouped_seconds[d] = runs_in_turn     ? INFINITY
                                   : has_only_batch ? only_batch_seconds
                                                    : 0;
    }
}

struct site partition_site(const elstar_partition *partition, int batch)
{
    const device_set confined = partition->runtime->confined;
    const int home = confined ? device_set_first(confined) : partition_home(partition, batch);
    return (struct site){home, partition->root->grouped_seconds[home]};
}

elstar_status homes_cut(elstar_partition *partition, int wanted)
{
    const int device_count = partition->runtime->machine.device_count;
    const double cells = (double)partition->cell_count;
    double shares[MAX_DEVICES] = {0};
    int counts[MAX_DEVICES] = {0};
    find_shares(partition, wanted, shares);
    if (wanted > 0)
        deal_batches(shares, device_count, wanted, counts);
    for (int d = 0; d < device_count; d++) {
        if (wanted == 0 && shares[d] > 0)
            counts[d] = natural_batch_count(partition, d, shares[d] * cells);
        partition->batch_count += counts[d];
    }
    TRY(ALLOCATE(partition->batches, partition->batch_count));
    double dealt = 0;
    int64_t first = 0;
    for (int d = 0, b = 0; d < device_count; d++)
        for (int i = 0; i < counts[d]; i++, b++) {
            dealt += shares[d] / counts[d];
            const int64_t end = b + 1 == partition->batch_count
                                    ? partition->cell_count
                                    : MIN(llround(dealt * cells), partition->cell_count);
            REQUIRE(end - first <= INT32_MAX,
                    "partition: a batch may have 2^31 cells; ask for more");
            partition->batches[b] = (struct batch){first, (int32_t)(end - first), d};
            first = end;
        }
    return ELSTAR_OK;
}

void homes_assign(elstar_partition *partition)
{
    double shares[MAX_DEVICES] = {0};
    find_shares(partition, partition->batch_count, shares);
    for (int b = 0; b < partition->batch_count; b++) {
        struct batch *batch = &partition->batches[b];
        double middle =
            ((double)batch->first + batch->count / 2.0) / (double)MAX(1, partition->cell_count);
        for (int d = 0; d < MAX_DEVICES && middle >= 0; d++)
            if (shares[d] > 0) {
                batch->home = d;
                middle -= shares[d];
            }
    }
}
