/* The Runge-Kutta method, the size of its steps, and the limiter. */
#include "dg/problem.h"

static problem *problem_of(const law_kind *law, bool periodic)
{
    return PROBLEM(LATTICE(.dimension = 2, .periodic = {true, periodic}, .turned = true), *law,
                   .degree = 3);
}

static const double *advanced(const scheme *s, const elstar_advance_options *options,
                              elstar_clock *clock)
{
    assert_ok(elstar_dg_advance(s->dg, options, s->u, clock));
    return vector_values(s->u);
}

static void cfl_steps_agree_in_odd_and_even_numbers(void **state)
{
    const problem *p = problem_of(&FULL_LAW, false);
    for (int batch_count = 1; batch_count <= 7; batch_count += 6) {
        const scheme *s = scheme_create(p, test_runtime(*state), batch_count);
        for (int steps = 1; steps <= 4; steps++) {
            const elstar_clock end =
                assert_advances(s, ADVANCE(.final_time = INFINITY, .max_steps = steps, .cfl = 0.7),
                                CLOCK(.time = 0.25, .steps = 10 + steps / 2));
            assert_int_equal(end.steps, 10 + steps / 2 + steps);
        }
    }
}

static void the_default_cfl_number_is_less_with_a_sensor_or_a_floor(void **state)
{
    static const struct {
        const law_kind *law;
        double floor, cfl;
    } cases[] = {{&SMOOTH_LAW, 0, 0.5}, {&SMOOTH_LAW, 1e-6, 1.0 / 3}, {&FULL_LAW, 0, 1.0 / 3}};
    for (int i = 0; i < COUNT(cases); i++) {
        const problem *p = problem_of(cases[i].law, false);
        const elstar_clock end = assert_advances(
            scheme_create(p, test_runtime(*state), 3),
            ADVANCE(.final_time = 1, .max_steps = 1, .floor = cases[i].floor), CLOCK(.time = 0));
        assert_close(end.time, reference_cfl_step(p, p->u, cases[i].cfl), 1e-13);
    }
}

static void any_one_cell_can_set_the_step(void **state)
{
    problem *p = problem_of(&SMOOTH_LAW, false);
    for (int batch_count = 1; batch_count <= 3; batch_count += 2) {
        const scheme *s = scheme_create(p, test_runtime(*state), batch_count);
        for (int64_t cell = 0; cell < p->cells->cell_count; cell++) {
            problem_renew(p);
            const double before = reference_cfl_step(p, p->u, 0.125);
            p->u[entry_of(p, 4, cell * p->nodes_per_cell + cell % p->nodes_per_cell, 2)] = 64;
            const double step = reference_cfl_step(p, p->u, 0.125);
            elstar_clock clock = CLOCK(.time = 0);
            scheme_load(s);
            advanced(s, ADVANCE(.final_time = 1, .max_steps = 1, .cfl = 0.125), &clock);
            assert_true(step < before);
            assert_close(clock.time, step, 1e-13);
        }
    }
}

/* The host cannot know how many steps remain, so their number varies here. */
static void the_last_step_is_cut_to_the_final_time(void **state)
{
    static const double multiples[] = {0.01, 1.5, 2.5, 3.9, 17.3};
    const problem *p = problem_of(&SMOOTH_LAW, false);
    const scheme *s = scheme_create(p, test_runtime(*state), 2);
    const double step = reference_cfl_step(p, p->u, 0.5);
    for (int i = 0; i < COUNT(multiples); i++) {
        const double end = multiples[i] * step - 0.125;
        assert_near(
            assert_advances(s, ADVANCE(.final_time = end, .cfl = 0.5), CLOCK(.time = -0.125)).time,
            end, 0);
        assert_near(assert_advances(s, ADVANCE(.final_time = end, .step = step, .max_steps = 1000),
                                    CLOCK(.time = -0.125))
                        .time,
                    end, 0);
    }
}

static void fixed_steps_need_no_wave_speed(void **state)
{
    const scheme *s = scheme_create(problem_of(&BARE_LAW, true), test_runtime(*state), 7);
    assert_int_equal(
        assert_advances(s, ADVANCE(.final_time = 0x5p-8, .step = 0x1p-8), CLOCK(.time = 0)).steps,
        5);
    assert_int_equal(assert_advances(s, ADVANCE(.final_time = 1, .step = 0x1p-8, .max_steps = 2),
                                     CLOCK(.time = 0))
                         .steps,
                     2);
}

/* Ten times 0.001 add up to a little more than 0.01, and ten times 0.1 to a little less than 1. */
static void rounding_adds_no_step(void **state)
{
    problem *p = problem_of(&BARE_LAW, true);
    p->contexts[VOLUME_FLUX].scale = 1e-3;
    const scheme *s = scheme_create(p, test_runtime(*state), 1);
    const double runs[][2] = {{0.001, 0.01}, {0.1, 1}};
    for (int i = 0; i < COUNT(runs); i++) {
        elstar_clock clock = CLOCK(.time = 0);
        advanced(s, ADVANCE(.step = runs[i][0], .final_time = runs[i][1]), &clock);
        assert_near(clock.time, runs[i][1], 0);
        assert_int_equal(clock.steps, 10);
    }
}

