/* Implicit time steps, on equations whose solutions are known. */
#include <math.h>
#include <stdio.h>

#include "solver/rod.h"

typedef struct problem problem;

/* The row's matrix is dF/du + shift dF/drate. */
typedef struct instant {
    double t, shift;
    const double *u, *rate;
} instant;
typedef rod_row equation(const problem *p, instant at, int i);

struct problem {
    rod rod;
    equation *row;
    double a; /* the equation's parameter */
    double time, values[ROD_LONGEST], rates[ROD_LONGEST];
    double shift;
    int shifts, reports;
    elstar_vector *u;
    elstar_stepper *stepper;
    elstar_stepper_result result;
};

static void find_rows(const problem *p, double shift, rod_row *rows)
{
    for (int i = 0; i < p->rod.length; i++)
        rows[i] = p->row(p, (instant){p->time, shift, p->values, p->rates}, i);
}

static elstar_status residual(void *given, double time, elstar_vector *u, elstar_vector *rate,
                              elstar_vector *r)
{
    problem *p = given;
    rod_row rows[ROD_LONGEST];
    p->time = time;
    assert_ok(elstar_vector_read(u, p->rod.length, p->values));
    assert_ok(elstar_vector_read(rate, p->rod.length, p->rates));
    find_rows(p, 0, rows);
    rod_write_residual(&p->rod, rows, r);
    return ELSTAR_OK;
}

/* It uses the state of the latest residual, and is as inexact as it is allowed to be. */
static elstar_status solve(void *given, double time, elstar_vector *u, elstar_vector *rate,
                           double shift, elstar_vector *b, elstar_vector *step, double tolerance,
                           int64_t *iterations)
{
    (void)u, (void)rate;
    problem *p = given;
    rod_row rows[ROD_LONGEST];
    assert_true(time == p->time);
    p->shifts += shift != p->shift;
    p->shift = shift;
    find_rows(p, shift, rows);
    rod_solve(&p->rod, rows, tolerance, b, step);
    *iterations = 2;
    return ELSTAR_OK;
}

static void count_report(void *given, double time, double time_step, elstar_vector *u)
{
    (void)time, (void)time_step, (void)u;
    ((problem *)given)->reports++;
}

static problem *problem_on(rod on, equation *row, double a, double start,
                           elstar_stepper_options options)
{
    problem *p = NEW(problem, 1);
    *p = (problem){.rod = on, .row = row, .a = a, .result.size = sizeof p->result};
    p->u = rod_vector(&on, NULL);
    assert_ok(elstar_vector_fill(p->u, start));
    options.size = sizeof options;
    options.residual = residual, options.solve = solve, options.monitor = count_report;
    options.data = p;
    assert_ok(elstar_stepper_create(on.layout, &options, &p->stepper));
    DEFER(elstar_stepper_destroy, p->stepper);
    return p;
}

#define PROBLEM(length, row, a, start, ...)                                                        \
    problem_on(rod_create(length, ELSTAR_DOUBLE), row, a, start,                                   \
               (elstar_stepper_options){__VA_ARGS__})

static elstar_status try_advance(problem *p, double final_time)
{
    return elstar_stepper_advance(p->stepper, p->u, final_time, &p->result);
}

static const double *advance(problem *p, double final_time)
{
    assert_ok(try_advance(p, final_time));
    assert_true(p->result.time == final_time);
    if (test_all_requested())
        printf("# to %g: %d steps, %d rejections, %d iterations, %d shifts\n", final_time,
               (int)p->result.steps, (int)p->result.rejections, (int)p->result.newton_iterations,
               p->shifts);
    return vector_values(p->u);
}

/* ---- One equation ---- */

#define EQUATION(name, value, by_u, by_rate)                                                       \
    static rod_row name(const problem *p, instant at, int i)                                       \
    {                                                                                              \
        const double t = at.t, u = at.u[i], rate = at.rate[i], a = p->a;                           \
        (void)t, (void)u, (void)a;                                                                 \
        return (rod_row){value, .middle = (by_u) + at.shift * (by_rate)};                          \
    }

