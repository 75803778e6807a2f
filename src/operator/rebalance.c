/* Moves batches between devices, by how fast an operator really runs on each. */
#include "operator/stopwatch.h"

struct load {
    double cells[MAX_DEVICES], cells_per_second[MAX_DEVICES];
};

static elstar_status measure(elstar_operator *op, struct load *load)
{
    const struct machine *machine = &op->runtime->machine;
    struct stopwatch watch __attribute__((cleanup(stopwatch_clear))) = {0};
    TRY(stopwatch_create(op, &watch));
    for (int b = 0; b < op->root->batch_count; b++)
        load->cells[partition_home(op->root, b)] += op->root->batches[b].count;
    double rate = 0, share = 0;
    for (int d = 0; d < machine->device_count; d++) {
        double seconds = 0;
        if (load->cells[d] == 0)
            continue;
        TRY(stopwatch_time(&watch, d, &seconds));
        load->cells_per_second[d] = load->cells[d] / seconds;
        rate += load->cells_per_second[d];
        share += machine->devices[d].share;
    }
    for (int d = 0; d < machine->device_count; d++) /* one without a batch is judged by its share */
        if (load->cells[d] == 0 && share > 0)
            load->cells_per_second[d] = rate * machine->devices[d].share / share;
    return ELSTAR_OK;
}

static double seconds_with(const struct load *load, int device, double more_cells)
{
    return load->cells_per_second[device] > 0
               ? (load->cells[device] + more_cells) / load->cells_per_second[device]
               : 0;
}

/* The slowest device gives a batch from either end of its range to the one that would then finish
 * first, if that gains more than noise. Says whether it did. */
static bool move_one(const elstar_partition *root, struct load *load, int *homes)
{
    const double worthwhile = 0.97;
    const int device_count = root->runtime->machine.device_count;
    int slowest = 0, best_batch = -1, best_device = -1;
    for (int d = 1; d < device_count; d++)
        if (seconds_with(load, d, 0) > seconds_with(load, slowest, 0))
            slowest = d;
    double best = worthwhile * seconds_with(load, slowest, 0);
    for (int d = 0; d < device_count; d++) {
        int batch = -1;
        for (int b = 0; b < root->batch_count; b++)
            if (homes[b] == slowest && root->batches[b].count > 0 && (batch < 0 || d > slowest))
                batch = b;
        if (batch < 0 || d == slowest || load->cells_per_second[d] == 0)
            continue;
        const double cells = root->batches[batch].count;
        if (load->cells[d] + cells <= (double)homes_capacity(root, d) &&
            seconds_with(load, d, cells) < best) {
            best = seconds_with(load, d, cells);
            best_batch = batch;
            best_device = d;
        }
    }
    if (best_batch < 0)
        return false;
    homes[best_batch] = best_device;
    load->cells[slowest] -= root->batches[best_batch].count;
    load->cells[best_device] += root->batches[best_batch].count;
    return true;
}

elstar_status elstar_operator_rebalance(elstar_operator *op, int *moved)
{
    REQUIRE_GIVEN(op);
    SUBMISSION(submission, op->runtime);
    TRY(operator_prepare(op));
    REQUIRE(op->y_layout && op->target_count == 1,
            "operator %s: rebalancing applies it, so all its outputs must be active",
            operator_name(op));
    int count = 0;
    if (!op->runtime->reproducible && op->runtime->placement == ELSTAR_PLACEMENT_HOME &&
        __builtin_popcount(op->runtime->machine.usable) > 1) {
        struct load load = {0};
        SCOPED int *homes = NULL;
        TRY(measure(op, &load));
        TRY(ALLOCATE(homes, op->root->batch_count));
        for (int b = 0; b < op->root->batch_count; b++)
            homes[b] = partition_home(op->root, b);
        while (move_one(op->root, &load, homes))
            continue;
        for (int b = 0; b < op->root->batch_count; b++)
            if (homes[b] != partition_home(op->root, b)) {
                TRY(partition_move(op->root, b, homes[b]));
                count++;
            }
    }
    if (op->runtime->team) /* so that all ranks renew the same things, and send them again */
        op->root->generation++;
    if (moved)
        *moved = count;
    return elstar_runtime_wait(op->runtime);
}
