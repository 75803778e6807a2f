/* The split-form CUDA kernels. */
#include "codelets/dg/dg_cuda_threads.cuh"

#include "codelets/dg/dg_law.h"

ELSTAR_STAGE dg_array dg_open_array(const dg_arguments *a, int32_t cell, const void *array,
                                    int components, int items = DG_NODES)
{
    const elstar_element_view view =
        elstar_element(cell, components * items, a->count, ELSTAR_LANES);
    return {(elstar_scalar *)array + view.first, view.stride};
}

ELSTAR_STAGE dg_cells dg_open(const dg_arguments *a, int32_t cell)
{
    return {cell,
            1,
            dg_open_array(a, cell, a->u, DG_VARIABLES),
            dg_open_array(a, cell, a->fields, DG_FIELDS),
            dg_open_array(a, cell, a->coordinates, DG_DIMENSION),
            dg_open_array(a, cell, a->metrics, DG_DIMENSION * DG_DIMENSION),
            dg_open_array(a, cell, a->inverse_jacobian, 1),
            dg_open_array(a, cell, a->old_sum, DG_VARIABLES),
            dg_open_array(a, cell, a->sum, DG_VARIABLES),
            dg_open_array(a, cell, a->result, DG_VARIABLES),
            dg_open_array(a, cell, a->viscous, DG_VARIABLES, DG_VISCOUS_ITEMS)};
}

#include "codelets/dg/dg_cell.h"
#include "codelets/dg/dg_cuda_stage.cuh"
#include "codelets/qfunction/context_kernel.h"
#if ELSTAR_GRADIENTS
#include "codelets/dg/dg_gradient.h"

#include "codelets/dg/dg_cuda_gradient.cuh"
#endif

extern __shared__ __align__(16) dg_value dg_shared[];

ELSTAR_STAGE void dg_report_faults(const dg_arguments &a, const dg_law &law)
{
#define DG_REPORT(number)                                                                          \
    if (law.faults[number] != 0)                                                                   \
        *a.faults[number] = law.faults[number];
    ELSTAR_CALLS(DG_REPORT)
}

/* A comparison in every block would slow a stage by 6%. Within a step the last block's will do, as
 * the survey at its end compares in every cell. */
ELSTAR_STAGE bool dg_block_compares(const dg_arguments &a, bool ends_step)
{
    return !a.clock || ends_step || blockIdx.x == gridDim.x - 1;
}

/* For threads that have met at a barrier since their calls. */
ELSTAR_STAGE void dg_compare_contexts(const dg_arguments &a, int thread, int threads)
{
#define DG_COMPARE(number)                                                                         \
    context_compare(a.contexts[number], a.context_words[number], a.faults[number], thread, threads);
    ELSTAR_CALLS(DG_COMPARE)
}

/* Defines the kernel elstar_dg_<name>, in which each warp makes this call for one cell. */
#define DG_KERNEL(name, ends_step, call)                                                           \
    ELSTAR_CUDA_KERNEL(ELSTAR_TEAMS *DG_TEAM) elstar_dg_##name(const dg_arguments a)               \
    {                                                                                              \
        const int team = threadIdx.x / DG_TEAM;                                                    \
        const int64_t cell = a.first + (int64_t)blockIdx.x * ELSTAR_TEAMS + team;                  \
        if (cell >= a.end || dg_has_stopped(&a))                                                   \
            return;                                                                                \
        dg_law law = {a.contexts, {}};                                                             \
        const dg_cells cells = dg_open(&a, (int32_t)cell);                                         \
        call;                                                                                      \
        dg_report_faults(a, law);                                                                  \
        __syncwarp();                                                                              \
        if (dg_block_compares(a, ends_step))                                                       \
            dg_compare_contexts(a, threadIdx.x % DG_TEAM, DG_TEAM);                                \
    }

#if ELSTAR_INTEGRANDS
#include "codelets/dg/dg_integrate.h"

DG_KERNEL(integrate, true, dg_integrate(&a, &law, &cells))
#elif ELSTAR_ONLY_OUTFLOW
#include "codelets/dg/dg_outflow.h"

DG_KERNEL(outflow, true, dg_outflow(&a, &law, cells.start, 1))
#else
/* Calls `body` for the block's share of the cells, `Cells` at a time. It says whether they
 * needed any work. With spilled memory there are
 * only as many blocks as have room in it. */
template <int Cells, bool Spills, class Body>
ELSTAR_STAGE void dg_run_block(const dg_arguments &a, Body body)
{
    if (dg_has_stopped(&a))
        return;
    dg_law law = {a.contexts, {}};
    bool has_worked = false;
    for (int32_t first = a.first + blockIdx.x * Cells; first < a.end; first += gridDim.x * Cells) {
        has_worked |= body(&law, first, min(a.end - first, Cells));
        if (!Spills)
            break;
        __syncthreads();
    }
    dg_report_faults(a, law);
    if (!has_worked || !dg_block_compares(a, false))
        return;
    __syncthreads();
    dg_compare_contexts(a, threadIdx.x, blockDim.x);
}

extern "C" __global__ void __launch_bounds__(DG_THREADS, ELSTAR_RESIDENT_BLOCKS)
    elstar_dg_stage(const dg_arguments a)
{
    dg_work *work = ELSTAR_SPILLS ? (dg_work *)a.spill + blockIdx.x : (dg_work *)dg_shared;
    dg_run_block<DG_CELLS, ELSTAR_SPILLS>(a, [&](dg_law *law, int32_t first, int32_t count) {
        dg_stage({&a, law, work, first, count});
        return true;
    });
}

#if ELSTAR_GRADIENTS
extern "C" __global__ void __launch_bounds__(DG_GRADIENT_THREADS, ELSTAR_GRADIENT_RESIDENT_BLOCKS)
    elstar_dg_gradient(const dg_arguments a)
{
    dg_gradient_work *works = ELSTAR_GRADIENT_SPILLS
                                  ? (dg_gradient_work *)a.spill + blockIdx.x * DG_GRADIENT_CELLS
                                  : (dg_gradient_work *)dg_shared;
    dg_run_block<DG_GRADIENT_CELLS, ELSTAR_GRADIENT_SPILLS>(
        a, [&](dg_law *law, int32_t first, int32_t count) {
            if (!dg_needs_gradient(&a, first, count))
                return false;
            dg_gradient(&a, law, works, first, count);
            return true;
        });
}
#endif

DG_KERNEL(survey, true, dg_survey(&a, &law, &cells))
#ifdef ELSTAR_DG_SENSOR
DG_KERNEL(sense, false, dg_sense(&a, &law, &cells, dg_shared + team * DG_NODES))
#endif
#ifdef ELSTAR_DG_POSITIVE
DG_KERNEL(limit, false, dg_limit(&a, &law, &cells))
#endif
#endif