static void nothing_changes_at_the_final_time(void **state)
{
    const problem *p = problem_of(&FULL_LAW, false);
    const scheme *s = scheme_create(p, test_runtime(*state), 3);
    elstar_clock clock = CLOCK(.time = 0.5, .steps = 3);
    assert_all_close(p->length, advanced(s, ADVANCE(.final_time = 0.5, .floor = 0.85), &clock),
                     p->u, 0);
    assert_near(clock.time, 0.5, 0);
    assert_int_equal(clock.steps, 3);
}

/* The source and the boundary depend on the time, so the stages' times matter too. */
static void the_error_falls_with_the_fourth_power_of_the_step(void **state)
{
    const problem *p = PROBLEM(LATTICE(.dimension = 2, .extent = {3, 2}), SMOOTH_LAW, .degree = 3);
    const scheme *s = scheme_create(p, test_runtime(*state), 1);
    const double *coarser = NULL;
    double change = 0;
    for (int steps = 16; steps <= 128; steps *= 2) {
        scheme_load(s);
        const double *u =
            advanced(s, ADVANCE(.final_time = 0.625, .step = 0.125 / steps), &CLOCK(.time = 0.5));
        const double earlier = change;
        change = 0;
        for (int64_t i = 0; coarser && i < p->length; i++)
            change = hypot(change, u[i] - coarser[i]);
        if (earlier > 0)
            assert_near(log2(earlier / change), 4, 0.15);
        coarser = u;
    }
}

static void a_run_in_several_calls_has_the_same_bits(void **state)
{
    elstar_runtime *runtime = test_new_runtime(
        ELSTAR_OPTIONS(elstar_runtime_options, .devices = *state, .reproducible = true));
    const problem *p = problem_of(&FULL_LAW, false);
    elstar_advance_options options = {.size = sizeof options,
                                      .final_time = 10.5 * reference_cfl_step(p, p->u, 0.5),
                                      .cfl = 0.5,
                                      .floor = 0.85};
    for (int batch_count = 1; batch_count <= 7; batch_count += 6) {
        const scheme *s = scheme_create(p, runtime, batch_count);
        elstar_clock whole = CLOCK(.time = 0), parts = whole;
        options.max_steps = 0;
        const double *expected = advanced(s, &options, &whole);
        scheme_load(s);
        elstar_vector *rate = data_of_nans(s->info.layout)->vector;
        for (options.max_steps = 1; options.max_steps <= 6; options.max_steps++) {
            advanced(s, &options, &parts);
            assert_ok(elstar_dg_apply(s->dg, 7, s->u, rate));
        }
        assert_vector(s->u, expected, 0);
        assert_near(parts.time, whole.time, 0);
        assert_int_equal(parts.steps, whole.steps);
    }
}

/* A call takes over the step that the last one found, but only for the same state and law. */
static void a_change_between_calls_sizes_the_step_anew(void **state)
{
    problem *p = problem_of(&FULL_LAW, false);
    const scheme *s = scheme_create(p, test_runtime(*state), 2);
    const elstar_advance_options *one = ADVANCE(.final_time = INFINITY, .max_steps = 1, .cfl = 0.3);
    double before = 0;
    for (int change = 0; change < 5; change++) {
        elstar_clock clock = CLOCK(.time = 0);
        if (change == 2 || change == 3)
            problem_renew(p);
        if (change == 2)
            assert_ok(elstar_vector_write(s->u, p->length, p->u));
        if (change == 4)
            p->contexts[WAVE_SPEED].scale *= 2;
        if (change == 2 || change == 3)
            assert_ok(elstar_vector_write(s->fields, p->node_count * p->law->fields, p->fields));
        if (change == 4)
            assert_ok(elstar_qfunction_set_context(s->parts[WAVE_SPEED], &p->contexts[WAVE_SPEED],
                                                   sizeof p->contexts[WAVE_SPEED]));
        const double expected = reference_cfl_step(p, vector_values(s->u), 0.3);
        advanced(s, one, &clock);
        assert_near(clock.time, expected, 1e-12 * expected);
        assert_true(clock.time != before);
        before = clock.time;
    }
    assert_ok(elstar_vector_fill(s->u, NAN));
    assert_fails(elstar_dg_advance(s->dg, ADVANCE(.final_time = 0), s->u, &CLOCK(.time = 0)),
                 ELSTAR_ERROR_BREAKDOWN, "NaN");
}

/* ---- Conservation and the limiter ------------------------------------------------------------ */

static void assert_conserved(const problem *p, const double *u)
{
    for (int k = 0; k < p->law->variables; k++) {
        long double before = 0, after = 0;
        for (int64_t node = 0; node < p->node_count; node++) {
            const int64_t entry = entry_of(p, p->law->variables, node, k);
            before += reference_mass(p, node) * p->u[entry];
            after += reference_mass(p, node) * u[entry];
        }
        assert_close((double)after, (double)before, 1e-13);
    }
}

