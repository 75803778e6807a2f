/* Functions of three numbers between -2 and 2, which both the C compiler and Elstar read. */
#pragma once

#include <assert.h>
#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

// clang-format off
#define SAMPLES(X) \
    X(elementary) X(special) X(kinks) X(powers) X(constants) \
    X(whole_numbers) X(small_integers) X(macros) X(neo_hooke) X(structs) \
    X(initializers) X(pointers) X(branches) X(side_effects) X(early_returns) \
    X(cases) X(local_newton) X(nested_jumps) X(tables) X(scattering) \
    X(chosen_pointers) X(moving_pointers) X(copies) X(recursion) X(scopes)
// clang-format on

static double elementary(const double x[3])
{
    const double p = 3 + x[0], s = x[1] / 2.5;
    return sqrt(p) + cbrt(p) + exp(x[1]) + exp2(x[2]) + expm1(s) + log(p) + log2(p) + log10(p) +
           log1p(s) + sin(x[0]) * cos(x[1]) + tan(s) + asin(s) * acos(s) + atan(x[2]);
}

static double special(const double x[3])
{
    return sinh(x[0]) + cosh(x[1]) * tanh(x[2]) + asinh(x[0]) + acosh(4 + x[1]) + atanh(x[2] / 3) +
           erf(x[0]) - 2 * erfc(x[1]) + atan2(x[0], x[1]) + hypot(x[1], x[2]) + tgamma(4.5) +
           lgamma(2.5) + fma(x[0], x[1], x[2]) + ldexp(x[0], 3);
}

static double kinks(const double x[3])
{
    return fabs(x[0]) + fmax(x[0], x[1]) * fmin(x[1], x[2]) + fdim(x[2], x[0]) +
           copysign(x[0], x[2]) + floor(x[0]) * ceil(x[1]) + trunc(x[2]) * round(x[0]) +
           rint(x[1]) + fmod(5 * x[0], 3 + x[1]) + remainder(7 * x[2], 3 + x[0]) +
           (double)lround(x[0]) + fmax(sqrt(x[0]), 0.1) + fmin(-1, log(x[1])) +
           (isnan(sqrt(x[2])) ? 1 : 0) + (isfinite(log(x[0])) ? 2 : 0) + (signbit(x[1]) ? 4 : 0);
}

static double powers(const double x[3])
{
    const double p = 3 + x[0];
    return pow(x[1], 2) + pow(x[2], 7) + pow(p, -3) + pow(p, 0.5) + pow(p, -2.5) + pow(p, 1.0 / 3) +
           pow(p, x[1]) + pow(2, x[2]) + pow(x[0], 0) + 1e-6 * pow(x[1], 21) - -x[0] / -p;
}

static double constants(const double x[3])
{
    const int half = 7 / 2, rest = -7 % 3, bits = (1 << 4 | 3) ^ (~0 & 6), letter = 'a' + '\n';
    const unsigned wrapped = 3U - 5U;
    const int64_t large = 1000000LL * 1000000 >> 3;
    const int quotient = (half > 2 ? 1 : 2) / 2;
    return half + rest * x[0] + bits + letter + wrapped * 1e-9 + (double)large * 1e-11 + 0x1.8p1 +
           017 + 0xfU + .5e-1 + 1. + 0.1F + (half > 2 ? 1 : 2.0) / 2 + quotient + (int)-2.7 +
           (bool)0.2 + (unsigned char)(bits * 100) + M_PI * M_SQRT1_2 + DBL_EPSILON * 1e15 + true +
           (double)sizeof(double[2][3]) + !half + !!rest;
}

static double whole_numbers(const double x[3])
{
    int n = (int)(9 * x[0]), m = 3 + abs((int)(4 * x[1]));
    const int quotient = n / m, rest = n % m, low = (n & 3) + (n >> 1) + (m << 2);
    n += x[2];
    m *= 1.5;
    return quotient + 10 * rest + 100 * low + n * x[2] + m + ((x[0] > 0) ^ (x[1] > 0)) +
           ((x[0] > 1) | (x[2] < 0)) + 2 * ((x[0] < 1) & (x[2] < 1)) + ~n;
}

