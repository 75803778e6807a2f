/* A mesh's groups of cells and of sides, by the names and numbers that flags give them. */
#ifndef EXAMPLES_GROUPS_H
#define EXAMPLES_GROUPS_H

#include <elstar.h>

typedef struct group_table {
    int count;
    struct group_entry *entries;
    /** Each group of sides once, in the mesh's order: its name, or else its number. */
    int side_count;
    const char **sides;
} group_table;

group_table groups_list(const elstar_mesh *mesh);
void groups_destroy(group_table *table);

/** An index below the table's `count`, which a group's name and its number share. It is -1 for a
 * group of curves or points, and for an unknown one. */
int groups_find(const group_table *table, const char *group, bool on_sides);

/** Fills counts[group] with the elements of all ranks that each of a region's `groups` has. */
elstar_status groups_count_elements(elstar_space *space, const elstar_region_options *options,
                                    int64_t *counts);

#endif
