/* The stages of the fused CUDA kernel in the dense and the scattered form.
 *
 * A block gathers its nodes into shared memory. Then each thread takes one point of a run of
 * elements, so that an entry of a dense matrix is read once for the whole run and stored data are
 * read side by side, and leaves its results in shared memory. Last, each thread sums over the
 * points for one node of a run, or for one line of a scattered field's nodes.
 *
 * A field's part of shared memory has, for each run:
 *
 *     a source           [component][node][element]
 *     a dense sink       [row][component][point][element]
 *     a scattered sink   [point][its 1-D functions by axis, their slopes, then row and component]
 *
 * In the scattered form a run is one element. */
#define FUSED_UNROLL_PLANES ELSTAR_UNROLL
#include "codelets/fused/fused_scattered.h"

namespace elstar_fused_stages
{

constexpr int Q = ELSTAR_POINTS_PER_ELEMENT, RUN = ELSTAR_RUN, RUNS = ELEMENTS / RUN;
constexpr int PADDED = (Q + ELSTAR_POINTS - 1) / ELSTAR_POINTS * ELSTAR_POINTS;
constexpr int PLACES[] = {ELSTAR_PLACES}, STRIDES[] = {ELSTAR_STRIDES};

struct alignas(RUN * sizeof(scalar) < 16 ? RUN * sizeof(scalar) : 16) of_run {
    scalar of[RUN];
};

typedef scalar point_values[ELSTAR_VALUES_PER_POINT];

/* Deals out `Inner` items of each of `Outer` elements or runs to the threads. */
template <int Outer, int Inner, int Unrolled, class Body>
ELSTAR_STAGE void deal(Body body)
{
#pragma unroll Unrolled
    for (int first = 0; first < Outer * Inner; first += THREADS) {
        const unsigned item = first + threadIdx.x;
        if (item < Outer * Inner)
            body(item / Inner, item % Inner);
    }
}

template <int Number, int Kind, int C, int Table, int Value, int Derivative, int P, bool Folded,
          bool Collocated, bool Linear, int Matrices, bool Oriented, int ValueRows,
          int DerivativeRows, int FirstDerivativeRow, int AllRows>
struct field {
    static constexpr bool DENSE = Kind == FUSED_DENSE, SCATTERED = Kind == FUSED_SCATTERED;
    static constexpr int PY = DIMENSION > 1 ? P : 1, PZ = DIMENSION > 2 ? P : 1;
    static constexpr int NODES = DENSE || SCATTERED                             ? P * PY * PZ
                                 : Kind == FUSED_POINTS || Kind == FUSED_LISTED ? Q
                                                                                : 1;
    static constexpr int ENTRIES = (Table == FUSED_TABLE_PER_SCALAR ? C : 1) * NODES;
    static constexpr int ROWS = ValueRows + DerivativeRows;
    static constexpr int SHAPES = DIMENSION * P * (DerivativeRows ? 2 : 1);
    static constexpr int RECORD = (SHAPES + ROWS * C) | 1;
    static constexpr int PLACE = PLACES[Number], STRIDE = STRIDES[Number];

    const fused_operand operand;
    const block elements;
    const scalar *const matrices;

    static ELSTAR_STAGE fused_basis basis()
    {
        return {P, P, Folded, false, false, Matrices};
    }

    static ELSTAR_STAGE scalar *part(int run)
    {
        return shared + PLACE + run * STRIDE;
    }

    static ELSTAR_STAGE int slot_of(int row, int c)
    {
        return row < ValueRows ? Value + row * C + c : Derivative + (row - ValueRows) * C + c;
    }

    static ELSTAR_STAGE int matrix_of(int row)
    {
        return row < ValueRows ? row : FirstDerivativeRow + row - ValueRows;
    }

    /* ---- Restriction ---- */

    ELSTAR_STAGE uint32_t entry(int e, int c, int node) const
    {
        if (Table == FUSED_NO_TABLE)
            return ELSTAR_ENTRY_SOLE;
        return __ldg(&elements.view(operand.table, e, ENTRIES, node)[c * NODES % ENTRIES]);
    }

