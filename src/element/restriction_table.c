/* Builds a restriction's tables, from the caller's node numbers or from another's tables. */
#include <inttypes.h>
#include <string.h>

#include "base/parallel.h"
#include "base/table.h"
#include "batch/segments.h"
#include "element/restriction.h"

/* How many entries of a batch's table name a scalar. */
enum { UNNAMED, NAMED_ONCE, NAMED_OFTEN };

struct batch_builder {
    uint32_t *table;       /* open for writing */
    const uint32_t *model; /* the table of `like`, open for reading */
    uint8_t *namings;      /* [scalar]; beside a model, whether it is constrained */
    table shared; /* from the caller's nodes to the batch's, for those that others have too */
};

/* What a segment of elements has found. */
struct findings {
    int32_t rim_count;
    bool has_repeats, oriented;
};

struct builder {
    elstar_restriction *restriction;
    const elstar_restriction_options *given; /* NULL for a repeated restriction */
    const struct node_lists *lists;
    const elstar_restriction *like;
    struct segments segments;  /* of the elements */
    struct findings *findings; /* [segment] */
    struct batch_builder *batches;
    uint8_t *namings; /* of all batches */
    /* For each of the caller's nodes that one batch alone has, its number there plus 1. */
    int32_t *local;
};

static void builder_clear(struct builder *builder)
{
    const elstar_restriction *self = builder->restriction;
    for (int b = 0; builder->batches && b < self->layout->batch_count; b++) {
        if (builder->batches[b].table)
            buffer_close(&self->tables[b], layout_host_node(self->layout, b));
        if (builder->batches[b].model)
            buffer_close(&builder->like->tables[b], layout_host_node(self->layout, b));
        table_clear(&builder->batches[b].shared);
    }
    segments_clear(&builder->segments);
    free(builder->findings);
    free(builder->batches);
    free(builder->namings);
    free(builder->local);
}

#define SCOPED_BUILDER __attribute__((cleanup(builder_clear)))

static elstar_status open_tables(struct builder *builder)
{
    elstar_restriction *self = builder->restriction;
    const elstar_layout *layout = self->layout;
    int64_t length = 0;
    for (int b = 0; b < layout->batch_count; b++)
        length += self->elements->batches[b].count > 0 ? layout->batches[b].length : 0;
    TRY(ALLOCATE_IN_PARALLEL(builder->namings, length));
    TRY(ALLOCATE(builder->batches, layout->batch_count));
    TRY(segments_of_cells(self->elements, restriction_entries(self), &builder->segments));
    uint8_t *namings = builder->namings;
    for (int b = 0; b < layout->batch_count; b++) {
        const int64_t count = self->elements->batches[b].count;
        if (count == 0)
            continue;
        builder->batches[b].namings = namings;
        namings += layout->batches[b].length;
        buffer_free(&self->tables[b]);
        TRY(buffer_create(&self->tables[b], count * restriction_entries(self), sizeof(uint32_t)));
        TRY(buffer_open(&self->tables[b], ACCESS_WRITE, layout_host_node(layout, b),
                        (void **)&builder->batches[b].table));
    }
    return ELSTAR_OK;
}

static void name_scalar(uint8_t *naming)
{
    uint8_t old = RELAXED_LOAD(naming);
    if (old != UNNAMED || !RELAXED_REPLACE(naming, &old, NAMED_ONCE))
        RELAXED_STORE(naming, NAMED_OFTEN);
}

static void widen_rim(elstar_restriction *self, int b, int32_t count)
{
    const int64_t rounded =
        MIN(self->elements->batches[b].count, divide_up(count, MOST_LANES) * MOST_LANES);
    self->batches[b].rim_count = MAX(self->batches[b].rim_count, (int32_t)rounded);
}

/* ---- Entries that alone name their scalars ---- */

/* A segment's elements are whole groups of lanes, so their entries lie together. */
static elstar_status mark_sole_entries(void *data, struct segment own)
{
    const struct builder *builder = data;
    const int64_t entries = restriction_entries(builder->restriction);
    uint32_t *entry = builder->batches[own.batch].table;
    const uint8_t *namings = builder->batches[own.batch].namings;
    for (int64_t i = own.begin * entries; i < own.end * entries; i++)
        entry[i] |= namings[entry[i] & ELSTAR_ENTRY_OFFSET] == NAMED_ONCE ? ELSTAR_ENTRY_SOLE : 0;
    return ELSTAR_OK;
}

