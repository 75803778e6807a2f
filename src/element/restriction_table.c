/* Builds a restriction's tables, from the caller's node numbers or from another's tables. */
#include <inttypes.h>
#include <string.h>

#include "element/restriction.h"

struct builder {
    elstar_restriction *restriction;
    const elstar_restriction_options *given; /* NULL for a repeated restriction */
    int32_t *local; /* for each of the caller's nodes, its number in the batch at hand plus 1 */
};

static bool is_constrained(const struct builder *builder, int64_t node, int component)
{
    const elstar_layout *layout = builder->restriction->layout;
    return builder->given->constrained &&
           builder->given
               ->constrained[node * layout->node_stride + component * layout->component_stride];
}

static bool constrains_whole_nodes(const struct builder *builder)
{
    const elstar_restriction *self = builder->restriction;
    const int first = builder->given->first_component;
    for (int c = 1; builder->given->constrained && c < self->components; c++)
        for (int64_t node = 0; node < self->layout->node_count; node++)
            if (is_constrained(builder, node, first + c) != is_constrained(builder, node, first))
                return false;
    return true;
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

/* `visits` has, for each scalar that an entry names, the latest element plus 1, negated if it was
 * not the only entry. */
static elstar_status fill_table(const struct builder *builder, int b, uint32_t *table,
                                int32_t *visits)
{
    elstar_restriction *self = builder->restriction;
    const elstar_restriction_options *given = builder->given;
    const elstar_layout *layout = self->layout;
    const struct elements elements = partition_elements(self->elements, b, layout->precision);
    const int sets = self->table == TABLE_PER_SCALAR ? self->components : 1;
    const int64_t node_stride = layout_inner_node_stride(layout);
    const int32_t first_shared = layout->batches[b].first_shared;
    int32_t rim_count = 0;
    bool has_repeats = false;
    for (int32_t e = 0; e < elements.count; e++) {
        const int64_t element = self->elements->cells[self->elements->batches[b].first + e];
        const int64_t *nodes = given->nodes + element * self->nodes;
        const uint8_t *negated = given->negated ? given->negated + element * self->nodes : NULL;
        const struct elstar_element_view view =
            elstar_element(e, sets * self->nodes, elements.count, elements.lanes);
        uint32_t *entry = table + view.first;
        for (int set = 0; set < sets; set++) {
            const int component = given->first_component + (given->component_stride ? 0 : set);
            const int64_t first_scalar = component * layout_inner_component_stride(layout);
            for (int i = 0; i < self->nodes; i++, entry += view.stride) {
                const int64_t node =
                    nodes[i] < 0 ? nodes[i] : nodes[i] + set * given->component_stride;
                const int64_t local = node < 0 || node >= layout->node_count ? -1
                                      : builder->local ? builder->local[node] - 1
                                                       : node;
                if (local < 0)
                    return refuse_node(builder, element, node);
                const int64_t scalar = first_scalar + local * node_stride;
                *entry = (uint32_t)scalar |
                         (is_constrained(builder, node, component) ? ELSTAR_ENTRY_CONSTRAINED : 0);
                if (negated && negated[i]) {
                    *entry |= ELSTAR_ENTRY_NEGATED;
                    self->oriented = true;
                }
                has_repeats |= abs(visits[scalar]) == e + 1;
                visits[scalar] = visits[scalar] ? -(e + 1) : e + 1;
                rim_count = local >= first_shared ? e + 1 : rim_count;
            }
        }
    }
    self->has_repeats |= has_repeats;
    self->batches[b].rim_count =
        (int32_t)MIN(elements.count, divide_up(rim_count, MOST_LANES) * MOST_LANES);
    return ELSTAR_OK;
}

/* A subset has its elements in the order of their parents. */
static elstar_status repeat_table(elstar_restriction *self, int b, uint32_t *table, int32_t *visits)
{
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
            int32_t *visit = &visits[entry & ELSTAR_ENTRY_OFFSET];
            table[to.first + i * to.stride] = entry;
            *visit = *visit ? -1 : 1;
        }
        rim_count = parent < original->batches[b].rim_count ? e + 1 : rim_count;
    }
    self->batches[b].rim_count =
        (int32_t)MIN(own.count, divide_up(rim_count, MOST_LANES) * MOST_LANES);
    return ELSTAR_OK;
}