static double small_integers(const double x[3])
{
    const int n = (int)(200 * x[0]);
    const uint8_t byte = (uint8_t)n;
    const int8_t signed_byte = (int8_t)n;
    const bool flag = x[1];
    double sum = 0;
    for (size_t i = 3; i-- > 0;)
        sum = 2 * sum + x[i];
    return byte + 3 * signed_byte + flag + (unsigned)n * 1e-9 + ((size_t)n < 100) + sum;
}

#define SQUARE(a) ((a) * (a))
#define JOIN(a, b) a##b
#define NAMED(i) JOIN(term_, i)
#define FIRST(a, ...) (a)
#define APPLY(f, ...) f(__VA_ARGS__)
#define NOTHING()
#define INDEX 2
#define LONG_SUM(a)                                                                                \
    ((a)[0] + /* a comment */                                                                      \
     (a)[1])
#if defined(SQUARE) && !defined UNKNOWN && INDEX * 3 == 6 && (UNKNOWN || 1 ? -1 < 0 : 1 / 0)
#define FACTOR 3
#elif 1
#error the first branch holds
#else
#define FACTOR 5
#endif
#ifndef INDEX
#if 1
this is not read
#endif
#elif ~0U > 1
#define SHIFT 1e+1
#endif

    static double
    macros(const double x[3])
{
    const double term_2 = x[2], again = 4;
#define again (again + 1)
    return SQUARE(SQUARE(x[0] + 1)) + NAMED(INDEX) * FACTOR + FIRST(x[1], 2, 3) NOTHING() +
           APPLY(hypot, x[0], x[1]) + JOIN(1, 5) + JOIN(, 2) + LONG_SUM(x) + again + SHIFT;
#undef again
}

typedef double matrix[3][3];

static double determinant(matrix a)
{
    double sum = 0;
    for (int i = 0; i < 3; ++i)
        sum += a[0][i] *
               (a[1][(i + 1) % 3] * a[2][(i + 2) % 3] - a[1][(i + 2) % 3] * a[2][(i + 1) % 3]);
    return sum;
}

static inline void gram(int n, double a[n][n], double (*restrict product)[n])
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            product[i][j] = 0;
            for (int k = 0; k < n; k++)
                product[i][j] += a[k][i] * a[k][j];
        }
}

static double neo_hooke(const double x[3])
{
    matrix f, c;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            f[i][j] = (i == j) + 0.05 * x[i] * x[(j + 1) % 3];
    gram(3, f, c);
    const double log_j = log(determinant(f));
    return 0.5 * (c[0][0] + c[1][1] + c[2][2] - 3) - log_j + 2 * log_j * log_j;
}

typedef struct pair {
    double first, rest[2];
} pair;

struct chain_link {
    const struct chain_link *next;
    pair value;
};

static pair swapped(pair p)
{
    const double kept = p.first;
    p.first = p.rest[1];
    p.rest[1] = kept;
    return p;
}

static double structs(const double x[3])
{
    const pair p = {x[0], {x[1], x[2]}};
    const struct chain_link last = {NULL, swapped(p)}, first = {&last, x[0] > 0 ? p : last.value};
    double sum = swapped((pair){.rest[1] = x[1]}).first;
    for (const struct chain_link *link = &first; link; link = link->next)
        sum = 3 * sum + link->value.first * link->value.rest[1];
    return sum + p.first;
}

