/* The stages of the fused CUDA kernel. A block does ELSTAR_ELEMENTS elements.
 *
 * A thread holds one whole line in registers and contracts it; shared memory only turns lines from
 * one direction to the next. Nodes are gathered as lines along y, then come x and z, so that the
 * threads that hold the z-lines at the points read stored data side by side. The axes that a lower
 * dimension lacks are y, then x.
 *
 * Shared memory is a stack of planes for each element. A tensor field has up to three channels for
 * each component, of `depth` planes each: plain, d/dy and d/dx. Sinks lie over sources. That needs no
 * barrier, because around the points each thread keeps to its own column of the stack. */
#include "codelets/fused/fused_kernel.h"

typedef elstar_scalar fused_lane;

__constant__ elstar_scalar fused_table[] = {ELSTAR_TABLE};

#include "codelets/fused/fused_line.h"

namespace elstar_fused_stages
{

typedef elstar_scalar scalar;

constexpr int DIMENSION = ELSTAR_DIMENSION, Q = ELSTAR_POINTS;
constexpr int QX = DIMENSION > 1 ? Q : 1, QY = DIMENSION > 2 ? Q : 1, COLUMNS = QX * QY;
constexpr int ELEMENTS = ELSTAR_ELEMENTS, THREADS = ELSTAR_THREADS, LANES = ELSTAR_LANES;
constexpr int ROW = ELSTAR_ROW_STRIDE, PLANE = ELSTAR_PLANE_STRIDE, STACK = ELSTAR_ELEMENT_STRIDE;

/* Where a tensor field's z-lines are while the qfunctions run; as enum holding in fused_shape.h. */
enum { HOLD_POINTS, HOLD_NODES, HOLD_IN_SHARED };

constexpr int HOLDINGS[] = {ELSTAR_HOLDINGS}, FIRST_PLANES[] = {ELSTAR_FIRST_PLANES},
              DEPTHS[] = {ELSTAR_DEPTHS};

extern __shared__ scalar shared[];

struct block {
    int first, end, count;

    /* Places past the last element repeat it, so that the qfunction sees only real data. */
    ELSTAR_STAGE elstar_element_view view(int e, int items) const
    {
        return elstar_element(min(first + e, end - 1), items, count, LANES);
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
#if __CUDA_ARCH__ >= 900
    if (threadIdx.x == THREADS - 1 && from < to)
        asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(from), "r"((uint32_t)(to - from)));
#else
    for (uint64_t address = from + 128 * threadIdx.x; address < to; address += 128 * THREADS)
        asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
#endif
}

template <int Number, int Kind, int C, int Table, int Value, int Gradient, int P, bool Folded,
          bool Collocated, int Matrices>
struct field {
    static constexpr bool TENSOR = Kind == FUSED_TENSOR;
    static constexpr int PX = DIMENSION > 1 ? P : 1, PY = DIMENSION > 2 ? P : 1;
    static constexpr int NODES = TENSOR ? PX * PY * P : Kind == FUSED_POINTS ? COLUMNS * Q : 1;
    static constexpr int ENTRY_SETS = Table == FUSED_TABLE_PER_SCALAR ? C : 1;
    static constexpr bool HAS_X = Gradient >= 0 && DIMENSION > 1, HAS_Y = Gradient >= 0 && DIMENSION > 2;
    static constexpr int CHANNELS = Gradient >= 0 ? DIMENSION : 1;
    static constexpr int PLAIN = 0, DY = 1, DX = DIMENSION - 1;
    static constexpr int HOLDING = HOLDINGS[Number], DEPTH = DEPTHS[Number];
    static constexpr int FIRST_PLANE = FIRST_PLANES[Number];
    /* At the points: d/dz takes the plain channel's place, or follows the channels if there are
     * values too. */
    static constexpr int DZ = Value >= 0 ? CHANNELS : PLAIN;
    static constexpr int LINES = CHANNELS + (Gradient >= 0 && Value >= 0);
    static constexpr int ARRAYS = HOLDING == HOLD_IN_SHARED ? LINES : CHANNELS;
    static constexpr int Y_LINES = ELEMENTS * PX * P, Y_ROUNDS = (Y_LINES + THREADS - 1) / THREADS;
    static constexpr int X_LINES = ELEMENTS * QY * P, X_ROUNDS = (X_LINES + THREADS - 1) / THREADS;

