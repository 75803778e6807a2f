/* LOBPCG, on pencils whose spectra are known. */
#include <math.h>
#include <stdio.h>

#include "solver/rod.h"

enum { MOST_PAIRS = 8 };

typedef struct pencil {
    rod rod;
    rod_row stiffness[ROD_LONGEST], mass[ROD_LONGEST], shifted[ROD_LONGEST];
    elstar_eigen_options options;
    elstar_eigen_result result;
    double values[MOST_PAIRS];
    elstar_vector *vectors[MOST_PAIRS];
} pencil;

static pencil *pencil_create(int length, elstar_precision precision)
{
    pencil *p = NEW(pencil, 1);
    p->rod = rod_create(length, precision);
    p->result.size = sizeof p->result;
    p->options = (elstar_eigen_options){.size = sizeof p->options,
                                        .stiffness = rod_map(&p->rod, p->stiffness, false),
                                        .mass = rod_map(&p->rod, p->mass, false),
                                        .preconditioner = rod_map(&p->rod, p->shifted, true)};
    for (int j = 0; j < MOST_PAIRS; j++)
        p->vectors[j] = data_of_nans(p->rod.layout)->vector;
    return p;
}

static void add_element(rod_row *rows, int i, double own, double other)
{
    rows[i].middle += own, rows[i].right += other;
    rows[i + 1].middle += own, rows[i + 1].left += other;
}

/* Equal strings with free ends, of linear elements with the stiffness k and the mass m. */
static pencil *strings(int count, int cells, double k, double m, elstar_precision precision)
{
    pencil *p = pencil_create(count * (cells + 1), precision);
    const double shift = k / (cells * cells);
    for (int i = 0; i < p->rod.length; i++)
        if (i % (cells + 1) < cells) {
            add_element(p->stiffness, i, k, -k);
            add_element(p->mass, i, m / 3, m / 6);
            add_element(p->shifted, i, k + shift / 3, shift / 6 - k);
        }
    return p;
}

/* Of the mode with n half waves, for k = m. */
static double string_value(int cells, int n)
{
    const double angle = n * M_PI / cells;
    return 12 * pow(sin(angle / 2), 2) / (2 + cos(angle));
}

static double is_inner(int i, int length)
{
    return i > 0 && i < length - 1;
}

static pencil *clamped_string(int cells, double k, double m, elstar_precision precision)
{
    pencil *p = strings(1, cells, k, m, precision);
    p->options.free = rod_vector(&p->rod, is_inner);
    p->shifted[0] = p->shifted[cells] = (rod_row){.middle = 1};
    return p;
}

static elstar_status solve(pencil *p, int count)
{
    p->options.count = count;
    const elstar_status status = elstar_eigen_solve(&p->options, p->values, p->vectors, &p->result);
    if (test_all_requested())
        printf("# %d iterations, residual %g\n", (int)p->result.iterations, p->result.residual);
    return status;
}

static void assert_orthonormal(const pencil *p, int count, double tolerance)
{
    elstar_vector *image = rod_vector(&p->rod, NULL);
    for (int j = 0; j < count; j++) {
        assert_ok(elstar_map_apply(p->options.mass, p->vectors[j], image));
        for (int i = 0; i <= j; i++) {
            double product = NAN;
            assert_ok(elstar_vector_dot(p->vectors[i], image, &product));
            assert_near(product, i == j, tolerance);
        }
    }
}

static void a_string_has_its_values_and_shapes_in_any_units(void **state)
{
    (void)state;
    enum { CELLS = 100 };
    static const double units[][2] = {{1, 1}, {1e100, 1e-100}, {1e-120, 1e80}};
    for (int k = 0; k < COUNT(units); k++) {
        pencil *p = clamped_string(CELLS, units[k][0], units[k][1], ELSTAR_DOUBLE);
        assert_ok(solve(p, 3));
        assert_true(p->result.iterations <= 12 && p->result.residual <= 1e-6);
        assert_orthonormal(p, 3, 1e-12);
        for (int j = 0; j < 3; j++) {
            const double *x = vector_values(p->vectors[j]), angle = (j + 1) * M_PI / CELLS;
            double shape[CELLS + 1];
            for (int i = 0; i <= CELLS; i++)
                shape[i] = sin(angle * i) * x[17] / sin(angle * 17);
            assert_close(p->values[j], units[k][0] / units[k][1] * string_value(CELLS, j + 1),
                         1e-11);
            assert_all_close(CELLS + 1, x, shape, 1e-5);
        }
    }
}

static void it_needs_no_preconditioner(void **state)
{
    (void)state;
    pencil *p = clamped_string(30, 1e9, 1, ELSTAR_DOUBLE);
    p->options.preconditioner = NULL;
    assert_ok(solve(p, 2));
    assert_close(p->values[1], 1e9 * string_value(30, 2), 1e-11);
    p->options.max_iterations = 2;
    assert_fails(solve(p, 2), ELSTAR_ERROR_CONVERGENCE, "in 2 iterations", "0 of 2 pairs");
    assert_int_equal(p->result.iterations, 2);
}

