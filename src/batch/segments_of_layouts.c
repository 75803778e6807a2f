/* Loops on several threads over a layout's scalars. */
#include "batch/segments.h"

elstar_status segments_of_scalars(const elstar_layout *layout, bool distinct,
                                  struct segments *segments)
{
    for (int b = 0; b < layout->batch_count; b++)
        TRY(segments_add(segments, b,
                         distinct ? layout_distinct(layout, b) : layout->batches[b].length, 1));
    return ELSTAR_OK;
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