    ELSTAR_STAGE scalar *address(uint32_t entry, int e, int c, int node) const
    {
        scalar *data = (scalar *)operand.data;
        if (Table == FUSED_NO_TABLE)
            return &elements.view(data, e, C * NODES, node)[c * NODES];
        return data + (Table == FUSED_TABLE_PER_NODE ? c * operand.component_stride : 0) +
               (entry & ELSTAR_ENTRY_OFFSET);
    }

    ELSTAR_STAGE scalar get(int e, int c, int node) const
    {
        const uint32_t own = entry(e, c, node);
        const scalar value = __ldg(address(own, e, c, node));
        return own & operand.masked ? 0 : orient<Oriented>(own, value);
    }

    ELSTAR_STAGE void put(int e, int c, int node, scalar value) const
    {
        const uint32_t own = entry(e, c, node);
        if (elements.has(e))
            write(address(own, e, c, node), orient<Oriented>(own, value),
                  own & (operand.masked | operand.stored));
    }

    ELSTAR_STAGE void prefetch_data() const
    {
        if (Kind == FUSED_POINTS && ELSTAR_FETCH == FETCH_TO_CACHE)
            prefetch((const scalar *)operand.data, C * NODES, elements.first, elements.end);
        if (Table != FUSED_NO_TABLE)
            prefetch(operand.table, ENTRIES, elements.first + ELSTAR_AHEAD, elements.end);
    }

    ELSTAR_STAGE void gather() const
    {
        prefetch_data();
        if constexpr (DENSE || SCATTERED)
            deal<ELEMENTS, NODES, 8>([&](int e, int node) {
                ELSTAR_UNROLL
                for (int c = 0; c < C; c++)
                    part(e / RUN)[(c * NODES + node) * RUN + e % RUN] = get(e, c, node);
            });
    }

    /* ---- To the points ---- */

    ELSTAR_STAGE void run_in(int run, int q, point_values *values) const
    {
        if constexpr (DENSE) {
            const of_run *nodes = (const of_run *)part(run);
            scalar sums[ROWS * C][RUN] = {};
#pragma unroll 5
            for (int node = 0; node < NODES; node++) {
                ELSTAR_UNROLL
                for (int array = 0; array < ROWS * C; array++) {
                    const scalar entry =
                        __ldg(matrices + q + (matrix_of(array / C) * NODES + node) * PADDED);
                    const of_run own = nodes[array % C * NODES + node];
                    ELSTAR_UNROLL
                    for (int e = 0; e < RUN; e++)
                        sums[array][e] += entry * own.of[e];
                }
            }
            ELSTAR_UNROLL
            for (int i = 0; i < ROWS * C * RUN; i++)
                values[i % RUN][slot_of(i / RUN / C, i / RUN % C)] = sums[i / RUN][i % RUN];
        }
    }

    /* The first source has put a scattered point's place at the start of `values`. */
    ELSTAR_STAGE void point_in(int e, int q, scalar *values) const
    {
        if constexpr (Kind == FUSED_WEIGHT) {
            values[Value] = ELSTAR_FORM == FUSED_FORM_DENSE
                                ? __ldg(matrices + AllRows * P * (PADDED + Q) + q)
                                : 1;
        } else if constexpr (SCATTERED) {
            fused_shapes shapes;
            fused_find_shapes(basis(), values, &shapes);
            ELSTAR_UNROLL
            for (int c = 0; c < C; c++) {
                scalar result[4];
                fused_interpolate(basis(), &shapes, part(e) + c * NODES, result);
                ELSTAR_UNROLL
                for (int row = 0; row < ROWS; row++)
                    values[slot_of(row, c)] = result[row + 1 - ValueRows];
            }
        } else if constexpr (!DENSE) {
            ELSTAR_UNROLL
            for (int c = 0; c < C; c++)
                values[Value + c] = get(e, c, Kind == FUSED_CONSTANT ? 0 : q);
        }
    }

    /* ---- From the points ---- */

