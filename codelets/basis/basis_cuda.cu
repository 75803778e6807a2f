/* The basis family's CUDA kernels. The contraction is compiled for each DIMENSION, NODES and
 * POINTS, with GROUPS arrays in a block; the others are compiled once, without those. An array that
 * some card's shared memory would not hold is contracted BY_PLANES. */
#include "codelets/basis/dense_kernel.h"
#include "codelets/basis/scattered_kernel.h"

#if defined(GROUPS) && BY_PLANES

typedef elstar_scalar scalar;

/* A block does one array of three dimensions, and each thread one line along z of the result. */
constexpr int SIDE = NODES > POINTS ? NODES : POINTS, ROW = SIDE | 1, MATRIX = NODES * POINTS;

template <bool Transposed>
struct planes {
    static constexpr int IN = Transposed ? POINTS : NODES, OUT = Transposed ? NODES : POINTS;
    const scalar *matrices;
    scalar *given, *along_x; /* [SIDE][ROW] each */
    int i, j;
    scalar line[OUT];

    ELSTAR_STAGE scalar entry(int matrix, int out, int in) const
    {
        return matrices[matrix * MATRIX + (Transposed ? in * NODES + out : out * NODES + in)];
    }

    ELSTAR_STAGE scalar dot(int matrix, int out, const scalar *values, int stride) const
    {
        scalar sum = 0;
        ELSTAR_UNROLL
        for (int in = 0; in < IN; in++)
            sum += entry(matrix, out, in) * values[in * stride];
        return sum;
    }

    /* Adds the tensor product of the matrices x, y and z, applied to `from`, to the lines. */
    ELSTAR_STAGE void add(int x, int y, int z, const scalar *from, int stride)
    {
#pragma unroll 1
        for (int k = 0; k < IN; k++) {
            if (i < IN && j < IN)
                given[j * ROW + i] = from[((k * IN + j) * IN + i) * stride];
            __syncthreads();
            if (i < OUT && j < IN)
                along_x[j * ROW + i] = dot(x, i, given + j * ROW, 1);
            __syncthreads();
            const scalar value = i < OUT && j < OUT ? dot(y, j, along_x + i, ROW) : 0;
            ELSTAR_UNROLL
            for (int out = 0; out < OUT; out++)
                line[out] += entry(z, out, k) * value;
        }
    }

    /* Leaves the lines zero. */
    ELSTAR_STAGE void move_to(scalar *to, int stride, bool adds)
    {
        ELSTAR_UNROLL
        for (int k = 0; k < OUT; k++) {
            const int place = ((k * OUT + j) * OUT + i) * stride;
            if (i < OUT && j < OUT)
                to[place] = adds ? to[place] + line[k] : line[k];
            line[k] = 0;
        }
    }
};

ELSTAR_CUDA_KERNEL(SIDE *SIDE) basis_contract(const basis_arguments a)
{
    extern __shared__ scalar shared[]; /* the table's matrices, then two planes */
    const int element = blockIdx.x / a.components, c = blockIdx.x % a.components;
    if (element >= a.count)
        return;
    for (int i = threadIdx.x; i < BASIS_MATRIX_COUNT * MATRIX; i += SIDE * SIDE)
        shared[i] = (scalar)a.table[i];

    constexpr int N = NODES * NODES * NODES, Q = POINTS * POINTS * POINTS;
    const auto nodes = elstar_element(element, a.node_arrays * N, a.count, a.lanes);
    const auto points = elstar_element(element, a.point_arrays * Q, a.count, a.lanes);
    scalar *at_nodes = (scalar *)a.at_nodes + nodes.first + (a.first_array + c) * N * nodes.stride;
    scalar *at_points =
        (scalar *)a.at_points + points.first + (a.first_array + c) * Q * points.stride;
    const int per_term = a.node_arrays * Q * points.stride;
    scalar *given = shared + BASIS_MATRIX_COUNT * MATRIX, *along_x = given + SIDE * ROW;
    const int i = threadIdx.x % SIDE, j = threadIdx.x / SIDE;
    if (a.transposed) {
        planes<true> sums{shared, given, along_x, i, j, {}};
        for (int t = 0; t < a.terms; t++)
            sums.add(a.matrices[t][0], a.matrices[t][1], a.matrices[t][2], at_points + t * per_term,
                     points.stride);
        sums.move_to(at_nodes, nodes.stride, a.add);
    } else {
        planes<false> sums{shared, given, along_x, i, j, {}};
        for (int t = 0; t < a.terms; t++) {
            sums.add(a.matrices[t][0], a.matrices[t][1], a.matrices[t][2], at_nodes, nodes.stride);
            sums.move_to(at_points + t * per_term, points.stride, false);
        }
    }
}

#elif defined(GROUPS)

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
