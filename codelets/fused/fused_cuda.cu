/* The fused CUDA kernel: the stages, strung together for the fields that the generator lists.
 * Compiled at run time. */
#include "codelets/fused/fused_cuda_block.cuh"
#include "codelets/qfunction/context_kernel.h"

#define FUSED_DECLARE_CALL(n, ...) ELSTAR_DECLARE_CALL(n);
ELSTAR_CALLS(FUSED_DECLARE_CALL)

#define ELSTAR_AT(offset) (values + offset)
#define FUSED_LIST(...) __VA_ARGS__
#define FUSED_CALL(n, inputs, outputs)                                                             \
    {                                                                                              \
        const scalar *const in[] = {FUSED_LIST inputs};                                            \
        scalar *const out[] = {FUSED_LIST outputs};                                                \
        if (const int result = elstar_call_##n(FUSED_CALL_OPERAND(a, n).data, 1, in, out))         \
            faults[n] = result;                                                                    \
    }
#define FUSED_REPORT(n, ...)                                                                       \
    if (faults[n] != 0)                                                                            \
        *FUSED_CALL_OPERAND(a, n).fault = faults[n];
#define FUSED_CHECK_CONTEXT(n, ...)                                                                \
    context_compare(FUSED_CALL_OPERAND(a, n).data, FUSED_CALL_OPERAND(a, n).context_words,         \
                    FUSED_CALL_OPERAND(a, n).fault, threadIdx.x, THREADS);

#define FUSED_START_BULK_COPY(n, ...) field_##n.start_bulk_copy();
#define FUSED_GATHER(n, ...) field_##n.gather();
#define FUSED_SCATTER(n, ...) field_##n.scatter();

#if ELSTAR_FORM == FUSED_FORM_TENSOR
#include "codelets/fused/fused_cuda_tensor.cuh"

#define FUSED_FIELD(n, ...) field<n, __VA_ARGS__> field_##n{a.operands[n], elements};
#define FUSED_START_PADDED_COPY(n, ...) field_##n.start_padded_copy();
#define FUSED_TAKE_TABLE(n, source) field_##n.take_table(field_##source);
#define FUSED_PREFETCH_ARRAY(n, ...) field_##n.prefetch_array();
#define FUSED_PREFETCH_TABLE(n, ...) field_##n.prefetch_table();
#define FUSED_READ_TABLE(n, ...) field_##n.read_table();
#define FUSED_Y_IN(n, ...) field_##n.y_in();
#define FUSED_X_IN(n, ...) field_##n.x_in();
#define FUSED_Z_IN(n, ...) field_##n.z_in();
#define FUSED_POINT_IN(n, ...) field_##n.point_in(k, values);
#define FUSED_POINT_OUT(n, ...) field_##n.point_out(k, values);
#define FUSED_Z_OUT(n, ...) field_##n.z_out();
#define FUSED_X_OUT(n, ...) field_##n.x_out();
#define FUSED_Y_OUT_AND_SCATTER(n, ...) field_##n.y_out_and_scatter();

extern "C" __global__ void __launch_bounds__(ELSTAR_THREADS, ELSTAR_RESIDENT_BLOCKS)
    elstar_fused(const fused_arguments a)
{
    using namespace elstar_fused_stages;
    const block elements{a.first + (int)blockIdx.x * ELEMENTS, a.end, a.count};
    ELSTAR_SOURCES(FUSED_FIELD)
    ELSTAR_SINKS(FUSED_FIELD)

    bulk_copies::begin();
    ELSTAR_SOURCES(FUSED_START_BULK_COPY)
    ELSTAR_SOURCES(FUSED_READ_TABLE)
    ELSTAR_SOURCES(FUSED_START_PADDED_COPY)
    ELSTAR_SOURCES(FUSED_PREFETCH_TABLE)
    ELSTAR_SOURCES(FUSED_GATHER)
    ELSTAR_SOURCES(FUSED_Y_IN)
    ELSTAR_SOURCES(FUSED_PREFETCH_ARRAY)
    __syncthreads();
    ELSTAR_SOURCES(FUSED_X_IN)
    padded_copies::wait();
    __syncthreads();
    if (threadIdx.x < ELEMENTS * COLUMNS) {
        int faults[ELSTAR_CALL_COUNT] = {};
        ELSTAR_SOURCES(FUSED_Z_IN)
        bulk_copies::wait();
        ELSTAR_UNROLL
        for (int k = 0; k < Q; k++) {
            scalar values[ELSTAR_VALUES_PER_POINT];
            ELSTAR_SOURCES(FUSED_POINT_IN)
            ELSTAR_CALLS(FUSED_CALL)
            ELSTAR_SINKS(FUSED_POINT_OUT)
        }
        ELSTAR_SINKS(FUSED_Z_OUT)
        ELSTAR_CALLS(FUSED_REPORT)
    }
    ELSTAR_TABLES_OF_SINKS(FUSED_READ_TABLE, FUSED_TAKE_TABLE)
    __syncthreads();
    ELSTAR_SINKS(FUSED_X_OUT)
    __syncthreads();
    ELSTAR_SINKS(FUSED_Y_OUT_AND_SCATTER)
    ELSTAR_CALLS(FUSED_CHECK_CONTEXT)
}

#elif ELSTAR_TILES
#include "codelets/fused/fused_cuda_tiles.cuh"

#define FUSED_FIELD(n, ...)                                                                        \
    tiled_field<n, __VA_ARGS__> field_##n{                                                         \
        {a.operands[n], elements, (const scalar *)FUSED_MATRICES(a, n)}};
