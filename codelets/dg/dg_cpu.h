/* The split-form CPU kernels, which go through a batch in groups of lanes. Compiled at run time. */
#include "codelets/dg/dg_cpu_lanes.h"

#include "codelets/dg/dg_law.h"

#include "codelets/dg/dg_cell.h"
#include "codelets/dg/dg_cpu_stage.h"
#if ELSTAR_GRADIENTS
#include "codelets/dg/dg_gradient.h"

#include "codelets/dg/dg_cpu_gradient.h"
#endif

/* With the values that each has for a cell. */
#define DG_READ_ARRAYS(X)                                                                          \
    X(u, DG_VARIABLES *DG_NODES)                                                                   \
    X(fields, DG_FIELDS *DG_NODES)                                                                 \
    X(coordinates, DG_DIMENSION *DG_NODES)                                                         \
    X(metrics, DG_DIMENSION *DG_DIMENSION *DG_NODES)                                               \
    X(inverse_jacobian, DG_NODES)                                                                  \
    X(old_sum, DG_VARIABLES *DG_NODES)                                                             \
    X(viscous, DG_VARIABLES *DG_VISCOUS_ITEMS)

/* Copies of a group that is not full, or whose batch is laid out for a GPU. */
struct dg_staging {
#define DG_MEMBER(name, size) dg_value name[(size) + 1];
    DG_READ_ARRAYS(DG_MEMBER)
    DG_MEMBER(sum, DG_VARIABLES *DG_NODES)
    DG_MEMBER(result, DG_VARIABLES *DG_NODES)
};

struct dg_scratch {
    struct dg_work work;
    struct dg_staging staging;
#if ELSTAR_GRADIENTS
    struct dg_gradient_work gradient;
#endif
};

const size_t elstar_dg_scratch_bytes = sizeof(struct dg_scratch);

ELSTAR_STAGE bool dg_is_native(const struct dg_arguments *a, int32_t start)
{
    return a->lanes == DG_LANES && start + DG_LANES <= a->end;
}

/* Lanes past the last cell repeat it. */
static void dg_copy_lanes(const struct dg_arguments *a, const struct dg_cells *cells,
                          const void *array, int size, dg_value *staging, bool back)
{
    for (int lane = 0; array && lane < (back ? cells->width : DG_LANES); lane++) {
        const int32_t cell = cells->start + (lane < cells->width ? lane : cells->width - 1);
        const struct elstar_element_view view = elstar_element(cell, size, a->count, a->lanes);
        elstar_scalar *first = (elstar_scalar *)array + view.first;
        for (int64_t i = 0; i < size; i++)
            if (back)
                first[i * view.stride] = staging[i][lane];
            else
                staging[i][lane] = first[i * view.stride];
    }
}

static struct dg_cells dg_open(const struct dg_arguments *a, int32_t start,
                               struct dg_staging *staging)
{
    struct dg_cells cells = {start, a->end - start < DG_LANES ? a->end - start : DG_LANES};
#define DG_POINT(name, size)                                                                       \
    cells.name = a->name && dg_is_native(a, start)                                                 \
                     ? (dg_array)a->name + (int64_t)start / DG_LANES * (size)                      \
                     : staging->name;
#define DG_COPY_IN(name, size) dg_copy_lanes(a, &cells, a->name, size, staging->name, false);
    DG_READ_ARRAYS(DG_POINT)
    DG_POINT(sum, DG_VARIABLES * DG_NODES)
    DG_POINT(result, DG_VARIABLES * DG_NODES)
    if (!dg_is_native(a, start)) {
        DG_READ_ARRAYS(DG_COPY_IN)
    }
    return cells;
}

#define DG_REPORT(number)                                                                          \
    if (law.faults[number] != 0)                                                                   \
        __atomic_store_n(a->faults[number], law.faults[number], __ATOMIC_RELAXED);

/* Defines the kernel elstar_dg_<name>, and begins its function for one group. */
#define DG_KERNEL(name)                                                                            \
    static __attribute__((noinline, flatten)) void dg_##name##_group(                              \
        const struct dg_arguments *restrict a, struct dg_law law, const struct dg_cells cells,     \
        struct dg_work *restrict work, struct dg_staging *staging);                                \
    void elstar_dg_##name(const void *arguments)                                                   \
    {                                                                                              \
        const struct dg_arguments *a = arguments;                                                  \
        struct dg_scratch *scratch = a->scratch;                                                   \
        for (int32_t start = a->first; start < a->end && !dg_has_stopped(a); start += DG_LANES)    \
            dg_##name##_group(a, (struct dg_law){a->contexts, {0}},                                \
                              dg_open(a, start, &scratch->staging), &scratch->work,                \
                              &scratch->staging);                                                  \
    }                                                                                              \
    static void dg_##name##_group(const struct dg_arguments *restrict a, struct dg_law law,        \
                                  const struct dg_cells cells, struct dg_work *restrict work,      \
                                  struct dg_staging *staging)

#if ELSTAR_INTEGRANDS
#include "codelets/dg/dg_integrate.h"

DG_KERNEL(integrate)
{
    dg_integrate(a, &law, &cells);
    ELSTAR_CALLS(DG_REPORT)
}
#elif ELSTAR_ONLY_OUTFLOW
#include "codelets/dg/dg_outflow.h"

__attribute__((flatten)) void elstar_dg_outflow(const void *arguments)
{
    const struct dg_arguments *a = arguments;
    struct dg_law law = {a->contexts, {0}};
    for (int32_t first = a->first; first < a->end; first += DG_LANES)
        dg_outflow(a, &law, first, a->end - first < DG_LANES ? a->end - first : DG_LANES);
    ELSTAR_CALLS(DG_REPORT)
}
#else
DG_KERNEL(stage)
{
    dg_stage(a, &law, &cells, dg_is_native(a, cells.start + DG_LANES), work);
    if (!dg_is_native(a, cells.start)) {
        dg_copy_lanes(a, &cells, a->result, DG_VARIABLES * DG_NODES, staging->result, true);
        dg_copy_lanes(a, &cells, a->sum, DG_VARIABLES * DG_NODES, staging->sum, true);
    }
    ELSTAR_CALLS(DG_REPORT)
}

#if ELSTAR_GRADIENTS
DG_KERNEL(gradient)
{
    if (!dg_needs_gradient(a, cells.start, cells.width))
        return;
    dg_gradient(a, &law, &cells, work, &((struct dg_scratch *)a->scratch)->gradient);
    if (!dg_is_native(a, cells.start))
        dg_copy_lanes(a, &cells, a->viscous, DG_VARIABLES * DG_VISCOUS_ITEMS, staging->viscous,
                      true);
    ELSTAR_CALLS(DG_REPORT)
}
#endif

DG_KERNEL(survey)
{
    dg_survey(a, &law, &cells);
    ELSTAR_CALLS(DG_REPORT)
}

#ifdef ELSTAR_DG_SENSOR
DG_KERNEL(sense)
{
    dg_sense(a, &law, &cells, (dg_value *)work->q);
    ELSTAR_CALLS(DG_REPORT)
}
#endif

#ifdef ELSTAR_DG_POSITIVE
DG_KERNEL(limit)
{
    if (dg_limit(a, &law, &cells) && !dg_is_native(a, cells.start))
        dg_copy_lanes(a, &cells, a->u, DG_VARIABLES * DG_NODES, staging->u, true);
    ELSTAR_CALLS(DG_REPORT)
}
#endif
#endif
