/* Flags that name groups of the mesh, with their expressions. */
#include "common/conditions.h"

#include "common/groups.h"
#include "common/program.h"

#include <stdlib.h>

static void clear(condition *item)
{
    free(item->group);
    for (int v = 0; v < item->count; v++)
        expression_destroy(item->values[v]);
}

conditions conditions_with_default(const char *flag, const char *text)
{
    conditions made = {.flags = flag};
    condition *item = conditions_add(&made, flag, NULL);
    item->values[item->count++] = expression_parse(flag, text);
    made.is_default = true;
    return made;
}

void conditions_destroy(conditions *given)
{
    for (int i = 0; i < given->count; i++)
        clear(&given->items[i]);
    free(given->items);
}

condition *conditions_add(conditions *given, const char *flag, char *group)
{
    const bool replaces = !group && !given->on_sides && !given->add_up && given->count > 0;
    if (replaces) {
        clear(&given->items[0]);
        given->is_default = false;
    } else if ((given->count & (given->count - 1)) == 0) {
        given->items = reallocate(given->items, 2 * (int64_t)given->count, sizeof *given->items);
    }
    condition *item = &given->items[replaces ? 0 : given->count++];
    *item = (condition){.flag = flag, .group = group, .component = ELSTAR_ALL_COMPONENTS};
    return item;
}

condition *conditions_take(conditions *given, flags *line, int most, unsigned variables)
{
    char *group = NULL;
    const char *text = flag_after_group(line, &group);
    condition *item = conditions_add(given, line->name, group);
    do {
        if (item->count == most)
            fail_usage("%s has more than %d components", item->flag, most);
        const size_t length = parse_item_length(text, most > 1 ? ',' : '\0');
        char *component = format_text("%.*s", (int)length, text);
        item->values[item->count++] = expression_parse_using(item->flag, component, variables);
        free(component);
        text += length;
    } while (*text++);
    return item;
}

unsigned conditions_variables(const conditions *given)
{
    unsigned used = 0;
    for (int i = 0; i < given->count; i++)
        for (int v = 0; v < given->items[i].count; v++)
            used |= expression_variables(given->items[i].values[v]);
    return used;
}

bool conditions_are_zero(const conditions *given, int first, int count)
{
    for (int i = 0; i < given->count; i++)
        for (int v = first; v < first + count && v < given->items[i].count; v++)
            if (!expression_is_zero(given->items[i].values[v]))
                return false;
    return true;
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

int64_t *conditions_count_elements(const conditions *given, elstar_space *space)
{
    const char **groups = conditions_groups(given);
    int64_t *counts = allocate(given->count, sizeof *counts);
    conditions_check(given, groups_count_elements(
                                space,
                                ELSTAR_OPTIONS(elstar_region_options, .boundary = given->on_sides,
                                               .groups = groups, .group_count = given->count,
                                               .repeated = given->add_up),
                                counts));
    free((void *)groups);
    return counts;
}

int *conditions_firsts(const conditions *given, const elstar_mesh *mesh)
{
    group_table table = groups_list(mesh);
    int *firsts = allocate(given->count, sizeof *firsts);
    int *takers = allocate(table.count + 1, sizeof *takers); /* each is 0, or an index plus 1 */
    for (int i = 0; i < given->count; i++) {
        const char *group = given->items[i].group;
        const int index = group ? groups_find(&table, group, given->on_sides) : table.count;
        if (index >= 0 && !takers[index])
            takers[index] = i + 1;
        firsts[i] = index >= 0 ? takers[index] - 1 : i;
    }
    free(takers);
    groups_destroy(&table);
    return firsts;
}

void conditions_merge(conditions *given, const elstar_mesh *mesh)
{
    int *firsts = conditions_firsts(given, mesh), count = 0;
    for (int i = 0; i < given->count; i++)
        for (int v = 0; firsts[i] != i && v < given->items[i].count; v++)
            expression_add(given->items[firsts[i]].values[v], given->items[i].values[v]);
    for (int i = 0; i < given->count; i++) {
        if (firsts[i] == i)
            given->items[count++] = given->items[i];
        else
            free(given->items[i].group);
    }
    given->count = count;
    free(firsts);
}
