/* Partitions: cells in batches, and batches at home on devices. */
#include "batch/partition.h"

#include <inttypes.h>
#include <string.h>

#include "base/parallel.h"
#include "batch/order.h"
#include "batch/segments.h"
#include "batch/sharing.h"
#include "codelets/fused/fused.h"

enum { MOST_BATCHES = 1 << 16, DEFAULT_BYTES_PER_CELL = 8 << 10 };

static void partition_clear(void *self)
{
    elstar_partition *partition = self;
    free(partition->cells);
    free(partition->places);
    free(partition->numbers);
    free(partition->parent_places);
    free(partition->batches);
    object_release(partition->whole);
    object_release(partition->runtime);
}

static elstar_status partition_new(elstar_runtime *runtime, int64_t cell_count,
                                   elstar_partition **partition)
{
    REQUIRE(cell_count >= 0, "partition: the number of cells is %" PRId64, cell_count);
    TRY(OBJECT_CREATE(*partition, partition_clear));
    (*partition)->runtime = object_retain(runtime);
    (*partition)->root = *partition;
    (*partition)->cell_count = cell_count;
    return ALLOCATE((*partition)->cells, cell_count);
}

struct node_range {
    const elstar_partition_options *given;
    int64_t count;
};

static elstar_status widen_range(void *data, struct stretch stretch)
{
    struct node_range *range = data;
    const elstar_partition_options *given = range->given;
    int64_t count = 0, known = 0;
    for (int64_t i = stretch.begin; i < stretch.end; i++) {
        REQUIRE(given->nodes[i] >= 0 && given->nodes[i] < INT64_MAX,
                "partition: cell %" PRId64 " has the node %" PRId64 ", which is out of range",
                i / given->nodes_per_cell, given->nodes[i]);
        count = MAX(count, given->nodes[i] + 1);
    }
    while (known < count && !RELAXED_REPLACE(&range->count, &known, count)) {
    }
    return ELSTAR_OK;
}

static elstar_status count_nodes(const elstar_partition_options *given, int64_t *node_count)
{
    if (!given->nodes)
        return ELSTAR_OK;
    REQUIRE(given->nodes_per_cell > 0, "partition: there are nodes, but nodes_per_cell is %d",
            given->nodes_per_cell);
    struct node_range range = {.given = given};
    TRY(parallel_for(given->cell_count * given->nodes_per_cell, LIGHT_GRAIN, widen_range, &range));
    *node_count = range.count;
    return ELSTAR_OK;
}

static elstar_status order_cells(elstar_partition *self, const elstar_partition_options *given,
                                 int64_t node_count)
{
    if (given->centroids)
        return order_along_curve(self->cell_count, given->dimension, given->centroids, self->cells);
    /* Where nothing is to be cut, the caller's order is likely the better one. */
    if (given->nodes && !given->batches && self->batch_count > 1)
        return order_by_neighbours(self->cell_count, given->nodes_per_cell, given->nodes,
                                   node_count, self->cells);
    for (int64_t cell = 0; cell < self->cell_count; cell++)
        self->cells[cell] = cell;
    return ELSTAR_OK;
}

static elstar_status take_batches(elstar_partition *self, const elstar_partition_options *given)
{
    SCOPED uint64_t *keys = NULL;
    self->batch_count = given->batch_count;
    TRY(ALLOCATE(self->batches, self->batch_count));
    TRY(ALLOCATE(keys, self->cell_count));
    for (int64_t place = 0; place < self->cell_count; place++) {
        const int32_t batch = given->batches[self->cells[place]];
        REQUIRE(batch >= 0 && batch < self->batch_count,
                "partition: cell %" PRId64
                " is in batch %d, which is out of range; batch_count is %d",
                self->cells[place], (int)batch, self->batch_count);
        REQUIRE(self->batches[batch].count < INT32_MAX, "partition: a batch may have 2^31 cells");
        keys[place] = (uint64_t)batch;
        self->batches[batch].count++;
    }
    for (int b = 1; b < self->batch_count; b++)
        self->batches[b].first = self->batches[b - 1].first + self->batches[b - 1].count;
    homes_assign(self);
    return sort_by_key(self->cell_count, keys, self->cells);
}