/* u = 1 / (1 + t), as the root of a function that is nonlinear in the rate too. */
EQUATION(reciprocal, sinh(rate + u * u), 2 * u * cosh(rate + u * u), cosh(rate + u * u))
EQUATION(follower, rate + a * (u - cos(t)) + sin(t), a, 1)
EQUATION(decay, rate + a * u, a, 1)
EQUATION(switched_on, rate - (t > a), 0, 1)
EQUATION(quartic, rate - 4 * pow(t, 3), 0, 1)
EQUATION(explosion, rate - pow(u, 2), -2 * u, 1)
EQUATION(drain, rate + sqrt(u) + a, 0.5 / sqrt(u), 1)
EQUATION(ignition, rate - exp(u), -exp(u), 1)

static void the_order_is_3(void **state)
{
    (void)state;
    double errors[2];
    for (int k = 0; k < 2; k++) {
        problem *p = PROBLEM(1, reciprocal, 0, 1, .time_step = 0.04 / (1 + k), .tolerance = 1e-11);
        errors[k] = advance(p, 1)[0] - 0.5;
        assert_int_equal(p->result.steps, 25 * (1 + k));
        assert_int_equal(p->reports, p->result.steps);
        assert_int_equal(p->shifts, 1);
    }
    assert_near(log2(errors[0] / errors[1]), 3, 0.1);
}

/* The tolerance is loose, so that the longest step sets the length. */
static void the_order_is_3_under_error_control(void **state)
{
    (void)state;
    double errors[2];
    for (int k = 0; k < 2; k++) {
        const double length = 0.04 / (1 + k);
        problem *p = PROBLEM(1, reciprocal, 0, 1, .first_step = length, .longest_step = length,
                             .tolerance = 1e-4);
        errors[k] = advance(p, 1)[0] - 0.5;
        assert_int_equal(p->result.steps, 25 * (1 + k));
    }
    assert_near(log2(errors[0] / errors[1]), 3, 0.1);
}

static void the_error_follows_the_tolerance_at_any_stiffness(void **state)
{
    (void)state;
    for (int k = 0; k < 6; k++) {
        const double tolerance = k % 2 ? 1e-6 : 1e-3, stiffness = pow(1e3, floor(k / 2.0));
        problem *p = PROBLEM(1, follower, stiffness, 1, .tolerance = tolerance, .linear = true);
        assert_near(advance(p, 1)[0], cos(1), 3 * tolerance);
        assert_true(p->result.steps < 100 && p->result.rejections < 5);
    }
}

static void a_decay_is_followed_closely_and_then_quickly(void **state)
{
    (void)state;
    problem *p = PROBLEM(1, decay, 1e-9, 1e-30, .linear = true, .tolerance = 1e-4);
    assert_close(advance(p, 5e9)[0], 1e-30 * exp(-5), 1e-3);
    assert_near(advance(p, 1e18)[0], 0, 1e-38);
    assert_true(p->result.steps < 100);
    p = PROBLEM(1, decay, 1e9, 1, .time_step = 1);
    assert_near(advance(p, 50)[0], 0, 1e-100);
}

static void a_state_may_rise_from_nothing(void **state)
{
    (void)state;
    assert_close(advance(PROBLEM(1, quartic, 0, 0, .tolerance = 1e-3), 2)[0], 16, 1e-3);
    for (int k = 0; k < 4; k++) {
        const double moment = 0.5 + 0.027 * k;
        assert_close(advance(PROBLEM(1, switched_on, moment, 0, .linear = true), 1)[0], 1 - moment,
                     1e-5);
    }
}

