/* Lays element arrays out anew when their batch moves between a CPU and a GPU. */
#include <string.h>

#include "batch/partition.h"

void element_array_register(struct element_array *element_array)
{
    elstar_partition *root = element_array->elements->root;
    pthread_mutex_lock(&root->runtime->lock);
    LIST_INSERT_HEAD(&root->element_arrays, element_array, link);
    pthread_mutex_unlock(&root->runtime->lock);
}

void element_array_unregister(struct element_array *element_array)
{
    if (!element_array->elements)
        return;
    elstar_runtime *runtime = element_array->elements->runtime;
    pthread_mutex_lock(&runtime->lock);
    LIST_REMOVE(element_array, link);
    pthread_mutex_unlock(&runtime->lock);
    element_array->elements = NULL;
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

static int32_t items_of(const struct element_array *element_array, int batch)
{
    const int32_t count = element_array->elements->batches[batch].count;
    return count == 0 ? 0
                      : (int32_t)(element_array->buffers[batch].bytes /
                                  (int64_t)element_array->item_bytes / count);
}

elstar_status partition_move(elstar_partition *root, int batch, int home)
{
    const elstar_runtime *runtime = root->runtime;
    const int old_home = root->batches[batch].home, node = runtime_device(runtime, home)->host_node;
    struct element_array *element_array = NULL;
    int64_t most_items = 0;
    LIST_FOREACH(element_array, &root->element_arrays, link)
    {
        most_items = MAX(most_items, items_of(element_array, batch));
    }
    SCOPED double *spare = NULL;
    TRY(ALLOCATE(spare, most_items * MOST_LANES));
    LIST_FOREACH(element_array, &root->element_arrays, link)
    {
        const int32_t old_lanes = device_lanes(runtime, old_home, element_array->precision);
        const int32_t new_lanes = device_lanes(runtime, home, element_array->precision);
        void *array = NULL;
        if (old_lanes == new_lanes || items_of(element_array, batch) == 0)
            continue;
        TRY(buffer_open(&element_array->buffers[batch], ACCESS_UPDATE, node, &array));
        change_lanes(array, (char *)spare, element_array->elements->batches[batch].count,
                     items_of(element_array, batch), element_array->item_bytes, old_lanes,
                     new_lanes);
        buffer_close(&element_array->buffers[batch], node);
    }
    root->batches[batch].home = home;
    homes_survey(root);
    root->generation++;
    return ELSTAR_OK;
}
