/* Chebyshev's iteration on n linear cells in a row, where D⁻¹A has the eigenvalues 1 - cos(kπ/n).
 * Between Dirichlet constraints their eigenvectors are sin(kπx). */
#include <math.h>

#include "solver/laplacian.h"

enum { CELLS = 60 };

static const laplacian *row_of_cells(elstar_runtime *runtime, int batch_count, bool floating)
{
    return laplacian_create((laplacian){.runtime = runtime,
                                        .dimension = 1,
                                        .cells = CELLS,
                                        .degree = 1,
                                        .batch_count = batch_count,
                                        .floating = floating});
}

static double eigenvalue(int k)
{
    return 1 - cos(k * M_PI / CELLS);
}

static double *eigenvector(const laplacian *row, int k, double factor)
{
    double *values = NEW(double, row->length);
    for (int64_t i = 0; i < row->length; i++)
        values[i] = factor * sin(k * M_PI * row->coordinates[i]);
    return values;
}

static double chebyshev_polynomial(int degree, double x)
{
    return x <= 1 ? cos(degree * acos(x)) : cosh(degree * acosh(x));
}

static elstar_chebyshev *create(const elstar_chebyshev_options *options)
{
    elstar_chebyshev *chebyshev = NULL;
    assert_ok(elstar_chebyshev_create(options, &chebyshev));
    DEFER(elstar_chebyshev_destroy, chebyshev);
    return chebyshev;
}

/* On [0.25, 2]. The solution is the eigenvector, and vectors are also in another layout. */
static void the_error_is_multiplied_by_the_polynomial(void **state)
{
    const laplacian *row = row_of_cells(test_runtime(*state), 3, false);
    elstar_layout *const layouts[] = {row->layout,
                                      plain_layout(row->runtime, row->length, ELSTAR_DOUBLE)};
    for (int degree = 1; degree <= 6; degree++) {
        elstar_chebyshev *chebyshev = create(ELSTAR_OPTIONS(
            elstar_chebyshev_options, .op = row->op, .degree = degree, .upper = 2, .range = 8));
        for (int k = 1; k < CELLS; k += 11) {
            const double left = chebyshev_polynomial(degree, (2.25 - 2 * eigenvalue(k)) / 1.75) /
                                chebyshev_polynomial(degree, 2.25 / 1.75);
            elstar_vector *b = data_of_nans(layouts[k % 2])->vector;
            elstar_vector *x = data_of_nans(layouts[k % 2])->vector;
            assert_ok(elstar_vector_write(b, row->length, eigenvector(row, k, eigenvalue(k))));
            assert_ok(elstar_chebyshev_apply(chebyshev, b, x));
            assert_vector(x, eigenvector(row, k, 1 - left), 1e-11);
            assert_ok(elstar_chebyshev_smooth(chebyshev, b, x));
            assert_vector(x, eigenvector(row, k, 1 - left * left), 1e-11);
        }
    }
}

/* That polynomial is sin((2 degree + 1) t) / ((2 degree + 1) sin t), where sin² t = λ / upper. */
static void the_fourth_kind_has_its_closed_form(void **state)
{
    const laplacian *row = row_of_cells(test_runtime(*state), 3, false);
    elstar_vector *b = data_of_nans(row->layout)->vector, *x = data_of_nans(row->layout)->vector;
    for (int degree = 1; degree <= 6; degree++) {
        elstar_chebyshev *chebyshev =
            create(ELSTAR_OPTIONS(elstar_chebyshev_options, .op = row->op, .degree = degree,
                                  .upper = 2.5, .fourth_kind = true));
        for (int k = 1; k < CELLS; k += 11) {
            const double t = asin(sqrt(eigenvalue(k) / 2.5));
            const double left = sin((2 * degree + 1) * t) / ((2 * degree + 1) * sin(t));
            assert_ok(elstar_vector_write(b, row->length, eigenvector(row, k, eigenvalue(k))));
            assert_ok(elstar_chebyshev_apply(chebyshev, b, x));
            assert_vector(x, eigenvector(row, k, 1 - left), 1e-11);
            assert_ok(elstar_chebyshev_smooth(chebyshev, b, x));
            assert_vector(x, eigenvector(row, k, 1 - left * left), 1e-11);
        }
    }
}

static double estimated_upper(const laplacian *row)
{
    elstar_chebyshev_info info = {.size = sizeof info};
    assert_ok(elstar_chebyshev_describe(
        create(ELSTAR_OPTIONS(elstar_chebyshev_options, .op = row->op)), &info));
    return info.upper;
}

