/* The stages of the fused CPU kernel, which works on one element in each lane of a vector.
 *
 * A tensor field is contracted along z for the whole element, along y for one plane of points, and
 * along x for one line, so that all but the first of these stay in the first-level cache. The axes
 * that a lower dimension lacks are z, then y. */
#include "codelets/fused/fused_kernel.h"

enum { FUSED_LANES = ELSTAR_LANES };

typedef elstar_scalar fused_lane __attribute__((vector_size(FUSED_LANES * sizeof(elstar_scalar))));
/* As it lies in a batch's arrays, where its address need not be a multiple of its size. */
typedef fused_lane fused_stored __attribute__((aligned(sizeof(elstar_scalar))));
typedef uint32_t fused_entries __attribute__((vector_size(FUSED_LANES * 4), aligned(4)));
typedef int32_t fused_flags __attribute__((vector_size(FUSED_LANES * 4), aligned(4)));
typedef __typeof__((fused_lane){0} < (fused_lane){0}) fused_mask;

static const elstar_scalar fused_table[] = {ELSTAR_TABLE};

#include "codelets/fused/fused_line.h"

enum {
    FUSED_QX = ELSTAR_POINTS,
    FUSED_QY = ELSTAR_DIMENSION > 1 ? ELSTAR_POINTS : 1,
    FUSED_QZ = ELSTAR_DIMENSION > 2 ? ELSTAR_POINTS : 1,
    FUSED_ALL_POINTS = FUSED_QX * FUSED_QY * FUSED_QZ
};

#define FUSED_NODES(kind, P)                                                                       \
    ((kind) == FUSED_TENSOR                                                                        \
         ? (P) * (ELSTAR_DIMENSION > 1 ? (P) : 1) * (ELSTAR_DIMENSION > 2 ? (P) : 1)               \
     : (kind) == FUSED_POINTS ? FUSED_ALL_POINTS                                                   \
                              : 1)
/* Odd, or a line across the planes would fall into few sets of the cache. */
#define FUSED_PLANE_STRIDE(P) ((P) * (ELSTAR_DIMENSION > 1 ? (P) : 1) | 1)

