/* What all forms of the fused CPU kernel share: fields, restriction and stored data. It works on
 * one element in each lane of a vector, and goes through the points in planes of lines. */
#include "codelets/fused/fused_kernel.h"

/* The kernel is flattened, and GCC is faster if it has not inlined at each level before that. */
#ifndef __clang__
#undef ELSTAR_STAGE
#define ELSTAR_STAGE static inline
#endif

/* For groups that are not full, or are laid out for a GPU. Inlined and unrolled for each field,
 * these would take a third of the compiler's time. */
#define FUSED_SELDOM static __attribute__((noinline))

enum { FUSED_LANES = ELSTAR_LANES };

typedef elstar_scalar fused_lane __attribute__((vector_size(FUSED_LANES * sizeof(elstar_scalar))));
/* As it lies in a batch's arrays, where its address need not be a multiple of its size. */
typedef fused_lane fused_stored __attribute__((aligned(sizeof(elstar_scalar))));
typedef uint32_t fused_entries __attribute__((vector_size(FUSED_LANES * 4), aligned(4)));
typedef int32_t fused_flags __attribute__((vector_size(FUSED_LANES * 4), aligned(4)));
typedef __typeof__((fused_lane){0} < (fused_lane){0}) fused_mask;

#define FUSED_LANE(scalar) ((elstar_scalar)(scalar) - (fused_lane){0})

static const elstar_scalar fused_table[] = {ELSTAR_TABLE};

#include "codelets/fused/fused_line.h"

/* The other forms have one plane, whose last line may be short. */
enum {
    FUSED_ALL_POINTS = ELSTAR_POINTS_PER_ELEMENT,
    FUSED_QX = ELSTAR_POINTS,
    FUSED_QZ = ELSTAR_FORM == FUSED_FORM_TENSOR && ELSTAR_DIMENSION > 2 ? ELSTAR_POINTS : 1,
    FUSED_QY = (FUSED_ALL_POINTS / FUSED_QZ + FUSED_QX - 1) / FUSED_QX
};

#define FUSED_NODES(kind, P)                                                                       \
    ((kind) == FUSED_TENSOR || (kind) == FUSED_DENSE || (kind) == FUSED_SCATTERED                  \
         ? (P) * (ELSTAR_DIMENSION > 1 ? (P) : 1) * (ELSTAR_DIMENSION > 2 ? (P) : 1)               \
     : (kind) == FUSED_POINTS || (kind) == FUSED_LISTED ? FUSED_ALL_POINTS                         \
                                                        : 1)

/* A field's constants, and its arrays in the kernel's scratch memory. */
struct fused_field {
    int kind, components, table;
    int value, gradient; /* where they are among a point's values, or -1 */
    struct fused_basis x, y, z;
    int nodes;
    bool oriented;
    int value_rows, derivative_rows, first_derivative_row, all_rows;
    const elstar_scalar *matrices; /* of a dense basis */
    fused_lane *staging;           /* [component][node], for an element array with other lanes */
    fused_entries *offsets;        /* [entry] */
    fused_flags *kept;  /* [entry]: all ones, or 0 where constrained or past the last element */
    fused_flags *signs; /* [entry]: 1 or -1, if it is oriented */
    fused_lane *cell, *plane, *line; /* for its basis */
};

/* What differs from one group of elements to the next. */
struct fused_group {
    const struct fused_arguments *arguments;
    int32_t start, width;
    bool native; /* the batch's arrays have this kernel's lanes, and the group is full */
    bool has_next;
};

struct fused_state {
    elstar_scalar *vector;
    int64_t component_stride;
    fused_stored *array; /* this group's part of an element array, or the staging */
    bool masked, adds;
};

ELSTAR_STAGE struct fused_basis fused_axis(const struct fused_basis basis, int axis)
{
    return axis < ELSTAR_DIMENSION ? basis : (struct fused_basis){1, 1, false, true, false, 0};
}

ELSTAR_STAGE int fused_line_length(int j)
{
    const int left = FUSED_ALL_POINTS - j * FUSED_QX;
    return ELSTAR_FORM == FUSED_FORM_TENSOR || left > FUSED_QX ? FUSED_QX : left;
}

