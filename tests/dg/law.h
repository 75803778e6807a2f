/* A nonlinear law without physical meaning, in which every input reaches the result with a
 * coefficient of its own. States and given fields are near 1. */
#ifndef ELSTAR_TESTS_DG_LAW_H
#define ELSTAR_TESTS_DG_LAW_H

#include <math.h>

#include <elstar/qfunction.h>

typedef struct law_sizes {
    int dimension, variables, fields;
    int values; /* of q */
    int two_sided;
} law_sizes;

/* Each function has a context of its own. */
typedef struct law_context {
    double scale;
    /* The wave speed is NaN where q[0] exceeds `limit`, and the source where the time exceeds it by
     * more than the distance from `centre`. */
    double limit, centre[3];
    int failure; /* what the function returns */
    law_sizes sizes;
} law_context;

#define LAW_NUMBER(value) ((elstar_scalar)(value))

/* In a kernel, as in real physics, the compiler knows the sizes. */
static inline law_sizes law_sizes_of(const law_context *given)
{
#ifdef LAW_SIZES
    const law_sizes fixed = LAW_SIZES;
    (void)given;
    return fixed;
#else
    return given->sizes;
#endif
}

/* In (-0.6, 0.6), and never 0. */
static inline elstar_scalar law_coefficient(int row, int column)
{
    return (elstar_scalar)(2 * ((17 * row + 29 * column + 5 * row * column + 3) % 37) - 35) / 64;
}

/* Of `count` values that lie `n` apart. */
static inline elstar_scalar law_mix(int row, int count, const elstar_scalar *values, int n)
{
    elstar_scalar sum = 0;
    for (int j = 0; j < count; j++)
        sum += law_coefficient(row, j) * values[n * j];
    return sum;
}

static inline elstar_scalar law_length(int count, const elstar_scalar *values, int n)
{
    elstar_scalar sum = 0;
    for (int j = 0; j < count; j++)
        sum += values[n * j] * values[n * j];
    return LAW_NUMBER(sqrt(sum));
}

/* The values of q after those that stand for the variables. */
static inline elstar_scalar law_extras(law_sizes sizes, const elstar_scalar *q, int n)
{
    return law_mix(11, sizes.values - sizes.variables, q + n * sizes.variables, n);
}

/* Symmetric in the two states, and linear in the direction. */
static inline elstar_scalar law_central(law_sizes sizes, int k, const elstar_scalar *left,
                                        const elstar_scalar *right, const elstar_scalar *direction,
                                        int n)
{
    const int own = n * k, next = n * ((k + 1) % sizes.variables);
    const elstar_scalar extras = law_extras(sizes, left, n) * law_extras(sizes, right, n);
    const elstar_scalar product = left[own] * right[next] + right[own] * left[next];
    return law_mix(k, sizes.dimension, direction, n) * (left[own] + right[own]) * (4 + extras) / 8 +
           law_mix(k + 20, sizes.dimension, direction, n) * product / 16;
}

/* The non-conservative product, as the node with the state `own` sees it. */
static inline elstar_scalar law_product(law_sizes sizes, int k, const elstar_scalar *own,
                                        const elstar_scalar *other, const elstar_scalar *direction,
                                        int n)
{
    const int last = n * (sizes.values - 1);
    return law_mix(k + 7, sizes.dimension, direction, n) * own[n * k] * (other[last] - own[last]) /
           4;
}

static inline int law_flux(const law_context *given, elstar_scalar viscosity, int n,
                           const elstar_scalar *const *in, elstar_scalar *const *out)
{
    const law_sizes sizes = law_sizes_of(given);
    const elstar_scalar scale = LAW_NUMBER(given->scale);
    for (int i = 0; i < n; i++) {
        const elstar_scalar *left = in[0] + i, *right = in[1] + i, *direction = in[2] + i;
        const elstar_scalar speed = viscosity == 0
                                        ? 0
                                        : viscosity * law_length(sizes.dimension, direction, n) *
                                              (1 + left[0] * right[0] / 8);
        for (int k = 0; k < sizes.variables; k++) {
            const elstar_scalar shared = law_central(sizes, k, left, right, direction, n) -
                                         speed * (right[n * k] - left[n * k]);
            if (sizes.two_sided) {
                out[0][i + n * k] =
                    scale * (shared + law_product(sizes, k, left, right, direction, n));
                out[1][i + n * k] =
                    scale * (shared + law_product(sizes, k, right, left, direction, n));
            } else {
                out[0][i + n * k] = scale * shared;
            }
        }
    }
    return given->failure;
}

ELSTAR_QFUNCTION(law_volume_flux)
(void *context, int n, const elstar_scalar *const *in, elstar_scalar *const *out)
{
    return law_flux((const law_context *)context, 0, n, in, out);
}

ELSTAR_QFUNCTION(law_surface_flux)
(void *context, int n, const elstar_scalar *const *in, elstar_scalar *const *out)
{
    return law_flux((const law_context *)context, LAW_NUMBER(0.5), n, in, out);
}