/* A field's constants, and its arrays in the kernel's scratch memory. */
struct fused_field {
    int kind, components, table;
    int value, gradient; /* where they are among a point's values, or -1 */
    struct fused_basis x, y, z;
    int nodes;
    fused_lane *staging;    /* [component][node], for an element array with other lanes */
    fused_entries *offsets; /* [entry] */
    fused_flags *kept;      /* [entry]: all ones, or 0 where constrained or past the last element */
    fused_lane *cell;       /* [component][value, d/dz][point z][node y][node x] */
    fused_lane *plane;      /* [component][value, d/dz, d/dy][point y][node x] */
    fused_lane *line;       /* [component][value, d/dx, d/dy, d/dz][point x] */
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

ELSTAR_STAGE bool fused_has(const struct fused_field f, int axis)
{
    return f.gradient >= 0 && axis < ELSTAR_DIMENSION;
}

enum { FUSED_PLAIN, FUSED_DZ, FUSED_DY };

ELSTAR_STAGE fused_lane *fused_cell(const struct fused_field f, int c, int channel, int k)
{
    return f.cell + ((c * 2 + channel) * FUSED_QZ + k) * FUSED_PLANE_STRIDE(f.x.nodes);
}

/* Where nodes are points, a plane of the cell needs no contraction and is used where it is. */
ELSTAR_STAGE fused_lane *fused_plane(const struct fused_field f, int c, int channel, int k)
{
    return f.y.collocated && channel != FUSED_DY
               ? fused_cell(f, c, channel, k)
               : f.plane + (c * 3 + channel) * FUSED_QY * f.x.nodes;
}

/* `direction` is -1 for the values. */
ELSTAR_STAGE fused_lane *fused_line(const struct fused_field f, int c, int direction)
{
    return f.line + (c * 4 + direction + 1) * FUSED_QX;
}

/* ---- Restriction ---- */

/* Lanes past the last element repeat it, so that the qfunction sees only real data. */
static struct elstar_element_view fused_lane_view(const struct fused_group *group, int lane,
                                                  int items)
{
    const int32_t element = group->start + (lane < group->width ? lane : group->width - 1);
    return elstar_element(element, items, group->arguments->count, group->arguments->lanes);
}

/* Says whether any entry is not kept. */
static bool fused_read_table(const struct fused_group *group, const struct fused_operand *operand,
                             int count, bool is_sink, fused_entries *offsets, fused_flags *kept)
{
    const fused_entries *entries =
        group->native ? (const fused_entries *)(operand->table + (int64_t)group->start * count)
                      : offsets;
    fused_flags present = ~(fused_flags){0};
    for (int lane = 0; !group->native && lane < FUSED_LANES; lane++) {
        const struct elstar_element_view view = fused_lane_view(group, lane, count);
        for (int i = 0; i < count; i++)
            offsets[i][lane] = operand->table[view.first + (int64_t)i * view.stride];
        present[lane] = is_sink && lane >= group->width ? 0 : -1;
    }
    const uint32_t masked = operand->masked;
    fused_flags all = present;
    for (int i = 0; i < count; i++) {
        const fused_entries entry = entries[i];
        kept[i] = present & ((entry & masked) == 0);
        all &= kept[i];
        offsets[i] = entry & ELSTAR_ENTRY_OFFSET;
    }
    int32_t every = -1;
    for (int lane = 0; lane < FUSED_LANES; lane++)
        every &= all[lane];
    return every == 0;
}

static void fused_stage_in(const struct fused_group *group, const elstar_scalar *array, int items,
                           fused_lane *staging)
{
    for (int lane = 0; lane < FUSED_LANES; lane++) {
        const struct elstar_element_view view = fused_lane_view(group, lane, items);
        for (int i = 0; i < items; i++)
            staging[i][lane] = array[view.first + (int64_t)i * view.stride];
    }
}

static void fused_stage_out(const struct fused_group *group, const fused_lane *staging, int items,
                            bool add, elstar_scalar *array)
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
        state.masked =
            fused_read_table(group, operand, fused_entry_count(f), is_sink, f.offsets, f.kept);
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

ELSTAR_STAGE fused_lane fused_apply_mask(const struct fused_field f, const struct fused_state s,
                                         int entry, fused_lane value)
{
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
    return fused_apply_mask(f, s, entry, (fused_lane){FUSED_EACH_LANE(FUSED_AT)});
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
    const fused_lane kept = fused_apply_mask(f, s, entry, value);
    ELSTAR_UNROLL
    for (int lane = 0; lane < FUSED_LANES; lane++)
        to[offsets[lane]] += kept[lane];
}

/* ---- Prefetching ---- */

enum { FUSED_SECOND_LEVEL = 2, FUSED_FIRST_LEVEL = 3 };

/* Nodes that share a cache line are near in the table, so one entry in this many finds most lines.
 */
enum { FUSED_SAMPLE = 3 };

/* One line's part of what the next group will read. Spread like this, the memory works while the
 * core contracts. */
ELSTAR_STAGE void fused_prefetch(const struct fused_field f, const struct fused_state s,
                                 const struct fused_group *group,
                                 const struct fused_operand *operand, int line, bool is_sink)
{
    enum { LINES = FUSED_QY * FUSED_QZ, CACHE_LINE = 64 };
    if (f.kind == FUSED_WEIGHT || f.kind == FUSED_POINTS || !group->has_next)
        return;
    if (f.table == FUSED_NO_TABLE) {
        const int bytes = f.components * f.nodes * (int)sizeof(fused_lane);
        const int per_line = (bytes / CACHE_LINE + LINES - 1) / LINES;
        const char *next = (const char *)s.array + bytes + line * per_line * CACHE_LINE;
        for (int i = 0; i < per_line; i++)
            __builtin_prefetch(next + i * CACHE_LINE, 0, FUSED_SECOND_LEVEL);
        return;
    }
    const int count = fused_entry_count(f) * FUSED_LANES, per_line = count / LINES;
    const uint32_t *next =
        operand->table + (int64_t)group->start * fused_entry_count(f) + count + line * per_line;
    for (int i = 0; !is_sink && i < per_line; i += CACHE_LINE / 4)
        __builtin_prefetch(next + count + i, 0, FUSED_SECOND_LEVEL);
    for (int i = 0; i < per_line; i += FUSED_SAMPLE)
        __builtin_prefetch(s.vector + (next[i] & ELSTAR_ENTRY_OFFSET), 0, FUSED_SECOND_LEVEL);
}

/* Stored data come in two steps: the next group's, in order, to the second-level cache, and the
 * next line's to the first. */
ELSTAR_STAGE void fused_prefetch_point(const struct fused_field f, const struct fused_state s,
                                       int c, int point)
{
    __builtin_prefetch(s.array + f.components * (f.nodes + point) + c, 0, FUSED_SECOND_LEVEL);
    __builtin_prefetch(s.array + c * f.nodes + point + FUSED_QX, 0, FUSED_FIRST_LEVEL);
}

/* ---- Basis ---- */

ELSTAR_STAGE void fused_cell_in(const struct fused_field f, const struct fused_state s)
{
    const int per_plane = f.x.nodes * f.y.nodes, stride = FUSED_PLANE_STRIDE(f.x.nodes);
    for (int ij = 0; f.kind == FUSED_TENSOR && ij < per_plane; ij++)
        for (int c = 0; c < f.components; c++) {
            fused_lane nodes[FUSED_LONGEST_LINE];
            ELSTAR_UNROLL
            for (int k = 0; k < f.z.nodes; k++)
                nodes[k] = fused_read(f, s, c, k * per_plane + ij);
            fused_evaluate(f.z, false, nodes, fused_cell(f, c, FUSED_PLAIN, 0) + ij, stride);
            if (fused_has(f, 2))
                fused_evaluate(f.z, true, nodes, fused_cell(f, c, FUSED_DZ, 0) + ij, stride);
        }
}

ELSTAR_STAGE void fused_cell_out(const struct fused_field f, const struct fused_state s)
{
    const int per_plane = f.x.nodes * f.y.nodes, stride = FUSED_PLANE_STRIDE(f.x.nodes);
    for (int ij = 0; f.kind == FUSED_TENSOR && ij < per_plane; ij++)
        for (int c = 0; c < f.components; c++) {
            fused_lane nodes[FUSED_LONGEST_LINE];
            fused_project(f.z, true, fused_cell(f, c, FUSED_PLAIN, 0) + ij, fused_has(f, 2),
                          fused_cell(f, c, FUSED_DZ, 0) + ij, stride, nodes, 1);
            ELSTAR_UNROLL
            for (int k = 0; k < f.z.nodes; k++)
                fused_write(f, s, c, k * per_plane + ij, nodes[k]);
        }
}

ELSTAR_STAGE void fused_plane_in(const struct fused_field f, int k)
{
    const int P = f.x.nodes;
    for (int c = 0; f.kind == FUSED_TENSOR && c < f.components; c++)
        for (int i = 0; i < P; i++) {
            fused_lane nodes[FUSED_LONGEST_LINE];
            fused_copy_line(f.y.nodes, fused_cell(f, c, FUSED_PLAIN, k) + i, P, nodes, 1);
            if (!f.y.collocated)
                fused_evaluate(f.y, false, nodes, fused_plane(f, c, FUSED_PLAIN, k) + i, P);
            if (fused_has(f, 1))
                fused_evaluate(f.y, true, nodes, fused_plane(f, c, FUSED_DY, k) + i, P);
            if (fused_has(f, 2) && !f.y.collocated) {
                fused_copy_line(f.y.nodes, fused_cell(f, c, FUSED_DZ, k) + i, P, nodes, 1);
                fused_evaluate(f.y, false, nodes, fused_plane(f, c, FUSED_DZ, k) + i, P);
            }
        }
}

ELSTAR_STAGE void fused_plane_out(const struct fused_field f, int k)
{
    const int P = f.x.nodes;
    for (int c = 0; f.kind == FUSED_TENSOR && c < f.components; c++)
        for (int i = 0; i < P; i++) {
            if (!f.y.collocated || fused_has(f, 1))
                fused_project(f.y, true, fused_plane(f, c, FUSED_PLAIN, k) + i, fused_has(f, 1),
                              fused_plane(f, c, FUSED_DY, k) + i, P,
                              fused_cell(f, c, FUSED_PLAIN, k) + i, P);
            if (fused_has(f, 2) && !f.y.collocated)
                fused_project(f.y, true, fused_plane(f, c, FUSED_DZ, k) + i, false, NULL, P,
                              fused_cell(f, c, FUSED_DZ, k) + i, P);
        }
}

ELSTAR_STAGE void fused_line_in(const struct fused_field f, int k, int j)
{
    const int P = f.x.nodes;
    for (int c = 0; f.kind == FUSED_TENSOR && c < f.components; c++) {
        fused_lane nodes[FUSED_LONGEST_LINE];
        fused_copy_line(P, fused_plane(f, c, FUSED_PLAIN, k) + j * P, 1, nodes, 1);
        if (f.value >= 0)
            fused_evaluate(f.x, false, nodes, fused_line(f, c, -1), 1);
        if (fused_has(f, 0))
            fused_evaluate(f.x, true, nodes, fused_line(f, c, 0), 1);
        ELSTAR_UNROLL
        for (int axis = 1; axis < 3; axis++)
            if (fused_has(f, axis)) {
                fused_copy_line(P, fused_plane(f, c, axis == 1 ? FUSED_DY : FUSED_DZ, k) + j * P, 1,
                                nodes, 1);
                fused_evaluate(f.x, false, nodes, fused_line(f, c, axis), 1);
            }
    }
}

ELSTAR_STAGE void fused_line_out(const struct fused_field f, int k, int j)
{
    const int P = f.x.nodes;
    for (int c = 0; f.kind == FUSED_TENSOR && c < f.components; c++) {
        fused_project(f.x, f.value >= 0, fused_line(f, c, -1), fused_has(f, 0), fused_line(f, c, 0),
                      1, fused_plane(f, c, FUSED_PLAIN, k) + j * P, 1);
        ELSTAR_UNROLL
        for (int axis = 1; axis < 3; axis++)
            if (fused_has(f, axis))
                fused_project(f.x, true, fused_line(f, c, axis), false, NULL, 1,
                              fused_plane(f, c, axis == 1 ? FUSED_DY : FUSED_DZ, k) + j * P, 1);
    }
}

/* ---- One point ---- */

ELSTAR_STAGE void fused_point_in(const struct fused_field f, const struct fused_state s, int k,
                                 int j, int i, fused_lane *values)
{
    if (f.kind == FUSED_WEIGHT) {
        const elstar_scalar across = (ELSTAR_DIMENSION > 1 ? fused_weight(f.x, j) : 1) *
                                     (ELSTAR_DIMENSION > 2 ? fused_weight(f.x, k) : 1);
        values[f.value] = across * fused_weight(f.x, i) - (fused_lane){0};
        return;
    }
    ELSTAR_UNROLL
    for (int c = 0; c < f.components; c++) {
        if (f.kind == FUSED_POINTS)
            fused_prefetch_point(f, s, c, (k * FUSED_QY + j) * FUSED_QX + i);
        if (f.value >= 0)
            values[f.value + c] =
                f.kind == FUSED_TENSOR
                    ? fused_line(f, c, -1)[i]
                    : fused_read(f, s, c,
                                 f.kind == FUSED_POINTS ? (k * FUSED_QY + j) * FUSED_QX + i : 0);
        ELSTAR_UNROLL
        for (int axis = 0; axis < ELSTAR_DIMENSION; axis++)
            if (f.gradient >= 0)
                values[f.gradient + axis * f.components + c] = fused_line(f, c, axis)[i];
    }
}

ELSTAR_STAGE void fused_point_out(const struct fused_field f, const struct fused_state s, int k,
                                  int j, int i, const fused_lane *values)
{
    ELSTAR_UNROLL
    for (int c = 0; c < f.components; c++) {
        if (f.kind == FUSED_POINTS)
            fused_write(f, s, c, (k * FUSED_QY + j) * FUSED_QX + i, values[f.value + c]);
        else if (f.value >= 0)
            fused_line(f, c, -1)[i] = values[f.value + c];
        ELSTAR_UNROLL
        for (int axis = 0; axis < ELSTAR_DIMENSION; axis++)
            if (f.gradient >= 0)
                fused_line(f, c, axis)[i] = values[f.gradient + axis * f.components + c];
    }
}