static void the_estimate_is_close_whatever_the_batches_and_the_units(void **state)
{
    elstar_runtime *runtime = test_runtime(*state);
    const double upper = estimated_upper(row_of_cells(runtime, 1, false));
    assert_true(upper <= 1.1 * eigenvalue(CELLS - 1) && upper >= 1.08 * eigenvalue(CELLS - 1));
    for (int batches = 2; batches < 200; batches *= 7) {
        const laplacian *row = row_of_cells(runtime, batches, false);
        laplacian_scale(row, pow(10, 20 - batches));
        assert_close(estimated_upper(row), upper, 1e-12);
    }
}

static void a_reproducible_estimate_has_the_same_bits(void **state)
{
    elstar_runtime *runtime = test_new_runtime(
        ELSTAR_OPTIONS(elstar_runtime_options, .devices = *state, .reproducible = true));
    const double upper = estimated_upper(row_of_cells(runtime, 7, false));
    for (int run = 0; run < 4; run++)
        assert_near(estimated_upper(row_of_cells(runtime, 7, false)), upper, 0);
}

/* Without constraints the smallest eigenvalue is 0, and the next is the same as with them. */
static void a_coarse_solver_reaches_down_to_the_smallest_eigenvalue_but_zero(void **state)
{
    for (int floating = 0; floating <= 1; floating++) {
        const laplacian *row = row_of_cells(test_runtime(*state), 2, floating);
        elstar_multigrid *multigrid = NULL;
        elstar_chebyshev_info info = {.size = sizeof info};
        assert_ok(elstar_multigrid_create(
            ELSTAR_OPTIONS(elstar_multigrid_options, .level_count = 1, .operators = &row->op),
            &multigrid));
        DEFER(elstar_multigrid_destroy, multigrid);
        assert_ok(elstar_multigrid_describe_level(multigrid, 0, &info));
        assert_close(info.lower, eigenvalue(1), 0.05);
        const double gain = chebyshev_polynomial(info.degree, (info.upper + info.lower) /
                                                                  (info.upper - info.lower));
        assert_in_range(gain, 10, 12);
    }
}

#define CREATE(...)                                                                                \
    elstar_chebyshev_create(ELSTAR_OPTIONS(elstar_chebyshev_options, __VA_ARGS__), &chebyshev)

static void bad_operators_and_options_are_refused(void **state)
{
    (void)state;
    const elstar_status refused = ELSTAR_ERROR_ARGUMENT;
    const laplacian *row = row_of_cells(test_runtime("cpu"), 2, false);
    elstar_vector *x = data_random(row->layout)->vector;
    elstar_vector *shorter = data_random(plain_layout(row->runtime, 41, ELSTAR_DOUBLE))->vector;
    elstar_chebyshev *chebyshev = create(ELSTAR_OPTIONS(elstar_chebyshev_options, .op = row->op));
    assert_fails(elstar_chebyshev_apply(chebyshev, x, x), refused, "same vector");
    assert_fails(elstar_chebyshev_smooth(chebyshev, shorter, x), refused, "41");
    assert_fails(CREATE(.degree = 2), refused, "op");
    assert_fails(CREATE(.op = row->op, .degree = -1), refused, "degree");
    assert_fails(CREATE(.op = row->op, .upper = NAN), refused, "upper");
    assert_fails(CREATE(.op = row->op, .range = 0.1), refused, "range");
    assert_fails(CREATE(.op = row->op, .range = 8, .fourth_kind = true), refused, "no range");
    laplacian_scale(row, -1);
    assert_fails(CREATE(.op = row->op), ELSTAR_ERROR_BREAKDOWN, "diagonal is -1", "positive");
    laplacian_scale(row, NAN);
    assert_fails(CREATE(.op = row->op), ELSTAR_ERROR_BREAKDOWN, "nan");
    laplacian_scale(row, 0);
    assert_fails(CREATE(.op = row->op), ELSTAR_ERROR_QFUNCTION, "diffuse");
    assert_null(chebyshev);
}

int main(void)
{
    TEST_ON_DEVICES(the_error_is_multiplied_by_the_polynomial);
    TEST_ON_DEVICES(the_fourth_kind_has_its_closed_form);
    TEST_ON_DEVICES(the_estimate_is_close_whatever_the_batches_and_the_units);
    TEST_ON_DEVICES(a_reproducible_estimate_has_the_same_bits);
    TEST_ON_DEVICES(a_coarse_solver_reaches_down_to_the_smallest_eigenvalue_but_zero);
    TEST(bad_operators_and_options_are_refused);
    return test_run();
}
