/* The sparse family: the product of a sparse matrix and a vector. */
#ifndef ELSTAR_CODELETS_SPARSE_H
#define ELSTAR_CODELETS_SPARSE_H

#include "codelets/builtin.h"
#include "codelets/sparse/sparse_kernel.h"

/* The arrays of sparse_product_arguments. */
struct sparse_table {
    struct buffer rows, starts, columns, values;
    int height, width;
};

void sparse_table_free(struct sparse_table *table);

/* One batch of a vector. */
struct sparse_operand {
    const struct buffer *buffer;
    int64_t stride;
    elstar_precision precision;
};

/* It leaves the scalars of y that are in none of its rows. */
void sparse_add_product(struct commands *commands, const struct sparse_table *table,
                        struct sparse_operand x, struct sparse_operand y, bool add);

extern const cpu_kernel sparse_product_cpu[2];

#endif
