/* Newton's method, on equations whose solutions are known. */
#include <math.h>

#include "solver/rod.h"

enum { LENGTH = 21, MOST_STEPS = 64 };

typedef struct problem problem;
typedef rod_row equation(const problem *p, const double *u, int i);

struct problem {
    rod rod;
    equation *row;
    double a, b;      /* the equation's parameters */
    bool is_positive; /* the residual fails as a qfunction where an entry is not */
    rod_row rows[LENGTH];
    double latest[LENGTH], steps[MOST_STEPS];
    int solves;
    elstar_vector *u;
    elstar_newton_result result;
};

static elstar_status residual(void *given, elstar_vector *u, elstar_vector *r)
{
    problem *p = given;
    assert_ok(elstar_vector_read(u, LENGTH, p->latest));
    for (int i = 0; i < LENGTH; i++) {
        if (p->is_positive && p->latest[i] <= 0)
            return ELSTAR_ERROR_QFUNCTION;
        p->rows[i] = p->row(p, p->latest, i);
    }
    rod_write_residual(&p->rod, p->rows, r);
    return ELSTAR_OK;
}

/* It is as inexact as it is allowed to be. */
static elstar_status solve(void *given, elstar_vector *u, elstar_vector *b, elstar_vector *step,
                           double tolerance, int64_t *iterations)
{
    problem *p = given;
    assert_memory_equal(vector_values(u), p->latest, sizeof p->latest);
    rod_solve(&p->rod, p->rows, tolerance, b, step);
    p->solves++;
    *iterations = 7;
    return ELSTAR_OK;
}

static void record(void *given, int iteration, double relative, double step)
{
    (void)relative;
    ((problem *)given)->steps[iteration % MOST_STEPS] = step;
}

static problem *problem_in(elstar_precision precision, equation *row, double a, double b,
                           double start)
{
    problem *p = NEW(problem, 1);
    *p = (problem){.rod = rod_create(LENGTH, precision), .row = row, .a = a, .b = b};
    p->u = rod_vector(&p->rod, NULL);
    assert_ok(elstar_vector_fill(p->u, start));
    return p;
}

static problem *problem_of(equation *row, double a, double b, double start)
{
    return problem_in(ELSTAR_DOUBLE, row, a, b, start);
}

static elstar_status run(problem *p, elstar_newton_options options)
{
    options.size = sizeof options;
    options.residual = residual, options.solve = solve, options.monitor = record;
    options.data = p;
    p->result.size = sizeof p->result;
    p->solves = 0;
    return elstar_newton_solve(&options, p->u, &p->result);
}

#define RUN(p, ...) run(p, (elstar_newton_options){__VA_ARGS__})

static void assert_constant(const problem *p, double expected, double tolerance)
{
    const double *u = vector_values(p->u);
    for (int i = 0; i < LENGTH; i++)
        assert_close(u[i], expected, tolerance);
}

/* ---- A nonlinear diffusion ---- */

/* -a (v + v³/3)'' = 0 for v = u / b, from v = 0 to 1. So v + v³/3 is linear. */
static rod_row diffusion(const problem *p, const double *u, int i)
{
    if (i == 0 || i == LENGTH - 1)
        return (rod_row){u[i] - (i > 0) * p->b, .middle = 1};
    double potential[3], slope[3];
    for (int k = 0; k < 3; k++) {
        const double v = u[i - 1 + k] / p->b;
        potential[k] = p->a * (v + v * v * v / 3);
        slope[k] = p->a * (1 + v * v) / p->b;
    }
    return (rod_row){2 * potential[1] - potential[0] - potential[2], -slope[0], 2 * slope[1],
                     -slope[2]};
}

static void assert_diffused(const problem *p, double tolerance)
{
    double exact[LENGTH];
    for (int i = 0; i < LENGTH; i++)
        exact[i] = p->b * 2 * sinh(asinh(2.0 * i / (LENGTH - 1)) / 3);
    assert_vector(p->u, exact, tolerance);
}

