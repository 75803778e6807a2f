/* What the shared parts of the split-form kernels need on a CPU: one cell in each lane. */
#include "codelets/dg/dg_kernel.h"

/* Fluxes are full of these. glibc has vector versions, which it declares only under -ffast-math. */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
#define DG_VECTOR_MATH(name)                                                                       \
    extern __typeof__(name) name __attribute__((simd("notinbranch")));                             \
    extern __typeof__(name##f) name##f __attribute__((simd("notinbranch")));
DG_VECTOR_MATH(log)
DG_VECTOR_MATH(exp)
DG_VECTOR_MATH(pow)
DG_VECTOR_MATH(sin)
DG_VECTOR_MATH(cos)
#endif

enum { DG_LANES = ELSTAR_LANES, DG_RANK = 0, DG_TEAM = 1 };

typedef elstar_scalar dg_value __attribute__((vector_size(DG_LANES * sizeof(elstar_scalar))));
typedef __typeof__((dg_value){0} < (dg_value){0}) dg_mask;
/* As it lies in a batch's arrays, where its address need not be a multiple of its size. */
typedef dg_value dg_stored __attribute__((aligned(sizeof(elstar_scalar))));
typedef dg_stored *dg_array;

#define DG_AT(array, item) (array)[item]
#define DG_EXPECT(array, item) (void)0
#define DG_LANE(value, lane) (value)[lane]
#define DG_ARRAY_LANES(a) (a)->lanes
#define DG_TABLE static const elstar_scalar
#define DG_FOR_ROLLED(i, count) _Pragma("GCC unroll 1") for (int i = 0; i < (count); i++)
#define DG_FOR_LINE(m) DG_FOR_ROLLED(m, DG_N)

ELSTAR_STAGE dg_value dg_splat(elstar_scalar scalar)
{
    return scalar - (dg_value){0};
}

ELSTAR_STAGE dg_value dg_select(dg_mask mask, dg_value yes, dg_value no)
{
    return (dg_value)((mask & (dg_mask)yes) | (~mask & (dg_mask)no));
}

ELSTAR_STAGE bool dg_any(dg_mask mask)
{
    int64_t any = 0;
    for (int lane = 0; lane < DG_LANES; lane++)
        any |= mask[lane];
    return any != 0;
}

ELSTAR_STAGE dg_value dg_team_swap(dg_value value, int distance)
{
    return value;
}

ELSTAR_STAGE void dg_team_barrier(void)
{
}

ELSTAR_STAGE void dg_keep_failure(struct dg_findings *findings, uint64_t failure)
{
    findings->failure = failure < findings->failure ? failure : findings->failure;
}

ELSTAR_STAGE void dg_keep_rate(struct dg_findings *findings, double rate)
{
    findings->rate = rate > findings->rate ? rate : findings->rate;
}
