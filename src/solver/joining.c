/* What a solver needs to know before it puts many steps in one task. */
#include "solver/joining.h"

/* Below this many entries in each batch, a task's work takes less time than submitting it. */
enum { SHORT_BATCH = 2000 };

bool is_resident_gpu(const elstar_partition *partition, int device)
{
    if (!partition || partition->runtime->placement != ELSTAR_PLACEMENT_HOME ||
        !device_set_has(partition->runtime->machine.gpus, device))
        return false;
    int64_t cells = 0;
    for (int b = 0; b < partition->batch_count; b++)
        cells += partition_home(partition, b) == device ? partition->root->batches[b].count : 0;
    return cells <= homes_capacity(partition->root, device) + 1;
}

bool operator_is_fused(const elstar_operator *op)
{
    for (int m = 0; m < op->member_count; m++)
        if (op->members[m]->term->reason)
            return false;
    return true;
}

bool operator_gains_by_joining(const elstar_operator *op)
{
    const elstar_partition *root = op->root;
    const int home = partition_home(root, 0);
    if (op->runtime->team || !operator_is_fused(op) || partition_reach(root) != device_bit(home))
        return false;
    if (device_set_has(op->runtime->machine.gpus, home))
        return is_resident_gpu(root, home);
    const int workers = MIN(root->batch_count, runtime_device(op->runtime, home)->worker_count);
    return workers == 1 || op->y_layout->length < (int64_t)SHORT_BATCH * root->batch_count;
}
