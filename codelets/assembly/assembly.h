/* The commands that assembly adds to those of the staged graph. */
#ifndef ELSTAR_CODELETS_ASSEMBLY_H
#define ELSTAR_CODELETS_ASSEMBLY_H

#include "codelets/assembly/assembly_kernel.h"
#include "codelets/basis/basis.h"

/* See assembly_unit_arguments. With a `chosen` of -1 all is 0. */
void assembly_add_unit(struct commands *commands, struct elements elements, int arrays, int length,
                       int chosen, struct span result);

/* The lists of assembly_pairs_arguments. */
struct assembly_pairs {
    struct buffer starts, pairs;
};

struct pairs_step {
    const struct assembly_pairs *pairs;
    int32_t first_element;
    /* Its basis may be NULL. The diagonal is `at_nodes`, and the response `at_points`. */
    struct basis_step test;
    const struct loaded_basis *trial; /* may be NULL */
    int points, response_arrays, first_array;
    int test_row, trial_row, trial_component;
};

void assembly_add_pairs(struct commands *commands, const struct pairs_step *step);

/* `to` is written in parts, so it must have been written or overwritten before. */
void assembly_add_insert(struct commands *commands, struct elements elements, int items,
                         struct span from, int all_items, int first_item, struct span to);

struct place_step {
    struct elements elements;
    int32_t first_element; /* of the tables */
    const struct buffer *test_table, *trial_table;
    int rows, test_entries, trial_entries, column, points;
    struct span from, values;
};

void assembly_add_place(struct commands *commands, const struct place_step *step);

extern const cpu_kernel assembly_unit_cpu[2], assembly_pairs_cpu[2], assembly_insert_cpu[2],
    assembly_place_cpu[2];

#endif
