/* One bad value anywhere stops a run, with its time and place. */
#include <stdlib.h>
#include <string.h>

#include "dg/problem.h"

static problem *problem_of(const law_kind *law, int dimension)
{
    return PROBLEM(LATTICE(.dimension = dimension, .periodic = {true, true}, .turned = true), *law,
                   .degree = 3);
}

/* Whether the message has `count` numbers in a row, each within its distance of `values`. */
static bool has_numbers(const char *message, int count, const double *values, double distance)
{
    double numbers[64] = {0};
    int found = 0;
    while (*(message += strcspn(message, "-0123456789")) && found < COUNT(numbers)) {
        char *end = NULL;
        numbers[found] = strtod(message, &end);
        found += end > message;
        message = end > message ? end : message + 1;
    }
    for (int first = 0; first + count <= found; first++) {
        int near = 0;
        for (int i = 0; i < count; i++)
            near += fabs(numbers[first + i] - values[i]) <= distance;
        if (near == count)
            return true;
    }
    return false;
}

static void assert_names(const problem *p, double time, double delay, int64_t node)
{
    const char *message = elstar_error_message();
    const double *x = p->places + 3 * node;
    assert_that(has_numbers(message, 1, (double[]){time + delay / 2}, delay / 2 + 1e-5),
                "\"%s\" lacks the time %g", message, time);
    assert_that(has_numbers(message, p->dimension, x, 1e-4), "\"%s\" lacks the place (%g, %g, %g)",
                message, x[0], x[1], x[2]);
    assert_contains(message, test_format("cell %d ", (int)(node / p->nodes_per_cell)));
}

/* Puts `value` at one node of each cell in turn, with and without a step to take. */
static void assert_found_in_every_cell(const char *devices, problem *p, int component, double value,
                                       const char *words)
{
    const double time = 0.4375, step = p->law->lacks[WAVE_SPEED] ? 1e-3 : 0;
    const int variables = p->law->variables;
    for (int batch_count = 1; batch_count <= 3; batch_count += 2) {
        const scheme *s = scheme_create(p, test_runtime(devices), batch_count);
        for (int64_t cell = 0; cell < p->cells->cell_count; cell++) {
            const int64_t node = (cell + 1) * p->nodes_per_cell - 1 -
                                 7 * (p->cells->cell_count - 1 - cell) % p->nodes_per_cell;
            double *entry = &p->u[entry_of(p, variables, node,
                                           component < 0 ? (int)(cell % variables) : component)];
            const double before = *entry;
            *entry = value;
            scheme_load(s);
            *entry = before;
            const bool stays = (cell + batch_count / 2) % 2;
            assert_fails(elstar_dg_advance(s->dg,
                                           ADVANCE(.final_time = stays ? time : 1, .step = step),
                                           s->u, &CLOCK(.time = time)),
                         ELSTAR_ERROR_BREAKDOWN, words);
            assert_names(p, time, 0, node);
        }
        assert_advances(s, ADVANCE(.final_time = 1, .max_steps = 1, .cfl = 0.5, .step = step),
                        CLOCK(.time = 0));
    }
}

static void a_nan_in_any_cell_and_variable_is_found(void **state)
{
    assert_found_in_every_cell(*state, problem_of(&SMOOTH_LAW, 2), -1, NAN, "NaN");
    assert_found_in_every_cell(*state, problem_of(&FULL_LAW, 3), -1, NAN, "NaN");
}

static void a_nan_is_found_without_positive_values_or_wave_speed(void **state)
{
    assert_found_in_every_cell(*state, problem_of(&BARE_LAW, 2), 0, NAN, "NaN");
}

static void an_infinity_is_found(void **state)
{
    assert_found_in_every_cell(*state, problem_of(&BARE_LAW, 2), 0, -INFINITY, "infinity");
}

static void a_value_that_is_not_positive_is_named(void **state)
{
    assert_found_in_every_cell(*state, problem_of(&SMOOTH_LAW, 2), 0, -0.5, "thickness");
    assert_found_in_every_cell(*state, problem_of(&SMOOTH_LAW, 2), 0, 0, "thickness");
    assert_found_in_every_cell(*state, problem_of(&SMOOTH_LAW, 2), 3, 1e-3, "warmth");
    assert_found_in_every_cell(*state, problem_of(&FULL_LAW, 3), 2, -1, "warmth");
}

