/* The fused family's arguments. */
#ifndef ELSTAR_CODELETS_FUSED_KERNEL_H
#define ELSTAR_CODELETS_FUSED_KERNEL_H

#include "codelets/kernel.h"

/* The numbers of enum field_kind and enum table_kind. */
enum { FUSED_TENSOR, FUSED_POINTS, FUSED_CONSTANT, FUSED_WEIGHT };
enum { FUSED_NO_TABLE, FUSED_TABLE_PER_NODE, FUSED_TABLE_PER_SCALAR };

/* A field's data for one batch. With a table, `data` is the vector; without, an element array. */
struct fused_operand {
    void *data;
    const uint32_t *table;
    int64_t component_stride;
    uint32_t masked; /* ELSTAR_ENTRY_CONSTRAINED, or 0 to ignore constraints */
    /* ELSTAR_ENTRY_SOLE, or 0 if the sink must add everywhere. An element array is then stored. */
    uint32_t stored;
};

struct fused_arguments {
    int32_t first, end;   /* the elements to do; `first` begins a group of lanes */
    int32_t count, lanes; /* of the batch's element arrays */
    int32_t *fault;
    void *scratch;
    /* The fields, and then each call's context as `data`. */
#ifdef ELSTAR_FIELD_COUNT
    struct fused_operand operands[ELSTAR_FIELD_COUNT + ELSTAR_CALL_COUNT];
#else
    struct fused_operand operands[];
#endif
};

#endif
