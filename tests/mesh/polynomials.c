/* Quadratures and Lagrange polynomials on triangles and tetrahedra, from inside the library. */
#include <math.h>

#include "cell/quadrature.h"
#include "cell/simplex.h"
#include "support/test.h"

static point_set *make_rule(int dimension, int exactness)
{
    point_set *rule = NEW(point_set, 1);
    DEFER(point_set_clear, rule);
    assert_ok(simplex_quadrature(dimension, exactness, rule));
    return rule;
}

/* The product of the barycentric coordinates to these powers. */
static double monomial(int dimension, const int *powers, const double *point)
{
    double rest = 1, product = 1;
    for (int d = 0; d < dimension; d++) {
        rest -= (1 + point[d]) / 2;
        product *= pow((1 + point[d]) / 2, powers[d + 1]);
    }
    assert_true(rest > 0);
    return product * pow(rest, powers[0]);
}

/* Those of one degree span all polynomials up to it. Their integrals are Dirichlet's. */
static void rules_are_exact_with_positive_weights(void **state)
{
    (void)state;
    for (int dimension = 1; dimension <= 3; dimension++)
        for (int degree = 1; degree <= MAX_EXACTNESS; degree += degree < 13 ? 1 : 9) {
            const point_set *rule = make_rule(dimension, degree);
            const int count = simplex_node_count(dimension, degree);
            for (int m = 0; m < count; m += 1 + count / 600 * 7) {
                int powers[4] = {0};
                simplex_node_place(dimension, degree, m, powers);
                double sum = 0, exact = (1 << dimension) / tgamma(degree + dimension + 1);
                for (int c = 0; c < 4; c++)
                    exact *= tgamma(powers[c] + 1);
                for (int q = 0; q < rule->count; q++) {
                    assert_true(rule->weights[q] > 0);
                    sum += rule->weights[q] *
                           monomial(dimension, powers, &rule->points[q * dimension]);
                }
                assert_close(sum, exact, 1e-12);
            }
        }
}

static void low_degrees_need_few_points(void **state)
{
    (void)state;
    static const int most[2][9] = {{1, 3, 4, 6, 7, 12, 15, 16, 19},
                                   {1, 4, 8, 14, 14, 24, 35, 46, 59}};
    for (int degree = 1; degree <= 9; degree++)
        for (int dimension = 2; dimension <= 3; dimension++)
            assert_in_range(make_rule(dimension, degree)->count, 1,
                            most[dimension - 2][degree - 1]);
}

/* Its power of the degree has every monomial. */
static double ramp(int dimension, const double *point)
{
    double sum = 0.25;
    for (int d = 0; d < dimension; d++)
        sum += point[d] / (d + 3);
    return sum;
}

static void polynomials_and_their_gradients_are_reproduced(void **state)
{
    (void)state;
    for (int dimension = 2; dimension <= 3; dimension++)
        for (int degree = 1; degree <= 10; degree++) {
            const point_set *rule = make_rule(dimension, 4);
            const int count = simplex_node_count(dimension, degree), size = rule->count * count;
            double *nodes = NEW(double, dimension *count), *table = NEW(double, 4 * size);
            assert_ok(simplex_nodes(dimension, ELSTAR_GAUSS_LOBATTO, degree, nodes));
            assert_ok(simplex_lagrange(dimension, ELSTAR_GAUSS_LOBATTO, degree, rule->count,
                                       rule->points, table, &table[size]));
            for (int row = 0; row < (dimension + 1) * rule->count; row++) {
                const int derivative = row / rule->count;
                const double base = ramp(dimension, &rule->points[row % rule->count * dimension]);
                double sum = 0;
                for (int n = 0; n < count; n++)
                    sum += table[row * count + n] *
                           pow(ramp(dimension, &nodes[n * dimension]), degree);
                assert_near(sum,
                            derivative ? degree * pow(base, degree - 1) / (derivative + 2)
                                       : pow(base, degree),
                            1e-13);
            }
        }
}

static double lebesgue_constant(int dimension, elstar_rule node_rule, int degree)
{
    const point_set *rule = make_rule(dimension, 21);
    const int count = simplex_node_count(dimension, degree);
    double *values = NEW(double, rule->count *count), most = 0;
    assert_ok(
        simplex_lagrange(dimension, node_rule, degree, rule->count, rule->points, values, NULL));
    for (int q = 0; q < rule->count; q++) {
        double sum = 0;
        for (int n = 0; n < count; n++)
            sum += fabs(*values++);
        most = fmax(most, sum);
    }
    return most;
}

static void nodes_interpolate_better_than_equally_spaced_ones(void **state)
{
    (void)state;
    for (int dimension = 2; dimension <= 3; dimension++)
        assert_true(lebesgue_constant(dimension, ELSTAR_GAUSS_LOBATTO, 8) <
                    lebesgue_constant(dimension, ELSTAR_UNIFORM, 8) / 3);
}

int main(void)
{
    TEST(rules_are_exact_with_positive_weights);
    TEST(low_degrees_need_few_points);
    TEST(polynomials_and_their_gradients_are_reproduced);
    TEST(nodes_interpolate_better_than_equally_spaced_ones);
    return test_run();
}