/* One value more than there are variables, however many fields there are. */
ELSTAR_QFUNCTION(law_prepare)
(void *context, int n, const elstar_scalar *const *in, elstar_scalar *const *out)
{
    const law_context *given = (const law_context *)context;
    const law_sizes sizes = law_sizes_of(given);
    for (int i = 0; i < n; i++) {
        const elstar_scalar *u = in[0] + i;
        const elstar_scalar g = sizes.fields > 0 ? law_mix(3, sizes.fields, in[1] + i, n) : 0;
        for (int k = 0; k < sizes.variables; k++)
            out[0][i + n * k] = u[n * k] * (1 + law_coefficient(k, 5) * (g + u[0]) / 256);
        out[0][i + n * sizes.variables] = (2 + g) * LAW_NUMBER(given->scale) / (1 + u[0] * u[0]);
    }
    return given->failure;
}

ELSTAR_QFUNCTION(law_boundary_flux)
(void *context, int n, const elstar_scalar *const *in, elstar_scalar *const *out)
{
    const law_context *given = (const law_context *)context;
    const law_sizes sizes = law_sizes_of(given);
    for (int i = 0; i < n; i++) {
        const elstar_scalar *q = in[0] + i, *normal = in[1] + i, t = in[3][i], number = in[4][i];
        const elstar_scalar length = law_length(sizes.dimension, normal, n);
        for (int k = 0; k < sizes.variables; k++) {
            const elstar_scalar phase =
                law_mix(k + 2, sizes.dimension, in[2] + i, n) + t + number / 2;
            const elstar_scalar outside = 1 + phase / (2 + 2 * phase * phase);
            out[0][i + n * k] = LAW_NUMBER(given->scale) * (law_central(sizes, k, q, q, normal, n) +
                                                            length * (q[n * k] - outside) / 2);
        }
    }
    return given->failure;
}

ELSTAR_QFUNCTION(law_source)
(void *context, int n, const elstar_scalar *const *in, elstar_scalar *const *out)
{
    const law_context *given = (const law_context *)context;
    const law_sizes sizes = law_sizes_of(given);
    for (int i = 0; i < n; i++) {
        const elstar_scalar *q = in[0] + i, *x = in[1] + i, t = in[2][i];
        elstar_scalar offset[3] = {0, 0, 0};
        for (int axis = 0; axis < sizes.dimension; axis++)
            offset[axis] = x[n * axis] - LAW_NUMBER(given->centre[axis]);
        const elstar_scalar margin =
            LAW_NUMBER(sqrt(law_length(3, offset, 1) + LAW_NUMBER(given->limit) - t));
        for (int k = 0; k < sizes.variables; k++)
            out[0][i + n * k] =
                LAW_NUMBER(given->scale) *
                (law_mix(k + 4, sizes.dimension, x, n) / 4 + (1 - q[n * k]) * (1 + 8 * t * t) +
                 law_extras(sizes, q, n) * t + margin / 64);
    }
    return given->failure;
}

ELSTAR_QFUNCTION(law_wave_speed)
(void *context, int n, const elstar_scalar *const *in, elstar_scalar *const *out)
{
    const law_context *given = (const law_context *)context;
    const law_sizes sizes = law_sizes_of(given);
    for (int i = 0; i < n; i++) {
        const elstar_scalar *q = in[0] + i, *direction = in[1] + i;
        const elstar_scalar flow =
            law_mix(1, sizes.dimension, direction, n) * law_mix(6, sizes.values, q, n);
        const elstar_scalar sound = LAW_NUMBER(sqrt(LAW_NUMBER(given->limit) - q[0])) / 4;
        out[0][i] = LAW_NUMBER(given->scale) *
                    (LAW_NUMBER(fabs(flow)) + sound * law_length(sizes.dimension, direction, n));
    }
    return given->failure;
}

ELSTAR_QFUNCTION(law_sensor)
(void *context, int n, const elstar_scalar *const *in, elstar_scalar *const *out)
{
    const law_context *given = (const law_context *)context;
    const law_sizes sizes = law_sizes_of(given);
    for (int i = 0; i < n; i++) {
        const elstar_scalar *q = in[0] + i, mix = law_mix(9, sizes.values, q, n);
        out[0][i] =
            q[0] * q[n * (sizes.variables - 1)] * (4 + LAW_NUMBER(given->scale) * mix * mix);
    }
    return given->failure;
}

/* Like a density and a pressure: the second is concave where the first is positive. */
ELSTAR_QFUNCTION(law_positive)
(void *context, int n, const elstar_scalar *const *in, elstar_scalar *const *out)
{
    const law_context *given = (const law_context *)context;
    const law_sizes sizes = law_sizes_of(given);
    for (int i = 0; i < n; i++) {
        const elstar_scalar *u = in[0] + i, last = u[n * (sizes.variables - 1)];
        const elstar_scalar g = sizes.fields > 0 ? law_mix(8, sizes.fields, in[1] + i, n) : 0;
        out[0][i] = u[0];
        out[0][i + n] = last - LAW_NUMBER(given->scale) * (u[n] * u[n] / u[0] + g) / 64;
    }
    return given->failure;
}

#endif
