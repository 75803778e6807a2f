/* The fused CPU kernel: the stages, strung together for the fields that the generator lists.
 * Compiled at run time. */
#include "codelets/fused/fused_cpu_stages.h"
#if ELSTAR_FORM == FUSED_FORM_TENSOR
#include "codelets/fused/fused_cpu_tensor.h"
#else
#include "codelets/fused/fused_cpu_flat.h"
#endif
#include "codelets/fused/fused_cpu_prefetch.h"

#define FUSED_ALL_FIELDS(X) ELSTAR_SOURCES(X) ELSTAR_SINKS(X)

#define FUSED_ENTRIES(kind, C, table, P)                                                           \
    (table ? (table == FUSED_TABLE_PER_NODE ? 1 : C) * FUSED_NODES(kind, P) : 1)
#define FUSED_ARRAYS(n, kind, C, table, value, gradient, P, folded, collocated, linear, matrices,  \
                     oriented, ...)                                                                \
    fused_lane cell_##n[C * FUSED_CELL_SIZE(kind, P)];                                             \
    fused_lane plane_##n[C * FUSED_PLANE_SIZE(kind, P)];                                           \
    fused_entries offsets_##n[FUSED_ENTRIES(kind, C, table, P)];                                   \
    fused_entries staged_table_##n[FUSED_ENTRIES(kind, C, table, P)];                              \
    fused_lane staging_##n[table ? 1 : C * FUSED_NODES(kind, P)];

struct fused_scratch {
    FUSED_ALL_FIELDS(FUSED_ARRAYS)
};

const size_t elstar_fused_scratch_bytes = sizeof(struct fused_scratch);

#define FUSED_DECLARE_CALL(n, ...) ELSTAR_DECLARE_CALL(n);
ELSTAR_CALLS(FUSED_DECLARE_CALL)

/* ELSTAR_LENDER_n is the source from which field n borrows, or else n. A tensor sink writes each
 * line and plane after its lender has read it. The other forms add to a cell that is still being
 * read. */
#define FUSED_PASTE(name, n) name##n
#define FUSED_OF(name, n) FUSED_PASTE(name, n)
#define FUSED_LENT(name, n) FUSED_OF(name, ELSTAR_LENDER_##n)

