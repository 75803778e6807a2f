/* The outward flux through each group of the boundary. */
#include "poisson/fluxes.h"

#include "common/balance.h"
#include "common/program.h"

#include <stdlib.h>

/* Marks the groups of sides that flags name, and lists those of curves and points once each. */
static void take_named(const study *on, const conditions *given, bool *is_named, fluxes *all)
{
    int *firsts = conditions_firsts(given, on->mesh);
    for (int i = 0; i < given->count; i++) {
        const char *group = given->items[i].group;
        const int index = group ? groups_find(&all->table, group, true) : -1;
        if (index >= 0)
            is_named[index] = true;
        else if (group && firsts[i] == i)
            all->groups[all->count++] = group;
    }
    free(firsts);
}

/* What passes between two cells, also across a periodic side, is no outflow. The whole boundary,
 * named last, leaves a group only such sides. One group may hide another, so it takes several
 * passes. Returns how many groups are left. */
static int drop_inner(const study *on, const bool *is_named, const group_table *table, int count,
                      const char **groups)
{
    int64_t *inner = allocate(count + 1, sizeof *inner);
    const char **unnamed = allocate(count + 1, sizeof *unnamed);
    for (int before = -1; count != before;) {
        int asked = 0;
        for (int g = 0; g < count; g++)
            if (!is_named[groups_find(table, groups[g], true)])
                unnamed[asked++] = groups[g];
        unnamed[asked] = NULL;
        if (asked > 0)
            check(groups_count_elements(on->space,
                                        ELSTAR_OPTIONS(elstar_region_options, .boundary = true,
                                                       .groups = unnamed, .group_count = asked + 1),
                                        inner));
        before = count;
        count = 0;
        for (int g = 0, k = 0; g < before; g++)
            if (groups[g] != unnamed[k] || inner[k++] == 0)
                groups[count++] = groups[g];
    }
    free((void *)unnamed);
    free(inner);
    return count;
}

/* Returns the index of the first group of sides. */
static int list_groups(const model *discrete, fluxes *all)
{
    const group_table *table = &all->table;
    bool *is_named = allocate(table->count, sizeof *is_named);
    all->groups = allocate(table->side_count + discrete->posed->dirichlet.count, sizeof(char *));
    take_named(discrete->on, &discrete->posed->dirichlet, is_named, all);
    take_named(discrete->on, &discrete->posed->fluxes, is_named, all);
    const int first = all->count;
    for (int g = 0; g < table->side_count; g++)
        all->groups[first + g] = table->sides[g];
    all->count += drop_inner(discrete->on, is_named, table, table->side_count, &all->groups[first]);
    free(is_named);
    return first;
}

/* Without a reaction or a Robin term, a constant in u would only cost the fluxes their digits. */
fluxes fluxes_find(const model *discrete, const solution *found)
{
    const problem *posed = discrete->posed;
    elstar_form *form = discrete->physics.form;
    fluxes all = {.table = groups_list(discrete->on->mesh)};
    const int first_of_sides = list_groups(discrete, &all);
    const bool sees_constants = !conditions_are_zero(&posed->reaction, 0, 1) ||
                                !conditions_are_zero(&posed->fluxes, ALPHA, 1);
    all.conducted = allocate(all.count, sizeof *all.conducted);
    balance_find(discrete->on, form, found->rest && !sees_constants ? found->rest : found->u,
                 found->scaled.form,
                 &(balance_request){elstar_form_fluxes, all.count, all.groups, all.conducted});
    if (!conditions_are_zero(&posed->velocity, 0, MOST_AXES))
        all.advected = allocate(all.count, sizeof *all.advected);
    for (int g = first_of_sides; all.advected && g < all.count; g++)
        check(elstar_form_integrate(form,
                                    ELSTAR_OPTIONS(elstar_term, .function = "advected",
                                                   .boundary = true, .group = all.groups[g]),
                                    found->u, 1, &all.advected[g]));
    return all;
}

void fluxes_destroy(fluxes *all)
{
    free(all->advected);
    free(all->conducted);
    free((void *)all->groups);
    groups_destroy(&all->table);
}

static void report_by_group(const fluxes *all, const char *key, const double *values, report *out)
{
    report_begin_object(out, key);
    for (int g = 0; g < all->count; g++)
        report_real(out, all->groups[g], values[g], 8);
    report_end(out);
}

void fluxes_report(const fluxes *all, report *out)
{
    if (all->count > 0 || out->json)
        report_by_group(all, "fluxes", all->conducted, out);
    if (all->advected)
        report_by_group(all, "advective_fluxes", all->advected, out);
}