    ELSTAR_STAGE void point_out(int e, int q, const scalar *values) const
    {
        const scalar real =
            ELSTAR_FORM == FUSED_FORM_SCATTERED && Kind != FUSED_POINTS ? values[DIMENSION] : 1;
        if constexpr (SCATTERED) {
            scalar *record = part(e) + q * RECORD;
            fused_shapes shapes;
            fused_find_shapes(basis(), values, &shapes);
            ELSTAR_UNROLL
            for (int i = 0; i < SHAPES; i++)
                record[i] =
                    (i < DIMENSION * P ? shapes.values : shapes.slopes)[i / P % DIMENSION][i % P];
            ELSTAR_UNROLL
            for (int array = 0; array < ROWS * C; array++)
                record[SHAPES + array] = real * values[slot_of(array / C, array % C)];
        } else if constexpr (!DENSE) {
            ELSTAR_UNROLL
            for (int c = 0; c < C; c++)
                put(e, c, q, real * values[Value + c]);
        }
    }

    ELSTAR_STAGE void run_out(int run, int q, const point_values *values) const
    {
        ELSTAR_UNROLL
        for (int array = 0; DENSE && array < ROWS * C; array++) {
            of_run own;
            ELSTAR_UNROLL
            for (int e = 0; e < RUN; e++)
                own.of[e] = values[e][slot_of(array / C, array % C)];
            ((of_run *)part(run))[array * Q + q] = own;
        }
    }

    ELSTAR_STAGE void sum_for_node(int run, int node) const
    {
        const scalar *by_nodes = matrices + AllRows * NODES * PADDED + node;
        const of_run *points = (const of_run *)part(run);
        scalar sums[C][RUN] = {};
#pragma unroll 4
        for (int q = 0; q < Q; q++) {
            ELSTAR_UNROLL
            for (int array = 0; array < ROWS * C; array++) {
                const scalar entry = __ldg(by_nodes + (matrix_of(array / C) * Q + q) * NODES);
                const of_run own = points[array * Q + q];
                ELSTAR_UNROLL
                for (int e = 0; e < RUN; e++)
                    sums[array % C][e] += entry * own.of[e];
            }
        }
        ELSTAR_UNROLL
        for (int i = 0; i < C * RUN; i++)
            put(run * RUN + i % RUN, i / RUN, node, sums[i / RUN][i % RUN]);
    }

    ELSTAR_STAGE void sum_for_line(int e, int line) const
    {
        scalar sums[C][P] = {};
#pragma unroll 2
        for (int q = 0; q < Q; q++) {
            const scalar *record = part(e) + q * RECORD;
            fused_shapes shapes; /* with this line's functions of y and z in the first places */
            ELSTAR_UNROLL
            for (int axis = 0; axis < 3; axis++) {
                const int first = axis * P + (axis == 0 ? 0 : axis == 1 ? line % P : line / P);
                ELSTAR_UNROLL
                for (int i = 0; i < (axis == 0 ? P : 1); i++) {
                    shapes.values[axis][i] = axis < DIMENSION ? record[first + i] : 1;
                    shapes.slopes[axis][i] =
                        axis < DIMENSION && DerivativeRows ? record[DIMENSION * P + first + i] : 0;
                }
            }
            ELSTAR_UNROLL
            for (int c = 0; c < C; c++) {
                scalar given[4];
                ELSTAR_UNROLL
                for (int row = 0; row < ROWS; row++)
                    given[row + 1 - ValueRows] = record[SHAPES + row * C + c];
                fused_spread(basis(), &shapes, ValueRows, DerivativeRows, given, 0, 0, sums[c]);
            }
        }
        ELSTAR_UNROLL
        for (int i = 0; i < C * P; i++)
            put(e, i / P, line * P + i % P, sums[i / P][i % P]);
    }

    ELSTAR_STAGE void scatter() const
    {
        if constexpr (DENSE)
            deal<RUNS, NODES, 1>([&](int run, int node) { sum_for_node(run, node); });
        if constexpr (SCATTERED)
            deal<ELEMENTS, PY * PZ, 1>([&](int e, int line) { sum_for_line(e, line); });
    }
};

} // namespace elstar_fused_stages
