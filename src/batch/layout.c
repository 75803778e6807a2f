/* Layouts of every kind, and the making of strided and plain ones. */
#include "batch/layout.h"

#include <inttypes.h>

static void layout_clear(void *self)
{
    elstar_layout *layout = self;
    object_release(layout->exchange);
    object_release(layout->sharing);
    for (int i = 0; i < CONVERSIONS_KEPT; i++)
        object_release(layout->conversions[i]);
    object_release(layout->for_host_arrays);
    object_release(layout->for_device_arrays);
    for (int b = 0; layout->batches && !layout->original && b < layout->batch_count; b++)
        index_list_clear(&layout->batches[b].nodes);
    free(layout->batches);
    object_release(layout->original);
    object_release(layout->partition);
    object_release(layout->runtime);
}

elstar_status layout_new(elstar_runtime *runtime, elstar_partition *partition,
                         enum layout_kind kind, elstar_precision precision, int batch_count,
                         elstar_layout **layout)
{
    static atomic_int_fast64_t latest_serial;
    REQUIRE((unsigned)precision <= ELSTAR_SINGLE, "layout: there is no precision %d",
            (int)precision);
    TRY(OBJECT_CREATE(*layout, layout_clear));
    elstar_layout *self = *layout;
    self->runtime = object_retain(runtime);
    self->partition = object_retain(partition);
    self->kind = kind;
    self->precision = precision;
    self->serial = atomic_fetch_add(&latest_serial, 1);
    self->components = 1;
    self->batch_count = batch_count;
    return ALLOCATE(self->batches, batch_count);
}

elstar_status layout_recast(elstar_layout *original, elstar_precision precision,
                            elstar_layout **layout)
{
    TRY(layout_new(original->runtime, original->partition, LAYOUT_NODES, precision,
                   original->batch_count, layout));
    elstar_layout *self = *layout;
    self->original = object_retain(original);
    self->sharing = object_retain(original->sharing);
    self->length = original->length;
    self->in_callers_order = original->in_callers_order;
    self->node_count = original->node_count;
    self->components = original->components;
    self->node_stride = original->node_stride;
    self->component_stride = original->component_stride;
    for (int b = 0; b < self->batch_count; b++)
        self->batches[b] = original->batches[b];
    return ELSTAR_OK;
}

/* Sorted by stride, each must be the product of the counts before it. */
static bool strides_are_dense(const int64_t strides[3], const int64_t counts[3])
{
    bool used[3] = {counts[0] <= 1, counts[1] <= 1, counts[2] <= 1};
    int64_t covered = 1;
    for (int round = 0; round < 3; round++)
        for (int i = 0; i < 3; i++)
            if (!used[i] && strides[i] == covered) {
                used[i] = true;
                covered *= counts[i];
            }
    return (used[0] && used[1] && used[2]) || counts[2] == 0;
}

elstar_status layout_create_strided(elstar_partition *elements, const elstar_strided_options *given,
                                    elstar_layout **layout)
{
    const int64_t counts[3] = {given->nodes_per_element, given->components ? given->components : 1,
                               elements->cell_count};
    const int64_t items = counts[0] * counts[1];
    REQUIRE(counts[0] > 0 && counts[1] > 0 && items <= INT32_MAX / MOST_LANES,
            "restriction: %" PRId64 " nodes per element and %" PRId64
            " components are out of range",
            counts[0], counts[1]);
    const bool has_strides = given->node_stride || given->component_stride || given->element_stride;
    const int64_t strides[3] = {has_strides ? given->node_stride : 1,
                                has_strides ? given->component_stride : counts[0],
                                has_strides ? given->element_stride : items};
    REQUIRE(strides_are_dense(strides, counts),
            "restriction: the strides %" PRId64 ", %" PRId64 " and %" PRId64
            " leave gaps or overlaps between %" PRId64 " nodes, %" PRId64 " components and %" PRId64
            " elements",
            strides[0], strides[1], strides[2], counts[0], counts[1], counts[2]);
    SCOPED_OBJECT elstar_layout *self = NULL;
    TRY(layout_new(elements->runtime, elements, LAYOUT_STRIDED, given->precision,
                   elements->batch_count, &self));
    self->length = items * elements->cell_count;
    self->node_count = counts[0];
    self->components = (int)counts[1];
    self->node_stride = strides[0];
    self->component_stride = strides[1];
    self->element_stride = strides[2];
    for (int b = 0; b < self->batch_count; b++)
        self->batches[b].length = self->batches[b].owned = items * elements->batches[b].count;
    *layout = TAKE(self);
    return ELSTAR_OK;
}