static elstar_status find_sole_entries(struct builder *builder)
{
    elstar_restriction *self = builder->restriction;
    const elstar_layout *layout = self->layout;
    const bool whole_nodes = self->table == TABLE_PER_NODE &&
                             self->components == layout->components &&
                             layout_inner_component_stride(layout) == 1;
    const int step = whole_nodes ? layout->components : 1;
    for (int b = 0; b < layout->batch_count; b++) {
        const uint8_t *namings = builder->batches[b].namings;
        const int64_t end = (int64_t)layout->batches[b].first_shared * layout->components;
        int64_t prefix = 0;
        while (namings && prefix < end && namings[prefix] == NAMED_ONCE)
            prefix += step;
        self->batches[b].sole_prefix = prefix;
    }
    return segments_run(&builder->segments, mark_sole_entries, builder);
}

/* ---- Constraints ---- */

static bool is_constrained(const struct builder *builder, int64_t node, int component)
{
    const elstar_layout *layout = builder->restriction->layout;
    return builder->given->constrained &&
           builder->given
               ->constrained[node * layout->node_stride + component * layout->component_stride];
}

struct comparison {
    const struct builder *builder;
    bool differ;
};

static elstar_status compare_components(void *data, struct stretch nodes)
{
    struct comparison *comparison = data;
    const struct builder *builder = comparison->builder;
    const int first = builder->given->first_component;
    bool differ = false;
    for (int c = first + 1; c < first + builder->restriction->components; c++)
        for (int64_t node = nodes.begin; node < nodes.end; node++)
            differ |= is_constrained(builder, node, c) != is_constrained(builder, node, first);
    if (differ)
        RELAXED_STORE(&comparison->differ, true);
    return ELSTAR_OK;
}

static bool constrains_whole_nodes(const struct builder *builder)
{
    const elstar_restriction *self = builder->restriction;
    struct comparison comparison = {.builder = builder};
    if (builder->given->constrained && self->components > 1)
        parallel_for(self->layout->node_count, LIGHT_GRAIN, compare_components, &comparison);
    return !comparison.differ;
}

struct constraints {
    const uint8_t *given;
    struct segments segments;
    struct scalar_list {
        int64_t count, capacity;
        uint32_t *items;
    } * lists; /* [segment] */
};

static void constraints_clear(struct constraints *found)
{
    for (int64_t s = 0; found->lists && s < found->segments.count; s++)
        free(found->lists[s].items);
    free(found->lists);
    segments_clear(&found->segments);
}

static elstar_status find_constrained(void *data, struct segment part, const int64_t *entries)
{
    const struct constraints *found = data;
    struct scalar_list *list = &found->lists[part.number];
    for (int64_t i = part.begin; i < part.end; i++)
        if (found->given[entries[i - part.begin]]) {
            TRY(RESERVE(list->items, list->capacity, list->count + 1));
            list->items[list->count++] = (uint32_t)i;
        }
    return ELSTAR_OK;
}

static elstar_status list_constrained(elstar_restriction *self, const uint8_t *constrained)
{
    __attribute__((cleanup(constraints_clear))) struct constraints found = {.given = constrained};
    TRY(segments_of_scalars(self->layout, false, &found.segments));
    TRY(ALLOCATE(found.lists, found.segments.count));
    TRY(segments_run_entries(&found.segments, self->layout, find_constrained, &found));
    for (int64_t s = 0, capacity = 0; s < found.segments.count; s++) {
        const struct scalar_list *list = &found.lists[s];
        struct restriction_batch *batch = &self->batches[found.segments.items[s].batch];
        if (list->count == 0)
            continue;
        capacity = batch->constrained ? capacity : 0;
        TRY(RESERVE(batch->constrained, capacity, batch->constrained_count + list->count));
        memcpy(batch->constrained + batch->constrained_count, list->items,
               (size_t)list->count * sizeof *list->items);
        batch->constrained_count += list->count;
    }
    return ELSTAR_OK;
}

/* ---- From the caller's numbers to a batch's ---- */

/* A batch's first segment also takes all its shared nodes. */
static elstar_status index_nodes(void *data, struct segment own)
{
    const struct builder *builder = data;
    const struct layout_batch *batch = &builder->restriction->layout->batches[own.batch];
    for (int64_t i = own.begin; i < MIN(own.end, batch->first_shared); i++)
        builder->local[index_list_get(&batch->nodes, i)] = (int32_t)i + 1;
    for (int64_t i = batch->first_shared; own.begin == 0 && i < batch->node_count; i++)
        TRY(table_add(&builder->batches[own.batch].shared, index_list_get(&batch->nodes, i), i));
    return ELSTAR_OK;
}

