/* Flags that name groups, as the terms of an integral. */
#include "common/terms.h"

#include "common/program.h"

#include <stdlib.h>

/* Up to so many conditions have a term each, with their expressions in its kernels. */
enum { FEW_CONDITIONS = 8 };

void conditions_destroy(conditions *given)
{
    for (int i = 0; i < given->count; i++) {
        free(given->items[i].group);
        for (int v = 0; v < CONDITION_VALUES; v++)
            expression_destroy(given->items[i].values[v]);
    }
    free(given->items);
}

const char **conditions_groups(const conditions *given)
{
    const char **groups = allocate(given->count, sizeof *groups);
    for (int i = 0; i < given->count; i++)
        groups[i] = given->items[i].group;
    return groups;
}

void conditions_check(const conditions *given, elstar_status status)
{
    if (status != ELSTAR_OK)
        fail("%s: %s", given->flags, elstar_error_message());
}

static elstar_region_info describe(const elstar_region *region)
{
    elstar_region_info info = {.size = sizeof info};
    check(elstar_region_describe(region, &info));
    return info;
}

elstar_region_info term_describe(const term *part)
{
    return describe(part->region);
}

/* For free(). */
static int *find_holders(const elstar_region *block)
{
    int *holders = allocate(describe(block).element_count, sizeof *holders);
    check(elstar_region_element_groups(block, holders));
    return holders;
}

int64_t *conditions_count_elements(const conditions *given, elstar_space *space)
{
    const char **groups = conditions_groups(given);
    elstar_region *region = NULL;
    conditions_check(given, elstar_region_create(
                                space,
                                ELSTAR_OPTIONS(elstar_region_options, .boundary = given->on_sides,
                                               .groups = groups, .group_count = given->count,
                                               .repeated = given->add_up),
                                &region));
    const elstar_region_info info = describe(region);
    double *sums = allocate(given->count, sizeof *sums);
    for (int b = 0; b < info.block_count; b++) {
        int *holders = find_holders(info.blocks[b]);
        const int64_t element_count = describe(info.blocks[b]).element_count;
        for (int64_t element = 0; element < element_count; element++)
            sums[holders[element]]++;
        free(holders);
    }
    ranks_reduce(ELSTAR_REDUCE_SUM, given->count, sums);
    int64_t *counts = allocate(given->count, sizeof *counts);
    for (int i = 0; i < given->count; i++)
        counts[i] = (int64_t)sums[i];
    free(sums);
    elstar_region_destroy(region);
    free((void *)groups);
    return counts;
}

static elstar_region *create_region(const term *part, elstar_space *space)
{
    const conditions *given = part->given;
    const char **groups = conditions_groups(given);
    const int end = part->first + part->count;
    const elstar_region_options options = {.size = sizeof options,
                                           .boundary = given->on_sides,
                                           .group = part->count == 1 ? groups[part->first] : NULL,
                                           .groups = &groups[part->first],
                                           .group_count = part->count == 1 ? 0 : part->count,
                                           .excluded = &groups[end],
                                           .excluded_count = given->add_up ? 0 : given->count - end,
                                           .repeated = given->add_up,
                                           .points = part->where.rule.points,
                                           .exactness = part->where.rule.exactness};
    elstar_region *region = NULL;
    conditions_check(given, elstar_region_create(space, &options, &region));
    free((void *)groups);
    return region;
}

static void destroy_wholes(term *part)
{
    elstar_region_destroy(part->wholes[0]);
    elstar_region_destroy(part->wholes[1]);
}

/* One term for each shape. */
static void add_blocks(terms *all, term next)
{
    next.wholes[0] = create_region(&next, next.where.space);
    if (next.where.precise != next.where.space)
        next.wholes[1] = create_region(&next, next.where.precise);
    const elstar_region_info info = describe(next.wholes[0]);
    const elstar_region_info precise = next.wholes[1] ? describe(next.wholes[1]) : info;
    if (info.total_element_count == 0) {
        destroy_wholes(&next);
        return;
    }
    all->items = reallocate(all->items, all->count + info.block_count, sizeof *all->items);
    for (int b = 0; b < info.block_count; b++) {
        next.region = info.blocks[b];
        next.precise = precise.blocks[b];
        next.holders = next.count > 1 ? find_holders(next.region) : NULL;
        all->items[all->count++] = next;
        next.wholes[0] = next.wholes[1] = NULL;
    }
}

void terms_add(terms *all, const site *where, const conditions *given)
{
    const int together = given->count > FEW_CONDITIONS ? given->count : 1;
    for (int first = 0; first < given->count; first += together)
        add_blocks(all, (term){.where = *where, .given = given, .first = first, .count = together});
}

void terms_destroy(terms *all)
{
    for (int i = 0; i < all->count; i++) {
        destroy_wholes(&all->items[i]);
        free(all->items[i].holders);
    }
    free(all->items);
}