#define FUSED_FIELD(n, kind, C, table, value, gradient, P, folded, collocated, linear, matrices,   \
                    oriented, value_rows, derivative_rows, ...)                                    \
    fused_lane line_##n[C * FUSED_LINE_SIZE(kind, value_rows + derivative_rows)];                  \
    const struct fused_basis basis_##n = {P, ELSTAR_POINTS, folded, collocated, linear, matrices}; \
    const struct fused_field field_##n = {                                                         \
        kind,                                                                                      \
        C,                                                                                         \
        table,                                                                                     \
        value,                                                                                     \
        gradient,                                                                                  \
        basis_##n,                                                                                 \
        fused_axis(basis_##n, 1),                                                                  \
        fused_axis(basis_##n, 2),                                                                  \
        FUSED_NODES(kind, P),                                                                      \
        oriented,                                                                                  \
        value_rows,                                                                                \
        derivative_rows,                                                                           \
        __VA_ARGS__,                                                                               \
        ELSTAR_LENDER_##n != n,                                                                    \
        FUSED_MATRICES(*a, n),                                                                     \
        scratch->staging_##n,                                                                      \
        scratch->staged_table_##n,                                                                 \
        scratch->FUSED_LENT(offsets_, n),                                                          \
        ELSTAR_FORM == FUSED_FORM_TENSOR ? scratch->FUSED_LENT(cell_, n) : scratch->cell_##n,      \
        scratch->FUSED_LENT(plane_, n),                                                            \
        line_##n};

#define FUSED_OPEN(n, is_sink)                                                                     \
    const struct fused_state state_##n =                                                           \
        fused_open(field_##n, group, &a->operands[n], is_sink, &FUSED_LENT(state_, n));
#define FUSED_OPEN_SOURCE(n, ...) FUSED_OPEN(n, false)
#define FUSED_OPEN_SINK(n, ...) FUSED_OPEN(n, true)
#define FUSED_CLOSE_SINK(n, ...) fused_close_sink(field_##n, group, &a->operands[n]);
#define FUSED_COUNT_SOURCE(n, ...) fused_count_steps(field_##n, &reading);
#define FUSED_COUNT_SINK(n, ...) fused_count_steps(field_##n, &writing);
#define FUSED_PREFETCH_FIELD(n, ...) fused_prefetch(field_##n, state_##n, group, step);
#define FUSED_PREFETCH(phase, number, count)                                                       \
    const struct fused_step step = {phase, number, count};                                         \
    FUSED_ALL_FIELDS(FUSED_PREFETCH_FIELD)
#define FUSED_CELL_IN(n, ...) fused_cell_in(field_##n, state_##n, number);
#define FUSED_CELL_CLEAR(n, ...) fused_cell_clear(field_##n);
#define FUSED_CELL_OUT(n, ...) fused_cell_out(field_##n, state_##n, number);
#define FUSED_PLANE_IN(n, ...) fused_plane_in(field_##n, k, number);
#define FUSED_PLANE_OUT(n, ...) fused_plane_out(field_##n, k, number);
#define FUSED_LINE_IN(n, ...) fused_line_in(field_##n, k, j);
#define FUSED_LINE_OUT(n, ...) fused_line_out(field_##n, k, j);
#define FUSED_POINT_IN(n, ...)                                                                     \
    fused_prefetch_point(field_##n, state_##n, point);                                             \
    if (fused_is_direct(field_##n))                                                                \
        fused_direct_in(field_##n, state_##n, point, values);                                      \
    else                                                                                           \
        fused_point_in(field_##n, k, j, i, values);
#define FUSED_POINT_OUT(n, ...)                                                                    \
    if (fused_is_direct(field_##n))                                                                \
        fused_direct_out(field_##n, state_##n, point, values);                                     \
    else                                                                                           \
        fused_point_out(field_##n, i, values);

/* A qfunction sees the lanes as its points, so its loop becomes one pass of vector instructions. */
#define ELSTAR_AT(offset) ((elstar_scalar *)(values + offset))
#define FUSED_LIST(...) __VA_ARGS__
#define FUSED_CALL(n, inputs, outputs)                                                             \
    {                                                                                              \
        const elstar_scalar *const in[] = {FUSED_LIST inputs};                                     \
        elstar_scalar *const out[] = {FUSED_LIST outputs};                                         \
        const int result = elstar_call_##n(context_##n, FUSED_LANES, in, out);                     \
        if (result != 0)                                                                           \
            __atomic_store_n(FUSED_CALL_OPERAND(*a, n).fault, result, __ATOMIC_RELAXED);           \
    }
#define FUSED_CONTEXT_PARAMETER(n, ...) , void *restrict context_##n
#define FUSED_CONTEXT(n, ...) , FUSED_CALL_OPERAND(*a, n).data

/* The most that any source, or any sink, takes. */
struct fused_steps {
    int cell, plane;
};

ELSTAR_STAGE void fused_count_steps(const struct fused_field f, struct fused_steps *most)
{
    most->cell = fused_cell_steps(f) > most->cell ? fused_cell_steps(f) : most->cell;
    most->plane = fused_plane_steps(f) > most->plane ? fused_plane_steps(f) : most->plane;
}

static __attribute__((noinline, flatten)) void
fused_do_group(const struct fused_arguments *restrict a, const struct fused_group *restrict group,
               struct fused_scratch *restrict scratch ELSTAR_CALLS(FUSED_CONTEXT_PARAMETER))
{
    FUSED_ALL_FIELDS(FUSED_FIELD)
    ELSTAR_SOURCES(FUSED_OPEN_SOURCE)
    ELSTAR_SINKS(FUSED_OPEN_SINK)
    struct fused_steps reading = {0}, writing = {0};
    ELSTAR_SOURCES(FUSED_COUNT_SOURCE)
    ELSTAR_SINKS(FUSED_COUNT_SINK)
    for (int number = 0; number < reading.cell; number++) {
        FUSED_PREFETCH(FUSED_INTO_CELL, number, reading.cell)
        ELSTAR_SOURCES(FUSED_CELL_IN)
    }
    ELSTAR_SINKS(FUSED_CELL_CLEAR)
#pragma GCC unroll 1
    for (int k = 0; k < FUSED_QZ; k++) {
        for (int number = 0; number < reading.plane; number++) {
            FUSED_PREFETCH(FUSED_INTO_PLANE, k * reading.plane + number, FUSED_QZ * reading.plane)
            ELSTAR_SOURCES(FUSED_PLANE_IN)
        }
#pragma GCC unroll 1
        for (int j = 0; j < FUSED_QY; j++) {
            FUSED_PREFETCH(FUSED_AT_POINTS, k * FUSED_QY + j, FUSED_QZ * FUSED_QY)
            ELSTAR_SOURCES(FUSED_LINE_IN)
            for (int i = 0; i < fused_line_length(j); i++) {
                const int point = (k * FUSED_QY + j) * FUSED_QX + i;
                fused_lane values[ELSTAR_VALUES_PER_POINT];
                ELSTAR_SOURCES(FUSED_POINT_IN)
                ELSTAR_CALLS(FUSED_CALL)
                ELSTAR_SINKS(FUSED_POINT_OUT)
            }
            ELSTAR_SINKS(FUSED_LINE_OUT)
        }
        for (int number = 0; number < writing.plane; number++) {
            FUSED_PREFETCH(FUSED_OUT_OF_PLANE, k * writing.plane + number, FUSED_QZ * writing.plane)
            ELSTAR_SINKS(FUSED_PLANE_OUT)
        }
    }
    for (int number = 0; number < writing.cell; number++) {
        FUSED_PREFETCH(FUSED_OUT_OF_CELL, number, writing.cell)
        ELSTAR_SINKS(FUSED_CELL_OUT)
    }
    ELSTAR_SINKS(FUSED_CLOSE_SINK)
}

void elstar_fused(const void *arguments)
{
    const struct fused_arguments *a = arguments;
    for (int32_t start = a->first; start < a->end; start += FUSED_LANES) {
        const int32_t left = a->end - start;
        const struct fused_group group = {.arguments = a,
                                          .start = start,
                                          .width = left < FUSED_LANES ? left : FUSED_LANES,
                                          .native = a->lanes == FUSED_LANES && left >= FUSED_LANES,
                                          .has_next =
                                              a->lanes == FUSED_LANES && left >= 2 * FUSED_LANES};
        fused_do_group(a, &group, a->scratch ELSTAR_CALLS(FUSED_CONTEXT));
    }
}