static void a_wave_speed_of_nan_is_found(void **state)
{
    assert_found_in_every_cell(*state, problem_of(&SMOOTH_LAW, 2), 0, 24, "wave speed");
}

/* The source turns NaN at one node, some way into the run or only in its very last stage. The NaN
 * then spreads, but the first one counts. */
static void a_nan_during_a_run_is_traced_to_its_origin(void **state)
{
    const double start = 0.75, step = 0x1p-10;
    const law_kind *const laws[] = {&SMOOTH_LAW, &FULL_LAW};
    for (int i = 0; i < 2 * COUNT(laws); i++) {
        problem *p = problem_of(laws[i / 2], 2);
        const scheme *s = scheme_create(p, test_runtime(*state), i % 2 ? 7 : 1);
        for (int64_t cell = p->cells->cell_count - 1; cell >= 0;
             cell -= test_all_requested() ? 1 : 7) {
            const int64_t node = cell * p->nodes_per_cell + 6;
            const int steps = (int)(cell + 1) % 3;
            law_context *source = &p->contexts[SOURCE];
            source->limit = start + step * (steps + (cell % 2 ? 0.3 : 0.9));
            memcpy(source->centre, p->places + 3 * node, sizeof source->centre);
            scheme_load(s);
            assert_fails(elstar_dg_advance(s->dg,
                                           ADVANCE(.final_time = start + 3 * step, .step = step),
                                           s->u, &CLOCK(.time = start)),
                         ELSTAR_ERROR_BREAKDOWN);
            assert_names(p, start + steps * step, step, node);
        }
    }
}

static void the_limiter_hides_neither_a_nan_nor_a_negative_mean(void **state)
{
    problem *p = problem_of(&SMOOTH_LAW, 2);
    const scheme *s = scheme_create(p, test_runtime(*state), 3);
    const elstar_advance_options *options =
        ADVANCE(.final_time = 1, .max_steps = 1, .step = 0x1p-10, .floor = 0.5);
    p->contexts[SOURCE].limit = 0x1p-11;
    memcpy(p->contexts[SOURCE].centre, p->places + 3 * (p->node_count - 6), sizeof(double[3]));
    scheme_load(s);
    assert_fails(elstar_dg_advance(s->dg, options, s->u, &CLOCK(.time = 0)),
                 ELSTAR_ERROR_BREAKDOWN);

    p->contexts[SOURCE].limit = 16;
    p->contexts[SOURCE].scale = -0x1p16;
    scheme_load(s);
    assert_fails(elstar_dg_advance(s->dg, options, s->u, &CLOCK(.time = 0)),
                 ELSTAR_ERROR_BREAKDOWN);
}

/* Without an end in sight, only the failure can stop it. */
static void an_unstable_run_stops(void **state)
{
    const scheme *s = scheme_create(problem_of(&SMOOTH_LAW, 2), test_runtime(*state), 3);
    assert_fails(
        elstar_dg_advance(s->dg, ADVANCE(.final_time = 1e30, .cfl = 20), s->u, &CLOCK(.time = 0)),
        ELSTAR_ERROR_BREAKDOWN);
    scheme_load(s);
    assert_fails(
        elstar_dg_advance(s->dg, ADVANCE(.final_time = 1e30, .step = 1), s->u, &CLOCK(.time = 0)),
        ELSTAR_ERROR_BREAKDOWN);
}

static void a_law_at_rest_steps_to_the_final_time(void **state)
{
    problem *p = problem_of(&SMOOTH_LAW, 2);
    p->contexts[WAVE_SPEED].scale = 0;
    const scheme *s = scheme_create(p, test_runtime(*state), 3);
    assert_int_equal(assert_advances(s, ADVANCE(.final_time = 0x1p-10), CLOCK(.time = 0)).steps, 1);
}

