/* Quadratures on simplices and pyramids, with positive weights and inner points. */
#include "cell/quadrature.h"

#include <math.h>

enum { MAX_LINE_POINTS = MAX_EXACTNESS / 2 + 1, NEWTON_STEPS = 40, MAX_ORBIT_POINTS = 24 };

void point_set_clear(point_set *self)
{
    free(self->points);
    free(self->weights);
    *self = (point_set){0};
}

elstar_status point_set_allocate(point_set *self, int dimension, int count)
{
    self->count = count;
    TRY(ALLOCATE(self->points, count * dimension));
    return ALLOCATE(self->weights, count);
}

/* Jacobi's polynomial for the weight (1 - x)^power, and its derivative. */
static long double jacobi(int power, int degree, long double x, long double *slope)
{
    long double value = ((power + 2) * x + power) / 2, previous = 1, previous_slope = 0;
    *slope = (power + 2) / 2.0L;
    for (int n = 2; n <= degree; n++) {
        const long double sum = 2 * n + power, scale = 2 * n * (n + power) * (sum - 2);
        const long double rate = (sum - 1) * sum * (sum - 2) / scale;
        const long double factor = rate * x + (sum - 1) * power * power / scale;
        const long double back = 2 * (n + power - 1) * (n - 1) * sum / scale;
        const long double next = factor * value - back * previous;
        const long double next_slope = rate * value + factor * *slope - back * previous_slope;
        previous = value;
        previous_slope = *slope;
        value = next;
        *slope = next_slope;
    }
    return value;
}

/* Gauss's rule for the weight ((1 - x) / 2)^power. With the roots found so far divided out,
 * Newton's method from the left reaches the next one. */
static void gauss_jacobi(int power, int count, long double *points, long double *weights)
{
    for (int i = 0; i < count; i++) {
        long double x = -1, slope = 0;
        for (int step = 0; step < NEWTON_STEPS; step++) {
            const long double value = jacobi(power, count, x, &slope);
            long double poles = 0;
            for (int j = 0; j < i; j++)
                poles += 1 / (x - points[j]);
            x -= value / (slope - value * poles);
        }
        points[i] = x;
        weights[i] = 2 / ((1 - x * x) * slope * slope);
    }
}

/* A cube's rule, with each direction squeezing those before it towards its upper end. */
static elstar_status collapsed_rule(int dimension, int width, point_set *rule)
{
    long double points[3][MAX_LINE_POINTS] = {{0}}, weights[3][MAX_LINE_POINTS] = {{0}};
    for (int d = 0; d < dimension; d++)
        gauss_jacobi(d, width, points[d], weights[d]);
    TRY(point_set_allocate(rule, dimension, integer_power(width, dimension)));
    for (int q = 0; q < rule->count; q++) {
        long double weight = 1, squeeze = 1;
        for (int d = dimension - 1; d >= 0; d--) {
            const int i = q / integer_power(width, d) % width;
            rule->points[q * dimension + d] = (double)((1 + points[d][i]) * squeeze - 1);
            squeeze *= (1 - points[d][i]) / 2;
            weight *= weights[d][i];
        }
        rule->weights[q] = (double)weight;
    }
    return ELSTAR_OK;
}

elstar_status pyramid_quadrature(int exactness, point_set *rule)
{
    const int width = exactness / 2 + 1;
    long double points[2][MAX_LINE_POINTS] = {{0}}, weights[2][MAX_LINE_POINTS] = {{0}};
    gauss_jacobi(0, width, points[0], weights[0]);
    gauss_jacobi(2, width, points[1], weights[1]);
    TRY(point_set_allocate(rule, 3, integer_power(width, 3)));
    for (int q = 0; q < rule->count; q++) {
        const int at[3] = {q % width, q / width % width, q / width / width};
        const long double height = points[1][at[2]];
        for (int d = 0; d < 2; d++)
            rule->points[3 * q + d] = (double)((1 + points[0][at[d]]) * (1 - height) / 2 - 1);
        rule->points[3 * q + 2] = (double)height;
        rule->weights[q] = (double)(weights[0][at[0]] * weights[0][at[1]] * weights[1][at[2]]);
    }
    return ELSTAR_OK;
}

/* Appends every arrangement that has each value as often as the pattern has it. */
static void add_orbit(const orbit *own, point_set *rule)
{
    const int dimension = own->dimension, first = rule->count;
    for (int code = 0; code < integer_power(3, dimension + 1); code++) {
        int digits[4] = {0}, surplus[3] = {0};
        for (int c = 0, rest = code; c <= dimension; c++, rest /= 3) {
            surplus[digits[c] = rest % 3]++;
            surplus[own->pattern[c] - '0']--;
        }
        if (surplus[0] != 0 || surplus[1] != 0)
            continue;
        for (int d = 0; d < dimension; d++)
            rule->points[rule->count * dimension + d] = 2 * own->values[digits[d]] - 1;
        rule->count++;
    }
    for (int q = first; q < rule->count; q++)
        rule->weights[q] = own->weight * simplex_measure(dimension) / (rule->count - first);
}

/* Leaves the rule empty if there is none. */
static elstar_status symmetric_rule(int dimension, int exactness, point_set *rule)
{
    const orbit *first = symmetric_orbits;
    while (first->dimension && (first->dimension != dimension || first->exactness < exactness))
        first++;
    int count = 0;
    while (first[count].dimension == dimension && first[count].exactness == first->exactness)
        count++;
    TRY(point_set_allocate(rule, dimension, count * MAX_ORBIT_POINTS));
    rule->count = 0;
    for (int i = 0; i < count; i++)
        add_orbit(&first[i], rule);
    return ELSTAR_OK;
}

elstar_status simplex_quadrature(int dimension, int exactness, point_set *rule)
{
    const int width = exactness / 2 + 1;
    TRY(symmetric_rule(dimension, exactness, rule));
    if (rule->count > 0 && rule->count <= integer_power(width, dimension))
        return ELSTAR_OK;
    point_set_clear(rule);
    return collapsed_rule(dimension, width, rule);
}
