/* The sparse family's command. */
#include "codelets/sparse/sparse.h"

#define FILE_NAME "codelets/sparse/sparse_cuda.cu"

void sparse_table_free(struct sparse_table *table)
{
    buffer_free(&table->rows);
    buffer_free(&table->starts);
    buffer_free(&table->columns);
    buffer_free(&table->values);
}

void sparse_add_product(struct commands *commands, const struct sparse_table *table,
                        struct sparse_operand x, struct sparse_operand y, bool add)
{
    const int64_t rows = table->rows.bytes / (int64_t)sizeof(uint32_t);
    const int64_t entries = table->columns.bytes / (int64_t)sizeof(uint32_t);
    struct sparse_product_arguments a = {.y_stride = y.stride,
                                         .x_stride = x.stride,
                                         .row_count = (int32_t)rows,
                                         .height = table->height,
                                         .width = table->width,
                                         .sharers = 1,
                                         .y_single = y.precision == ELSTAR_SINGLE,
                                         .x_single = x.precision == ELSTAR_SINGLE,
                                         .add = add};
    while (a.sharers < WARP && 3 * rows * a.sharers <= entries)
        a.sharers *= 2;
    const int64_t bytes = table->values.bytes + table->columns.bytes + 24 * rows * a.height;
    builtin_add(commands, BUILTIN(sparse_product), ELSTAR_DOUBLE, rows * a.height * a.sharers,
                (struct cost){.bytes = (double)bytes, .flops = (double)table->values.bytes / 4}, &a,
                sizeof a);
    commands_bind(commands, PLACE(a, rows), &table->rows, 0, ACCESS_READ);
    commands_bind(commands, PLACE(a, starts), &table->starts, 0, ACCESS_READ);
    commands_bind(commands, PLACE(a, columns), &table->columns, 0, ACCESS_READ);
    commands_bind(commands, PLACE(a, values), &table->values, 0, ACCESS_READ);
    commands_bind(commands, PLACE(a, x), x.buffer, 0, ACCESS_READ);
    commands_bind(commands, PLACE(a, y), y.buffer, 0, ACCESS_UPDATE);
}
