/* The stages of the fused CUDA kernel in the dense form, on FP64 tensor cores.
 *
 * A warp does RUN groups of eight elements by itself, in its registers. The elements are the rows
 * of its products, and it goes through the points in tiles of eight. A thread belongs to one
 * element of each group. Of that element it has every fourth node, and every fourth point with all
 * the values there, so nothing passes between the threads but through the tensor cores. */
#include "codelets/basis/dense_kernel.h"
#include "codelets/fused/fused_cuda_flat.cuh"

namespace elstar_fused_stages
{

constexpr int TILES = (Q + DENSE_TILE - 1) / DENSE_TILE, TILE_SCALARS = DENSE_TILE * DENSE_TILE;

/* A thread's two points of a tile, for each group. */
typedef point_values tile_values[RUN][2];

ELSTAR_STAGE int own_element(int group)
{
    return (threadIdx.x / 32 * RUN + group) * DENSE_TILE + threadIdx.x % 32 / 4;
}

/* The nodes or points that a thread has, in their order. */
ELSTAR_STAGE int own_item(int number)
{
    return 4 * number + threadIdx.x % 4;
}

/* The column of a tile that a thread supplies, such that it gets its own items back. */
ELSTAR_STAGE int own_column()
{
    return threadIdx.x / 4 % 2 * 4 + threadIdx.x % 32 / 8;
}

/* sums += left × right, for `Count` left factors of 8 × 4 and a right one of 4 × 8. Hopper needs
 * two at a time for its full speed. */
template <int Count>
ELSTAR_STAGE void multiply(const scalar (&left)[Count], scalar right, scalar (&sums)[Count][2])
{
    constexpr int PAIRED = __CUDA_ARCH__ >= 900 ? Count / 2 * 2 : 0;
    ELSTAR_UNROLL
    for (int i = 0; i < Count; i += i < PAIRED ? 2 : 1) {
        if constexpr (PAIRED > 0)
            if (i < PAIRED)
                asm volatile("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 "
                             "{%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
                             : "+d"(sums[i][0]), "+d"(sums[i][1]), "+d"(sums[i + 1][0]),
                               "+d"(sums[i + 1][1])
                             : "d"(left[i]), "d"(left[i + 1]), "d"(right));
        if (i >= PAIRED)
            asm volatile(
                "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
                : "+d"(sums[i][0]), "+d"(sums[i][1])
                : "d"(left[i]), "d"(right));
    }
}

template <int Number, int Kind, int C, int Table, int Value, int Derivative, int P, bool Folded,
          bool Collocated, bool Linear, int Matrices, bool Oriented, int ValueRows,
          int DerivativeRows, int FirstDerivativeRow, int AllRows>
struct tiled_field {
    typedef field<Number, Kind, C, Table, Value, Derivative, P, Folded, Collocated, Linear,
                  Matrices, Oriented, ValueRows, DerivativeRows, FirstDerivativeRow, AllRows>
        plain;
    static constexpr bool DENSE = plain::DENSE;
    static constexpr bool COPIED = Kind == FUSED_POINTS && ELSTAR_FETCH == FETCH_BULK;
    static constexpr int NODES = plain::NODES, ROWS = plain::ROWS;
    static constexpr int OWN_NODES = DENSE ? (NODES + 3) / 4 : 0;
    static constexpr int NODE_TILES = (OWN_NODES + 1) / 2, ARRAYS = C * RUN;

    const plain of;
    /* A source's nodes or a sink's sums, with the arrays as [component][group]. */
    scalar nodes[OWN_NODES + 1][ARRAYS];
    scalar sums[NODE_TILES + 1][ARRAYS][2] = {};

    ELSTAR_STAGE scalar entry(int row, int tile, int node_tile, int point, int node) const
    {
        const scalar *tiles = of.matrices + dense_tiles_at(AllRows * NODES * (PADDED + Q) + Q);
        return __ldg(tiles + dense_tile_place(point, node) + tile * NODE_TILES * TILE_SCALARS +
                     (plain::matrix_of(row) * TILES * NODE_TILES + node_tile) * TILE_SCALARS);
    }

    static ELSTAR_STAGE bool has_node(int number)
    {
        return 4 * number + 3 < NODES || own_item(number) < NODES;
    }

    static ELSTAR_STAGE int own_node(int number)
    {
        return has_node(number) ? own_item(number) : NODES - 1;
    }

    static ELSTAR_STAGE bool has_point(int tile, int half)
    {
        return Q % DENSE_TILE == 0 || own_item(2 * tile + half) < Q;
    }

    /* ---- Stored data and restriction ---- */

    ELSTAR_STAGE const scalar *stored_of(int e) const
    {
        return (const scalar *)of.operand.data +
               (int64_t)min(of.elements.first + e, of.elements.end - 1) * C * NODES;
    }

