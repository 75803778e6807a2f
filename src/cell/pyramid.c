/* The functions of a pyramid: Bergot's rational space. */
#include "cell/pyramid.h"

#include <float.h>
#include <math.h>

#include "cell/simplex.h"

static int count_nodes(int degree)
{
    return cell_node_count(cell_shape_of_kind(CELL_PYRAMID), degree);
}

void pyramid_collapse(const double unit[3], double collapsed[3])
{
    const double width = 1 - unit[2];
    for (int d = 0; d < 2; d++)
        collapsed[d] =
            fabs(width) < 16 * DBL_EPSILON ? 0.5 : fmin(fmax(unit[d] / width, -0.5), 1.5);
    collapsed[2] = unit[2];
}

/* Node (i, j) of a layer, from that row of a triangle's nodes, as [node][2]. It takes u from node i
 * and v from node j. The row arches above its ends. The layer does so too, by the same on its sides
 * and by no more in its middle, which keeps Lebesgue's constant small. */
static void place_in_layer(const double *row, int last, int i, int j, double point[3])
{
    const double *across[2] = {&row[2 * i], &row[2 * j]};
    const double rises[2] = {across[0][1] - row[1], across[1][1] - row[1]};
    const double crown = row[2 * (last / 2) + 1] - row[1];
    point[2] =
        row[1] + rises[0] + rises[1] - (fabs(crown) > 1e-12 ? rises[0] * rises[1] / crown : 0);
    for (int d = 0; d < 2; d++)
        point[d] = last > 0 ? (1 + across[d][0]) / (1 - across[d][1]) * (1 - point[2]) - 1 : -1;
}

elstar_status pyramid_nodes(elstar_rule rule, int degree, double *points)
{
    if (degree == 0) { /* the centroid */
        points[0] = points[1] = -0.25;
        points[2] = -0.5;
        return ELSTAR_OK;
    }
    SCOPED double *triangle = NULL;
    TRY(ALLOCATE(triangle, 2 * simplex_node_count(2, degree)));
    TRY(simplex_nodes(2, rule, degree, triangle));
    for (int k = 0, first = 0; k <= degree; first += degree - k++ + 1)
        for (int j = 0; j <= degree - k; j++)
            for (int i = 0; i <= degree - k; i++, points += 3)
                place_in_layer(&triangle[2 * first], degree - k, i, j, points);
    return ELSTAR_OK;
}

typedef struct jet {
    long double value, slope;
} jet;

/* Multiplies by the linear function that has this value and slope. */
static jet times_linear(jet self, long double value, long double slope)
{
    return (jet){self.value * value, self.slope * value + self.value * slope};
}

/* Fills line[i] with the Lagrange polynomial of the point i / n. */
static void tabulate_line(int n, long double t, jet *line)
{
    for (int i = 0; i <= n; i++) {
        line[i] = (jet){1, 0};
        for (int m = 0; m <= n; m++)
            if (m != i)
                line[i] = times_linear(line[i], (n * t - m) / (i - m), (long double)n / (i - m));
    }
}

/* A point on a side then depends on that side's nodes alone. */
static long double snap_to_ends(double t)
{
    return fabs(t - round(t)) < 64 * DBL_EPSILON ? round(t) : t;
}

/* The function of an equally spaced node is 1 there, and 0 at the others of its layer and of the
 * layers below. It stays of the order of 1 above, so the basis is well conditioned. */
void pyramid_layered_basis(int degree, const double collapsed[3], long double *table)
{
    const long double u = snap_to_ends(collapsed[0]), v = snap_to_ends(collapsed[1]);
    const long double z = collapsed[2];
    const int count = count_nodes(degree);
    jet below = {1, 0};
    for (int k = 0, node = 0; k <= degree; k++) {
        const int n = degree - k;
        jet height = below, along_u[ELSTAR_MAX_NODES], along_v[ELSTAR_MAX_NODES];
        long double over_width = 0; /* the height's value over 1 - z */
        for (int m = 0; m < n; m++) {
            over_width = height.value * degree / n;
            height = times_linear(height, (1 - z) * degree / n, -(long double)degree / n);
        }
        tabulate_line(n, u, along_u);
        tabulate_line(n, v, along_v);
        for (int j = 0; j <= n; j++)
            for (int i = 0; i <= n; i++, node++) {
                const long double in_layer = along_u[i].value * along_v[j].value;
                const long double dx = along_u[i].slope * along_v[j].value * over_width;
                const long double dy = along_u[i].value * along_v[j].slope * over_width;
                table[node] = in_layer * height.value;
                table[count + node] = dx;
                table[2 * count + node] = dy;
                table[3 * count + node] = u * dx + v * dy + in_layer * height.slope;
            }
        below = times_linear(below, (degree * z - k) / (k + 1), (long double)degree / (k + 1));
    }
}

static long double bernstein(int n, int i, long double t)
{
    long double value = 1;
    for (int m = 0; m < n; m++)
        value *= m < i ? t * (n - m) / (m + 1) : 1 - t;
    return value;
}