enum { SEVERAL_USERS = -1 };

struct rims {
    const elstar_partition *partition;
    const elstar_partition_options *given;
    int32_t *users; /* a node's only batch, counted from 1 */
    uint64_t *keys;
};

static const int64_t *nodes_at(const struct rims *rims, int64_t place)
{
    return &rims->given->nodes[rims->partition->cells[place] * rims->given->nodes_per_cell];
}

static elstar_status find_users(void *data, struct segment own)
{
    const struct rims *rims = data;
    const int64_t first = rims->partition->batches[own.batch].first;
    for (int64_t place = first + own.begin; place < first + own.end; place++)
        for (int n = 0; n < rims->given->nodes_per_cell; n++) {
            int32_t *user = &rims->users[nodes_at(rims, place)[n]], old = RELAXED_LOAD(user);
            if (old == 0 && RELAXED_REPLACE(user, &old, own.batch + 1))
                continue;
            if (old != own.batch + 1)
                RELAXED_STORE(user, SEVERAL_USERS);
        }
    return ELSTAR_OK;
}

static elstar_status find_rim(void *data, struct segment own)
{
    const struct rims *rims = data;
    const int64_t first = rims->partition->batches[own.batch].first;
    for (int64_t place = first + own.begin; place < first + own.end; place++) {
        bool on_rim = false;
        for (int n = 0; n < rims->given->nodes_per_cell; n++)
            on_rim |= rims->users[nodes_at(rims, place)[n]] == SEVERAL_USERS;
        rims->keys[place] = 2 * (uint64_t)own.batch + !on_rim;
    }
    return ELSTAR_OK;
}

static elstar_status put_rims_first(elstar_partition *self, const elstar_partition_options *given,
                                    int64_t node_count, const struct sharers *sharers)
{
    SCOPED int32_t *users = NULL;
    SCOPED uint64_t *keys = NULL;
    SCOPED_SEGMENTS struct segments segments = {0};
    TRY(ALLOCATE(users, node_count));
    TRY(ALLOCATE_UNSET(keys, self->cell_count));
    TRY(segments_of_cells(self, given->nodes_per_cell, &segments));
    for (int64_t s = 0; s < sharers->count; s++)
        users[sharers->items[s].node] = SEVERAL_USERS;
    struct rims rims = {self, given, users, keys};
    TRY(segments_run(&segments, find_users, &rims));
    TRY(segments_run(&segments, find_rim, &rims));
    return sort_by_key(self->cell_count, keys, self->cells);
}

elstar_status elstar_partition_create(elstar_runtime *runtime,
                                      const elstar_partition_options *options,
                                      elstar_partition **partition)
{
    REQUIRE_GIVEN(runtime);
    REQUIRE_GIVEN(options);
    REQUIRE_GIVEN(partition);
    elstar_partition_options given;
    TRY(OPTIONS_READ(given, options));
    REQUIRE(given.batch_count >= (given.batches ? 1 : 0) && given.batch_count <= MOST_BATCHES,
            "partition: batch_count is %d; there may be 1 to %d batches", given.batch_count,
            MOST_BATCHES);
    REQUIRE(given.bytes_per_cell >= 0, "partition: bytes_per_cell is negative");
    SCOPED_OBJECT elstar_partition *self = NULL;
    int64_t node_count = 0;
    TRY(partition_new(runtime, given.cell_count, &self));
    self->bytes_per_cell = given.bytes_per_cell ? given.bytes_per_cell : DEFAULT_BYTES_PER_CELL;
    TRY(count_nodes(&given, &node_count));
    if (!given.batches)
        TRY(homes_cut(self, given.batch_count));
    TRY(order_cells(self, &given, node_count));
    if (given.batches)
        TRY(take_batches(self, &given));
    homes_survey(self);
    struct sharers sharers __attribute__((cleanup(sharers_clear))) = {0};
    if (runtime->team)
        TRY(sharers_find(runtime->team, node_count, given.global_nodes, &sharers));
    if (given.nodes && (self->batch_count > 1 || sharers.count > 0))
        TRY(put_rims_first(self, &given, node_count, &sharers));
    if (given.global_cells)
        TRY(ALLOCATE(self->numbers, self->cell_count));
    for (int64_t cell = 0; given.global_cells && cell < self->cell_count; cell++)
        self->numbers[cell] = given.global_cells[cell];
    *partition = TAKE(self);
    return ELSTAR_OK;
}

