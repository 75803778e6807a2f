/* A qfunction for any fields, in which every value of every input reaches every output with a
 * coefficient of its own. It is linear in the inputs marked so; the others scale the result. */
#ifndef ELSTAR_TESTS_MIX_H
#define ELSTAR_TESTS_MIX_H

#include <elstar/qfunction.h>

enum { MIX_FIELDS = 12 };

typedef struct mix_fields {
    int input_count, output_count;
    int input_sizes[MIX_FIELDS], output_sizes[MIX_FIELDS]; /* values per point */
    int linear[MIX_FIELDS];
} mix_fields;

typedef struct mix_context {
    double scale;
    double coupling; /* with 0, output value k depends on linear input value k only */
    mix_fields fields;
} mix_context;

static inline elstar_scalar mix_coefficient(int row, int column)
{
    return (elstar_scalar)(2 * ((17 * row + 29 * column + 5 * row * column) % 37) - 35) / 64;
}

#endif

/* Outside the guard, so that one kernel can hold several, each with its own name and sizes. */
#ifndef MIX_NAME
#define MIX_NAME mix
#endif

ELSTAR_QFUNCTION(MIX_NAME)
(void *context, int n, const elstar_scalar *const *in, elstar_scalar *const *out)
{
    const mix_context *given = (const mix_context *)context;
#ifdef MIX_FIXED_FIELDS
    /* As in real physics, the compiler knows the sizes. */
    const mix_fields fields = MIX_FIXED_FIELDS;
#else
    const mix_fields fields = given->fields;
#endif
    const elstar_scalar coupling = (elstar_scalar)given->coupling;
    for (int i = 0; i < n; i++) {
        elstar_scalar factor = (elstar_scalar)given->scale;
        for (int f = 0; f < fields.input_count; f++) {
            elstar_scalar sum = 1;
            for (int j = 0; j < fields.input_sizes[f] && !fields.linear[f]; j++)
                sum += mix_coefficient(f, j) * in[f][i + n * j];
            factor *= sum;
        }
        for (int g = 0, row = 0; g < fields.output_count; g++)
            for (int k = 0; k < fields.output_sizes[g]; k++, row++) {
                elstar_scalar sum = 0;
                for (int f = 0, column = 0; f < fields.input_count; f++)
                    for (int j = 0; j < fields.input_sizes[f] && fields.linear[f]; j++, column++)
                        sum += (coupling * mix_coefficient(row, column) + (row == column ? 1 : 0)) *
                               in[f][i + n * j];
                out[g][i + n * k] = factor * sum;
            }
    }
    return 0;
}

#undef MIX_NAME
#undef MIX_FIXED_FIELDS