    const fused_operand operand;
    const block elements;
    uint32_t entries[Y_ROUNDS][ENTRY_SETS][PY];
    scalar nodes[Y_ROUNDS][C][PY];
    scalar held[C][LINES][HOLDING == HOLD_NODES ? P : Q];

    static ELSTAR_STAGE fused_basis along(bool present = true)
    {
        return present ? fused_basis{P, Q, Folded, Collocated, Matrices}
                       : fused_basis{1, 1, false, true, 0};
    }

    static ELSTAR_STAGE scalar *array(int e, int c, int channel)
    {
        return shared + e * STACK + (FIRST_PLANE + (c * ARRAYS + channel) * DEPTH) * PLANE;
    }

    /* ---- Restriction, and the contraction along y ---- */

    struct y_line {
        int round, e, first_node, in_shared;
    };

    template <class Body>
    static ELSTAR_STAGE void for_y_lines(Body body)
    {
        ELSTAR_UNROLL
        for (int round = 0; TENSOR && round < Y_ROUNDS; round++) {
            const unsigned line = round * THREADS + threadIdx.x;
            const int e = line / (PX * P), k = line % (PX * P) / PX, i = line % PX;
            if (line < Y_LINES)
                body(y_line{round, e, k * PX * PY + i, k * PLANE + i});
        }
    }

    ELSTAR_STAGE void prefetch_array() const
    {
        if (Kind == FUSED_POINTS && ELSTAR_PREFETCH)
            prefetch((const scalar *)operand.data, C * NODES, elements.first, elements.end);
    }

    /* For the block that will take this one's place. */
    ELSTAR_STAGE void prefetch_table() const
    {
        if (Table != FUSED_NO_TABLE && ELSTAR_AHEAD)
            prefetch(operand.table, ENTRY_SETS * NODES, elements.first + ELSTAR_AHEAD, elements.end);
    }

    ELSTAR_STAGE void read_table()
    {
        for_y_lines([&](y_line line) {
            const auto view = elements.view(line.e, ENTRY_SETS * NODES);
            ELSTAR_UNROLL
            for (int set = 0; Table != FUSED_NO_TABLE && set < ENTRY_SETS; set++) {
                ELSTAR_UNROLL
                for (int j = 0; j < PY; j++)
                    entries[line.round][set][j] = __ldg(
                        operand.table + view.first + (set * NODES + line.first_node + j * PX) * view.stride);
            }
        });
    }

    ELSTAR_STAGE uint32_t entry(y_line line, int c, int j) const
    {
        return Table == FUSED_NO_TABLE ? ELSTAR_ENTRY_SOLE : entries[line.round][c % ENTRY_SETS][j];
    }

    ELSTAR_STAGE scalar *address(y_line line, int c, int j) const
    {
        scalar *data = (scalar *)operand.data;
        if (Table != FUSED_NO_TABLE)
            return data + (entry(line, c, j) & ELSTAR_ENTRY_OFFSET) +
                   (Table == FUSED_TABLE_PER_NODE ? c * operand.component_stride : 0);
        const auto view = elements.view(line.e, C * NODES);
        return data + view.first + (c * NODES + line.first_node + j * PX) * view.stride;
    }

    ELSTAR_STAGE void gather()
    {
        for_y_lines([&](y_line line) {
            ELSTAR_UNROLL
            for (int c = 0; c < C; c++) {
                ELSTAR_UNROLL
                for (int j = 0; j < PY; j++)
                    nodes[line.round][c][j] =
                        entry(line, c, j) & operand.masked ? 0 : __ldg(address(line, c, j));
            }
        });
    }