static void a_write_to_a_context_is_reported(void **state)
{
    static const char source[] =
        "ELSTAR_QFUNCTION(counting_flux)(void *context, int n, const elstar_scalar *const *in,\n"
        "                                elstar_scalar *const *out)\n"
        "{ for (int i = 0; i < n; i++) out[0][i] = in[0][i]; ++*(int *)context; return 0; }\n";
    elstar_runtime *runtime = test_runtime(*state);
    scheme *s = scheme_describe(
        PROBLEM(LATTICE(.dimension = 2, .periodic = {true, true}), BARE_LAW, .degree = 1), runtime);
    elstar_qfunction *flux = NULL;
    assert_ok(elstar_qfunction_create(
        runtime,
        ELSTAR_OPTIONS(elstar_qfunction_options, .name = "counting_flux", .source = source),
        &flux));
    DEFER(elstar_qfunction_destroy, flux);
    assert_ok(elstar_qfunction_set_context(flux, &(int){0}, sizeof(int)));
    s->law = (elstar_law){.size = sizeof s->law, .variables = 1, .volume_flux = flux};
    assert_ok(elstar_dg_create(runtime, s->problem->cells->mesh, &s->options, &s->dg));
    DEFER(elstar_dg_destroy, s->dg);
    s->info.size = sizeof s->info;
    assert_ok(elstar_dg_describe(s->dg, &s->info));
    elstar_vector *rate = data_of_nans(s->info.layout)->vector;
    assert_ok(elstar_dg_apply(s->dg, 0, data_random(s->info.layout)->vector, rate));
    assert_fails(elstar_vector_wait(rate), ELSTAR_ERROR_QFUNCTION,
                 "counting_flux wrote to its context");
    assert_ok(elstar_qfunction_set_context(flux, &(int){0}, sizeof(int)));
    assert_fails(elstar_dg_advance(s->dg, ADVANCE(.final_time = 1e-3, .step = 1e-3),
                                   data_random(s->info.layout)->vector, &CLOCK(.time = 0)),
                 ELSTAR_ERROR_QFUNCTION, "counting_flux wrote to its context");
}

static void the_failure_of_any_qfunction_is_reported(void **state)
{
    problem *p = PROBLEM(LATTICE(.dimension = 2), FULL_LAW, .degree = 3);
    const scheme *s = scheme_create(p, test_runtime(*state), 3);
    const elstar_advance_options *options = ADVANCE(.final_time = 1, .max_steps = 2, .cfl = 0.5);
    for (int part = 0; part < PART_COUNT; part++) {
        p->contexts[part].failure = 42;
        scheme_load(s);
        p->contexts[part].failure = 0;
        if (part != WAVE_SPEED && part != POSITIVE) {
            elstar_vector *rate = data_of_nans(s->info.layout)->vector;
            assert_ok(elstar_dg_apply(s->dg, 0, s->u, rate));
            assert_fails(elstar_vector_wait(rate), ELSTAR_ERROR_QFUNCTION);
        }
        assert_fails(elstar_dg_advance(s->dg, options, s->u, &CLOCK(.time = 0)),
                     ELSTAR_ERROR_QFUNCTION, "returned 42");
        assert_int_equal(strstr(elstar_error_message(), "law_prepare") != NULL, part == PREPARE);
        assert_int_equal(strstr(elstar_error_message(), "law_source") != NULL, part == SOURCE);
    }
    scheme_load(s);
    assert_rate(s, 0, reference_rate(p, p->u, 0));
    assert_advances(s, options, CLOCK(.time = 0));
}

int main(void)
{
    TEST_ON_DEVICES(a_nan_in_any_cell_and_variable_is_found);
    TEST_ON_DEVICES(a_nan_is_found_without_positive_values_or_wave_speed);
    TEST_ON_DEVICES(an_infinity_is_found);
    TEST_ON_DEVICES(a_value_that_is_not_positive_is_named);
    TEST_ON_DEVICES(a_wave_speed_of_nan_is_found);
    TEST_ON_DEVICES(a_nan_during_a_run_is_traced_to_its_origin);
    TEST_ON_DEVICES(the_limiter_hides_neither_a_nan_nor_a_negative_mean);
    TEST_ON_DEVICES(an_unstable_run_stops);
    TEST_ON_DEVICES(a_law_at_rest_steps_to_the_final_time);
    TEST_ON_DEVICES(the_failure_of_any_qfunction_is_reported);
    TEST_ON_DEVICES(a_write_to_a_context_is_reported);
    return test_run();
}
