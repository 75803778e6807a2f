/* Sparse matrices on the host: their making row by row, transposes and products. */
#include "sparse/sparse.h"

#include <string.h>

#include "base/parallel.h"

void sparse_clear(struct sparse *matrix)
{
    free(matrix->starts);
    free(matrix->columns);
    free(matrix->values);
    *matrix = (struct sparse){0};
}

void sparse_replace(struct sparse *matrix, struct sparse *successor)
{
    sparse_clear(matrix);
    *matrix = *successor;
    *successor = (struct sparse){0};
}

double *sparse_own_block(const struct sparse *matrix, int32_t row)
{
    for (int64_t e = matrix->starts[row]; e < matrix->starts[row + 1]; e++)
        if (matrix->columns[e] == row)
            return sparse_block(matrix, e);
    return NULL;
}

elstar_status sparse_diagonal(const struct sparse *matrix, double **diagonal)
{
    const int64_t height = matrix->height;
    TRY(ALLOCATE(*diagonal, matrix->row_count * height));
    for (int32_t row = 0; row < matrix->row_count; row++) {
        const double *block = sparse_own_block(matrix, row);
        for (int64_t i = 0; block && i < height; i++)
            (*diagonal)[row * height + i] = block[i * height + i];
    }
    return ELSTAR_OK;
}

int64_t sparse_grain(int64_t row_count, double work)
{
    const double work_of_stretch = 1e5;
    return 1 + (int64_t)((double)row_count * MIN(1, work_of_stretch / MAX(work, 1)));
}

/* ---- Building ---- */

struct builder {
    struct sparse *matrix;
    void (*make)(const void *data, struct sparse_row *row);
    const void *data;
    int32_t *scratch[MOST_THREADS]; /* a row's places, and its columns while they are counted */
};

static void builder_clear(struct builder *builder)
{
    for (int t = 0; t < MOST_THREADS; t++)
        free(builder->scratch[t]);
}

static elstar_status make_rows(void *data, struct stretch rows)
{
    struct builder *builder = data;
    const struct sparse *matrix = builder->matrix;
    int32_t **scratch = &builder->scratch[rows.thread];
    if (!*scratch)
        TRY(ALLOCATE(*scratch, 2 * (int64_t)matrix->column_count));
    for (int64_t i = rows.begin; i < rows.end; i++) {
        const bool counts = !matrix->values;
        struct sparse_row row = {.index = (int32_t)i,
                                 .size = matrix->height * matrix->width,
                                 .places = *scratch,
                                 .columns = counts ? *scratch + matrix->column_count
                                                   : matrix->columns + matrix->starts[i],
                                 .values = counts ? NULL : sparse_block(matrix, matrix->starts[i])};
        /* They are zero already, but a new page that is read first would fault twice. */
        if (!counts)
            memset(row.values, 0,
                   (size_t)((matrix->starts[i + 1] - matrix->starts[i]) * row.size) *
                       sizeof *row.values);
        builder->make(builder->data, &row);
        for (int32_t k = 0; k < row.count; k++)
            row.places[row.columns[k]] = 0;
        if (counts)
            matrix->starts[i + 1] = row.count;
    }
    return ELSTAR_OK;
}

static elstar_status allocate_entries(struct sparse *matrix)
{
    for (int32_t row = 0; row < matrix->row_count; row++)
        matrix->starts[row + 1] += matrix->starts[row];
    TRY(ALLOCATE(matrix->columns, sparse_entry_count(matrix)));
    return ALLOCATE(matrix->values, sparse_entry_count(matrix) * matrix->height * matrix->width);
}

elstar_status sparse_build(struct sparse *matrix, double work,
                           void (*make)(const void *data, struct sparse_row *row), const void *data)
{
    struct builder builder __attribute__((cleanup(builder_clear))) = {matrix, make, data, {NULL}};
    const int64_t grain = sparse_grain(matrix->row_count, work);
    TRY(ALLOCATE(matrix->starts, (int64_t)matrix->row_count + 1));
    TRY(parallel_for(matrix->row_count, grain, make_rows, &builder));
    TRY(allocate_entries(matrix));
    return parallel_for(matrix->row_count, grain, make_rows, &builder);
}

