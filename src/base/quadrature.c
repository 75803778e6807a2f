/* The points and weights of quadrature rules on [-1, 1]. */
#include <math.h>

#include "base/error.h"

/* The Legendre polynomial of this degree and its derivative, inside (-1, 1). */
static long double legendre(int degree, long double x, long double *slope)
{
    long double previous = 1, value = x;
    for (int n = 2; n <= degree; n++) {
        const long double next = ((2 * n - 1) * x * value - (n - 1) * previous) / n;
        previous = value;
        value = next;
    }
    *slope = degree * (x * value - previous) / (x * x - 1);
    return value;
}

enum { NEWTON_STEPS = 12 };

static double gauss_point(int count, int i, double *weight)
{
    long double x = -cos(M_PI * (i + 0.75) / (count + 0.5)), slope = 0;
    for (int step = 0; step < NEWTON_STEPS; step++) {
        const long double value = legendre(count, x, &slope);
        x -= value / slope;
    }
    *weight = (double)(2 / ((1 - x * x) * slope * slope));
    return (double)x;
}

static double lobatto_point(int count, int i, double *weight)
{
    const int n = count - 1;
    long double x = -cos(M_PI * i / n), value = 1, slope = 0;
    for (int step = 0; i > 0 && step < NEWTON_STEPS; step++) {
        value = legendre(n, x, &slope);
        x -= slope * (1 - x * x) / (2 * x * slope - n * (n + 1) * value);
    }
    *weight = (double)(2 / (n * (n + 1) * value * value));
    return (double)x;
}

elstar_status elstar_rule_evaluate(elstar_rule rule, int count, double *points, double *weights)
{
    enum { MOST_POINTS = 256 };
    REQUIRE_GIVEN(points);
    REQUIRE(count >= 1 && count <= MOST_POINTS, "a rule has 1 to %d points, not %d", MOST_POINTS,
            count);
    REQUIRE(rule == ELSTAR_GAUSS || rule == ELSTAR_GAUSS_LOBATTO || rule == ELSTAR_UNIFORM,
            "rule %d is none of ELSTAR_GAUSS, ELSTAR_GAUSS_LOBATTO and ELSTAR_UNIFORM", (int)rule);
    REQUIRE(rule != ELSTAR_UNIFORM || !weights,
            "ELSTAR_UNIFORM is no quadrature; use ELSTAR_GAUSS or ELSTAR_GAUSS_LOBATTO");
    /* One half is mirrored, so that the rule is symmetric to the bit. */
    for (int i = 0; 2 * i < count; i++) {
        double x = 0, weight = 2;
        if (count > 1)
            x = rule == ELSTAR_GAUSS           ? gauss_point(count, i, &weight)
                : rule == ELSTAR_GAUSS_LOBATTO ? lobatto_point(count, i, &weight)
                                               : (2.0 * i - (count - 1)) / (count - 1);
        points[count - 1 - i] = -x;
        points[i] = 2 * i + 1 == count ? 0 : x;
        if (weights)
            weights[i] = weights[count - 1 - i] = weight;
    }
    return ELSTAR_OK;
}
