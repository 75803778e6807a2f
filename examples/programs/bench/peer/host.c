/* The peer's own code on the host: its qfunctions, and CG. Elstar compiles its kernels for the CPU
 * that is there, so these are optimised as highly, and for each width of vectors. */
#ifndef __clang__
#pragma GCC optimize("O3", "fp-contract=fast")
#endif

#include "bench/peer/engine.h"

#include "common/program.h"

#include <math.h>
#include <string.h>

#define DIMENSION 3
#define INDEPENDENT_POINTS CeedPragmaSIMD
#include "common/geometry.h"

#include "bench/material.h"
#include "bench/qfunctions.h"
#include "bench/solid_qfunctions.h"

#if defined(__x86_64__) && !defined(__clang__) && __GNUC__ >= 12
#define TUNED __attribute__((flatten, target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define TUNED __attribute__((flatten))
#endif

/* clang-format off */
#define EACH_QFUNCTION(DO)                                                                         \
    DO(mass_factors) DO(mass_1) DO(mass_3) DO(mass_recomputed_1) DO(mass_recomputed_3)             \
    DO(laplace_factors) DO(laplace_1) DO(laplace_3)                                                \
    DO(laplace_recomputed_1) DO(laplace_recomputed_3)                                              \
    DO(elasticity_factors) DO(elasticity_3) DO(elasticity_recomputed_3)                            \
    DO(neo_hookean_factors) DO(neo_hookean_3) DO(neo_hookean_recomputed_3)
/* clang-format on */

#define DEFINE_TUNED(name)                                                                         \
    TUNED static int tuned_##name(void *context, int n, const double *const *in,                   \
                                  double *const *out)                                              \
    {                                                                                              \
        return name(context, n, in, out);                                                          \
    }
EACH_QFUNCTION(DEFINE_TUNED)

CeedQFunctionUser host_qfunction(const char *name)
{
#define ENTRY(name) {#name, tuned_##name},
    static const struct {
        const char *name;
        CeedQFunctionUser function;
    } table[] = {EACH_QFUNCTION(ENTRY)};
    for (int i = 0; i < COUNT(table); i++)
        if (strcmp(table[i].name, name) == 0)
            return table[i].function;
    fail("there is no qfunction %s", name);
}

TUNED static double inner_product(CeedSize length, const double *a, const double *b)
{
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (CeedSize i = 0; i < length; i++)
        sum += a[i] * b[i];
    return sum;
}

/* r -= alpha q, and returns r·r. */
TUNED static double update_residual(CeedSize length, double alpha, const double *q, double *r)
{
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (CeedSize i = 0; i < length; i++) {
        r[i] -= alpha * q[i];
        sum += r[i] * r[i];
    }
    return sum;
}

TUNED static void update_direction(CeedSize length, double alpha, double beta, const double *r,
                                   double *p, double *x)
{
#pragma omp simd
    for (CeedSize i = 0; i < length; i++) {
        x[i] += alpha * p[i];
        p[i] = r[i] + beta * p[i];
    }
}

static double iterate(const peer_system *system, int iterations)
{
    const CeedSize length = system->length;
    check_ceed(system->ceed, CeedVectorSetValue(system->x, 0));
    check_ceed(system->ceed, CeedVectorCopy(system->b, system->r));
    check_ceed(system->ceed, CeedVectorCopy(system->b, system->p));
    double *x = peer_take(system, system->x, CEED_MEM_HOST);
    double *r = peer_take(system, system->r, CEED_MEM_HOST);
    const double first_square = inner_product(length, r, r);
    double square = first_square;
    for (int k = 0; k < iterations; k++) {
        peer_apply_direction(system);
        double *p = peer_take(system, system->p, CEED_MEM_HOST);
        double *q = peer_take(system, system->q, CEED_MEM_HOST);
        const double alpha = square / inner_product(length, p, q);
        const double next_square = update_residual(length, alpha, q, r);
        update_direction(length, alpha, next_square / square, r, p, x);
        square = next_square;
        peer_give_back(system, system->q, q);
        peer_give_back(system, system->p, p);
    }
    peer_give_back(system, system->r, r);
    peer_give_back(system, system->x, x);
    return sqrt(square / first_square);
}

/* libCEED's CPU backends return when they are done, so there is nothing to wait for. */
const engine host_engine = {.wait = NULL, .iterate = iterate};