    ELSTAR_STAGE void y_in() const
    {
        for_y_lines([&](y_line line) {
            ELSTAR_UNROLL
            for (int c = 0; c < C; c++) {
                const scalar *in = nodes[line.round][c];
                fused_evaluate(along(DIMENSION > 2), false, in, array(line.e, c, PLAIN) + line.in_shared, ROW);
                if (HAS_Y)
                    fused_evaluate(along(), true, in, array(line.e, c, DY) + line.in_shared, ROW);
            }
        });
    }

    ELSTAR_STAGE void y_out_and_scatter() const
    {
        for_y_lines([&](y_line line) {
            ELSTAR_UNROLL
            for (int c = 0; c < C; c++) {
                scalar out[PY];
                fused_project(along(DIMENSION > 2), true, array(line.e, c, PLAIN) + line.in_shared, HAS_Y,
                              array(line.e, c, DY) + line.in_shared, ROW, out, 1);
                ELSTAR_UNROLL
                for (int j = 0; j < PY; j++) {
                    const uint32_t flags = entry(line, c, j);
                    if (!elements.has(line.e) || flags & operand.masked)
                        continue;
                    if (flags & operand.stored)
                        *address(line, c, j) = out[j];
                    else
                        atomicAdd(address(line, c, j), out[j]);
                }
            }
        });
    }

    /* ---- The contraction along x, in place ---- */

    template <class Body>
    static ELSTAR_STAGE void for_x_lines(Body body)
    {
        ELSTAR_UNROLL
        for (int round = 0; TENSOR && DIMENSION > 1 && round < X_ROUNDS; round++) {
            const unsigned line = round * THREADS + threadIdx.x;
            const int e = line / (QY * P), k = line % (QY * P) / QY, j = line % QY;
            ELSTAR_UNROLL
            for (int c = 0; c < C; c++)
                if (line < X_LINES)
                    body([&](int channel) { return array(e, c, channel) + k * PLANE + j * ROW; });
        }
    }

    ELSTAR_STAGE void x_in() const
    {
        for_x_lines([](auto line) {
            scalar plain[P], dy[P];
            fused_copy_line(P, line(PLAIN), 1, plain, 1);
            if (HAS_Y && !Collocated)
                fused_copy_line(P, line(DY), 1, dy, 1);
            if (!Collocated)
                fused_evaluate(along(), false, plain, line(PLAIN), 1);
            if (HAS_X)
                fused_evaluate(along(), true, plain, line(DX), 1);
            if (HAS_Y && !Collocated)
                fused_evaluate(along(), false, dy, line(DY), 1);
        });
    }

    ELSTAR_STAGE void x_out() const
    {
        for_x_lines([](auto line) {
            if (!Collocated || HAS_X)
                fused_project(along(), true, line(PLAIN), HAS_X, line(DX), 1, line(PLAIN), 1);
            if (HAS_Y && !Collocated)
                fused_project(along(), true, line(DY), false, nullptr, 1, line(DY), 1);
        });
    }

    /* ---- The contraction along z, and the points ---- */

    struct column {
        int e, i, j;
    };

    static ELSTAR_STAGE column own_column()
    {
        return {(int)(threadIdx.x / COLUMNS), (int)(threadIdx.x % QX), (int)(threadIdx.x % COLUMNS / QX)};
    }

    static ELSTAR_STAGE scalar *in_column(int c, int channel)
    {
        const column own = own_column();
        return array(own.e, c, channel) + own.j * ROW + own.i;
    }

    static constexpr int HELD_STRIDE = HOLDING == HOLD_IN_SHARED ? PLANE : 1;

    ELSTAR_STAGE scalar *line_at_points(int c, int line)
    {
        return HOLDING == HOLD_IN_SHARED ? in_column(c, line) : held[c][line];
    }