static elstar_status index_batches(struct builder *builder)
{
    const elstar_layout *layout = builder->restriction->layout;
    if (layout->in_callers_order)
        return ELSTAR_OK;
    SCOPED_SEGMENTS struct segments segments = {0};
    for (int b = 0; b < layout->batch_count; b++)
        if (builder->batches[b].table)
            TRY(segments_add(&segments, b, layout->batches[b].node_count, 1));
    TRY(ALLOCATE_IN_PARALLEL(builder->local, layout->node_count));
    return segments_run(&segments, index_nodes, builder);
}

static elstar_status refuse_node(const struct builder *builder, int64_t element, int64_t node)
{
    const int64_t node_count = builder->restriction->layout->node_count;
    if (node < 0 || node >= node_count)
        return FAIL(ELSTAR_ERROR_ARGUMENT,
                    "restriction: element %" PRId64 " has the node %" PRId64
                    ", which is out of range; the layout has %" PRId64 " nodes",
                    element, node, node_count);
    return FAIL(ELSTAR_ERROR_ARGUMENT,
                "restriction: element %" PRId64 " has the node %" PRId64
                ", which the layout does not list for its cell",
                element, node);
}

/* Fills locals[] with the batch's numbers of an element's nodes, each raised by `shift`. */
static elstar_status find_locals(const struct builder *builder, int b, int64_t element,
                                 const int64_t *nodes, int64_t shift, int32_t *restrict locals)
{
    const elstar_layout *layout = builder->restriction->layout;
    const struct layout_batch *batch = &layout->batches[b];
    for (int i = 0; i < builder->restriction->nodes; i++) {
        if (nodes[i] < 0 || nodes[i] >= layout->node_count - shift)
            return refuse_node(builder, element, nodes[i] < 0 ? nodes[i] : nodes[i] + shift);
        const int64_t node = nodes[i] + shift;
        locals[i] = builder->local ? builder->local[node] - 1 : (int32_t)node;
        if (locals[i] >= 0 &&
            (layout->batch_count == 1 ||
             (locals[i] < batch->first_shared && index_list_get(&batch->nodes, locals[i]) == node)))
            continue;
        const table_entry *shared = table_find(&builder->batches[b].shared, node);
        if (!shared)
            return refuse_node(builder, element, node);
        locals[i] = (int32_t)shared->value;
    }
    return ELSTAR_OK;
}

/* ---- Tables from the caller's numbers ---- */

/* For one element at a time. */
struct workspace {
    int64_t *nodes;
    int32_t *locals;
    int hash_bits;
    uint64_t *seen; /* an open hash table of the element's number plus 1, above a scalar's */
};

static void workspace_clear(struct workspace *room)
{
    free(room->nodes);
    free(room->locals);
    free(room->seen);
}

static elstar_status workspace_create(const struct builder *builder, struct workspace *room)
{
    enum { SLOTS_PER_ENTRY = 8 };
    const int64_t entries = restriction_entries(builder->restriction);
    TRY(ALLOCATE(room->nodes, builder->restriction->nodes));
    TRY(ALLOCATE(room->locals, builder->restriction->nodes));
    while (INT64_C(1) << room->hash_bits < entries * SLOTS_PER_ENTRY)
        room->hash_bits++;
    return builder->lists->distinct ? ELSTAR_OK
                                    : ALLOCATE(room->seen, INT64_C(1) << room->hash_bits);
}

static bool is_repeat(const struct workspace *room, int32_t e, uint32_t scalar)
{
    const uint64_t stamp = (uint64_t)e + 1, key = stamp << 32 | scalar;
    uint64_t slot = scalar * UINT64_C(0x9e3779b97f4a7c15) >> (64 - room->hash_bits);
    while (room->seen[slot] >> 32 == stamp && room->seen[slot] != key)
        slot = (slot + 1) & ((UINT64_C(1) << room->hash_bits) - 1);
    const bool was_seen = room->seen[slot] == key;
    room->seen[slot] = key;
    return was_seen;
}