/* Chan and Warburton's basis, which is not negative and sums to 1. It has no derivatives here. */
static void bernstein_basis(int degree, const double collapsed[3], long double *table)
{
    for (int k = 0; k <= degree; k++)
        for (int j = 0; j <= degree - k; j++)
            for (int i = 0; i <= degree - k; i++)
                *table++ = bernstein(degree - k, i, collapsed[0]) *
                           bernstein(degree - k, j, collapsed[1]) *
                           bernstein(degree, k, collapsed[2]);
}

static void collapse_point(const double point[3], double collapsed[3])
{
    pyramid_collapse((double[3]){(1 + point[0]) / 2, (1 + point[1]) / 2, (1 + point[2]) / 2},
                     collapsed);
}

typedef void (*pyramid_basis)(int degree, const double collapsed[3], long double *table);

/* `*rows` gets [node][2 count], with the coefficients of the node's Lagrange function in the second
 * half. */
static elstar_status express_in(pyramid_basis basis, elstar_rule rule, int degree,
                                long double **rows)
{
    const int count = count_nodes(degree);
    SCOPED double *nodes = NULL;
    SCOPED long double *table = NULL;
    TRY(ALLOCATE(nodes, 3 * count));
    TRY(ALLOCATE(table, 4 * count));
    TRY(ALLOCATE(*rows, 2 * count * count));
    TRY(pyramid_nodes(rule, degree, nodes));
    for (int i = 0; i < count; i++) {
        double collapsed[3];
        collapse_point(&nodes[3 * i], collapsed);
        basis(degree, collapsed, table);
        for (int j = 0; j < count; j++)
            (*rows)[2 * count * j + i] = table[j];
        (*rows)[2 * count * i + count + i] = 1;
    }
    invert_beside(count, *rows);
    return ELSTAR_OK;
}

static elstar_status tabulate_change(pyramid_basis basis, int degree, double *matrix)
{
    const int count = count_nodes(degree);
    SCOPED long double *rows = NULL;
    TRY(express_in(basis, ELSTAR_UNIFORM, degree, &rows));
    for (int to = 0; to < count; to++)
        for (int from = 0; from < count; from++)
            matrix[to * count + from] = (double)rows[2 * count * from + count + to];
    return ELSTAR_OK;
}

elstar_status pyramid_to_bezier(int degree, double *matrix)
{
    return tabulate_change(bernstein_basis, degree, matrix);
}

elstar_status pyramid_to_layered(int degree, double *matrix)
{
    return tabulate_change(pyramid_layered_basis, degree, matrix);
}

/* Fills row[node] from one derivative of the layered basis. */
static void combine(int count, const long double *layered, const long double *rows, double scale,
                    double *row)
{
    for (int j = 0; j < count; j++) {
        long double sum = 0;
        for (int i = 0; i < count; i++)
            sum += layered[i] * rows[2 * count * j + count + i];
        row[j] = fabsl(sum) < DBL_EPSILON / 8 ? 0 : scale * (double)sum;
    }
}

/* The values at a node become exactly 1 and 0. */
static void snap_to_node(int count, double *row)
{
    for (int j = 0; j < count; j++)
        if (fabs(row[j]) > 1e-13 && fabs(row[j] - 1) > 1e-13)
            return;
    for (int j = 0; j < count; j++)
        row[j] = row[j] > 0.5;
}

elstar_status pyramid_lagrange(elstar_rule rule, int degree, int count, const double *points,
                               double *values, double *gradients)
{
    const int nodes = count_nodes(degree);
    SCOPED long double *table = NULL, *rows = NULL;
    TRY(ALLOCATE(table, 4 * nodes));
    TRY(express_in(pyramid_layered_basis, rule, degree, &rows));
    for (int q = 0; q < count; q++) {
        double collapsed[3];
        collapse_point(&points[3 * q], collapsed);
        pyramid_layered_basis(degree, collapsed, table);
        combine(nodes, table, rows, 1, &values[q * nodes]);
        snap_to_node(nodes, &values[q * nodes]);
        for (int d = 0; gradients && d < 3; d++)
            combine(nodes, &table[(d + 1) * nodes], rows, 0.5, &gradients[(d * count + q) * nodes]);
    }
    return ELSTAR_OK;
}

elstar_status pyramid_to_cube_of_gradients(int degree, double *matrix)
{
    const cell_shape *cube = cell_shape_of_kind(CELL_HEXAHEDRON);
    const int nodes = count_nodes(degree), count = cell_node_count(cube, degree);
    SCOPED long double *table = NULL, *rows = NULL;
    TRY(ALLOCATE(table, 4 * nodes));
    TRY(express_in(pyramid_layered_basis, ELSTAR_UNIFORM, degree, &rows));
    for (int q = 0; q < count; q++) {
        int at[3];
        cell_node_place(cube, degree, q, at);
        const double steps = degree;
        pyramid_layered_basis(degree, (double[3]){at[0] / steps, at[1] / steps, at[2] / steps},
                              table);
        for (int d = 0; d < 3; d++)
            combine(nodes, &table[(d + 1) * nodes], rows, 1, &matrix[(d * count + q) * nodes]);
    }
    return ELSTAR_OK;
}