    ELSTAR_STAGE void z_in()
    {
        ELSTAR_UNROLL
        for (int c = 0; TENSOR && c < C; c++) {
            ELSTAR_UNROLL
            for (int channel = 0; channel < CHANNELS; channel++) {
                scalar line[P];
                fused_copy_line(P, in_column(c, channel), PLANE, line, 1);
                if (HOLDING == HOLD_NODES) {
                    fused_copy_line(P, line, 1, held[c][channel], 1);
                    continue;
                }
                if ((channel != PLAIN || Value >= 0) && !(Collocated && HOLDING == HOLD_IN_SHARED))
                    fused_evaluate(along(), false, line, line_at_points(c, channel), HELD_STRIDE);
                if (channel == PLAIN && Gradient >= 0)
                    fused_evaluate(along(), true, line, line_at_points(c, DZ), HELD_STRIDE);
            }
        }
    }

    ELSTAR_STAGE void z_out()
    {
        ELSTAR_UNROLL
        for (int c = 0; TENSOR && c < C; c++) {
            fused_project(along(), Value >= 0, line_at_points(c, PLAIN), Gradient >= 0,
                          line_at_points(c, DZ), HELD_STRIDE, in_column(c, PLAIN), PLANE);
            ELSTAR_UNROLL
            for (int channel = 1; channel < CHANNELS; channel++)
                if (!(Collocated && HOLDING == HOLD_IN_SHARED))
                    fused_project(along(), true, line_at_points(c, channel), false, nullptr,
                                  HELD_STRIDE, in_column(c, channel), PLANE);
        }
    }

    static ELSTAR_STAGE int line_of_direction(int direction)
    {
        return direction == DIMENSION - 1 ? DZ : direction == 0 ? DX : DY;
    }

    ELSTAR_STAGE scalar at_point(int c, int line, bool is_dz, int k)
    {
        return HOLDING == HOLD_NODES ? fused_row(along(), is_dz, false, k, 0, P, held[c][is_dz ? PLAIN : line])
                                     : line_at_points(c, line)[k * HELD_STRIDE];
    }

    ELSTAR_STAGE scalar *stored_at(int c, int k) const
    {
        const auto view = elements.view(own_column().e, C * NODES);
        const int point = Kind == FUSED_POINTS ? k * COLUMNS + threadIdx.x % COLUMNS : 0;
        return (scalar *)operand.data + view.first + (c * NODES + point) * view.stride;
    }

    ELSTAR_STAGE void point_in(int k, scalar *values)
    {
        if (Kind == FUSED_WEIGHT) {
            const column own = own_column();
            values[Value] = (DIMENSION > 1 ? fused_weight(along(), own.i) : 1) *
                            (DIMENSION > 2 ? fused_weight(along(), own.j) : 1) * fused_weight(along(), k);
            return;
        }
        ELSTAR_UNROLL
        for (int c = 0; c < C; c++) {
            if (Value >= 0)
                values[Value + c] = TENSOR ? at_point(c, PLAIN, false, k) : __ldg(stored_at(c, k));
            ELSTAR_UNROLL
            for (int d = 0; Gradient >= 0 && d < DIMENSION; d++)
                values[Gradient + d * C + c] = at_point(c, line_of_direction(d), d == DIMENSION - 1, k);
        }
    }

    ELSTAR_STAGE void point_out(int k, const scalar *values)
    {
        ELSTAR_UNROLL
        for (int c = 0; c < C; c++) {
            if (TENSOR && Value >= 0)
                line_at_points(c, PLAIN)[k * HELD_STRIDE] = values[Value + c];
            if (!TENSOR && elements.has(own_column().e))
                *stored_at(c, k) = operand.stored ? values[Value + c] : *stored_at(c, k) + values[Value + c];
            ELSTAR_UNROLL
            for (int d = 0; Gradient >= 0 && d < DIMENSION; d++)
                line_at_points(c, line_of_direction(d))[k * HELD_STRIDE] = values[Gradient + d * C + c];
        }
    }
};

} // namespace elstar_fused_stages