static void convergence_is_quadratic_with_inexact_solves(void **state)
{
    (void)state;
    problem *p = problem_of(diffusion, 1, 1, 0);
    assert_ok(RUN(p, .tolerance = 1e-13));
    assert_diffused(p, 1e-13);
    assert_in_range(p->result.iterations, 4, 7);
    for (int k = 2; k <= p->result.iterations; k++)
        assert_that(p->steps[k] <= fmax(10 * pow(p->steps[k - 1], 2), 1e-13),
                    "step %d is %g after %g", k, p->steps[k], p->steps[k - 1]);
    assert_int_equal(p->result.linear_iterations, 7 * p->solves);
    assert_true(p->result.residual < 1e-13);
}

/* The constraints' rows are not scaled with the others. */
static void units_change_neither_the_solution_nor_the_work(void **state)
{
    (void)state;
    static const double units[][2] = {{1e12, 1e-3}, {1e-14, 1}, {1e-60, 1e60}, {1e90, 1e-90}};
    for (int k = 0; k < COUNT(units); k++) {
        problem *p = problem_of(diffusion, units[k][0], units[k][1], 0);
        assert_ok(RUN(p, .linear = false));
        assert_diffused(p, 1e-8);
        assert_in_range(p->result.iterations, 4, 7);
    }
}

static void a_start_at_the_solution_stays_there(void **state)
{
    (void)state;
    problem *p = problem_of(diffusion, 1e9, 1, 0);
    for (int again = 0; again < 4; again++) {
        assert_ok(RUN(p, .tolerance = 1e-12));
        assert_diffused(p, 1e-12);
        assert_true(again == 0 || p->result.iterations <= 3);
    }
}

static void a_tolerance_below_rounding_ends_at_the_floor(void **state)
{
    (void)state;
    for (int single = 0; single < 2; single++) {
        problem *p = problem_in(single ? ELSTAR_SINGLE : ELSTAR_DOUBLE, diffusion, 1, 1, 0);
        assert_ok(RUN(p, .tolerance = 1e-30));
        assert_diffused(p, single ? 1e-6 : 1e-14);
        assert_true(p->result.iterations <= 12);
    }
}

/* ---- One equation at each entry ---- */

#define EQUATION(name, value, slope)                                                               \
    static rod_row name(const problem *p, const double *all, int i)                                \
    {                                                                                              \
        const double u = all[i], a = p->a;                                                         \
        return (rod_row){value, .middle = (slope)};                                                \
    }

EQUATION(arctangent, atan(u - a), 1 / (1 + (u - a) * (u - a)))
EQUATION(exponential, exp(u) - a, exp(u))
EQUATION(logarithm, log(u / a), 1 / u)
EQUATION(line, 3 * (u - a), 3)
EQUATION(line_with_wrong_slope, u - a, -1)
EQUATION(parabola, pow(u, 2) + a, 2 * u)
EQUATION(triple_root, pow(u - a, 3), 3 * pow(u - a, 2))
EQUATION(cusp, sqrt(fabs(u - 300) + 1e-24) - a, 0.5 / sqrt(fabs(u - 300) + 1e-24))
EQUATION(coarse_line, (1e8 + u) - 1e8 - a, 1)
EQUATION(cubic, u + pow(u, 3) - a, 1 + 3 * u * u)

static void the_line_search_finds_roots_that_full_steps_miss(void **state)
{
    (void)state;
    static const struct {
        equation *row;
        double a, start, root;
    } cases[] = {{arctangent, 2, 100, 2}, {exponential, M_E, -30, 1}, {logarithm, 1e-3, 50, 1e-3}};
    for (int k = 0; k < COUNT(cases); k++) {
        problem *p = problem_of(cases[k].row, cases[k].a, 0, cases[k].start);
        assert_ok(RUN(p, .linear = false));
        assert_constant(p, cases[k].root, 1e-8);
    }
}

static void a_failing_qfunction_shortens_the_step(void **state)
{
    (void)state;
    problem *p = problem_of(logarithm, 1e-3, 0, 50);
    p->is_positive = true;
    assert_ok(RUN(p, .linear = false));
    assert_constant(p, 1e-3, 1e-8);
}

