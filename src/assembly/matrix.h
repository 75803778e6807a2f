/* The sparse matrix, as a list of entries.
 *
 * Each active source and sink of a term make a block in each batch, whose entries are
 * [column][element][row]. The rows of the identity come last. */
#ifndef ELSTAR_ASSEMBLY_MATRIX_H
#define ELSTAR_ASSEMBLY_MATRIX_H

#include "operator/operator.h"

struct block {
    const struct term *term;
    int batch, source, sink;
    /* Without a basis on either side only the values at one point are coupled, and a column is a
     * component at every point. */
    bool pointwise;
    int rows, columns;
    int first_piece, columns_per_piece; /* in the layout of the values */
};

struct matrix {
    object base;
    int64_t block_count, block_capacity;
    struct block *blocks;
    int first_identity_piece; /* then one for each batch, or the end */
    elstar_layout *layout;
};

static inline int64_t column_length(const struct block *block)
{
    return (int64_t)block->term->elements->batches[block->batch].count * block->rows;
}

/* The operator keeps it. Call it during a submission. */
elstar_status matrix_of(elstar_operator *op, const struct matrix **found);

/* The caller's index of each item, as [element][item]. The caller frees `*entries`. */
elstar_status restriction_list_entries(const elstar_restriction *restriction, int b,
                                       int64_t **entries);

/* The same of the constrained rows that a batch owns. */
elstar_status target_list_entries(const struct target *target, int b, int64_t *entries);

#endif
