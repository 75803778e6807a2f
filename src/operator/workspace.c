/* The arrays between the stages of a term. */
#include "operator/staged.h"

/* Chunks keep a CPU's arrays in its caches, and a GPU's to a small part of its memory. */
static double chunk_bytes(const struct term *term, int batch, bool kept)
{
    const elstar_runtime *runtime = term->elements->runtime;
    const int home = partition_home(term->elements, batch);
    const double memory = (double)runtime_device(runtime, home)->memory_bytes;
    return device_set_has(runtime->machine.gpus, home) ? MIN(memory / 16, kept ? 0x1p32 : 0x1p27)
                                                       : 0x1p22;
}

elstar_status workspace_create(const struct term *term, int batch, bool kept,
                               struct workspace *workspace)
{
    const struct plan *plan = &term->plan;
    const double bytes = chunk_bytes(term, batch, kept);
    const int32_t count = term->elements->batches[batch].count;
    const size_t scalar = scalar_bytes(plan->precision);
    double scalars = 1;
    for (int s = 0; s < plan->slot_count; s++)
        scalars += (double)plan->slot_sizes[s] * plan->points_per_element;
    for (int f = 0; f < plan->source_count; f++)
        scalars += plan->fields[f].table == TABLE_NONE ? 0 : (double)field_items(plan, f);
    const int64_t groups = MAX(1, (int64_t)(bytes / scalars / (double)scalar / MOST_LANES));
    struct workspace made = {.chunk = (int32_t)MIN(count, groups * MOST_LANES)};

    /* One that is never written takes no memory. */
    elstar_status status = ALLOCATE(made.slots, plan->slot_count);
    if (status == ELSTAR_OK)
        status = ALLOCATE(made.fields, plan->field_count);
    for (int s = 0; status == ELSTAR_OK && s < plan->slot_count; s++)
        status = buffer_create(&made.slots[s],
                               (int64_t)made.chunk * plan->slot_sizes[s] * plan->points_per_element,
                               scalar);
    for (int f = 0; status == ELSTAR_OK && f < plan->field_count; f++)
        status = buffer_create(&made.fields[f],
                               (f < plan->source_count ? made.chunk : count) * field_items(plan, f),
                               scalar);
    if (status == ELSTAR_OK)
        *workspace = made;
    else
        workspace_free(term, &made);
    return status;
}

void workspace_free(const struct term *term, struct workspace *workspace)
{
    buffers_free(TAKE(workspace->slots), term->plan.slot_count);
    buffers_free(TAKE(workspace->fields), term->plan.field_count);
}
