/* The restriction family: gathers a batch's nodes into elements, and sets constrained rows. Its
 * transpose is the mirror family's scatter, on the inverted table. */
#ifndef ELSTAR_CODELETS_RESTRICTION_H
#define ELSTAR_CODELETS_RESTRICTION_H

#include "codelets/builtin.h"
#include "codelets/restriction/restriction_kernel.h"

struct gather {
    struct elements elements;
    int32_t first; /* element of the table */
    const struct buffer *table, *vector, *result;
    int entries, components; /* for each element; and for each entry */
    int64_t component_stride;
    bool masked;
};

void restriction_add_gather(struct commands *commands, struct gather gather);

/* Turns the signs of `result`, in place, where the table's entries are negated. */
void restriction_add_signs(struct commands *commands, struct gather gather);

/* See restriction_turn_arguments. Without `matrices`, the table has tridiagonal rows. */
struct turn {
    struct elements elements;
    int32_t first; /* element of the table */
    const struct buffer *table, *matrices;
    struct span array;
    int nodes, components;
    bool transposed;
};

void restriction_add_turn(struct commands *commands, struct turn turn);

/* y (+)= x at the first `count` rows, or y (+)= value there if x is NULL. */
void restriction_add_rows(struct commands *commands, elstar_precision precision,
                          const struct buffer *rows, int64_t count, const struct buffer *x,
                          double value, bool add, const struct buffer *y);

extern const cpu_kernel restriction_gather_cpu[2], restriction_orient_cpu[2],
    restriction_turn_cpu[2], restriction_mix_cpu[2], restriction_rows_cpu[2];

#endif