elstar_status layout_create_pieces(elstar_runtime *runtime, int64_t length,
                                   elstar_precision precision, int count, device_set homes,
                                   elstar_layout **layout)
{
    REQUIRE(length >= 0 && divide_up(length, count) <= INT32_MAX,
            "layout: a length of %" PRId64 " is out of range; one batch holds up to 2^31 entries",
            length);
    SCOPED_OBJECT elstar_layout *self = NULL;
    TRY(layout_new(runtime, NULL, LAYOUT_PLAIN, precision, count, &self));
    self->length = self->node_count = length;
    self->in_callers_order = count == 1;
    const struct machine *machine = &runtime->machine;
    for (int b = 0, worker = 0; b < count; b++, worker = (worker + 1) % machine->worker_count) {
        while (machine->device_of_worker[worker] < 0 ||
               !device_set_has(homes, machine->device_of_worker[worker]))
            worker = (worker + 1) % machine->worker_count;
        struct layout_batch *piece = &self->batches[b];
        piece->home = machine->device_of_worker[worker];
        piece->first = length * b / count;
        piece->length = piece->owned = length * (b + 1) / count - piece->first;
    }
    *layout = TAKE(self);
    return ELSTAR_OK;
}

elstar_status elstar_layout_create_plain(elstar_runtime *runtime, int64_t length,
                                         elstar_precision precision, elstar_layout **layout)
{
    REQUIRE_GIVEN(runtime);
    REQUIRE_GIVEN(layout);
    return layout_create_pieces(runtime, length, precision, 1,
                                device_bit(runtime_lead_device(runtime)), layout);
}

void elstar_layout_destroy(elstar_layout *layout)
{
    object_release(layout);
}

int64_t layout_total_length(const elstar_layout *layout)
{
    int64_t owned = 0;
    for (int b = 0; b < layout->batch_count; b++)
        owned += layout->batches[b].owned;
    return team_sum(layout->runtime->team, owned);
}

int layout_home(const elstar_layout *layout, int batch)
{
    return layout->partition ? partition_home(layout->partition, batch)
                             : layout->batches[batch].home;
}

struct site layout_site(const elstar_layout *layout, int batch)
{
    /* Below this many entries in each batch, submitting tasks takes longer than running them. */
    enum { SHORT_BATCH = 2000 };
    const double short_work_seconds = 100e-6;
    struct site site = layout->partition ? partition_site(layout->partition, batch)
                                         : (struct site){layout->batches[batch].home, 0};
    const bool on_cpu = device_set_has(layout->runtime->machine.cpus, site.home);
    if (!layout->partition && !on_cpu)
        site.grouped_seconds = INFINITY;
    if (on_cpu && layout->length < (int64_t)SHORT_BATCH * layout->batch_count)
        site.grouped_seconds = MAX(site.grouped_seconds, short_work_seconds);
    return site;
}

int layout_host_node(const elstar_layout *layout, int batch)
{
    return runtime_device(layout->runtime, layout_home(layout, batch))->host_node;
}

int64_t layout_generation(const elstar_layout *layout)
{
    return layout->partition ? layout->partition->root->generation : 0;
}

bool layout_matches(const elstar_layout *a, const elstar_layout *b)
{
    if (a == b)
        return true;
    if (a->length != b->length || a->precision != b->precision)
        return false;
    return (a->in_callers_order && b->in_callers_order) ||
           (a->kind == LAYOUT_STRIDED && b->kind == LAYOUT_STRIDED &&
            a->partition == b->partition && a->node_count == b->node_count &&
            a->components == b->components && a->node_stride == b->node_stride &&
            a->component_stride == b->component_stride && a->element_stride == b->element_stride);
}

