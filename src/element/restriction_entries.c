/* Reads a restriction's tables back on the host. */
#include "base/parallel.h"
#include "element/restriction.h"

/* A batch's table, as the scalars of its element array see it. */
struct reader {
    const uint32_t *table;
    struct elements elements;
    int64_t entries; /* of an element */
    int per_entry;   /* components */
    uint32_t component_stride, kept_bits;
    void *result;
};

/* Opens the table, and gives `function` stretches of whole groups of lanes. */
static elstar_status read_table(const elstar_restriction *restriction, int batch, uint32_t flags,
                                stretch_function function, void *result)
{
    const elstar_layout *layout = restriction->layout;
    const int node = layout_host_node(layout, batch);
    struct reader reader = {
        .elements = partition_elements(restriction->elements, batch, layout->precision),
        .entries = restriction_entries(restriction),
        .per_entry = restriction->table == TABLE_PER_NODE ? restriction->components : 1,
        .component_stride = (uint32_t)layout_inner_component_stride(layout),
        .kept_bits = ELSTAR_ENTRY_OFFSET | flags,
        .result = result};
    const int64_t grain =
        divide_up(LIGHT_GRAIN, reader.entries * reader.per_entry * MOST_LANES) * MOST_LANES;
    if (reader.elements.count == 0)
        return ELSTAR_OK;
    TRY(buffer_open(&restriction->tables[batch], ACCESS_READ, node, (void **)&reader.table));
    const elstar_status status = parallel_for(reader.elements.count, grain, function, &reader);
    buffer_close(&restriction->tables[batch], node);
    return status;
}

static elstar_status expand_stretch(void *data, struct stretch stretch)
{
    const struct reader reader = *(const struct reader *)data;
    uint32_t *target =
        (uint32_t *)reader.result + stretch.begin * reader.entries * reader.per_entry;
    for (int64_t start = stretch.begin; start < stretch.end; start += reader.elements.lanes) {
        const uint32_t *group = reader.table + start * reader.entries;
        const int64_t count = reader.entries * MIN(reader.elements.lanes, stretch.end - start);
        for (uint32_t c = 0; c < (uint32_t)reader.per_entry; c++)
            for (int64_t i = 0; i < count; i++)
                *target++ = (group[i] & reader.kept_bits) + c * reader.component_stride;
    }
    return ELSTAR_OK;
}

elstar_status restriction_expand(const elstar_restriction *restriction, int batch, uint32_t flags,
                                 uint32_t **targets)
{
    const int64_t count = restriction->element_layout->batches[batch].length;
    TRY(ALLOCATE_UNSET(*targets, count));
    if (restriction->table != TABLE_NONE)
        return read_table(restriction, batch, flags, expand_stretch, *targets);
    for (int64_t i = 0; i < count; i++)
        (*targets)[i] = (uint32_t)i;
    return ELSTAR_OK;
}

/* Whole numbers add up alike in any order. */
static void add_one_among_threads(void *values, int64_t i, bool single)
{
    if (single) {
        float *place = (float *)values + i, old = 0, new = 0;
        __atomic_load(place, &old, __ATOMIC_RELAXED);
        do
            new = old + 1;
        while (!__atomic_compare_exchange(place, &old, &new, false, __ATOMIC_RELAXED,
                                          __ATOMIC_RELAXED));
    } else {
        double *place = (double *)values + i, old = 0, new = 0;
        __atomic_load(place, &old, __ATOMIC_RELAXED);
        do
            new = old + 1;
        while (!__atomic_compare_exchange(place, &old, &new, false, __ATOMIC_RELAXED,
                                          __ATOMIC_RELAXED));
    }
}

static elstar_status count_stretch(void *data, struct stretch stretch)
{
    const struct reader reader = *(const struct reader *)data;
    const bool single = reader.elements.precision == ELSTAR_SINGLE;
    enum { AHEAD = 32 }; /* else each atomic would wait for memory in turn */
    const int64_t end = stretch.end * reader.entries;
    for (int64_t i = stretch.begin * reader.entries; i < end; i++) {
        const uint32_t soon = reader.table[MIN(i + AHEAD, end - 1)] & reader.kept_bits;
        __builtin_prefetch((char *)reader.result + soon * scalar_bytes(reader.elements.precision),
                           1);
        for (uint32_t c = 0; c < (uint32_t)reader.per_entry; c++) {
            const int64_t scalar =
                (reader.table[i] & reader.kept_bits) + c * reader.component_stride;
            if (reader.table[i] & ELSTAR_ENTRY_SOLE)
                elstar_store(reader.result, scalar, elstar_load(reader.result, scalar, single) + 1,
                             single);
            else
                add_one_among_threads(reader.result, scalar, single);
        }
    }
    return ELSTAR_OK;
}

elstar_status restriction_count_entries(const elstar_restriction *restriction, int batch,
                                        void *counts)
{
    const bool single = restriction->layout->precision == ELSTAR_SINGLE;
    if (restriction->table != TABLE_NONE)
        return read_table(restriction, batch, 0, count_stretch, counts);
    for (int64_t i = 0; i < restriction->element_layout->batches[batch].length; i++)
        elstar_store(counts, i, elstar_load(counts, i, single) + 1, single);
    return ELSTAR_OK;
}
