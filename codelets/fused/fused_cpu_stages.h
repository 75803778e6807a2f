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

/* Hides where a value comes from, so that GCC leaves the addresses that are made from it as they
 * are written. It would give each a register of its own, and run out of them. This also keeps it
 * from taking a function that only prefetches for one without effects. */
#define FUSED_HIDE(value) __asm__ volatile("" : "+r"(value))

enum { FUSED_LANES = ELSTAR_LANES };

typedef elstar_scalar fused_lane __attribute__((vector_size(FUSED_LANES * sizeof(elstar_scalar))));
/* As it lies in a batch's arrays, where its address need not be a multiple of its size. */
typedef fused_lane fused_stored __attribute__((aligned(sizeof(elstar_scalar))));
typedef uint32_t fused_entries __attribute__((vector_size(FUSED_LANES * 4), aligned(4)));
typedef int32_t fused_flags __attribute__((vector_size(FUSED_LANES * 4), aligned(4)));
typedef __typeof__((fused_lane){0} < (fused_lane){0}) fused_mask;

#define FUSED_4(at, first) at(first), at(first + 1), at(first + 2), at(first + 3)
#if ELSTAR_LANES == 4
#define FUSED_EACH_LANE(at) FUSED_4(at, 0)
#elif ELSTAR_LANES == 8
#define FUSED_EACH_LANE(at) FUSED_4(at, 0), FUSED_4(at, 4)
#else
#define FUSED_EACH_LANE(at) FUSED_4(at, 0), FUSED_4(at, 4), FUSED_4(at, 8), FUSED_4(at, 12)
#endif

static const fused_flags fused_lane_numbers = {FUSED_EACH_LANE()};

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
    bool borrows;                    /* a sink that has the table and the arrays of a source */
    const elstar_scalar *matrices;   /* of a dense basis */
    fused_lane *staging;             /* [component][node], for an element array with other lanes */
    fused_entries *staged_table;     /* [entry], likewise */
    fused_entries *offsets;          /* [entry] */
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
    fused_stored *array;          /* this group's part of an element array, or the staging */
    const fused_entries *entries; /* this group's part of the table, or the staged one */
    uint32_t masked;              /* as in the operand */
    int32_t width;                /* the lanes that count */
    bool drops;                   /* some entry is masked, or some lane does not count */
    bool has_runs;                /* each inner node's lanes are consecutive in the vector */
    bool adds;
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

ELSTAR_STAGE uint32_t fused_join_bits(fused_entries entries)
{
    uint32_t bits = 0;
    for (int lane = 0; lane < FUSED_LANES; lane++)
        bits |= entries[lane];
    return bits;
}

/* Returns the bits that any entry has. */
static uint32_t fused_read_table(const fused_entries *entries, int count, fused_entries *offsets)
{
    fused_entries bits = {0};
#pragma GCC unroll 4
    for (int i = 0; i < count; i++) {
        bits |= entries[i];
        offsets[i] = entries[i] & ELSTAR_ENTRY_OFFSET;
    }
    return fused_join_bits(bits);
}

/* Along an axis that the cell lacks, its one node counts as inner. */
ELSTAR_STAGE int fused_first_inner(const struct fused_basis axis)
{
    return axis.nodes > 1;
}

ELSTAR_STAGE bool fused_is_inner(const struct fused_basis axis, int node)
{
    return node >= fused_first_inner(axis) && node < axis.nodes - fused_first_inner(axis);
}

/* A layout numbers the nodes that one cell alone has lane by lane, so that one load can take those
 * of a whole group. That does not hold for a caller's own numbers, or for a part of the cells. */
