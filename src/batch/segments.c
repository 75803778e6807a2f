/* Loops on several threads over the items of all batches. */
#include "batch/segments.h"

#include "base/parallel.h"

void segments_clear(struct segments *segments)
{
    free(segments->items);
}

elstar_status segments_add(struct segments *segments, int batch, int64_t count, int weight)
{
    const int64_t grain = divide_up(LIGHT_GRAIN, (int64_t)MAX(weight, 1) * MOST_LANES) * MOST_LANES;
    TRY(RESERVE(segments->items, segments->capacity, segments->count + divide_up(count, grain)));
    for (int64_t begin = 0; begin < count; begin += grain, segments->count++)
        segments->items[segments->count] =
            (struct segment){segments->count, begin, MIN(begin + grain, count), batch};
    segments->weight += count * weight;
    return ELSTAR_OK;
}

elstar_status segments_of_cells(const elstar_partition *partition, int weight,
                                struct segments *segments)
{
    for (int b = 0; b < partition->batch_count; b++)
        TRY(segments_add(segments, b, partition->batches[b].count, weight));
    return ELSTAR_OK;
}

struct run {
    const struct segments *segments;
    elstar_status (*function)(void *data, struct segment segment);
    void *data;
};

static elstar_status run_stretch(void *data, struct stretch stretch)
{
    const struct run *run = data;
    for (int64_t s = stretch.begin; s < stretch.end; s++)
        TRY(run->function(run->data, run->segments->items[s]));
    return ELSTAR_OK;
}

elstar_status segments_run(const struct segments *segments,
                           elstar_status (*function)(void *data, struct segment segment),
                           void *data)
{
    /* Small batches go several to a stretch. */
    const int64_t grain = MAX(1, segments->count / (segments->weight / LIGHT_GRAIN + 1));
    return parallel_for(segments->count, grain, run_stretch,
                        &(struct run){segments, function, data});
}