static void shock_capturing_conserves(void **state)
{
    const problem *p = PROBLEM(LATTICE(.dimension = 2, .periodic = {true, true}, .turned = true),
                               SHOCK_LAW, .degree = 4);
    const scheme *s = scheme_create(p, test_runtime(*state), 7);
    assert_advances(s, ADVANCE(.final_time = 1, .max_steps = 6, .cfl = 0.5), CLOCK(.time = 0));
    assert_conserved(p, vector_values(s->u));
}

static void the_limiter_agrees_and_acts(void **state)
{
    for (int dimension = 2; dimension <= 3; dimension++) {
        const problem *p = PROBLEM(LATTICE(.dimension = dimension), FULL_LAW, .degree = 3);
        const scheme *s = scheme_create(p, test_runtime(*state), 3);
        for (int which = 0; which < POSITIVE_COUNT; which++)
            assert_true(reference_least(p, p->u, which) < 0.8);
        assert_advances(s, ADVANCE(.final_time = 1, .max_steps = 2, .cfl = 0.5, .floor = 0.8),
                        CLOCK(.time = 0));
    }
}

/* The formula's theta would be negative, and turn the cell's state over. */
static void a_cell_whose_mean_is_below_the_floor_becomes_flat(void **state)
{
    const scheme *s = scheme_create(problem_of(&SMOOTH_LAW, true), test_runtime(*state), 3);
    assert_advances(s, ADVANCE(.final_time = 1, .max_steps = 1, .cfl = 0.5, .floor = 2),
                    CLOCK(.time = 0));
    const double *u = vector_values(s->u);
    for (int64_t i = 0; i < s->info.length; i++)
        assert_close(u[i], u[i - i % s->info.nodes_per_cell], 1e-15);
}

static void the_limiter_conserves_and_lifts_a_near_vacuum(void **state)
{
    const double floor = 1e-3;
    problem *p = problem_of(&SMOOTH_LAW, true);
    p->contexts[SOURCE].scale = 0;
    for (int64_t node = 0; node < p->node_count; node++)
        for (int k = 0; k < p->law->variables && p->places[3 * node] < 1; k++)
            p->u[entry_of(p, p->law->variables, node, k)] /= 128;
    const scheme *s = scheme_create(p, test_runtime(*state), 7);
    assert_fails(elstar_dg_advance(s->dg, ADVANCE(.final_time = 1, .max_steps = 8, .cfl = 0.25),
                                   s->u, &CLOCK(.time = 0)),
                 ELSTAR_ERROR_BREAKDOWN);

    scheme_load(s);
    elstar_clock clock = CLOCK(.time = 0);
    double least = INFINITY;
    while (clock.steps < 8) {
        const double *u = advanced(
            s, ADVANCE(.final_time = 1, .max_steps = 1, .cfl = 0.25, .floor = floor), &clock);
        assert_conserved(p, u);
        for (int which = 0; which < POSITIVE_COUNT; which++)
            least = fmin(least, reference_least(p, u, which));
    }
    assert_close(least, floor, 1e-10);
}

static void a_floor_below_all_values_changes_nothing(void **state)
{
    const problem *p = problem_of(&FULL_LAW, false);
    const scheme *s = scheme_create(p, test_runtime(*state), 3);
    const double *unlimited =
        advanced(s, ADVANCE(.final_time = 1, .max_steps = 2), &CLOCK(.time = 0));
    scheme_load(s);
    advanced(s, ADVANCE(.final_time = 1, .max_steps = 2, .floor = 1e-6), &CLOCK(.time = 0));
    assert_vector(s->u, unlimited, 1e-14);
}

int main(void)
{
    TEST_ON_DEVICES(cfl_steps_agree_in_odd_and_even_numbers);
    TEST_ON_DEVICES(the_default_cfl_number_is_less_with_a_sensor_or_a_floor);
    TEST_ON_DEVICES(any_one_cell_can_set_the_step);
    TEST_ON_DEVICES(the_last_step_is_cut_to_the_final_time);
    TEST_ON_DEVICES(fixed_steps_need_no_wave_speed);
    TEST_ON_DEVICES(rounding_adds_no_step);
    TEST_ON_DEVICES(nothing_changes_at_the_final_time);
    TEST_ON_DEVICES(the_error_falls_with_the_fourth_power_of_the_step);
    TEST_ON_DEVICES(a_run_in_several_calls_has_the_same_bits);
    TEST_ON_DEVICES(a_change_between_calls_sizes_the_step_anew);
    TEST_ON_DEVICES(shock_capturing_conserves);
    TEST_ON_DEVICES(the_limiter_agrees_and_acts);
    TEST_ON_DEVICES(a_cell_whose_mean_is_below_the_floor_becomes_flat);
    TEST_ON_DEVICES(the_limiter_conserves_and_lifts_a_near_vacuum);
    TEST_ON_DEVICES(a_floor_below_all_values_changes_nothing);
    return test_run();
}