/* ---- The transpose ---- */

struct transposition {
    const struct sparse *matrix, *transposed;
    const int64_t *sources; /* [entry of the transpose] */
};

static elstar_status turn_blocks(void *data, struct stretch entries)
{
    const struct transposition *t = data;
    const int height = t->matrix->height, width = t->matrix->width;
    for (int64_t e = entries.begin; e < entries.end; e++) {
        const double *from = sparse_block(t->matrix, t->sources[e]);
        double *to = sparse_block(t->transposed, e);
        for (int i = 0; i < height; i++)
            for (int j = 0; j < width; j++)
                to[j * height + i] = from[i * width + j];
    }
    return ELSTAR_OK;
}

elstar_status sparse_transpose(const struct sparse *matrix, int32_t row_count,
                               struct sparse *transposed)
{
    const int64_t count = matrix->starts[row_count];
    SCOPED int64_t *sources = NULL;
    SCOPED int32_t *filled = NULL;
    *transposed = (struct sparse){.row_count = matrix->column_count,
                                  .column_count = row_count,
                                  .height = matrix->width,
                                  .width = matrix->height};
    TRY(ALLOCATE(transposed->starts, (int64_t)matrix->column_count + 1));
    TRY(ALLOCATE(filled, matrix->column_count));
    TRY(ALLOCATE(sources, count));
    for (int64_t e = 0; e < count; e++)
        transposed->starts[matrix->columns[e] + 1]++;
    TRY(allocate_entries(transposed));
    for (int32_t row = 0; row < row_count; row++)
        for (int64_t e = matrix->starts[row]; e < matrix->starts[row + 1]; e++) {
            const int64_t place =
                transposed->starts[matrix->columns[e]] + filled[matrix->columns[e]]++;
            transposed->columns[place] = row;
            sources[place] = e;
        }
    return parallel_for(count, sparse_grain(count, (double)count * matrix->height * matrix->width),
                        turn_blocks, &(struct transposition){matrix, transposed, sources});
}

/* ---- The product ---- */

struct factors {
    const struct sparse *a, *b;
};

static inline __attribute__((always_inline)) void
multiply_row_of(const struct factors *f, struct sparse_row *row, int height, int depth, int width)
{
    const struct sparse a = *f->a, b = *f->b;
    struct sparse_row own = *row;
    for (int64_t e = a.starts[own.index]; e < a.starts[own.index + 1]; e++)
        for (int64_t k = b.starts[a.columns[e]]; k < b.starts[a.columns[e] + 1]; k++) {
            double *sum = row_block(&own, b.columns[k]);
            if (sum)
                block_add_product(sum, a.values + e * height * depth, b.values + k * depth * width,
                                  height, depth, width);
        }
    *row = own;
}

/* The blocks of scalars and of solids have loops of their own, which the compiler unrolls. */
static void multiply_row(const void *data, struct sparse_row *row)
{
    const struct factors *f = data;
    const int height = f->a->height, depth = f->a->width, width = f->b->width;
    if (height == 1 && depth == 1 && width == 1)
        multiply_row_of(f, row, 1, 1, 1);
    else if (height == 3 && depth == 3 && width == 6)
        multiply_row_of(f, row, 3, 3, 6);
    else if (height == 6 && depth == 3 && width == 6)
        multiply_row_of(f, row, 6, 3, 6);
    else if (height == 6 && depth == 6 && width == 6)
        multiply_row_of(f, row, 6, 6, 6);
    else
        multiply_row_of(f, row, height, depth, width);
}

elstar_status sparse_multiply(const struct sparse *a, const struct sparse *b,
                              struct sparse *product)
{
    const double work = (double)sparse_entry_count(a) * (double)sparse_entry_count(b) /
                        MAX(1, b->row_count) * a->height * b->width;
    *product = (struct sparse){.row_count = a->row_count,
                               .column_count = b->column_count,
                               .height = a->height,
                               .width = b->width};
    return sparse_build(product, work, multiply_row, &(struct factors){a, b});
}