enum phase { SOLID, LIQUID = 3, GAS, PHASES };
static const double heats[PHASES] = {[GAS] = 7, [SOLID] = 1, 2};

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmissing-braces"
static double initializers(const double x[3])
{
    const double flat[2][2] = {x[0], x[1], x[2]}, open[] = {1, [3] = x[0], x[1]}, one = {2};
    const pair pairs[] = {1, 2, 3, {x[2]}, [2].rest[0] = x[1], 5};
    const enum phase phase = GAS;
    const int count = (int)(sizeof open / sizeof *open + sizeof pairs / sizeof(pair));
    return flat[1][0] + flat[1][1] + flat[0][1] * open[4] + open[2] + one + count +
           pairs[0].rest[1] + pairs[1].first * pairs[2].rest[0] + pairs[2].rest[1] + heats[phase] +
           heats[1] + heats[2];
}
#pragma GCC diagnostic pop

static double sum_of(const double *begin, const double *end)
{
    double sum = (double)(end - begin);
    while (begin != end)
        sum += *begin++;
    return sum;
}

static void split(double value, double *whole, double *part)
{
    *whole = floor(value);
    if (part)
        *part = value - *whole;
}

static double pointers(const double x[3])
{
    double a[2][3] = {{x[0], x[1], x[2]}, {4, 5, 6}}, whole, part, *p = &part, **q = &p;
    split(x[0], &whole, *q);
    split(x[1], &a[1][2], NULL);
    (*(a + 1))[0] *= x[2];
    return sum_of(a[1], &a[1][3]) * sum_of(x + 1, 3 + x) + whole * **q + (p == &part) +
           ((const double[]){x[0], 2})[0];
}

static double branches(const double x[3])
{
    double y, z = 1, w;
    int i;
    if (x[0] < -1) {
        y = -x[1];
    } else if (x[0] < 0) {
        y = x[1] * x[2];
        if (x[1] > 0)
            z = sqrt(x[1]);
    } else if (x[1] >= x[2]) {
        for (i = 0, y = 0; i < 3; i++)
            y += x[i] * x[i];
    } else {
        z = y = log(x[0]);
    }
    w = x[2] > 1 ? 1 : x[2] > 0 ? x[2] : x[1] <= 0 ? -x[1] : 0;
    return y * z + w;
}

static double side_effects(const double x[3])
{
    double y = 1, z = 2;
    int calls = 0;
    if ((x[0] > 0 && (calls++, x[1] > 0)) || (y *= x[2]) > 1)
        z += y;
    else if ((z -= x[1]) > 2)
        calls += 10;
    x[2] > 0 ? (void)(z *= 2) : (void)calls--;
    const double taken = x[1] < 0.5 ? y++ : --z;
    return y + 3 * z + 5 * calls + 7 * taken;
}

static void limit(double value, double *low, double *high)
{
    *low = value;
    if (value < -1)
        return;
    *low = -1;
    if (value > 1) {
        *high = value * value;
        return;
    }
    *high += 1;
}

static double early_returns(const double x[3])
{
    double low = 0, high = x[1];
    limit(x[0], &low, &high);
    if (x[2] < 0) {
        if (x[1] < 0)
            return low;
        high *= 2;
    }
    for (int i = 0; i < 3; i++)
        if (x[i] > 1)
            return high + i;
    return low * high;
}

static double cases(const double x[3])
{
    double y = x[1];
    switch ((int)(2 * x[0])) {
    case -3:
    case -2:
        y *= 2;
        __attribute__((fallthrough));
    default:
        y += x[2];
        __attribute__((fallthrough));
    case 0:
        if (x[2] > 0)
            break;
        y = y * y;
        break;
    case 1:
        return 5 * y;
    case LIQUID: {
        const double z = exp(y);
        y -= z;
    }
    }
    for (int i = 0; i < 4; i++) {
        switch (i + (x[2] > 1)) {
        case 1:
            continue;
        case 2:
            y *= 3;
            break;
        }
        y += i;
    }
    return y;
}

static double local_newton(const double x[3])
{
    double y = 1, z = 3;
    for (int i = 0; i < 30; i++) {
        const double residual = y * y * y + y - x[0];
        if (fabs(residual) < 1e-14)
            break;
        y -= residual / (3 * y * y + 1);
    }
    int turns = 0;
    do
        z /= 2;
    while (++turns < 8 && z > fabs(x[1]));
    return y + z * x[2] + turns;
}

