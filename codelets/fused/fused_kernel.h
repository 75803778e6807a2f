/* The fused family's arguments. */
#ifndef ELSTAR_CODELETS_FUSED_KERNEL_H
#define ELSTAR_CODELETS_FUSED_KERNEL_H

#include "codelets/kernel.h"

enum { FUSED_LONGEST_LINE = 20 };

/* The numbers of enum plan_form, enum field_kind and enum table_kind. */
#define FUSED_FORM_TENSOR 0
#define FUSED_FORM_DENSE 1
#define FUSED_FORM_SCATTERED 2
enum {
    FUSED_TENSOR,
    FUSED_POINTS,
    FUSED_CONSTANT,
    FUSED_WEIGHT,
    FUSED_DENSE,
    FUSED_SCATTERED,
    FUSED_LISTED
};
enum { FUSED_NO_TABLE, FUSED_TABLE_PER_NODE, FUSED_TABLE_PER_SCALAR };

/* The generator lists each field as X() of these items:
 *
 *     number, kind, components, table
 *     value, derivative              where they are among a point's values, or -1
 *     nodes                          per direction, but in the dense form of the whole element
 *     folded, collocated, linear, matrices                      as in struct fused_basis
 *     oriented                       some entries of the table are negated
 *     value_rows, derivative_rows    values at a point for each component
 *     first_derivative_row, all_rows in a dense basis's matrices, whose value rows come first */

/* A field's data for one batch. With a table, `data` is the vector; without, an element array.
 * A call's operand has its context, and the second member of each union. */
struct fused_operand {
    void *data;
    union {
        const uint32_t *table;
        int32_t *fault;
    };
    union {
        int64_t component_stride;
        int32_t context_words; /* for a CUDA kernel to compare */
    };
    uint32_t masked; /* ELSTAR_ENTRY_CONSTRAINED, or 0 to ignore constraints */
    /* ELSTAR_ENTRY_SOLE, or 0 if the sink must add everywhere. An element array is then stored. */
    uint32_t stored;
};

struct fused_arguments {
    int32_t first, end;   /* the elements to do; `first` begins a group of lanes */
    int32_t count, lanes; /* of the batch's element arrays */
    void *scratch;
    /* The fields, then the calls, and in the dense form each field's matrices. */
#ifdef ELSTAR_FIELD_COUNT
    struct fused_operand operands[ELSTAR_FIELD_COUNT * (ELSTAR_FORM == FUSED_FORM_DENSE ? 2 : 1) +
                                  ELSTAR_CALL_COUNT];
#else
    struct fused_operand operands[];
#endif
};

#define FUSED_CALL_OPERAND(a, n) ((a).operands[ELSTAR_FIELD_COUNT + (n)])

#define FUSED_MATRICES(a, n)                                                                       \
    (ELSTAR_FORM == FUSED_FORM_DENSE                                                               \
         ? (a).operands[ELSTAR_FIELD_COUNT + ELSTAR_CALL_COUNT + (n)].data                         \
         : NULL)

#endif
