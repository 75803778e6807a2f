/* Lays element arrays out anew when their batch moves between a CPU and a GPU. */
#include <string.h>

#include "batch/partition.h"

void resident_join(struct resident *resident)
{
    elstar_partition *root = resident->elements->root;
    pthread_mutex_lock(&root->runtime->lock);
    LIST_INSERT_HEAD(&root->residents, resident, link);
    pthread_mutex_unlock(&root->runtime->lock);
}

void resident_leave(struct resident *resident)
{
    if (!resident->elements)
        return;
    elstar_runtime *runtime = resident->elements->runtime;
    pthread_mutex_lock(&runtime->lock);
    LIST_REMOVE(resident, link);
    pthread_mutex_unlock(&runtime->lock);
    resident->elements = NULL;
}

/* MOST_LANES elements take the same bytes under any lanes, so that many are turned at a time. */
static void change_lanes(char *array, char *spare, int32_t count, int32_t items, size_t item_bytes,
                         int32_t old_lanes, int32_t new_lanes)
{
    for (int32_t start = 0; start < count; start += MOST_LANES) {
        const int32_t width = MIN(MOST_LANES, count - start);
        char *group = array + (size_t)start * (size_t)items * item_bytes;
        memcpy(spare, group, (size_t)width * (size_t)items * item_bytes);
        for (int32_t e = 0; e < width; e++) {
            const struct elstar_element_view from = elstar_element(e, items, width, old_lanes);
            const struct elstar_element_view to = elstar_element(e, items, width, new_lanes);
            for (int64_t i = 0; i < items; i++)
                memcpy(group + (size_t)(to.first + i * to.stride) * item_bytes,
                       spare + (size_t)(from.first + i * from.stride) * item_bytes, item_bytes);
        }
    }
}

static int32_t items_of(const struct resident *resident, int batch)
{
    const int32_t count = resident->elements->batches[batch].count;
    return count == 0
               ? 0
               : (int32_t)(resident->buffers[batch].bytes / (int64_t)resident->item_bytes / count);
}

elstar_status partition_move(elstar_partition *root, int batch, int home)
{
    const elstar_runtime *runtime = root->runtime;
    const int old_home = root->batches[batch].home, node = runtime_device(runtime, home)->host_node;
    struct resident *resident = NULL;
    int64_t most_items = 0;
    LIST_FOREACH(resident, &root->residents, link)
    {
        most_items = MAX(most_items, items_of(resident, batch));
    }
    SCOPED double *spare = NULL;
    TRY(ALLOCATE(spare, most_items * MOST_LANES));
    LIST_FOREACH(resident, &root->residents, link)
    {
        const int32_t old_lanes = device_lanes(runtime, old_home, resident->precision);
        const int32_t new_lanes = device_lanes(runtime, home, resident->precision);
        void *array = NULL;
        if (old_lanes == new_lanes || items_of(resident, batch) == 0)
            continue;
        TRY(buffer_open(&resident->buffers[batch], ACCESS_UPDATE, node, &array));
        change_lanes(array, (char *)spare, resident->elements->batches[batch].count,
                     items_of(resident, batch), resident->item_bytes, old_lanes, new_lanes);
        buffer_close(&resident->buffers[batch], node);
    }
    root->batches[batch].home = home;
    homes_survey(root);
    root->generation++;
    return ELSTAR_OK;
}
