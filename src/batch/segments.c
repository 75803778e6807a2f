/* Loops on several threads over the cells or the scalars of all batches. */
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

elstar_status segments_of_scalars(const elstar_layout *layout, bool distinct,
                                  struct segments *segments)
{
    for (int b = 0; b < layout->batch_count; b++)
        TRY(segments_add(segments, b,
                         distinct ? layout_distinct(layout, b) : layout->batches[b].length, 1));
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

struct entries_run {
    const elstar_layout *layout;
    entries_function function;
    void *data;
};

static elstar_status run_parts(void *data, struct segment segment)
{
    enum { PART = 1024 };
    const struct entries_run *run = data;
    int64_t entries[PART];
    for (struct segment part = segment; part.begin < segment.end; part.begin = part.end) {
        part.end = MIN(part.begin + PART, segment.end);
        layout_list_entries(run->layout, part.batch, part.begin, part.end, entries);
        TRY(run->function(run->data, part, entries));
    }
    return ELSTAR_OK;
}

elstar_status segments_run_entries(const struct segments *segments, const elstar_layout *layout,
                                   entries_function function, void *data)
{
    return segments_run(segments, run_parts, &(struct entries_run){layout, function, data});
}
