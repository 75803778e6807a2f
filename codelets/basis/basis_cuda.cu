/* The basis family's CUDA kernels. The contraction is compiled for each DIMENSION, NODES and
 * POINTS, with GROUPS arrays in a block; the others are compiled once, without those. */
#include "codelets/basis/dense_kernel.h"
#include "codelets/basis/scattered_kernel.h"

#ifdef GROUPS

typedef elstar_scalar scalar;

/* An array is [z][y][x], and the axes that a lower dimension lacks are y, then x. One thread
 * contracts one line, in place in shared memory. */
constexpr int SIDE = NODES > POINTS ? NODES : POINTS, ROW = DIMENSION > 1 ? SIDE | 1 : 1;
constexpr int PLANE = ROW * (DIMENSION > 2 ? SIDE : 1), CUBE = PLANE * SIDE;
constexpr int LINES = (DIMENSION > 1 ? SIDE : 1) * (DIMENSION > 2 ? SIDE : 1);
constexpr int PX = DIMENSION > 1 ? NODES : 1, PY = DIMENSION > 2 ? NODES : 1;
constexpr int QX = DIMENSION > 1 ? POINTS : 1, QY = DIMENSION > 2 ? POINTS : 1;
constexpr int MATRIX = NODES * POINTS;

/* Nodes come and go as lines along y. Without that axis, they are copied as lines along z. */
constexpr bool HAS_Y = DIMENSION > 2;
constexpr int NODAL_LINES = HAS_Y ? NODES * NODES : PX, CONTRACTED = HAS_Y ? POINTS : NODES;
constexpr int NODAL_STRIDE = HAS_Y ? ROW : PLANE;

/* out += matrix in, or its transpose. Along an axis that is not there, out += in. */
template <bool Present, bool Transposed, int In, int Out>
ELSTAR_STAGE void contract(const scalar *matrix, const scalar (&in)[In], scalar (&out)[Out])
{
    ELSTAR_UNROLL
    for (int o = 0; o < Out; o++) {
        ELSTAR_UNROLL
        for (int i = 0; i < In; i++)
            if (Present || i == o)
                out[o] += Present ? matrix[Transposed ? i * Out + o : o * In + i] * in[i] : in[i];
    }
}

template <int N>
ELSTAR_STAGE void load(scalar (&line)[N], const scalar *from, int stride)
{
    ELSTAR_UNROLL
    for (int i = 0; i < N; i++)
        line[i] = from[i * stride];
}

template <int N>
ELSTAR_STAGE void store(const scalar (&line)[N], scalar *to, int stride, bool add = false)
{
    ELSTAR_UNROLL
    for (int i = 0; i < N; i++)
        to[i * stride] = add ? to[i * stride] + line[i] : line[i];
}

template <bool Present, bool Transposed, int In, int Out>
ELSTAR_STAGE void pass(const scalar *matrix, const scalar *from, int from_stride, scalar *to,
                       int to_stride)
{
    scalar in[In], out[Out] = {};
    load(in, from, from_stride);
    contract<Present, Transposed>(matrix, in, out);
    store(out, to, to_stride);
}

