/* Quadrature rules and Lagrange polynomials from their definitions, in extended precision. */
#include "support/model.h"

typedef struct legendre {
    long double value, slope;
} legendre;

static legendre legendre_at(int degree, long double x)
{
    legendre previous = {0, 0}, current = {1, 0};
    for (int k = 0; k < degree; k++) {
        const legendre next = {((2 * k + 1) * x * current.value - k * previous.value) / (k + 1),
                               (k + 1) * current.value + x * current.slope};
        previous = current;
        current = next;
    }
    return current;
}

static bool is_positive(int degree, bool of_slope, long double x)
{
    const legendre p = legendre_at(degree, x);
    return (of_slope ? p.slope : p.value) > 0;
}

/* By bisection, in intervals that are narrower than any gap between roots. */
static void find_roots(int degree, bool of_slope, long double *roots)
{
    enum { INTERVALS = 501 };
    for (int i = 0; i < INTERVALS; i++) {
        long double low = 2.0L * i / INTERVALS - 1, high = 2.0L * (i + 1) / INTERVALS - 1;
        const bool at_low = is_positive(degree, of_slope, low);
        if (at_low == is_positive(degree, of_slope, high))
            continue;
        for (int step = 0; step < 64; step++) {
            const long double middle = (low + high) / 2;
            *(is_positive(degree, of_slope, middle) == at_low ? &low : &high) = middle;
        }
        *roots++ = low;
    }
}

void reference_rule(elstar_rule rule, int count, long double *points, long double *weights)
{
    for (int i = 0; i < count; i++) {
        points[i] = count == 1 ? 0 : 2.0L * i / (count - 1) - 1;
        weights[i] = 2.0L / count;
    }
    if (count == 1 || rule == ELSTAR_UNIFORM)
        return;
    if (rule == ELSTAR_GAUSS)
        find_roots(count, false, points);
    else
        find_roots(count - 1, true, points + 1);
    for (int i = 0; i < count; i++) {
        const long double x = points[i], slope = legendre_at(count, x).slope;
        const long double value = legendre_at(count - 1, x).value;
        weights[i] = rule == ELSTAR_GAUSS ? 2 / ((1 - x * x) * slope * slope)
                                          : 2 / (count * (count - 1) * value * value);
    }
}

static void lagrange_at(const shape *basis, long double x, double *values, double *slopes)
{
    const long double *nodes = basis->node_places;
    for (int i = 0; i < basis->nodes; i++) {
        long double value = 1, slope = 0;
        for (int j = 0; j < basis->nodes; j++) {
            if (j == i)
                continue;
            slope = (slope * (x - nodes[j]) + value) / (nodes[i] - nodes[j]);
            value *= (x - nodes[j]) / (nodes[i] - nodes[j]);
        }
        values[i] = (double)value;
        slopes[i] = (double)slope;
    }
}

static void tabulate(shape *made)
{
    long double weights[ELSTAR_MAX_POINTS] = {0};
    reference_rule(made->node_rule ? made->node_rule : ELSTAR_GAUSS_LOBATTO, made->nodes,
                   made->node_places, weights);
    reference_rule(made->quadrature ? made->quadrature : ELSTAR_GAUSS, made->points,
                   made->abscissae, weights);
    for (int q = 0; q < made->points; q++) {
        made->weights[q] = (double)weights[q];
        lagrange_at(made, made->abscissae[q], made->values + q * made->nodes,
                    made->derivatives + q * made->nodes);
    }
}

const shape *shape_create(const grid *elements, shape options)
{
    shape *made = NEW(shape, 1);
    *made = options;
    made->dimension = elements->dimension;
    elstar_basis_options given = {.size = sizeof given,
                                  .dimension = made->dimension,
                                  .nodes = made->nodes,
                                  .points = made->points,
                                  .node_rule = made->node_rule,
                                  .quadrature = made->quadrature};
    if (made->random) {
        for (int i = 0; i < made->points * made->nodes; i++) {
            made->values[i] = test_random();
            made->derivatives[i] = test_random();
        }
        for (int q = 0; q < made->points; q++)
            made->weights[q] = 0.6 + test_random() / 2;
        given.values = made->values;
        given.derivatives = made->derivatives;
        given.weights = made->weights;
    } else {
        tabulate(made);
    }
    assert_ok(elstar_basis_create(elements->runtime, &given, &made->basis));
    DEFER(elstar_basis_destroy, made->basis);
    return made;
}