/* ---- Restriction ---- */

/* Lanes past the last element repeat it, so that the qfunction sees only real data. */
static struct elstar_element_view fused_lane_view(const struct fused_group *group, int lane,
                                                  int items)
{
    const int32_t element = group->start + (lane < group->width ? lane : group->width - 1);
    return elstar_element(element, items, group->arguments->count, group->arguments->lanes);
}

FUSED_SELDOM void fused_stage_table(const struct fused_group *group, const uint32_t *table,
                                    int count, fused_entries *entries)
{
    for (int lane = 0; lane < FUSED_LANES; lane++) {
        const struct elstar_element_view view = fused_lane_view(group, lane, count);
        for (int i = 0; i < count; i++)
            entries[i][lane] = table[view.first + (int64_t)i * view.stride];
    }
}

/* Says whether any entry is not kept. */
static bool fused_read_table(const struct fused_group *group, const struct fused_operand *operand,
                             int count, bool is_sink, fused_entries *offsets, fused_flags *kept,
                             fused_flags *signs)
{
    const fused_entries *entries =
        group->native ? (const fused_entries *)(operand->table + (int64_t)group->start * count)
                      : offsets;
    fused_flags present = ~(fused_flags){0};
    if (!group->native) {
        fused_stage_table(group, operand->table, count, offsets);
        for (int lane = 0; lane < FUSED_LANES; lane++)
            present[lane] = is_sink && lane >= group->width ? 0 : -1;
    }
    const uint32_t masked = operand->masked;
    fused_flags all = present;
#pragma GCC unroll 1
    for (int i = 0; i < count; i++) {
        const fused_entries entry = entries[i];
        kept[i] = present & ((entry & masked) == 0);
        all &= kept[i];
        if (signs)
            signs[i] = ((entry & ELSTAR_ENTRY_NEGATED) != 0) | 1;
        offsets[i] = entry & ELSTAR_ENTRY_OFFSET;
    }
    int32_t every = -1;
    for (int lane = 0; lane < FUSED_LANES; lane++)
        every &= all[lane];
    return every == 0;
}

FUSED_SELDOM void fused_stage_in(const struct fused_group *group, const elstar_scalar *array,
                                 int items, fused_lane *staging)
{
    for (int lane = 0; lane < FUSED_LANES; lane++) {
        const struct elstar_element_view view = fused_lane_view(group, lane, items);
        for (int i = 0; i < items; i++)
            staging[i][lane] = array[view.first + (int64_t)i * view.stride];
    }
}

FUSED_SELDOM void fused_stage_out(const struct fused_group *group, const fused_lane *staging,
                                  int items, bool add, elstar_scalar *array)
{
    for (int lane = 0; lane < group->width; lane++) {
        const struct elstar_element_view view = fused_lane_view(group, lane, items);
        for (int i = 0; i < items; i++) {
            elstar_scalar *place = array + view.first + (int64_t)i * view.stride;
            *place = add ? *place + staging[i][lane] : staging[i][lane];
        }
    }
}

ELSTAR_STAGE int fused_entry_count(const struct fused_field f)
{
    return f.nodes * (f.table == FUSED_TABLE_PER_SCALAR ? f.components : 1);
}

ELSTAR_STAGE struct fused_state fused_open(const struct fused_field f,
                                           const struct fused_group *group,
                                           const struct fused_operand *operand, bool is_sink)
{
    struct fused_state state = {.vector = operand->data,
                                .component_stride = operand->component_stride};
    const int items = f.components * f.nodes;
    if (f.table != FUSED_NO_TABLE) {
        state.masked = fused_read_table(group, operand, fused_entry_count(f), is_sink, f.offsets,
                                        f.kept, f.oriented ? f.signs : NULL);
    } else if (f.kind != FUSED_WEIGHT) {
        state.array = group->native ? (fused_stored *)(state.vector + (int64_t)group->start * items)
                                    : f.staging;
        state.adds = group->native && !operand->stored;
        if (!group->native && !is_sink)
            fused_stage_in(group, state.vector, items, f.staging);
    }
    return state;
}