static void list_strided_entries(const elstar_layout *layout, int batch, int64_t begin, int64_t end,
                                 int64_t *entries)
{
    const elstar_partition *partition = layout->partition;
    const struct elements elements = partition_elements(partition, batch, layout->precision);
    const int64_t *cells = partition->cells + partition->batches[batch].first;
    const int64_t items = layout->node_count * layout->components;
    int64_t start = begin / (items * elements.lanes) * elements.lanes;
    int64_t width = MIN(elements.lanes, elements.count - start);
    const int64_t item = (begin - start * items) / width;
    int64_t lane = (begin - start * items) % width, node = item % layout->node_count;
    int64_t component = item / layout->node_count;
    for (int64_t i = 0; i < end - begin; i++) {
        entries[i] = cells[start + lane] * layout->element_stride +
                     component * layout->component_stride + node * layout->node_stride;
        if (++lane < width)
            continue;
        lane = 0;
        if (++node < layout->node_count)
            continue;
        node = 0;
        if (++component < layout->components)
            continue;
        component = 0;
        start += width;
        width = MIN(elements.lanes, elements.count - start);
    }
}

int64_t layout_entry(const elstar_layout *layout, int batch, int64_t i)
{
    const struct layout_batch *own = &layout->batches[batch];
    if (layout->kind == LAYOUT_STRIDED) {
        int64_t entry = 0;
        list_strided_entries(layout, batch, i, i + 1, &entry);
        return entry;
    }
    if (!own->nodes.low)
        return own->first + i;
    if (layout->components == 1)
        return index_list_get(&own->nodes, i);
    return index_list_get(&own->nodes, i / layout->components) * layout->node_stride +
           i % layout->components * layout->component_stride;
}

void layout_list_entries(const elstar_layout *layout, int batch, int64_t begin, int64_t end,
                         int64_t *restrict entries)
{
    const struct layout_batch *own = &layout->batches[batch];
    if (begin == end)
        return;
    if (layout->kind == LAYOUT_STRIDED) {
        list_strided_entries(layout, batch, begin, end, entries);
    } else if (!own->nodes.low) {
        for (int64_t i = begin; i < end; i++)
            entries[i - begin] = own->first + i;
    } else {
        int64_t node = begin / layout->components, component = begin % layout->components;
        for (int64_t i = 0; i < end - begin; i++) {
            entries[i] = index_list_get(&own->nodes, node) * layout->node_stride +
                         component * layout->component_stride;
            const bool is_last = ++component == layout->components;
            node += is_last;
            component = is_last ? 0 : component;
        }
    }
}

int64_t layout_partner(const elstar_layout *layout, int batch, int64_t i, int component)
{
    int64_t stride = layout_inner_component_stride(layout), first = 0;
    if (layout->kind == LAYOUT_STRIDED) {
        const struct elements elements =
            partition_elements(layout->partition, batch, layout->precision);
        const int64_t items = layout->node_count * layout->components;
        const int64_t start = i / (items * elements.lanes) * elements.lanes;
        stride = layout->node_count * MIN(elements.lanes, elements.count - start);
        first = start * items;
    }
    return i + (component - (i - first) / stride % layout->components) * stride;
}

elstar_status elstar_layout_describe_batch(const elstar_layout *layout, int batch, int64_t *length,
                                           int64_t *owned, int64_t *entries)
{
    REQUIRE_GIVEN(layout);
    REQUIRE(batch >= 0 && batch < layout->batch_count,
            "batch %d is out of range; the layout has %d", batch, layout->batch_count);
    if (length)
        *length = layout->batches[batch].length;
    if (owned)
        *owned = layout->batches[batch].owned;
    if (entries)
        layout_list_entries(layout, batch, 0, layout->batches[batch].length, entries);
    return ELSTAR_OK;
}
