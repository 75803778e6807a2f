/* What the shared parts of the split-form kernels need on a GPU: scalars, and a warp as the team.
 */
#include "codelets/dg/dg_kernel.h"

enum { DG_LANES = 1, DG_TEAM = 32 };
constexpr unsigned DG_WHOLE_WARP = ~0U;

typedef elstar_scalar dg_value;
typedef bool dg_mask;

/* One cell's part of an element array. */
struct dg_array {
    elstar_scalar *first;
    int32_t stride;
};

#define DG_AT(array, item) (array).first[(item) * (array).stride]
#define DG_EXPECT(array, item) asm volatile("prefetch.global.L2 [%0];" ::"l"(&DG_AT(array, item)))
#define DG_LANE(value, lane) (value)
#define DG_ARRAY_LANES(a) ELSTAR_LANES
#define DG_RANK ((int)(threadIdx.x % DG_TEAM))
#define DG_TABLE __device__ const elstar_scalar
#define DG_FOR_ROLLED(i, count) _Pragma("unroll 1") for (int i = 0; i < (count); i++)
#define DG_FOR_LINE(m) ELSTAR_UNROLL for (int m = 0; m < DG_N; m++)

ELSTAR_STAGE dg_value dg_splat(elstar_scalar scalar)
{
    return scalar;
}

ELSTAR_STAGE dg_value dg_select(dg_mask mask, dg_value yes, dg_value no)
{
    return mask ? yes : no;
}

/* All of the warp must call these three. */
ELSTAR_STAGE bool dg_any(dg_mask mask)
{
    return __any_sync(DG_WHOLE_WARP, mask);
}

ELSTAR_STAGE dg_value dg_team_swap(dg_value value, int distance)
{
    return __shfl_xor_sync(DG_WHOLE_WARP, value, distance);
}

ELSTAR_STAGE void dg_team_barrier()
{
    __syncwarp();
}

ELSTAR_STAGE void dg_keep_failure(dg_findings *findings, uint64_t failure)
{
    atomicMin(&findings->failure, failure);
}

/* Positive doubles are ordered like their bits. Few cells get as far as the atomic. */
ELSTAR_STAGE void dg_keep_rate(dg_findings *findings, double rate)
{
    if (rate > __ldcg(&findings->rate))
        atomicMax((int64_t *)&findings->rate, __double_as_longlong(rate));
}