ELSTAR_STAGE void fused_close_sink(const struct fused_field f, const struct fused_group *group,
                                   const struct fused_operand *operand)
{
    if (f.table == FUSED_NO_TABLE && !group->native)
        fused_stage_out(group, f.staging, f.components * f.nodes, !operand->stored, operand->data);
}

ELSTAR_STAGE fused_lane fused_apply_flags(const struct fused_field f, const struct fused_state s,
                                          int entry, fused_lane value)
{
    if (f.oriented)
        value *= __builtin_convertvector(f.signs[entry], fused_lane);
    return s.masked ? (fused_lane)((fused_mask)value &
                                   __builtin_convertvector(f.kept[entry], fused_mask))
                    : value;
}

#define FUSED_4(at, first) at(first), at(first + 1), at(first + 2), at(first + 3)
#if ELSTAR_LANES == 4
#define FUSED_EACH_LANE(at) FUSED_4(at, 0)
#elif ELSTAR_LANES == 8
#define FUSED_EACH_LANE(at) FUSED_4(at, 0), FUSED_4(at, 4)
#else
#define FUSED_EACH_LANE(at) FUSED_4(at, 0), FUSED_4(at, 4), FUSED_4(at, 8), FUSED_4(at, 12)
#endif

/* By scalar loads and stores: the gather and scatter instructions are slow on many CPUs. */
ELSTAR_STAGE fused_lane fused_read(const struct fused_field f, const struct fused_state s, int c,
                                   int node)
{
    if (f.table == FUSED_NO_TABLE)
        return s.array[c * f.nodes + node];
    const int entry = f.table == FUSED_TABLE_PER_SCALAR ? c * f.nodes + node : node;
    const elstar_scalar *from =
        s.vector + (f.table == FUSED_TABLE_PER_NODE ? c * s.component_stride : 0);
    const uint32_t *offsets = (const uint32_t *)&f.offsets[entry];
#define FUSED_AT(lane) from[offsets[lane]]
    return fused_apply_flags(f, s, entry, (fused_lane){FUSED_EACH_LANE(FUSED_AT)});
}

ELSTAR_STAGE void fused_write(const struct fused_field f, const struct fused_state s, int c,
                              int node, fused_lane value)
{
    if (f.table == FUSED_NO_TABLE) {
        fused_stored *place = &s.array[c * f.nodes + node];
        *place = s.adds ? *place + value : value;
        return;
    }
    const int entry = f.table == FUSED_TABLE_PER_SCALAR ? c * f.nodes + node : node;
    elstar_scalar *to = s.vector + (f.table == FUSED_TABLE_PER_NODE ? c * s.component_stride : 0);
    const uint32_t *offsets = (const uint32_t *)&f.offsets[entry];
    const fused_lane kept = fused_apply_flags(f, s, entry, value);
    ELSTAR_UNROLL
    for (int lane = 0; lane < FUSED_LANES; lane++)
        to[offsets[lane]] += kept[lane];
}

/* ---- Prefetching ---- */

enum { FUSED_SECOND_LEVEL = 2, FUSED_FIRST_LEVEL = 3, FUSED_CACHE_LINE = 64 };

/* GCC takes a function that only prefetches for one without effects, and may drop its calls. */
#define FUSED_KEEP_CALLS() __asm__ volatile("")

/* Nodes that share a cache line are near in the table, so one entry in this many finds most lines.
 */
enum { FUSED_SAMPLE = 3 };

/* One line's part of what the next group will read. Spread like this, the memory works while the
 * core contracts. */
