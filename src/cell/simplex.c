/* Polynomials on a line, a triangle or a tetrahedron. */
#include "cell/simplex.h"

#include <float.h>
#include <math.h>

#include "base/lagrange.h"

/* [degree][node]: the Gauss-Lobatto points on [0, 1]. */
typedef struct edge_nodes {
    double at[ELSTAR_MAX_NODES][ELSTAR_MAX_NODES];
} edge_nodes;

/* Isaac's recursive nodes. A node is the mean of those on the sides that have its other indices,
 * weighted by its nearness to each. So a face of a tetrahedron has the nodes of a triangle.
 * `corners` has a bit for each corner of the simplex at hand; the result is added to `sum`. */
/* NOLINTNEXTLINE(misc-no-recursion): one corner fewer at each level */
static void add_node(const edge_nodes *edges, const int index[4], unsigned corners, double share,
                     double sum[4])
{
    if (__builtin_popcount(corners) == 1) {
        sum[__builtin_ctz(corners)] += share;
        return;
    }
    int degree = 0;
    double weights[4] = {0}, total = 0;
    for (int c = 0; c < 4; c++)
        degree += corners >> c & 1 ? index[c] : 0;
    for (int c = 0; c < 4; c++)
        total += weights[c] = corners >> c & 1 ? edges->at[degree][degree - index[c]] : 0;
    for (int c = 0; c < 4; c++)
        if (weights[c] > 0)
            add_node(edges, index, corners & ~(1U << c), share * weights[c] / total, sum);
}

elstar_status simplex_nodes(int dimension, elstar_rule rule, int degree, double *points)
{
    if (dimension == 1)
        return elstar_rule_evaluate(rule, degree + 1, points, NULL);
    edge_nodes edges = {{{0}}};
    for (int p = 0; p <= degree; p++) {
        TRY(elstar_rule_evaluate(rule, p + 1, edges.at[p], NULL));
        for (int i = 0; i <= p; i++)
            edges.at[p][i] = (1 + edges.at[p][i]) / 2;
    }
    for (int node = 0; node < simplex_node_count(dimension, degree); node++) {
        int index[4] = {0};
        double barycentric[4] = {0};
        simplex_node_place(dimension, degree, node, index);
        add_node(&edges, index, (2U << dimension) - 1, 1, barycentric);
        for (int d = 0; d < dimension; d++)
            *points++ = 2 * barycentric[d + 1] - 1;
    }
    return ELSTAR_OK;
}

/* Fills table[derivative][node]: the values, and then the derivatives along each direction. The
 * polynomial of an equally spaced node is a product of one in each barycentric coordinate. */
static void evaluate_uniform(int dimension, int degree, const double *point, long double *table)
{
    long double steps[4] = {degree}, values[4][ELSTAR_MAX_NODES], slopes[4][ELSTAR_MAX_NODES];
    for (int d = 0; d < dimension; d++)
        steps[0] -= steps[d + 1] = degree * (1 + (long double)point[d]) / 2;
    for (int c = 0; c <= dimension; c++) {
        /* A point on a side then depends on that side's nodes alone. */
        if (fabsl(steps[c] - roundl(steps[c])) < 4 * DBL_EPSILON * degree)
            steps[c] = roundl(steps[c]);
        values[c][0] = 1;
        slopes[c][0] = 0;
        for (int i = 0; i < degree; i++) {
            slopes[c][i + 1] =
                (slopes[c][i] * (steps[c] - i) + values[c][i] * degree / 2) / (i + 1);
            values[c][i + 1] = values[c][i] * (steps[c] - i) / (i + 1);
        }
    }
    const int count = simplex_node_count(dimension, degree);
    for (int node = 0; node < count; node++) {
        int index[4] = {0};
        long double partial[4] = {1, 1, 1, 1};
        simplex_node_place(dimension, degree, node, index);
        table[node] = 1;
        for (int c = 0; c <= dimension; c++) {
            table[node] *= values[c][index[c]];
            for (int by = 0; by <= dimension; by++)
                partial[by] *= by == c ? slopes[c][index[c]] : values[c][index[c]];
        }
        for (int d = 1; d <= dimension; d++)
            table[d * count + node] = partial[d] - partial[0];
    }
}

void invert_beside(int count, long double *rows)
{
    const int length = 2 * count;
    for (int k = 0; k < count; k++) {
        int pivot = k;
        for (int i = k + 1; i < count; i++)
            pivot = fabsl(rows[i * length + k]) > fabsl(rows[pivot * length + k]) ? i : pivot;
        const long double scale = rows[pivot * length + k];
        for (int j = k; j < length; j++) {
            const long double entry = rows[pivot * length + j] / scale;
            rows[pivot * length + j] = rows[k * length + j];
            rows[k * length + j] = entry;
        }
        for (int i = 0; i < count; i++) {
            const long double factor = i == k ? 0 : rows[i * length + k];
            for (int j = k; factor != 0 && j < length; j++)
                rows[i * length + j] -= factor * rows[k * length + j];
        }
    }
}