/* The entries of element `e` of batch `b` for one component, or for all if they share them. */
static elstar_status fill_entries(const struct builder *builder, int b, int32_t e, int set,
                                  const struct workspace *room, struct elstar_element_view view,
                                  struct findings *found)
{
    const elstar_restriction *self = builder->restriction;
    const elstar_restriction_options *given = builder->given;
    const elstar_layout *layout = self->layout;
    const int64_t element = self->elements->cells[self->elements->batches[b].first + e];
    const int64_t *nodes = node_lists_get(builder->lists, element, room->nodes);
    const int64_t shift = set * given->component_stride, stride = layout_inner_node_stride(layout);
    const int count = self->nodes;
    const int component = given->first_component + (given->component_stride ? 0 : set);
    const int64_t first_scalar = component * layout_inner_component_stride(layout);
    uint32_t *entries = builder->batches[b].table + view.first + view.stride * set * count;
    uint8_t *namings = builder->batches[b].namings;
    const int32_t *locals = room->locals;
    int32_t highest = 0;
    TRY(find_locals(builder, b, element, nodes, shift, room->locals));
    for (int i = 0; i < count; i++) {
        const uint32_t scalar = (uint32_t)(first_scalar + locals[i] * stride);
        entries[i * view.stride] = scalar;
        name_scalar(&namings[scalar]);
        highest = MAX(highest, locals[i]);
    }
    for (int i = 0; room->seen && i < count && !found->has_repeats; i++)
        found->has_repeats = is_repeat(room, e, entries[i * view.stride]);
    for (int i = 0; given->constrained && i < count; i++)
        if (is_constrained(builder, nodes[i] + shift, component))
            entries[i * view.stride] |= ELSTAR_ENTRY_CONSTRAINED;
    for (int i = 0; given->negated && i < count; i++)
        if (given->negated[element * count + i]) {
            entries[i * view.stride] |= ELSTAR_ENTRY_NEGATED;
            found->oriented = true;
        }
    if (highest >= layout->batches[b].first_shared)
        found->rim_count = e + 1;
    return ELSTAR_OK;
}

static elstar_status fill_segment(void *data, struct segment own)
{
    const struct builder *builder = data;
    const elstar_restriction *self = builder->restriction;
    const struct elements elements =
        partition_elements(self->elements, own.batch, self->layout->precision);
    const int entries = restriction_entries(self);
    struct findings found = {0};
    __attribute__((cleanup(workspace_clear))) struct workspace room = {0};
    TRY(workspace_create(builder, &room));
    for (int32_t e = (int32_t)own.begin; e < own.end; e++)
        for (int set = 0; set * self->nodes < entries; set++)
            TRY(fill_entries(builder, own.batch, e, set, &room,
                             elstar_element(e, entries, elements.count, elements.lanes), &found));
    builder->findings[own.number] = found;
    return ELSTAR_OK;
}

static elstar_status fill_tables(struct builder *builder)
{
    elstar_restriction *self = builder->restriction;
    TRY(index_batches(builder));
    TRY(ALLOCATE(builder->findings, builder->segments.count));
    TRY(segments_run(&builder->segments, fill_segment, builder));
    for (int64_t s = 0; s < builder->segments.count; s++) {
        self->has_repeats |= builder->findings[s].has_repeats;
        self->oriented |= builder->findings[s].oriented;
        widen_rim(self, builder->segments.items[s].batch, builder->findings[s].rim_count);
    }
    return find_sole_entries(builder);
}

/* ---- Tables that differ from others only in their constraints and their lanes ---- */

static elstar_status copy_segment(void *data, struct segment own)
{
    const struct builder *builder = data;
    const elstar_restriction *self = builder->restriction;
    const struct batch_builder batch = builder->batches[own.batch];
    const struct elements new =
        partition_elements(self->elements, own.batch, self->layout->precision),
                          old = partition_elements(self->elements, own.batch,
                                                   builder->like->layout->precision);
    const int entries = restriction_entries(self);
    for (int32_t e = (int32_t)own.begin; e < own.end; e++) {
        const struct elstar_element_view from = elstar_element(e, entries, old.count, old.lanes),
                                         to = elstar_element(e, entries, new.count, new.lanes);
        for (int64_t i = 0; i < entries; i++) {
            const uint32_t entry = batch.model[from.first + i * from.stride];
            batch.table[to.first + i * to.stride] =
                (entry & ~ELSTAR_ENTRY_CONSTRAINED) |
                (batch.namings[entry & ELSTAR_ENTRY_OFFSET] ? ELSTAR_ENTRY_CONSTRAINED : 0);
        }
    }
    return ELSTAR_OK;
}

