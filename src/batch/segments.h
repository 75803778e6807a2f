/* Loops on several threads over the cells or the scalars of all batches. */
#ifndef ELSTAR_BATCH_SEGMENTS_H
#define ELSTAR_BATCH_SEGMENTS_H

#include "batch/layout.h"

/* Items `begin` to `end` - 1 of one batch. */
struct segment {
    int64_t number; /* its place among all segments, which go batch after batch */
    int64_t begin, end;
    int batch;
};

/* They do not depend on the number of threads. An empty batch has none. */
struct segments {
    int64_t count, capacity;
    int64_t weight; /* of all, in light items of base/parallel.h */
    struct segment *items;
};

void segments_clear(struct segments *segments);
#define SCOPED_SEGMENTS __attribute__((cleanup(segments_clear)))

/* Cuts up the next batch's `count` items, each of which weighs so many light ones. */
elstar_status segments_add(struct segments *segments, int batch, int64_t count, int weight);

/* Those of all cells, which begin at multiples of MOST_LANES. */
elstar_status segments_of_cells(const elstar_partition *partition, int weight,
                                struct segments *segments);

/* Those of all scalars, or only of the `distinct` ones. */
elstar_status segments_of_scalars(const elstar_layout *layout, bool distinct,
                                  struct segments *segments);

/* As parallel_for(). */
elstar_status segments_run(const struct segments *segments,
                           elstar_status (*function)(void *data, struct segment segment),
                           void *data);

/* Calls `function` for consecutive parts of each segment of a layout's scalars. The caller's index
 * of scalar `part.begin` + i is entries[i]. */
typedef elstar_status (*entries_function)(void *data, struct segment part, const int64_t *entries);
elstar_status segments_run_entries(const struct segments *segments, const elstar_layout *layout,
                                   entries_function function, void *data);

#endif