const shape *shape_gauss(const grid *elements, int nodes, int points)
{
    return shape_create(elements, (shape){.nodes = nodes, .points = points});
}

int shape_point_count(const shape *basis)
{
    return basis->value_size ? basis->points : power(basis->points, basis->dimension);
}

int shape_rows(const shape *basis, elstar_mode mode)
{
    const int value_size = basis && basis->value_size ? basis->value_size : 1;
    return mode == ELSTAR_VALUE                           ? value_size
           : mode == ELSTAR_GRADIENT                      ? value_size * basis->dimension
           : mode == ELSTAR_CURL && basis->dimension == 3 ? 3
                                                          : 1;
}

const shape *shape_dense(const grid *elements, int nodes, int points, int value_size)
{
    shape *made = NEW(shape, 1);
    *made = (shape){.nodes = nodes,
                    .points = points,
                    .dimension = elements->dimension,
                    .value_size = value_size};
    for (elstar_mode mode = ELSTAR_VALUE; mode <= ELSTAR_CURL; mode++)
        made->matrices[mode] = test_random_array((int64_t)shape_rows(made, mode) * points * nodes);
    assert_ok(elstar_basis_create_dense(
        elements->runtime,
        ELSTAR_OPTIONS(elstar_dense_basis_options, .dimension = made->dimension, .nodes = nodes,
                       .points = points, .value_size = value_size,
                       .values = made->matrices[ELSTAR_VALUE],
                       .gradients = made->matrices[ELSTAR_GRADIENT],
                       .divergences = made->matrices[ELSTAR_DIVERGENCE],
                       .curls = made->dimension > 1 ? made->matrices[ELSTAR_CURL] : NULL,
                       .weights = made->matrices[ELSTAR_WEIGHT]),
        &made->basis));
    DEFER(elstar_basis_destroy, made->basis);
    return made;
}

static void multiply_out(const shape *basis, const double *factors[3], double *row)
{
    const int ny = basis->dimension > 1 ? basis->nodes : 1,
              nz = basis->dimension > 2 ? basis->nodes : 1;
    for (int k = 0; k < nz; k++)
        for (int j = 0; j < ny; j++)
            for (int i = 0; i < basis->nodes; i++)
                *row++ = factors[2][k] * factors[1][j] * factors[0][i];
}

void reference_row(const shape *basis, int point, int direction, double *row)
{
    static const double one = 1;
    const double *factors[3] = {&one, &one, &one};
    for (int r = 0; r < basis->dimension; r++, point /= basis->points)
        factors[r] = (r == direction ? basis->derivatives : basis->values) +
                     point % basis->points * basis->nodes;
    multiply_out(basis, factors, row);
}

void reference_row_at(const shape *basis, const double *place, int direction, double *row)
{
    double values[3][ELSTAR_MAX_NODES] = {{1}, {1}, {1}}, slopes[3][ELSTAR_MAX_NODES] = {{0}};
    const double *factors[3];
    for (int r = 0; r < 3; r++) {
        if (r < basis->dimension)
            lagrange_at(basis, place[r], values[r], slopes[r]);
        factors[r] = r == direction ? slopes[r] : values[r];
    }
    multiply_out(basis, factors, row);
}

double reference_weight(const shape *basis, int point)
{
    if (basis->value_size)
        return basis->matrices[ELSTAR_WEIGHT][point];
    double weight = 1;
    for (int r = 0; r < basis->dimension; r++, point /= basis->points)
        weight *= basis->weights[point % basis->points];
    return weight;
}