static void a_root_beyond_the_domain_is_reported_with_the_cause(void **state)
{
    (void)state;
    problem *p = problem_of(line, -1, 0, 1);
    p->is_positive = true;
    assert_fails(RUN(p, .linear = false), ELSTAR_ERROR_QFUNCTION, "longer step", "residual failed");
    const double u = vector_values(p->u)[0];
    assert_that(u > 0 && u < 0.01, "u is %g", u);
    assert_ok(elstar_vector_fill(p->u, -2));
    assert_fails(RUN(p, .linear = false), ELSTAR_ERROR_QFUNCTION, "cannot start");
    assert_constant(p, -2, 0);
}

static void equations_that_cannot_be_solved_fail(void **state)
{
    (void)state;
    problem *p = problem_of(line_with_wrong_slope, 1, 0, 3);
    assert_fails(RUN(p, .linear = false), ELSTAR_ERROR_CONVERGENCE, "Jacobian is right");
    assert_constant(p, 3, 0);
    assert_fails(RUN(problem_of(parabola, 1, 0, 3), .linear = false), ELSTAR_ERROR_CONVERGENCE,
                 "there is one");
    assert_fails(RUN(problem_of(parabola, 1, 0, 0), .linear = false), ELSTAR_ERROR_BREAKDOWN,
                 "singular");
    assert_fails(RUN(problem_of(exponential, 1, 0, 20), .max_iterations = 3),
                 ELSTAR_ERROR_CONVERGENCE, "after 3 steps", "not converged");
    assert_fails(RUN(p, .tolerance = NAN), ELSTAR_ERROR_ARGUMENT, "tolerance");
}

static void neither_a_small_residual_nor_a_short_step_ends_it_early(void **state)
{
    (void)state;
    problem *p = problem_of(triple_root, 1, 0, 2);
    assert_ok(RUN(p, .tolerance = 1e-6));
    assert_constant(p, 1, 3e-6);
    p = problem_of(cusp, 1, 0, 300);
    assert_ok(RUN(p, .linear = false));
    assert_constant(p, 301, 1e-8);
}

/* Its residual moves in steps of 1.5e-8. */
static void a_coarsely_rounded_residual_gives_what_it_can(void **state)
{
    (void)state;
    problem *p = problem_of(coarse_line, 0.1, 0, 0);
    assert_ok(RUN(p, .tolerance = 1e-12));
    assert_constant(p, 0.1, 3e-7);
    p = problem_of(coarse_line, 1e-4, 0, 0);
    assert_fails(RUN(p, .tolerance = 1e-12), ELSTAR_ERROR_CONVERGENCE, "rounding");
    assert_ok(RUN(p, .scale = 1));
}

static void a_solution_of_zero_is_found(void **state)
{
    (void)state;
    equation *const rows[] = {exponential, cubic};
    for (int k = 0; k < COUNT(rows); k++) {
        problem *p = problem_of(rows[k], rows[k] == exponential, 0, 1);
        assert_ok(RUN(p, .linear = false));
        assert_near(vector_values(p->u)[0], 0, 1e-15);
    }
}

static void a_linear_equation_takes_one_solve_unless_the_start_is_far_larger(void **state)
{
    (void)state;
    problem *p = problem_of(line, 2, 0, 0);
    assert_ok(RUN(p, .linear = true, .tolerance = 1e-10));
    assert_int_equal(p->solves, 1);
    assert_constant(p, 2, 1.1e-10);
    p = problem_of(line, 2, 0, 1e9);
    assert_ok(RUN(p, .linear = true));
    assert_constant(p, 2, 1e-6);
}

/* The gradient of Rosenbrock's energy (x - 1)² / 2 + a (y - x²)² / 2, for each pair of entries. */
static rod_row valley(const problem *p, const double *u, int i)
{
    if (i == LENGTH - 1)
        return (rod_row){u[i] - 1, .middle = 1};
    const double x = u[i - i % 2], force = p->a * (u[i - i % 2 + 1] - x * x), mixed = -2 * p->a * x;
    return i % 2 ? (rod_row){force, mixed, p->a, 0}
                 : (rod_row){x - 1 - 2 * x * force, 0, 1 - 2 * force - 2 * x * mixed, mixed};
}

