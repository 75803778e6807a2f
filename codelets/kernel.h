/* What the kernels of all families share, on the CPU and under NVRTC. */
#ifndef ELSTAR_CODELETS_KERNEL_H
#define ELSTAR_CODELETS_KERNEL_H

#ifdef __CUDACC_RTC__
#define ELSTAR_STAGE __device__ __forceinline__
#define ELSTAR_UNROLL _Pragma("unroll")
#define ELSTAR_IS_SINGLE (sizeof(elstar_scalar) == 4)
#define ELSTAR_CUDA_KERNEL(threads) extern "C" __global__ void __launch_bounds__(threads)
#define ELSTAR_THREAD ((int64_t)blockIdx.x * blockDim.x + threadIdx.x)
#else
#include <stdbool.h>
#include <stdint.h>
#define ELSTAR_STAGE static inline __attribute__((always_inline))
#ifdef __clang__
#define ELSTAR_UNROLL _Pragma("clang loop unroll(full)")
#else
#define ELSTAR_UNROLL _Pragma("GCC unroll 20")
#endif
#endif

/* Short kernels take the arguments of up to so many batches in one launch. */
enum { ELSTAR_MOST_MERGED = 8 };

#ifdef __CUDACC_RTC__
template <class Arguments>
struct elstar_merged {
    Arguments of[ELSTAR_MOST_MERGED]; /* [blockIdx.y] */
};
#endif

/* An entry of a restriction's table: where a scalar is in the batch's vector, with flags. */
#define ELSTAR_ENTRY_CONSTRAINED 0x80000000U
#define ELSTAR_ENTRY_SOLE 0x40000000U /* no other entry of the table names it */
#define ELSTAR_ENTRY_NEGATED 0x20000000U
#define ELSTAR_ENTRY_OFFSET 0x1fffffffU

/* An element array holds `items` values for each of `count` elements, as [group][item][lane], in
 * groups of `lanes` elements. A CPU's batch has as many lanes as its vectors, and a GPU's has one.
 * The last group is only as wide as it needs to be, so there is no padding.
 *
 * Item i of an element is at first + i * stride. */
struct elstar_element_view {
    int64_t first;
    int32_t stride;
};

ELSTAR_STAGE struct elstar_element_view elstar_element(int32_t element, int32_t items,
                                                       int32_t count, int32_t lanes)
{
    const int32_t start = element / lanes * lanes;
    struct elstar_element_view view;
    view.first = (int64_t)start * items + (element - start);
    view.stride = lanes == 1 || count - start > lanes ? lanes : count - start;
    return view;
}

/* The kernels that are not generated serve both precisions by computing in double. */
ELSTAR_STAGE double elstar_load(const void *array, int64_t i, bool single)
{
    return single ? (double)((const float *)array)[i] : ((const double *)array)[i];
}

ELSTAR_STAGE void elstar_store(void *array, int64_t i, double value, bool single)
{
    if (single)
        ((float *)array)[i] = (float)value;
    else
        ((double *)array)[i] = value;
}

/* A product that is never fused into a sum, so that the copies of a node on a CPU and on a GPU stay
 * equal to the bit. The library's own C is compiled with contraction off. */
ELSTAR_STAGE double elstar_times(double a, double b)
{
#ifdef __CUDACC_RTC__
    return __dmul_rn(a, b);
#else
    return a * b;
#endif
}

#endif