#define FUSED_READ_POINTS(n, ...) field_##n.read_points(tile, of_all);
#define FUSED_TILE_IN(n, ...) field_##n.tile_in(tile, of_all);
#define FUSED_TILE_OUT(n, ...) field_##n.tile_out(tile, of_all);

extern "C" __global__ void __launch_bounds__(ELSTAR_THREADS, ELSTAR_RESIDENT_BLOCKS)
    elstar_fused(const fused_arguments a)
{
    using namespace elstar_fused_stages;
    const block elements{a.first + (int)blockIdx.x * ELEMENTS, a.end, a.count};
    ELSTAR_SOURCES(FUSED_FIELD)
    ELSTAR_SINKS(FUSED_FIELD)

    bulk_copies::begin();
    __syncthreads();
    ELSTAR_SOURCES(FUSED_START_BULK_COPY)
    ELSTAR_SOURCES(FUSED_GATHER)
    bulk_copies::wait();
    int faults[ELSTAR_CALL_COUNT] = {};
#pragma unroll 1
    for (int tile = 0; tile < TILES; tile++) {
        tile_values of_all;
        ELSTAR_SOURCES(FUSED_READ_POINTS)
        ELSTAR_SOURCES(FUSED_TILE_IN)
        ELSTAR_UNROLL
        for (int i = 0; i < 2 * RUN; i++) {
            scalar *const values = of_all[i / 2][i % 2];
            ELSTAR_CALLS(FUSED_CALL)
        }
        ELSTAR_SINKS(FUSED_TILE_OUT)
    }
    ELSTAR_CALLS(FUSED_REPORT)
    ELSTAR_SINKS(FUSED_SCATTER)
    __syncthreads();
    ELSTAR_CALLS(FUSED_CHECK_CONTEXT)
}

#else
#include "codelets/fused/fused_cuda_flat.cuh"

#define FUSED_FIELD(n, ...)                                                                        \
    const field<n, __VA_ARGS__> field_##n{a.operands[n], elements,                                 \
                                          (const scalar *)FUSED_MATRICES(a, n)};
#define FUSED_RUN_IN(n, ...) field_##n.run_in(run, q, of_all);
#define FUSED_POINT_IN(n, ...) field_##n.point_in(run *RUN + e, q, values);
#define FUSED_POINT_OUT(n, ...) field_##n.point_out(run *RUN + e, q, values);
#define FUSED_RUN_OUT(n, ...) field_##n.run_out(run, q, of_all);

extern "C" __global__ void __launch_bounds__(ELSTAR_THREADS, ELSTAR_RESIDENT_BLOCKS)
    elstar_fused(const fused_arguments a)
{
    using namespace elstar_fused_stages;
    const block elements{a.first + (int)blockIdx.x * ELEMENTS, a.end, a.count};
    ELSTAR_SOURCES(FUSED_FIELD)
    ELSTAR_SINKS(FUSED_FIELD)

    ELSTAR_SOURCES(FUSED_GATHER)
    __syncthreads();
    int faults[ELSTAR_CALL_COUNT] = {};
#pragma unroll 1
    for (unsigned item = threadIdx.x; item < RUNS * Q; item += THREADS) {
        const int run = item / Q, q = item % Q;
        point_values of_all[RUN];
        ELSTAR_SOURCES(FUSED_RUN_IN)
        ELSTAR_UNROLL
        for (int e = 0; e < RUN; e++) {
            scalar *const values = of_all[e];
            ELSTAR_SOURCES(FUSED_POINT_IN)
            ELSTAR_CALLS(FUSED_CALL)
            ELSTAR_SINKS(FUSED_POINT_OUT)
        }
        ELSTAR_SINKS(FUSED_RUN_OUT)
    }
    ELSTAR_CALLS(FUSED_REPORT)
    __syncthreads();
    ELSTAR_SINKS(FUSED_SCATTER)
    ELSTAR_CALLS(FUSED_CHECK_CONTEXT)
}

#endif
