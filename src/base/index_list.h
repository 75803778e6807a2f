/* Arrays of 64-bit indices that take 32 bits each where their bound allows. */
#ifndef ELSTAR_BASE_INDEX_LIST_H
#define ELSTAR_BASE_INDEX_LIST_H

#include "base/memory.h"

struct index_list {
    uint32_t *low;
    uint32_t *high; /* NULL if the lower halves suffice */
};

static inline void index_list_clear(struct index_list *list)
{
    free(list->low);
    free(list->high);
}

/* For indices from 0 to below `bound`. The caller clears the list, also on failure. */
static inline elstar_status index_list_create(int64_t count, int64_t bound, struct index_list *list)
{
    *list = (struct index_list){0};
    TRY(ALLOCATE(list->low, count));
    if (bound - 1 > UINT32_MAX)
        TRY(ALLOCATE(list->high, count));
    return ELSTAR_OK;
}

/* Makes room for `wanted` indices, and keeps the first `count`. */
static inline elstar_status index_list_extend(struct index_list *list, int64_t count,
                                              int64_t wanted)
{
    if (wanted <= count)
        return ELSTAR_OK;
    int64_t low_capacity = 0, high_capacity = 0; /* so that no more than is wanted is taken */
    TRY(RESERVE(list->low, low_capacity, wanted));
    return list->high ? RESERVE(list->high, high_capacity, wanted) : ELSTAR_OK;
}

static inline int64_t index_list_get(const struct index_list *list, int64_t i)
{
    return list->high ? (int64_t)((uint64_t)list->high[i] << 32U | list->low[i]) : list->low[i];
}

static inline void index_list_set(struct index_list *list, int64_t i, int64_t index)
{
    list->low[i] = (uint32_t)index;
    if (list->high)
        list->high[i] = (uint32_t)((uint64_t)index >> 32U);
}

static inline bool index_lists_equal(const struct index_list *a, const struct index_list *b,
                                     int64_t count)
{
    for (int64_t i = 0; a->low != b->low && i < count; i++)
        if (index_list_get(a, i) != index_list_get(b, i))
            return false;
    return true;
}

#endif