static void equal_intervals_keep_one_shift(void **state)
{
    (void)state;
    problem *p = PROBLEM(1, decay, 1, 1, .start_time = 1000, .time_step = 0.03, .linear = true);
    elstar_vector *rate = rod_vector(&p->rod, NULL);
    assert_fails(elstar_stepper_rate(p->stepper, rate), ELSTAR_ERROR_ARGUMENT, "first step");
    for (int k = 1; k <= 10; k++) {
        assert_close(advance(p, 1000 + 0.1 * k)[0], exp(-0.1 * k), 1e-5);
        assert_int_equal(p->result.steps, 4);
        assert_int_equal(p->result.linear_iterations, 4 * 3 * 2);
    }
    assert_int_equal(p->shifts, 1);
    advance(p, 1001);
    assert_int_equal(p->result.steps, 0);
    assert_ok(elstar_stepper_rate(p->stepper, rate));
    assert_close(vector_values(rate)[0], -exp(-1), 1e-5);
    assert_fails(try_advance(p, 1000), ELSTAR_ERROR_ARGUMENT, "before the present time, 1001");
    assert_fails(try_advance(p, 1e300), ELSTAR_ERROR_ARGUMENT, "too short");
}

/* u = -log(1 - t). A first stage over the whole interval has no solution. */
static void a_failed_solve_shortens_a_fixed_step(void **state)
{
    (void)state;
    problem *p = PROBLEM(1, ignition, 0, 0, .time_step = 0.9);
    assert_close(advance(p, 0.9)[0], log(10), 0.2);
    assert_true(p->result.rejections > 0);
}

static void a_step_that_shrinks_to_nothing_gives_the_time_and_the_cause(void **state)
{
    (void)state;
    problem *p = PROBLEM(1, explosion, 0, 1, .tolerance = 1e-2);
    assert_fails(try_advance(p, 2), ELSTAR_ERROR_CONVERGENCE, "stopped at t = ", "blow up");
    assert_near(p->result.time, 1, 0.02);
    assert_true(vector_values(p->u)[0] > 1e10);
    p = PROBLEM(1, drain, 1, 1, .tolerance = 1e-3);
    assert_fails(try_advance(p, 2), ELSTAR_ERROR_BREAKDOWN, "t = 0.61", "residual is not finite");
    assert_near(p->result.time, 2 - 2 * log(2), 1e-3);
    p = PROBLEM(1, follower, 1, 1, .max_steps = 5);
    assert_fails(try_advance(p, 100), ELSTAR_ERROR_CONVERGENCE, "5 steps", "max_steps");
}

/* ---- Rows without a rate ---- */

/* Linear elements for capacity u_t = conductivity u_xx, with u = 0 at the left end. */
static rod_row bar(const problem *p, instant at, int i, double diffusivity, double right)
{
    const int last = p->rod.length - 1;
    if (i == 0 || i == last)
        return (rod_row){at.u[i] - (i ? right : 0), .middle = 1};
    const double m = p->a / 6, k = p->a * diffusivity * last * last;
    return (rod_row){m * (at.rate[i - 1] + 4 * at.rate[i] + at.rate[i + 1]) +
                         k * (2 * at.u[i] - at.u[i - 1] - at.u[i + 1]),
                     at.shift * m - k, 4 * at.shift * m + 2 * k, at.shift * m - k};
}

static rod_row nafems_t3(const problem *p, instant at, int i)
{
    return bar(p, at, i, 35 / (7200 * 440.5) / (0.1 * 0.1), 100 * sin(M_PI * at.t / 40));
}

static rod_row quenched(const problem *p, instant at, int i)
{
    return bar(p, at, i, 1, 1);
}

static void the_defaults_give_nafems_t3(void **state)
{
    (void)state;
    for (int single = 0; single < 2; single++) {
        problem *p = problem_on(rod_create(201, single ? ELSTAR_SINGLE : ELSTAR_DOUBLE), nafems_t3,
                                1600, 0, (elstar_stepper_options){.linear = true});
        assert_close(advance(p, 32)[160], 36.60, 5e-4);
        assert_true(p->result.steps < 300 && p->shifts < 35);
    }
}