ELSTAR_CUDA_KERNEL(GROUPS *LINES) basis_contract(const basis_arguments a)
{
    extern __shared__ scalar shared[]; /* the table's matrices, then a cube for each group */
    for (int i = threadIdx.x; i < BASIS_MATRIX_COUNT * MATRIX; i += GROUPS * LINES)
        shared[i] = (scalar)a.table[i];
    __syncthreads();

    const int line = threadIdx.x % LINES;
    const uint32_t array = blockIdx.x * GROUPS + threadIdx.x / LINES;
    const int element = array / a.components, c = array % a.components;
    const bool valid = element < a.count;
    const bool on_y = valid && line < NODAL_LINES, on_x = valid && line < QY * NODES,
               on_z = valid && line < QX * QY;
    constexpr int N = PX * PY * NODES, Q = QX * QY * POINTS;
    const auto nodes = elstar_element(element, a.node_arrays * N, a.count, a.lanes);
    const auto points = elstar_element(element, a.point_arrays * Q, a.count, a.lanes);
    scalar *at_nodes = (scalar *)a.at_nodes + nodes.first +
                       ((a.first_array + c) * N + line / PX * PX * PY + line % PX) * nodes.stride;
    scalar *cube = shared + BASIS_MATRIX_COUNT * MATRIX + threadIdx.x / LINES * CUBE;
    scalar *y_line = cube + line / PX * PLANE + line % PX;
    scalar *x_line = cube + line / QY * PLANE + line % QY * ROW;
    scalar *z_line = cube + line / QX * ROW + line % QX;

    scalar nodal[NODES] = {};
    if (on_y && !a.transposed)
        load(nodal, at_nodes, PX * nodes.stride);
    for (int t = 0; t < a.terms; t++) {
        const scalar *x = shared + a.matrices[t][0] * MATRIX,
                     *y = shared + a.matrices[t][1] * MATRIX;
        const scalar *z = shared + a.matrices[t][DIMENSION - 1] * MATRIX;
        scalar *at_points = (scalar *)a.at_points + points.first +
                            ((a.first_array + t * a.node_arrays + c) * Q + line) * points.stride;
        scalar along_y[CONTRACTED] = {};
        if (a.transposed) {
            if (on_z)
                pass<true, true, POINTS, NODES>(z, at_points, QX * QY * points.stride, z_line,
                                                PLANE);
            __syncthreads();
            if (on_x)
                pass<(DIMENSION > 1), true, QX, PX>(x, x_line, 1, x_line, 1);
            __syncthreads();
            if (on_y) {
                load(along_y, y_line, NODAL_STRIDE);
                contract<HAS_Y, true>(y, along_y, nodal);
            }
        } else {
            if (on_y) {
                contract<HAS_Y, false>(y, nodal, along_y);
                store(along_y, y_line, NODAL_STRIDE);
            }
            __syncthreads();
            if (on_x)
                pass<(DIMENSION > 1), false, PX, QX>(x, x_line, 1, x_line, 1);
            __syncthreads();
            if (on_z)
                pass<true, false, NODES, POINTS>(z, z_line, PLANE, at_points,
                                                 QX * QY * points.stride);
        }
        __syncthreads();
    }
    if (on_y && a.transposed)
        store(nodal, at_nodes, PX * nodes.stride, a.add);
}

#else

ELSTAR_CUDA_KERNEL(256) basis_weigh(const basis_arguments a)
{
    const int points = basis_power(a.points, a.dimension);
    if (ELSTAR_THREAD / points < a.count)
        basis_weigh_one(&a, ELSTAR_THREAD / points, ELSTAR_THREAD % points, ELSTAR_IS_SINGLE);
}

ELSTAR_CUDA_KERNEL(256) dense_apply(const dense_arguments a)
{
    if (ELSTAR_THREAD / a.points < a.count)
        dense_to_point(&a, ELSTAR_THREAD / a.points, 1, ELSTAR_THREAD % a.points, ELSTAR_IS_SINGLE);
}

ELSTAR_CUDA_KERNEL(256) dense_transpose(const dense_arguments a)
{
    if (ELSTAR_THREAD / a.nodes < a.count)
        dense_to_node(&a, ELSTAR_THREAD / a.nodes, 1, ELSTAR_THREAD % a.nodes, ELSTAR_IS_SINGLE);
}

ELSTAR_CUDA_KERNEL(256) dense_weigh(const dense_arguments a)
{
    if (ELSTAR_THREAD / a.points < a.count)
        dense_weigh_one(&a, ELSTAR_THREAD / a.points, ELSTAR_THREAD % a.points, ELSTAR_IS_SINGLE);
}

ELSTAR_CUDA_KERNEL(256) scattered_apply(const scattered_arguments s)
{
    const int points = s.basis.points;
    if (ELSTAR_THREAD / points < s.basis.count)
        scattered_to_point(&s, ELSTAR_THREAD / points, ELSTAR_THREAD % points, ELSTAR_IS_SINGLE);
}

ELSTAR_CUDA_KERNEL(256) scattered_transpose(const scattered_arguments s)
{
    const int lines = basis_power(s.basis.nodes, s.basis.dimension) / s.basis.nodes;
    if (ELSTAR_THREAD / lines < s.basis.count)
        scattered_to_line(&s, ELSTAR_THREAD / lines, ELSTAR_THREAD % lines, ELSTAR_IS_SINGLE);
}

ELSTAR_CUDA_KERNEL(256) scattered_drop(const scattered_arguments s)
{
    const int points = s.basis.points;
    if (ELSTAR_THREAD / points < s.basis.count)
        scattered_drop_one(&s, ELSTAR_THREAD / points, ELSTAR_THREAD % points, ELSTAR_IS_SINGLE);
}

#endif