static double nested_jumps(const double x[3])
{
    double sum = 0;
    bool done = false;
    for (int i = 0; i < 3 && !done; i++) {
        if (x[i] < -1)
            continue;
        for (int j = 0;; j++) {
            if (j == 3 || x[j] > x[i] + 1)
                break;
            if (x[j] < 0)
                continue;
            sum += x[i] * x[j];
            if (sum > 5)
                return -sum;
        }
        done = sum < -0.5;
        sum += 0.25;
    }
    return sum;
}

static const double knots[] = {-2, -1.5, 0, 0.25, 1, 2.5}, heights[] = {3, 1, 4, 1, 5, 9};

static double tables(const double x[3])
{
    static const int grid[2][4] = {{1, 2, 3, 4}, {5, 6, 7, 8}};
    int i = 0;
    while (i < 4 && x[0] >= knots[i + 1])
        i++;
    const double *near = &heights[i], t = (x[0] - knots[i]) / (knots[i + 1] - knots[i]);
    return (1 - t) * near[0] + t * near[1] + grid[x[1] > 0][(int)(x[2] + 2)] * x[1];
}

static double scattering(const double x[3])
{
    double bins[4] = {0}, kept[3] = {0};
    int count = 0;
    for (int i = 0; i < 3; i++) {
        bins[(int)(x[i] + 2)] += x[i];
        if (x[i] > 0)
            kept[count++] = x[i];
    }
    return bins[0] + 2 * bins[1] + 3 * bins[2] + 5 * bins[3] + kept[0] * 7 + kept[1] * kept[2];
}

static const pair *material(int number)
{
    static const pair materials[] = {{1, {2, 3}}, {4, {5, 6}}, {7, {8, 9}}};
    return number < 3 ? &materials[number] : NULL;
}

static double chosen_pointers(const double x[3])
{
    double y = x[1], z = x[2], *larger = y > z ? &y : &z;
    const pair *chosen = material((int)(x[0] + 2));
    *larger *= 2;
    return y + 3 * z + (chosen ? chosen->first * chosen->rest[x[1] > 0] : -1);
}

static double moving_pointers(const double x[3])
{
    double kept[41] = {0}, *end = kept;
    const double *at = heights;
    for (int i = 0; i < 40; i++)
        if (x[i % 3] > 0.1 * i - 2)
            *end++ = x[i % 3] + i;
    for (int i = 0; i < 12; i++)
        at += i % 3 == 0 && x[0] > 0.3 * i - 2;
    return (double)(end - kept) + kept[2] * kept[7] + *at;
}

static double copies(const double x[3])
{
    double a[2][3], b[4] = {1, 2, 3, 4};
    pair p;
    memset(a, 0, sizeof a);
    memset(&p, 0, sizeof p);
    memcpy(a[1], x, 3 * sizeof(double));
    if (x[0] > 0)
        memmove(b + 1, b, 3 * sizeof *b);
    memcpy(p.rest, &a[1][1], sizeof p.rest);
    return a[0][2] + a[1][0] * b[2] + p.first + p.rest[1] * b[3];
}

static double legendre(int n, double t);

static double recursion(const double x[3])
{
    return legendre(6, x[0] / 2) * legendre(1, x[1]);
}

static double legendre(int n, double t)
{
    assert(n >= 0);
    return n < 2 ? (n ? t : 1)
                 : ((2 * n - 1) * t * legendre(n - 1, t) - (n - 1) * legendre(n - 2, t)) / n;
}

static double scopes(const double x[3])
{
    typedef double real;
    enum { SIZE = 2 };
    _Static_assert(SIZE == 2, "it was just set");
    real heats = x[0];
    for (int n = 1; n <= SIZE; n++) {
        real pair[n];
        pair[n - 1] = heats * x[n];
        {
            const real heats = 2;
            pair[n - 1] *= heats;
        }
        heats += pair[n - 1];
    }
    return heats;
}