ELSTAR_STAGE bool fused_find_runs(const struct fused_field f)
{
    if (f.kind != FUSED_TENSOR || f.components > 1 || f.x.nodes < 3)
        return false;
    fused_entries wrong = {0};
#pragma GCC unroll 1
    for (int k = fused_first_inner(f.z); fused_is_inner(f.z, k); k++)
#pragma GCC unroll 1
        for (int j = fused_first_inner(f.y); fused_is_inner(f.y, j); j++)
            for (int i = 1; i < f.x.nodes - 1; i++) {
                const fused_entries *row = f.offsets + (k * f.y.nodes + j) * f.x.nodes + i;
                wrong |= (*row - (fused_entries)fused_lane_numbers) ^ *(const uint32_t *)row;
            }
    return fused_join_bits(wrong) == 0;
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

ELSTAR_STAGE void fused_open_table(const struct fused_field f, const struct fused_group *group,
                                   const struct fused_operand *operand, struct fused_state *s)
{
    const int count = fused_entry_count(f);
    s->entries = group->native
                     ? (const fused_entries *)(operand->table + (int64_t)group->start * count)
                     : f.staged_table;
    if (!group->native)
        fused_stage_table(group, operand->table, count, f.staged_table);
    s->masked = operand->masked;
    s->drops = fused_read_table(s->entries, count, f.offsets) & s->masked;
    s->has_runs = fused_find_runs(f);
}

/* `lender` is the state of the source from which the field borrows, if it does. */
ELSTAR_STAGE struct fused_state fused_open(const struct fused_field f,
                                           const struct fused_group *group,
                                           const struct fused_operand *operand, bool is_sink,
                                           const struct fused_state *lender)
{
    struct fused_state state = f.borrows ? *lender : (struct fused_state){0};
    const int items = f.components * f.nodes;
    state.vector = operand->data;
    state.component_stride = operand->component_stride;
    if (f.table != FUSED_NO_TABLE) {
        if (!f.borrows)
            fused_open_table(f, group, operand, &state);
        state.width = is_sink ? group->width : FUSED_LANES;
        state.drops |= state.width < FUSED_LANES;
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
        value *= __builtin_convertvector(((s.entries[entry] & ELSTAR_ENTRY_NEGATED) != 0) | 1,
                                         fused_lane);
    if (__builtin_expect(!s.drops, true))
        return value;
    const fused_flags kept = ((s.entries[entry] & s.masked) == 0) & (fused_lane_numbers < s.width);
    return (fused_lane)((fused_mask)value & __builtin_convertvector(kept, fused_mask));
}

/* By scalar loads and stores, unless the lanes are a run: the gather and scatter instructions are
 * slow on many CPUs. */
ELSTAR_STAGE fused_lane fused_read(const struct fused_field f, const struct fused_state s, int c,
                                   int node, bool is_run)
{
    if (f.table == FUSED_NO_TABLE)
        return s.array[c * f.nodes + node];
    const int entry = f.table == FUSED_TABLE_PER_SCALAR ? c * f.nodes + node : node;
    const elstar_scalar *from =
        s.vector + (f.table == FUSED_TABLE_PER_NODE ? c * s.component_stride : 0);
    const uint32_t *offsets = (const uint32_t *)&f.offsets[entry];
#define FUSED_AT(lane) from[offsets[lane]]
    return fused_apply_flags(f, s, entry,
                             is_run ? *(const fused_stored *)&FUSED_AT(0)
                                    : (fused_lane){FUSED_EACH_LANE(FUSED_AT)});
}

ELSTAR_STAGE void fused_write(const struct fused_field f, const struct fused_state s, int c,
                              int node, bool is_run, fused_lane value)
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
    if (is_run) {
        *(fused_stored *)&to[offsets[0]] += kept;
        return;
    }
    const elstar_scalar *from = to;
    FUSED_HIDE(from);
    ELSTAR_UNROLL
    for (int lane = 0; lane < FUSED_LANES; lane++)
        to[offsets[lane]] = from[offsets[lane]] + kept[lane];
}

/* ---- Fields without a basis ---- */

ELSTAR_STAGE bool fused_is_direct(const struct fused_field f)
{
    return f.kind == FUSED_POINTS || f.kind == FUSED_LISTED || f.kind == FUSED_CONSTANT;
}

ELSTAR_STAGE void fused_direct_in(const struct fused_field f, const struct fused_state s, int point,
                                  fused_lane *values)
{
    ELSTAR_UNROLL
    for (int c = 0; c < f.components; c++)
        values[f.value + c] = fused_read(f, s, c, f.kind == FUSED_CONSTANT ? 0 : point, false);
}

/* In the scattered form, the first source ends with 0 for padding and 1 for a real point. */
ELSTAR_STAGE void fused_direct_out(const struct fused_field f, const struct fused_state s,
                                   int point, const fused_lane *values)
{
    const bool drops = ELSTAR_FORM == FUSED_FORM_SCATTERED && f.kind == FUSED_LISTED;
    ELSTAR_UNROLL
    for (int c = 0; c < f.components; c++)
        fused_write(f, s, c, point, false,
                    drops ? values[f.value + c] * values[ELSTAR_DIMENSION] : values[f.value + c]);
}