static elstar_status find_places(elstar_partition *partition)
{
    SUBMISSION(submission, partition->runtime);
    if (partition->places)
        return ELSTAR_OK;
    TRY(ALLOCATE(partition->places, partition->cell_count));
    for (int64_t place = 0; place < partition->cell_count; place++)
        partition->places[partition->cells[place]] = place;
    return ELSTAR_OK;
}

elstar_status elstar_partition_create_subset(elstar_partition *whole, int64_t element_count,
                                             const int64_t *parents, elstar_partition **subset)
{
    REQUIRE_GIVEN(whole);
    REQUIRE_GIVEN(subset);
    REQUIRE(parents || element_count <= 0, "%s: parents is NULL", __func__);
    SCOPED_OBJECT elstar_partition *self = NULL;
    SCOPED uint64_t *keys = NULL;
    TRY(partition_new(whole->runtime, element_count, &self));
    self->whole = object_retain(whole);
    self->root = whole->root;
    self->batch_count = whole->batch_count;
    TRY(ALLOCATE(self->batches, self->batch_count));
    TRY(ALLOCATE(keys, element_count));
    TRY(find_places(whole));
    for (int64_t i = 0; i < element_count; i++) {
        REQUIRE(parents[i] >= 0 && parents[i] < whole->cell_count,
                "subset: the parent of element %" PRId64 " is %" PRId64
                ", which is out of range; there are %" PRId64 " cells",
                i, parents[i], whole->cell_count);
        keys[i] = (uint64_t)whole->places[parents[i]];
        self->cells[i] = i;
    }
    TRY(sort_by_key(element_count, keys, self->cells));
    int64_t end = 0;
    for (int b = 0; b < self->batch_count; b++) {
        const int64_t first = end;
        while (end < element_count &&
               (int64_t)keys[end] < whole->batches[b].first + whole->batches[b].count)
            end++;
        REQUIRE(end - first <= INT32_MAX, "subset: a batch may have 2^31 elements");
        self->batches[b] = (struct batch){.first = first, .count = (int32_t)(end - first)};
    }
    self->parent_places = (int64_t *)TAKE(keys);
    *subset = TAKE(self);
    return ELSTAR_OK;
}

void elstar_partition_destroy(elstar_partition *partition)
{
    object_release(partition);
}

elstar_status elstar_partition_describe(const elstar_partition *partition,
                                        elstar_partition_info *info)
{
    REQUIRE_GIVEN(partition);
    const elstar_partition_info ours = {.cell_count = partition->cell_count,
                                        .batch_count = partition->batch_count};
    return INFO_WRITE(ours, info);
}

elstar_status elstar_partition_describe_batch(const elstar_partition *partition, int batch,
                                              int64_t *cell_count, int *device)
{
    REQUIRE_GIVEN(partition);
    REQUIRE(batch >= 0 && batch < partition->batch_count,
            "batch %d is out of range; the partition has %d", batch, partition->batch_count);
    if (cell_count)
        *cell_count = partition->batches[batch].count;
    if (device)
        *device = partition_home(partition, batch);
    return ELSTAR_OK;
}

int device_lanes(const elstar_runtime *runtime, int device, elstar_precision precision)
{
    return device_set_has(runtime->machine.gpus, device) ? 1 : fused_cpu_lanes(precision);
}

struct elements partition_elements(const elstar_partition *partition, int batch,
                                   elstar_precision precision)
{
    return (struct elements){
        partition->batches[batch].count,
        device_lanes(partition->runtime, partition_home(partition, batch), precision), precision};
}

device_set partition_reach(const elstar_partition *partition)
{
    device_set devices = 0;
    for (int b = 0; b < partition->batch_count; b++)
        if (partition->batches[b].count > 0)
            devices |= runtime_reach(partition->runtime, partition_home(partition, b));
    return devices;
}