static void free_bodies_have_multiple_values_from_zero(void **state)
{
    (void)state;
    pencil *p = strings(5, 20, 1, 1, ELSTAR_DOUBLE);
    static const int counts[] = {1, 5, 7};
    for (int k = 0; k < COUNT(counts); k++) {
        assert_ok(solve(p, counts[k]));
        assert_orthonormal(p, counts[k], 1e-12);
        for (int j = 0; j < counts[k]; j++)
            assert_near(p->values[j], string_value(20, j / 5), 1e-13);
    }
}

static void negative_values_come_first(void **state)
{
    (void)state;
    pencil *p = clamped_string(50, 1, 1, ELSTAR_DOUBLE);
    for (int i = 0; i < 50; i++)
        add_element(p->stiffness, i, -0.02 / 3, -0.02 / 6);
    assert_ok(solve(p, 3));
    for (int j = 0; j < 3; j++)
        assert_close(p->values[j], string_value(50, j + 1) - 0.02, 1e-11);
}

static void a_small_problem_gives_the_pairs_that_it_has(void **state)
{
    (void)state;
    for (int cells = 1; cells <= 19; cells += 3) {
        pencil *p = clamped_string(cells, 1, 1, ELSTAR_DOUBLE);
        const int count = cells < 10 ? MOST_PAIRS : 2, found = count < cells ? count : cells - 1;
        assert_ok(solve(p, count));
        assert_int_equal(p->result.count, found);
        assert_orthonormal(p, found, 1e-12);
        for (int j = 0; j < found; j++)
            assert_close(p->values[j], string_value(cells, j + 1), 1e-11);
        for (int j = found; j < count; j++)
            assert_true(p->values[j] == INFINITY && vector_values(p->vectors[j])[1] == 0);
    }
}

/* The second string is 10¹² times as stiff, and is held by springs. */
static void rounding_sets_a_floor_without_a_failure(void **state)
{
    (void)state;
    pencil *p = strings(2, 40, 1, 1, ELSTAR_DOUBLE);
    for (int i = 0; i < 82; i++) {
        if (i < 81 && i > 40)
            add_element(p->stiffness, i, 1e12, -1e12);
        p->shifted[i] = p->stiffness[i];
        p->shifted[i].middle += 1e-2;
    }
    p->options.tolerance = 1e-12;
    assert_ok(solve(p, 4));
    for (int j = 0; j < 4; j++)
        assert_near(p->values[j], string_value(40, j > 0 ? j - 1 : 0), 2e-4);
    assert_close(p->values[3], string_value(40, 2), 1e-9);

    p = clamped_string(200, 1, 1, ELSTAR_SINGLE);
    p->options.tolerance = 1e-9;
    assert_ok(solve(p, 3));
    assert_orthonormal(p, 3, 1e-5);
    for (int j = 0; j < 3; j++)
        assert_close(p->values[j], string_value(200, j + 1), 1e-5);
}

static void pencils_that_it_cannot_solve_are_refused_with_the_cause(void **state)
{
    (void)state;
    pencil *p = strings(1, 30, 1, 1, ELSTAR_DOUBLE);
    elstar_map *mass = p->options.mass;
    p->options.mass = p->options.stiffness;
    assert_fails(solve(p, 2), ELSTAR_ERROR_BREAKDOWN, "singular", "mass is not positive");
    p->options.mass = mass;
    p->mass[7].middle = -1;
    assert_fails(solve(p, 2), ELSTAR_ERROR_BREAKDOWN, "negative mass");
    p->mass[7] = (rod_row){0}, p->mass[6].right = p->mass[8].left = 0;
    assert_fails(solve(p, 2), ELSTAR_ERROR_BREAKDOWN, "singular", "at 1 of 31 free entries");
    p->mass[7].middle = 1, p->mass[6].right = 0.01;
    assert_fails(solve(p, 2), ELSTAR_ERROR_BREAKDOWN, "the mass is not symmetric");
    p->stiffness[3].left *= 1.01;
    assert_fails(solve(p, 2), ELSTAR_ERROR_BREAKDOWN, "the stiffness is not symmetric");
    p->stiffness[3].left = NAN;
    assert_fails(solve(p, 2), ELSTAR_ERROR_BREAKDOWN, "the stiffness gives a NaN");

    p = clamped_string(30, 1, 1, ELSTAR_DOUBLE);
    p->options.preconditioner = rod_map(&p->rod, NEW(rod_row, 31), false);
    assert_fails(solve(p, 2), ELSTAR_ERROR_CONVERGENCE, "no new direction");
    assert_fails(solve(p, 1001), ELSTAR_ERROR_ARGUMENT, "from 1 to 1000");
    assert_ok(elstar_vector_fill(p->options.free, 2));
    assert_fails(solve(p, 2), ELSTAR_ERROR_ARGUMENT, "0 or 1");
}

int main(void)
{
    TEST(a_string_has_its_values_and_shapes_in_any_units);
    TEST(it_needs_no_preconditioner);
    TEST(free_bodies_have_multiple_values_from_zero);
    TEST(negative_values_come_first);
    TEST(a_small_problem_gives_the_pairs_that_it_has);
    TEST(rounding_sets_a_floor_without_a_failure);
    TEST(pencils_that_it_cannot_solve_are_refused_with_the_cause);
    return test_run();
}