    /* Each element by itself, so that there is room between them. */
    ELSTAR_STAGE void start_bulk_copy() const
    {
        const int e = threadIdx.x / 32 * RUN * DENSE_TILE + threadIdx.x % 32;
        if (COPIED && threadIdx.x % 32 < RUN * DENSE_TILE)
            bulk_copies::copy(plain::part(e), stored_of(e), stored_of(e) + C * NODES);
    }

    ELSTAR_STAGE void gather()
    {
        of.prefetch_data();
        ELSTAR_UNROLL
        for (int i = 0; i < OWN_NODES * ARRAYS; i++) {
            const int number = i / ARRAYS, array = i % ARRAYS;
            const scalar value = of.get(own_element(array % RUN), array / RUN, own_node(number));
            nodes[number][array] = has_node(number) ? value : 0;
        }
    }

    ELSTAR_STAGE void scatter() const
    {
        constexpr int SETS = Table == FUSED_TABLE_PER_SCALAR ? C : 1;
        uint32_t entries[OWN_NODES * RUN * SETS + 1];
        ELSTAR_UNROLL
        for (int i = 0; i < OWN_NODES * RUN * SETS; i++)
            entries[i] = of.entry(own_element(i / SETS % RUN), i % SETS, own_node(i / SETS / RUN));
        ELSTAR_UNROLL
        for (int i = 0; i < OWN_NODES * RUN * SETS; i++) {
            const int number = i / SETS / RUN, group = i / SETS % RUN, e = own_element(group);
            const bool exists = has_node(number) && of.elements.has(e);
            const uint32_t flags = exists ? entries[i] & (of.operand.masked | of.operand.stored)
                                          : ELSTAR_ENTRY_CONSTRAINED;
            ELSTAR_UNROLL
            for (int c = i % SETS; c < C; c += SETS)
                write(of.address(entries[i], e, c, own_node(number)),
                      orient<Oriented>(entries[i], sums[number / 2][c * RUN + group][number % 2]),
                      flags);
        }
    }

    /* ---- To the points ---- */

    ELSTAR_STAGE void read_points(int tile, tile_values &values) const
    {
        ELSTAR_UNROLL
        for (int i = 0; !DENSE && i < 2 * RUN; i++) {
            const int e = own_element(i / 2);
            const int q = has_point(tile, i % 2) ? own_item(2 * tile + i % 2) : Q - 1;
            const scalar *copy = plain::part(e) + (uint64_t)stored_of(e) % 16 / sizeof(scalar);
            ELSTAR_UNROLL
            for (int c = 0; COPIED && c < C; c++)
                values[i / 2][i % 2][Value + c] = copy[c * NODES + q];
            if (!COPIED)
                of.point_in(e, q, values[i / 2][i % 2]);
        }
    }

    ELSTAR_STAGE void tile_in(int tile, tile_values &values) const
    {
        if constexpr (DENSE) {
            scalar at_points[ROWS][ARRAYS][2] = {};
            ELSTAR_UNROLL
            for (int i = 0; i < OWN_NODES * ROWS; i++) {
                const int number = i / ROWS, row = i % ROWS;
                multiply(nodes[number],
                         entry(row, tile, number / 2, own_column(), own_item(number % 2)),
                         at_points[row]);
            }
            ELSTAR_UNROLL
            for (int i = 0; i < ROWS * ARRAYS * 2; i++) {
                const int row = i / 2 / ARRAYS, array = i / 2 % ARRAYS;
                values[array % RUN][i % 2][plain::slot_of(row, array / RUN)] =
                    at_points[row][array][i % 2];
            }
        }
    }

    /* ---- From the points ---- */

    ELSTAR_STAGE void tile_out(int tile, const tile_values &values)
    {
        ELSTAR_UNROLL
        for (int i = 0; !DENSE && i < 2 * RUN; i++)
            if (has_point(tile, i % 2))
                of.point_out(own_element(i / 2), own_item(2 * tile + i % 2), values[i / 2][i % 2]);
        ELSTAR_UNROLL
        for (int i = 0; DENSE && i < 2 * ROWS; i++) {
            const int half = i / ROWS, row = i % ROWS;
            scalar at_points[ARRAYS];
            ELSTAR_UNROLL
            for (int array = 0; array < ARRAYS; array++)
                at_points[array] = has_point(tile, half)
                                       ? values[array % RUN][half][plain::slot_of(row, array / RUN)]
                                       : 0;
            ELSTAR_UNROLL
            for (int node_tile = 0; node_tile < NODE_TILES; node_tile++)
                multiply(at_points, entry(row, tile, node_tile, own_item(half), own_column()),
                         sums[node_tile]);
        }
    }
};

} // namespace elstar_fused_stages