static void mark_sole_entries(elstar_restriction *self, int b, uint32_t *table,
                              const int32_t *visits)
{
    const elstar_layout *layout = self->layout;
    const int64_t count = self->tables[b].bytes / (int64_t)sizeof *table;
    for (int64_t i = 0; i < count; i++)
        table[i] |= visits[table[i] & ELSTAR_ENTRY_OFFSET] > 0 ? ELSTAR_ENTRY_SOLE : 0;
    const bool whole_nodes = self->table == TABLE_PER_NODE &&
                             self->components == layout->components &&
                             layout_inner_component_stride(layout) == 1;
    const int64_t end = (int64_t)layout->batches[b].first_shared * layout->components;
    int64_t prefix = 0;
    while (prefix < end && visits[prefix] > 0)
        prefix += whole_nodes ? layout->components : 1;
    self->batches[b].sole_prefix = prefix;
}

static elstar_status build_table(const struct builder *builder, int b)
{
    elstar_restriction *self = builder->restriction;
    const int64_t entries = (int64_t)self->elements->batches[b].count * restriction_entries(self);
    const int node = layout_host_node(self->layout, b);
    SCOPED int32_t *visits = NULL;
    uint32_t *table = NULL;
    TRY(ALLOCATE(visits, self->layout->batches[b].length));
    buffer_free(&self->tables[b]);
    TRY(buffer_create(&self->tables[b], entries, sizeof *table));
    TRY(buffer_open(&self->tables[b], ACCESS_WRITE, node, (void **)&table));
    const elstar_status status = builder->given ? fill_table(builder, b, table, visits)
                                                : repeat_table(self, b, table, visits);
    if (status == ELSTAR_OK)
        mark_sole_entries(self, b, table, visits);
    buffer_close(&self->tables[b], node);
    return status;
}

static elstar_status list_constrained(const struct builder *builder, int b)
{
    const elstar_layout *layout = builder->restriction->layout;
    struct restriction_batch *batch = &builder->restriction->batches[b];
    int64_t capacity = 0;
    for (int64_t i = 0; i < layout->batches[b].length; i++)
        if (builder->given->constrained[layout_entry(layout, b, i)]) {
            TRY(RESERVE(batch->constrained, capacity, batch->constrained_count + 1));
            batch->constrained[batch->constrained_count++] = (uint32_t)i;
        }
    return ELSTAR_OK;
}

elstar_status restriction_build_tables(elstar_restriction *restriction,
                                       const elstar_restriction_options *given)
{
    const elstar_layout *layout = restriction->layout;
    SCOPED int32_t *local = NULL;
    if (!layout->in_callers_order)
        TRY(ALLOCATE(local, layout->node_count));
    const struct builder builder = {restriction, given, local};
    restriction->table = given->component_stride || !constrains_whole_nodes(&builder)
                             ? TABLE_PER_SCALAR
                             : TABLE_PER_NODE;
    for (int b = 0; b < layout->batch_count; b++) {
        const struct layout_batch *batch = &layout->batches[b];
        if (given->constrained)
            TRY(list_constrained(&builder, b));
        if (restriction->elements->batches[b].count == 0)
            continue;
        for (int32_t i = 0; local && i < batch->node_count; i++)
            local[index_list_get(&batch->nodes, i)] = i + 1;
        TRY(build_table(&builder, b));
        for (int32_t i = 0; local && b + 1 < layout->batch_count && i < batch->node_count; i++)
            local[index_list_get(&batch->nodes, i)] = 0;
    }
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
        if (repeated->elements->batches[b].count > 0)
            TRY(build_table(&(struct builder){.restriction = repeated}, b));
    }
    repeated->generation = layout_generation(repeated->layout);
    return ELSTAR_OK;
}

elstar_status restriction_expand(const elstar_restriction *restriction, int batch, uint32_t flags,
                                 uint32_t **targets)
{
    const elstar_layout *layout = restriction->layout;
    const struct elements elements =
        partition_elements(restriction->elements, batch, layout->precision);
    const int64_t count = (int64_t)elements.count * restriction->nodes * restriction->components;
    TRY(ALLOCATE(*targets, count));
    if (restriction->table == TABLE_NONE || count == 0) {
        for (int64_t i = 0; i < count; i++)
            (*targets)[i] = (uint32_t)i;
        return ELSTAR_OK;
    }
    const uint32_t *table = NULL;
    const int node = layout_host_node(layout, batch);
    TRY(buffer_open(&restriction->tables[batch], ACCESS_READ, node, (void **)&table));
    const int per_entry = restriction->table == TABLE_PER_NODE ? restriction->components : 1;
    const int64_t entries = restriction_entries(restriction);
    uint32_t *target = *targets;
    for (int64_t start = 0; start < elements.count; start += elements.lanes)
        for (int c = 0; c < per_entry; c++)
            for (int64_t i = 0; i < entries * MIN(elements.lanes, elements.count - start); i++)
                *target++ = (table[start * entries + i] & (ELSTAR_ENTRY_OFFSET | flags)) +
                            (uint32_t)(c * layout_inner_component_stride(layout));
    buffer_close(&restriction->tables[batch], node);
    return ELSTAR_OK;
}
