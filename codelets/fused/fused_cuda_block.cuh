/* What all forms of the fused CUDA kernel share. A block does ELSTAR_ELEMENTS elements. */
#include "codelets/fused/fused_kernel.h"

typedef elstar_scalar fused_lane;
#define FUSED_LANE(scalar) ((fused_lane)(scalar))

__constant__ elstar_scalar fused_table[] = {ELSTAR_TABLE};

#include "codelets/fused/fused_line.h"

namespace elstar_fused_stages
{

typedef elstar_scalar scalar;

constexpr int DIMENSION = ELSTAR_DIMENSION;
constexpr int ELEMENTS = ELSTAR_ELEMENTS, THREADS = ELSTAR_THREADS, LANES = ELSTAR_LANES;

/* As enum fetch in fused_shape.h. */
enum { FETCH_AT_USE, FETCH_TO_CACHE, FETCH_BULK, FETCH_PADDED };

extern __shared__ __align__(16) scalar shared[];

/* A thread's line among `Inner` by `Outer` lines for each element. The quotients are a
 * multiplication each; the compiler's own take eight instructions, because it works in 16 bits for
 * so small a range. */
template <int Inner, int Outer>
struct place {
    int e, within, outer, inner;

    template <int Divisor>
    static ELSTAR_STAGE int divide(unsigned line)
    {
        return Divisor == 1 ? line : __umulhi(line, 0xffffffffU / Divisor + 1);
    }

    ELSTAR_STAGE explicit place(unsigned line)
        : e(divide<Inner * Outer>(line)), within(line - e * Inner * Outer),
          outer(divide<Inner>(within)), inner(within - outer * Inner)
    {
    }
};

/* An element's items in an element array, from one of them on. */
template <class Item>
struct items {
    Item *first;
    int stride;

    ELSTAR_STAGE Item &operator[](int i) const
    {
        return first[i * stride];
    }
};

struct block {
    int first, end, count;

    /* Places past the last element repeat it, so that the qfunction sees only real data. */
    template <class Item>
    ELSTAR_STAGE items<Item> view(Item *array, int e, int per_element, int from) const
    {
        const auto own = elstar_element(min(first + e, end - 1), per_element, count, LANES);
        Item *address = array + (own.first + from * own.stride);
        asm("" : "+l"(address)); /* so that the other items are constant offsets from it */
        __builtin_assume(__isGlobal(address));
        return {address, own.stride};
    }

    ELSTAR_STAGE bool has(int e) const
    {
        return first + e < end;
    }
};

/* Starts to bring elements' data from memory to the second-level cache. */
template <class Item>
ELSTAR_STAGE void prefetch(const Item *array, int items, int first, int end)
{
    if (LANES != 1 || first >= end)
        return;
    const uint64_t from = ((uint64_t)(array + (int64_t)first * items) + 15) & ~15ULL;
    const uint64_t to = (uint64_t)(array + (int64_t)min(first + ELEMENTS, end) * items) & ~15ULL;
#if ELSTAR_HAS_BULK_COPIES
    if (threadIdx.x == THREADS - 1 && from < to)
        asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(from),
                     "r"((uint32_t)(to - from)));
#else
    for (uint64_t address = from + 128 * threadIdx.x; address < to; address += 128 * THREADS)
        asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
#endif
}

/* Hopper's copy engine brings a block's stored data to shared memory while the threads gather and
 * contract. It asks for whole cache lines, where a warp's loads would split them. */
struct bulk_copies {
    static ELSTAR_STAGE uint32_t barrier()
    {
        return (uint32_t)__cvta_generic_to_shared(shared + ELSTAR_BARRIER_PLACE);
    }

    static ELSTAR_STAGE bool issues()
    {
        return ELSTAR_FETCH == FETCH_BULK && threadIdx.x == THREADS - 1;
    }

    static ELSTAR_STAGE void begin()
    {
        if constexpr (ELSTAR_FETCH == FETCH_BULK)
            if (issues())
                asm volatile(
                    "mbarrier.init.shared.b64 [%0], %1; fence.mbarrier_init.release.cluster;" ::"r"(
                        barrier()),
                    "n"(ELSTAR_BULK_COPIES)
                    : "memory");
    }

    /* For one thread. A block makes ELSTAR_BULK_COPIES. */
    static ELSTAR_STAGE void copy(scalar *to, const scalar *first, const scalar *end)
    {
        const uint64_t from = (uint64_t)first & ~15ULL;
        const uint32_t bytes = ((uint32_t)((uint64_t)end - from) + 15) & ~15U;
        if constexpr (ELSTAR_FETCH == FETCH_BULK)
            asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%3], %2;\n"
                         "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes "
                         "[%0], [%1], %2, [%3];" ::"r"((uint32_t)__cvta_generic_to_shared(to)),
                         "l"(from), "r"(bytes), "r"(barrier())
                         : "memory");
    }

    /* After a __syncthreads() that follows begin(). */
    static ELSTAR_STAGE void wait()
    {
        if constexpr (ELSTAR_FETCH == FETCH_BULK)
            asm volatile("{ .reg .pred done;\n"
                         "again: mbarrier.try_wait.parity.shared.b64 done, [%0], 0;\n"
                         "@!done bra again; }" ::"r"(barrier())
                         : "memory");
    }
};

/* Stores if `flags` is ELSTAR_ENTRY_SOLE, adds if it is 0, and else does nothing. With predicates,
 * since a branch for each node would cost more than the write. */
ELSTAR_STAGE void write(scalar *address, scalar value, uint32_t flags)
{
#define FUSED_WRITE(type, constraint)                                                              \
    asm volatile("{ .reg .pred stores, adds;\n"                                                    \
                 "setp.eq.u32 stores, %2, %3; setp.eq.u32 adds, %2, 0;\n"                          \
                 "@stores st.global." type " [%0], %1; @adds red.global.add." type                 \
                 " [%0], %1; }" ::"l"(address),                                                    \
                 constraint, "r"(flags), "n"(ELSTAR_ENTRY_SOLE))
    if constexpr (ELSTAR_IS_SINGLE)
        FUSED_WRITE("f32", "f"((float)value));
    else
        FUSED_WRITE("f64", "d"((double)value));
}

/* Of a warp's threads that have the same key, the first gets the sums of their values, and true.
 * The second-level cache would take their atomic additions one after another. Pascal's threads
 * cannot match keys, so each is the first of its own. */
template <int Count>
ELSTAR_STAGE bool merge(uint32_t key, scalar (&values)[Count])
{
    const unsigned present = __activemask(), lane = threadIdx.x % 32;
#if __CUDA_ARCH__ >= 700
    const unsigned alike = __match_any_sync(present, key);
#else
    const unsigned alike = 1U << lane;
#endif
    const bool leads = __ffs(alike) - 1 == lane;
    for (unsigned rest = leads ? alike & (alike - 1) : 0; __any_sync(present, rest);
         rest &= rest - 1) {
        ELSTAR_UNROLL
        for (int c = 0; c < Count; c++) {
            const scalar other = __shfl_sync(present, values[c], rest ? __ffs(rest) - 1 : lane);
            if (rest)
                values[c] += other;
        }
    }
    return leads;
}

template <bool Oriented>
ELSTAR_STAGE scalar orient(uint32_t entry, scalar value)
{
    return Oriented && entry & ELSTAR_ENTRY_NEGATED ? -value : value;
}

} // namespace elstar_fused_stages
