/* The basis family's CPU kernels. Their sizes are not fixed, so they need no compiler. */
#include <string.h>

#include "codelets/basis/basis.h"

/* out[outer][row][inner] = the sum over columns of matrix(row, column) in[outer][column][inner] */
static void contract(const double *matrix, int64_t row_stride, int64_t column_stride, int64_t rows,
                     int64_t columns, int64_t outer, int64_t inner, const double *restrict in,
                     double *restrict out)
{
    memset(out, 0, (size_t)(outer * rows * inner) * sizeof *out);
    for (int64_t o = 0; o < outer; o++)
        for (int64_t r = 0; r < rows; r++)
            for (int64_t c = 0; c < columns; c++) {
                const double entry = matrix[r * row_stride + c * column_stride];
#pragma omp simd
                for (int64_t i = 0; i < inner; i++)
                    out[(o * rows + r) * inner + i] += entry * in[(o * columns + c) * inner + i];
            }
}

/* Works between the two halves of the scratch, from the first; returns the one with the result. */
static const double *apply_term(const struct basis_arguments *a, int term, int64_t width)
{
    const int32_t rows = a->transposed ? a->nodes : a->points;
    const int32_t columns = a->transposed ? a->points : a->nodes;
    double *in = a->scratch;
    double *out = in + (int64_t)basis_power(MAX(rows, columns), a->dimension) * a->lanes;
    for (int axis = 0; axis < a->dimension; axis++) {
        contract(a->table + (int64_t)a->matrices[term][axis] * a->nodes * a->points,
                 a->transposed ? 1 : a->nodes, a->transposed ? a->nodes : 1, rows, columns,
                 integer_power(columns, a->dimension - 1 - axis), width * integer_power(rows, axis),
                 in, out);
        double *result = out;
        out = in;
        in = result;
    }
    return in;
}

ELSTAR_STAGE void basis_contract(const struct basis_arguments *a, bool single)
{
    const int64_t nodes = basis_power(a->nodes, a->dimension);
    const int64_t points = basis_power(a->points, a->dimension);
    double *scratch = a->scratch;
    for (int64_t start = 0; start < a->count; start += a->lanes) {
        const int64_t width = MIN(a->lanes, a->count - start);
        for (int c = 0; c < a->components; c++)
            for (int t = 0; t < a->terms; t++) {
                const int point_array = a->first_array + t * a->node_arrays + c;
                const int64_t at_nodes =
                    (start * a->node_arrays + (a->first_array + c) * width) * nodes;
                const int64_t at_points = (start * a->point_arrays + point_array * width) * points;
                const void *in = a->transposed ? a->at_points : a->at_nodes;
                void *out = a->transposed ? a->at_nodes : a->at_points;
                const int64_t from = a->transposed ? at_points : at_nodes;
                const int64_t to = a->transposed ? at_nodes : at_points;
                for (int64_t i = 0; i < (a->transposed ? points : nodes) * width; i++)
                    scratch[i] = elstar_load(in, from + i, single);
                const double *result = apply_term(a, t, width);
                const bool add = a->add || (a->transposed && t > 0);
                for (int64_t i = 0; i < (a->transposed ? nodes : points) * width; i++)
                    elstar_store(out, to + i,
                                 add ? elstar_load(out, to + i, single) + result[i] : result[i],
                                 single);
            }
    }
}
DEFINE_CPU_KERNEL(basis_contract);

ELSTAR_STAGE void basis_weigh(const struct basis_arguments *arguments, bool single)
{
    const struct basis_arguments a = *arguments;
    for (int32_t element = 0; element < a.count; element++)
        for (int32_t point = 0; point < basis_power(a.points, a.dimension); point++)
            basis_weigh_one(&a, element, point, single);
}
DEFINE_CPU_KERNEL(basis_weigh);

ELSTAR_STAGE void dense_apply(const struct dense_arguments *arguments, bool single)
{
    const struct dense_arguments a = *arguments;
    for (int32_t start = 0; start < a.count; start += a.lanes)
        for (int32_t point = 0; point < a.points; point++)
            dense_to_point(&a, start, MIN(a.lanes, a.count - start), point, single);
}
DEFINE_CPU_KERNEL(dense_apply);

ELSTAR_STAGE void dense_transpose(const struct dense_arguments *arguments, bool single)
{
    const struct dense_arguments a = *arguments;
    for (int32_t start = 0; start < a.count; start += a.lanes)
        for (int32_t node = 0; node < a.nodes; node++)
            dense_to_node(&a, start, MIN(a.lanes, a.count - start), node, single);
}
DEFINE_CPU_KERNEL(dense_transpose);

ELSTAR_STAGE void dense_weigh(const struct dense_arguments *a, bool single)
{
    for (int32_t element = 0; element < a->count; element++)
        for (int32_t point = 0; point < a->points; point++)
            dense_weigh_one(a, element, point, single);
}
DEFINE_CPU_KERNEL(dense_weigh);

ELSTAR_STAGE void scattered_apply(const struct scattered_arguments *s, bool single)
{
    for (int32_t element = 0; element < s->basis.count; element++)
        for (int32_t point = 0; point < s->basis.points; point++)
            scattered_to_point(s, element, point, single);
}
DEFINE_CPU_KERNEL(scattered_apply);

ELSTAR_STAGE void scattered_transpose(const struct scattered_arguments *s, bool single)
{
    for (int32_t element = 0; element < s->basis.count; element++)
        for (int32_t line = 0; line < integer_power(s->basis.nodes, s->basis.dimension - 1); line++)
            scattered_to_line(s, element, line, single);
}
DEFINE_CPU_KERNEL(scattered_transpose);

ELSTAR_STAGE void scattered_drop(const struct scattered_arguments *s, bool single)
{
    for (int32_t element = 0; element < s->basis.count; element++)
        for (int32_t point = 0; point < s->basis.points; point++)
            scattered_drop_one(s, element, point, single);
}
DEFINE_CPU_KERNEL(scattered_drop);