static void full_steps_take_over_where_the_search_creeps(void **state)
{
    (void)state;
    problem *p = problem_of(valley, 1e5, 0, 0);
    assert_ok(RUN(p, .max_iterations = 15));
    assert_constant(p, 1, 1e-8);
}

/* Here they go astray, and are undone. */
static void the_search_goes_on_where_full_steps_fail(void **state)
{
    (void)state;
    for (int k = 0; k < 5; k++) {
        problem *p = problem_of(arctangent, 2, 0, 700 + 300 * k);
        assert_ok(RUN(p, .linear = false));
        assert_constant(p, 2, 1e-8);
    }
}

/* ---- Fields ---- */

static double is_even(int i, int length)
{
    (void)length;
    return i % 2 == 0;
}

static double is_odd(int i, int length)
{
    return 1 - is_even(i, length);
}

/* Even entries are 300, and odd ones a, which is far smaller. */
static rod_row heat_and_trace(const problem *p, const double *u, int i)
{
    const double v = u[i] / p->a;
    return i % 2 ? (rod_row){v + v * v * v - 2, .middle = (1 + 3 * v * v) / p->a}
                 : (rod_row){u[i] - 300, .middle = 1};
}

/* Even entries are roots, and odd ones their errors times a. */
static rod_row root_and_error(const problem *p, const double *u, int i)
{
    const int even = i - i % 2;
    const double error = u[even] * u[even] - (2 + even), slope = 2 * u[even];
    return i % 2 ? (rod_row){u[i] - p->a * error, -p->a * slope, 1, 0}
                 : (rod_row){error, .middle = slope};
}

static void each_field_meets_the_tolerance_in_its_own_units(void **state)
{
    (void)state;
    problem *p = problem_of(heat_and_trace, 1e-12, 0, 0);
    elstar_vector *fields[] = {rod_vector(&p->rod, is_even), rod_vector(&p->rod, is_odd)};
    assert_ok(RUN(p, .field_count = 2, .fields = fields));
    assert_close(vector_values(p->u)[0], 300, 1e-8);
    assert_close(vector_values(p->u)[1], 1e-12, 1e-8);
    assert_fails(RUN(p, .field_count = 1, .fields = fields), ELSTAR_ERROR_ARGUMENT, "each entry");
}

static void a_field_that_vanishes_does_not_keep_it_going(void **state)
{
    (void)state;
    problem *p = problem_of(root_and_error, 1e9, 0, 0);
    elstar_vector *fields[] = {rod_vector(&p->rod, is_even), rod_vector(&p->rod, is_odd)};
    assert_ok(elstar_vector_axpby(3, fields[0], 0, p->u));
    for (int again = 0; again < 2; again++) {
        assert_ok(RUN(p, .field_count = 2, .fields = fields));
        assert_close(vector_values(p->u)[0], sqrt(2), 1e-12);
        assert_near(vector_values(p->u)[1], 0, 1e-4);
        assert_true(p->result.iterations <= 10);
    }
}

int main(void)
{
    TEST(convergence_is_quadratic_with_inexact_solves);
    TEST(units_change_neither_the_solution_nor_the_work);
    TEST(a_start_at_the_solution_stays_there);
    TEST(a_tolerance_below_rounding_ends_at_the_floor);
    TEST(the_line_search_finds_roots_that_full_steps_miss);
    TEST(a_failing_qfunction_shortens_the_step);
    TEST(a_root_beyond_the_domain_is_reported_with_the_cause);
    TEST(equations_that_cannot_be_solved_fail);
    TEST(neither_a_small_residual_nor_a_short_step_ends_it_early);
    TEST(a_coarsely_rounded_residual_gives_what_it_can);
    TEST(a_solution_of_zero_is_found);
    TEST(a_linear_equation_takes_one_solve_unless_the_start_is_far_larger);
    TEST(full_steps_take_over_where_the_search_creeps);
    TEST(the_search_goes_on_where_full_steps_fail);
    TEST(each_field_meets_the_tolerance_in_its_own_units);
    TEST(a_field_that_vanishes_does_not_keep_it_going);
    return test_run();
}