/* Row i of `rows` gets, in its second half, the value of each polynomial of the rule's nodes at the
 * equally spaced node i. The two sets of nodes are close, so this is well conditioned. */
static elstar_status express_in_uniform(int dimension, elstar_rule rule, int degree,
                                        long double *table, long double *rows)
{
    const int count = simplex_node_count(dimension, degree);
    SCOPED double *nodes = NULL;
    TRY(ALLOCATE(nodes, count * dimension));
    TRY(simplex_nodes(dimension, rule, degree, nodes));
    for (int i = 0; i < count; i++) {
        evaluate_uniform(dimension, degree, &nodes[i * dimension], table);
        for (int j = 0; j < count; j++)
            rows[2 * count * i + j] = table[j];
        rows[2 * count * i + count + i] = 1;
    }
    invert_beside(count, rows);
    return ELSTAR_OK;
}

elstar_status simplex_lagrange(int dimension, elstar_rule rule, int degree, int count,
                               const double *points, double *values, double *gradients)
{
    const int nodes = simplex_node_count(dimension, degree);
    if (dimension == 1) {
        double line[ELSTAR_MAX_NODES];
        TRY(simplex_nodes(1, rule, degree, line));
        lagrange_evaluate(nodes, line, count, points, values, gradients);
        return ELSTAR_OK;
    }
    SCOPED long double *table = NULL, *rows = NULL;
    TRY(ALLOCATE(table, (dimension + 1) * nodes));
    if (rule != ELSTAR_UNIFORM && degree > 2) {
        TRY(ALLOCATE(rows, 2 * nodes * nodes));
        TRY(express_in_uniform(dimension, rule, degree, table, rows));
    }
    for (int q = 0; q < count; q++) {
        evaluate_uniform(dimension, degree, &points[q * dimension], table);
        for (int d = 0; d <= (gradients ? dimension : 0); d++) {
            double *row = d == 0 ? &values[q * nodes] : &gradients[((d - 1) * count + q) * nodes];
            for (int j = 0; j < nodes; j++) {
                long double sum = rows ? 0 : table[d * nodes + j];
                for (int i = 0; rows && i < nodes; i++)
                    sum += table[d * nodes + i] * rows[2 * nodes * i + nodes + j];
                row[j] = (double)sum;
            }
        }
    }
    return ELSTAR_OK;
}

/* A polynomial in Bézier form, on the lattice of the degree that it will reach. */
typedef struct product {
    int dimension, final_degree, degree;
    long double *coefficients;
} product;

/* Multiplies it by the linear function with these values at the corners. */
static void multiply(product *self, const long double linear[4])
{
    self->degree++;
    for (int node = simplex_node_count(self->dimension, self->final_degree) - 1; node >= 0;
         node--) {
        int index[4] = {0};
        simplex_node_place(self->dimension, self->final_degree, node, index);
        index[0] -= self->final_degree - self->degree;
        if (index[0] < 0)
            continue;
        long double sum = 0;
        for (int c = 0; c <= self->dimension; c++) {
            if (index[c] == 0)
                continue;
            index[c]--;
            const int lower = simplex_node(self->dimension, self->final_degree, &index[1]);
            sum += ++index[c] * linear[c] * self->coefficients[lower];
        }
        self->coefficients[node] = sum / self->degree;
    }
}

/* Both Lagrange's and Bernstein's polynomials are products of linear functions. With `corners`
 * NULL this takes the former, and else the latter on that piece. */
static elstar_status tabulate_products(int dimension, int degree, const int *corners,
                                       double *matrix)
{
    const int count = simplex_node_count(dimension, degree);
    SCOPED long double *coefficients = NULL;
    TRY(ALLOCATE(coefficients, count));
    int halves[4][4] = {{0}};
    for (int v = 0; corners && v <= dimension; v++)
        simplex_node_place(dimension, 2, corners[v], halves[v]);
    for (int from = 0; from < count; from++) {
        product self = {dimension, degree, 0, coefficients};
        int index[4] = {0};
        simplex_node_place(dimension, degree, from, index);
        coefficients[0] = 1;
        for (int c = 0; c <= dimension; c++)
            for (int i = 0; i < index[c]; i++) {
                long double linear[4] = {0};
                for (int v = 0; v <= dimension; v++)
                    linear[v] = (corners ? (self.degree + 1) * halves[v][c] / 2.0L
                                         : (long double)(degree * (v == c) - i)) /
                                (i + 1);
                multiply(&self, linear);
            }
        for (int to = 0; to < count; to++)
            matrix[to * count + from] = (double)coefficients[to];
    }
    return ELSTAR_OK;
}

elstar_status simplex_to_bezier(int dimension, int degree, double *matrix)
{
    return tabulate_products(dimension, degree, NULL, matrix);
}

elstar_status simplex_bezier_piece(int dimension, int degree, const int *corners, double *matrix)
{
    return tabulate_products(dimension, degree, corners, matrix);
}