static void the_start_may_disagree_with_the_boundary(void **state)
{
    (void)state;
    double exact = 0.5;
    for (int n = 1; n < 20; n++)
        exact += 2 * pow(-1, n) / (n * M_PI) * sin(n * M_PI / 2) * exp(-0.1 * pow(n * M_PI, 2));
    for (int fixed = 0; fixed < 2; fixed++) {
        problem *p = PROBLEM(101, quenched, 1e-9, 0, .time_step = 0.01 * fixed, .linear = true,
                             .tolerance = 1e-4);
        assert_close(advance(p, 0.1)[50], exact, 1e-3);
        assert_true(p->result.steps < 150);
    }
}

/* v' + p / a = 0 and v = sin t, of index 2, and w' = -w in units of its own. */
static rod_row piston(const problem *p, instant at, int i)
{
    if (i == 0)
        return (rod_row){at.rate[0] + at.u[1] / p->a, 0, at.shift, 1 / p->a};
    return i == 1 ? (rod_row){at.u[0] - sin(at.t), .left = 1}
                  : (rod_row){at.rate[2] + 5 * at.u[2], .middle = at.shift + 5};
}

static void a_small_field_is_followed_beside_a_large_one(void **state)
{
    (void)state;
    const rod on = rod_create(3, ELSTAR_DOUBLE);
    elstar_vector *fields[3];
    for (int f = 0; f < 3; f++) {
        fields[f] = rod_vector(&on, NULL);
        assert_ok(elstar_vector_write(fields[f], 3, (const double[]){f == 0, f == 1, f == 2}));
    }
    problem *p =
        problem_on(on, piston, 1e9, 0,
                   (elstar_stepper_options){.linear = true, .field_count = 3, .fields = fields});
    assert_ok(elstar_vector_write(p->u, 3, (const double[]){0, 0, 1e-9}));
    const double *u = advance(p, 1);
    assert_close(u[1], -1e9 * cos(1), 1e-3);
    assert_close(u[2], 1e-9 * exp(-5), 1e-4);
}

/* With v = u - 293, v' + v + a v² = sin(20 t) / 1000, less what makes v = sin(20 t) / 1000. */
static rod_row ripple(const problem *p, instant at, int i)
{
    const double v = at.u[i] - 293, exact = sin(20 * at.t) / 1000;
    return (rod_row){.residual = at.rate[i] + v + p->a * (v * v - exact * exact) - exact -
                                 cos(20 * at.t) / 50,
                     .middle = at.shift + 1 + 2 * p->a * v};
}

static void a_small_change_is_followed_on_a_large_offset(void **state)
{
    (void)state;
    for (int nonlinear = 0; nonlinear < 2; nonlinear++) {
        problem *p = problem_on(rod_create(1, ELSTAR_DOUBLE), ripple, 500 * nonlinear, 293,
                                (elstar_stepper_options){.linear = !nonlinear});
        assert_near(advance(p, 3)[0] - 293, sin(60) / 1000, 1e-6);
    }
}

int main(void)
{
    TEST(the_order_is_3);
    TEST(the_order_is_3_under_error_control);
    TEST(the_error_follows_the_tolerance_at_any_stiffness);
    TEST(a_decay_is_followed_closely_and_then_quickly);
    TEST(a_state_may_rise_from_nothing);
    TEST(equal_intervals_keep_one_shift);
    TEST(a_failed_solve_shortens_a_fixed_step);
    TEST(a_step_that_shrinks_to_nothing_gives_the_time_and_the_cause);
    TEST(the_defaults_give_nafems_t3);
    TEST(the_start_may_disagree_with_the_boundary);
    TEST(a_small_change_is_followed_on_a_large_offset);
    TEST(a_small_field_is_followed_beside_a_large_one);
    return test_run();
}