static elstar_status copy_tables(struct builder *builder)
{
    elstar_restriction *self = builder->restriction;
    const elstar_restriction *like = builder->like;
    self->has_repeats = like->has_repeats;
    self->oriented = like->oriented;
    for (int b = 0; b < self->layout->batch_count; b++) {
        struct restriction_batch *own = &self->batches[b];
        if (!builder->batches[b].table)
            continue;
        own->rim_count = like->batches[b].rim_count;
        own->sole_prefix = like->batches[b].sole_prefix;
        for (int64_t i = 0; i < own->constrained_count; i++)
            builder->batches[b].namings[own->constrained[i]] = 1;
        TRY(buffer_open(&like->tables[b], ACCESS_READ, layout_host_node(self->layout, b),
                        (void **)&builder->batches[b].model));
    }
    return segments_run(&builder->segments, copy_segment, builder);
}

elstar_status restriction_build_tables(elstar_restriction *restriction,
                                       const elstar_restriction_options *given,
                                       const struct node_lists *lists,
                                       const elstar_restriction *like)
{
    SCOPED_BUILDER struct builder builder = {
        .restriction = restriction, .given = given, .lists = lists, .like = like};
    restriction->table = given->component_stride || !constrains_whole_nodes(&builder)
                             ? TABLE_PER_SCALAR
                             : TABLE_PER_NODE;
    if (given->constrained)
        TRY(list_constrained(restriction, given->constrained));
    TRY(open_tables(&builder));
    return like && like->table == restriction->table ? copy_tables(&builder)
                                                     : fill_tables(&builder);
}

/* ---- Tables that repeat another's elements ---- */

/* A subset has its elements in the order of their parents. */
static elstar_status repeat_table(const struct builder *builder, int b)
{
    elstar_restriction *self = builder->restriction;
    const elstar_restriction *original = self->original;
    const elstar_partition *subset = self->elements, *cells = original->elements;
    const struct elements own = partition_elements(subset, b, self->layout->precision);
    const int entries = restriction_entries(self);
    SCOPED uint32_t *targets = NULL;
    TRY(restriction_expand(original, b, ELSTAR_ENTRY_CONSTRAINED | ELSTAR_ENTRY_NEGATED, &targets));
    int32_t rim_count = 0;
    for (int32_t e = 0; e < own.count; e++) {
        const int32_t parent = (int32_t)(subset->parent_places[subset->batches[b].first + e] -
                                         cells->batches[b].first);
        const struct elstar_element_view from =
                                             elstar_element(parent, self->nodes * self->components,
                                                            cells->batches[b].count, own.lanes),
                                         to = elstar_element(e, entries, own.count, own.lanes);
        for (int64_t i = 0; i < entries; i++) {
            const uint32_t entry = targets[from.first + i * from.stride];
            builder->batches[b].table[to.first + i * to.stride] = entry;
            name_scalar(&builder->batches[b].namings[entry & ELSTAR_ENTRY_OFFSET]);
        }
        rim_count = parent < original->batches[b].rim_count ? e + 1 : rim_count;
    }
    widen_rim(self, b, rim_count);
    return ELSTAR_OK;
}

elstar_status restriction_repeat_tables(elstar_restriction *repeated)
{
    for (int b = 0; b < repeated->layout->batch_count; b++) {
        const struct restriction_batch *from = &repeated->original->batches[b];
        struct restriction_batch *own = &repeated->batches[b];
        if (from->constrained_count > own->constrained_count) {
            TRY(ALLOCATE(own->constrained, from->constrained_count));
            memcpy(own->constrained, from->constrained,
                   (size_t)from->constrained_count * sizeof *own->constrained);
            own->constrained_count = from->constrained_count;
        }
        REQUIRE(repeated->layout->batches[b].length <= ELSTAR_ENTRY_OFFSET,
                "restriction: at points, a batch may have 2^29 entries; ask for more batches");
    }
    SCOPED_BUILDER struct builder builder = {.restriction = repeated};
    TRY(open_tables(&builder));
    for (int b = 0; b < repeated->layout->batch_count; b++)
        if (builder.batches[b].table)
            TRY(repeat_table(&builder, b));
    TRY(find_sole_entries(&builder));
    repeated->generation = layout_generation(repeated->layout);
    return ELSTAR_OK;
}