ELSTAR_STAGE void fused_prefetch(const struct fused_field f, const struct fused_state s,
                                 const struct fused_group *group,
                                 const struct fused_operand *operand, int line, bool is_sink)
{
    enum { LINES = FUSED_QY * FUSED_QZ };
    if (f.kind == FUSED_WEIGHT || f.kind == FUSED_POINTS || !group->has_next)
        return;
    FUSED_KEEP_CALLS();
    if (f.table == FUSED_NO_TABLE) {
        const int bytes = f.components * f.nodes * (int)sizeof(fused_lane);
        const int per_line = (bytes / FUSED_CACHE_LINE + LINES - 1) / LINES;
        const char *next = (const char *)s.array + bytes + line * per_line * FUSED_CACHE_LINE;
        for (int i = 0; i < per_line; i++)
            __builtin_prefetch(next + i * FUSED_CACHE_LINE, 0, FUSED_SECOND_LEVEL);
        return;
    }
    const int count = fused_entry_count(f) * FUSED_LANES, per_line = count / LINES;
    const uint32_t *next =
        operand->table + (int64_t)group->start * fused_entry_count(f) + count + line * per_line;
    for (int i = 0; !is_sink && i < per_line; i += FUSED_CACHE_LINE / 4)
        __builtin_prefetch(next + count + i, 0, FUSED_SECOND_LEVEL);
    for (int i = 0; i < per_line; i += FUSED_SAMPLE)
        __builtin_prefetch(s.vector + (next[i] & ELSTAR_ENTRY_OFFSET), 0, FUSED_SECOND_LEVEL);
}

/* Stored data come in two steps: the next group's, in order, to the second-level cache, and the
 * next line's to the first. A tensor cell spends half of its time on reading and writing its nodes,
 * so those phases fetch a quarter each, and the memory never rests. */
enum fused_phase { FUSED_READING, FUSED_AT_POINTS, FUSED_WRITING };

/* In cache lines. */
ELSTAR_STAGE int fused_phase_begin(const struct fused_field f, int phase)
{
    const int lines = f.components * f.nodes * (int)sizeof(fused_lane) / FUSED_CACHE_LINE;
    const int aside = ELSTAR_FORM == FUSED_FORM_TENSOR ? lines / 4 : 0;
    const int begins[] = {0, aside, lines - aside, lines};
    return begins[phase];
}

ELSTAR_STAGE void fused_prefetch_stored(const struct fused_field f, const struct fused_state s,
                                        enum fused_phase phase, int step, int steps)
{
    if (f.kind != FUSED_POINTS)
        return;
    FUSED_KEEP_CALLS();
    const int begin = fused_phase_begin(f, phase), lines = fused_phase_begin(f, phase + 1) - begin;
    const char *next = (const char *)(s.array + f.components * f.nodes) +
                       (begin + (int64_t)step * lines / steps) * FUSED_CACHE_LINE;
    for (int i = 0; i < (lines + steps - 1) / steps; i++)
        __builtin_prefetch(next + i * FUSED_CACHE_LINE, 0, FUSED_SECOND_LEVEL);
}

/* ---- Fields without a basis ---- */

ELSTAR_STAGE bool fused_is_direct(const struct fused_field f)
{
    return f.kind == FUSED_POINTS || f.kind == FUSED_LISTED || f.kind == FUSED_CONSTANT;
}

ELSTAR_STAGE void fused_direct_in(const struct fused_field f, const struct fused_state s, int point,
                                  fused_lane *values)
{
    fused_prefetch_stored(f, s, FUSED_AT_POINTS, point, FUSED_ALL_POINTS);
    ELSTAR_UNROLL
    for (int c = 0; c < f.components; c++) {
        if (f.kind == FUSED_POINTS)
            __builtin_prefetch(s.array + c * f.nodes + point + FUSED_QX, 0, FUSED_FIRST_LEVEL);
        values[f.value + c] = fused_read(f, s, c, f.kind == FUSED_CONSTANT ? 0 : point);
    }
}

/* In the scattered form, the first source ends with 0 for padding and 1 for a real point. */
ELSTAR_STAGE void fused_direct_out(const struct fused_field f, const struct fused_state s,
                                   int point, const fused_lane *values)
{
    const bool drops = ELSTAR_FORM == FUSED_FORM_SCATTERED && f.kind == FUSED_LISTED;
    ELSTAR_UNROLL
    for (int c = 0; c < f.components; c++)
        fused_write(f, s, c, point,
                    drops ? values[f.value + c] * values[ELSTAR_DIMENSION] : values[f.value + c]);
}
