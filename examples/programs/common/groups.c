/* A mesh's groups of cells and of sides, by the names and numbers that flags give them. */
#include "common/groups.h"

#include "common/program.h"

#include <stdlib.h>
#include <string.h>

/* Each group has one for its number, and one for its name. A name hides a number. */
typedef struct group_entry {
    bool on_sides, is_number;
    char *text;
    const char *name; /* of the group; may be NULL */
    int group;
} group_entry;

static int compare_texts(const void *first, const void *second)
{
    const group_entry *a = first, *b = second;
    return a->on_sides != b->on_sides ? a->on_sides - b->on_sides : strcmp(a->text, b->text);
}

static int compare_entries(const void *first, const void *second)
{
    const group_entry *a = first, *b = second;
    const int order = compare_texts(a, b);
    return order                          ? order
           : a->is_number != b->is_number ? a->is_number - b->is_number
                                          : a->group - b->group;
}

static const group_entry *find(const group_table *table, const char *text, bool on_sides)
{
    const group_entry key = {.on_sides = on_sides, .text = (char *)text};
    const group_entry *found =
        bsearch(&key, table->entries, (size_t)table->count, sizeof key, compare_texts);
    while (found && found > table->entries && compare_texts(found - 1, &key) == 0)
        found--;
    return found;
}

group_table groups_list(const elstar_mesh *mesh)
{
    elstar_mesh_info info = {.size = sizeof info};
    check(elstar_mesh_describe(mesh, &info));
    group_table table = {.entries = allocate(2 * info.group_count, sizeof(group_entry)),
                         .sides = allocate(info.group_count, sizeof(char *))};
    for (int g = 0; g < info.group_count; g++) {
        elstar_group_info own = {.size = sizeof own};
        check(elstar_mesh_describe_group(mesh, g, &own));
        if (own.dimension < info.dimension - 1)
            continue;
        const bool on_sides = own.dimension < info.dimension;
        table.entries[table.count++] =
            (group_entry){on_sides, true, format_text("%d", own.number), own.name, g};
        if (own.name)
            table.entries[table.count++] =
                (group_entry){on_sides, false, format_text("%s", own.name), own.name, g};
        table.sides[g] = on_sides ? table.entries[table.count - 1].text : NULL;
    }
    qsort(table.entries, (size_t)table.count, sizeof(group_entry), compare_entries);
    for (int g = 0; g < info.group_count; g++)
        if (table.sides[g] && find(&table, table.sides[g], true)->group == g)
            table.sides[table.side_count++] = table.sides[g];
    return table;
}

void groups_destroy(group_table *table)
{
    for (int i = 0; i < table->count; i++)
        free(table->entries[i].text);
    free(table->entries);
    free((void *)table->sides);
}

/* A name that several groups share stands for all of them, so it is not the same as a number. */
int groups_find(const group_table *table, const char *group, bool on_sides)
{
    const group_entry *found = find(table, group, on_sides), *end = table->entries + table->count;
    const group_entry *named = found && found->name ? find(table, found->name, on_sides) : NULL;
    if (named && (named + 1 == end || named[1].is_number || compare_texts(named, named + 1) != 0))
        found = named;
    return found ? (int)(found - table->entries) : -1;
}

elstar_status groups_count_elements(elstar_space *space, const elstar_region_options *options,
                                    int64_t *counts)
{
    if (options->group_count == 0)
        return ELSTAR_OK;
    elstar_region *region = NULL;
    const elstar_status status = elstar_region_create(space, options, &region);
    if (status != ELSTAR_OK)
        return status;
    elstar_region_info all = {.size = sizeof all}, block = all;
    check(elstar_region_describe(region, &all));
    double *sums = allocate(options->group_count, sizeof *sums);
    for (int b = 0; b < all.block_count; b++) {
        check(elstar_region_describe(all.blocks[b], &block));
        int *holders = allocate(block.element_count, sizeof *holders);
        check(elstar_region_element_groups(all.blocks[b], holders));
        for (int64_t element = 0; element < block.element_count; element++)
            sums[holders[element]]++;
        free(holders);
    }
    ranks_reduce(ELSTAR_REDUCE_SUM, options->group_count, sums);
    for (int i = 0; i < options->group_count; i++)
        counts[i] = (int64_t)sums[i];
    free(sums);
    elstar_region_destroy(region);
    return ELSTAR_OK;
}
