/* Borrowed arrays, and fields and contexts that change between calls. */
#include <string.h>

#include "dg/problem.h"

static problem *new_problem(void)
{
    return PROBLEM(LATTICE(.dimension = 2, .periodic = {true}, .turned = true), FULL_LAW,
                   .degree = 3);
}

static double *copy_of(const double *values, int64_t count)
{
    return memcpy(NEW(double, count), values, (size_t)count * sizeof *values);
}

static elstar_vector *borrow(elstar_layout *layout, double *array)
{
    elstar_vector *vector = NULL;
    assert_ok(elstar_vector_borrow(layout, array, &vector));
    return vector;
}

static void assert_borrowed_arrays_serve(const scheme *s, elstar_layout *layout,
                                         elstar_layout *field_layout)
{
    const problem *p = s->problem;
    const elstar_advance_options *options = ADVANCE(.final_time = 2, .max_steps = 3, .cfl = 0.5);
    double *u = copy_of(p->u, p->length), *rate = data_of_nans(layout)->values;
    elstar_vector *lent_u = borrow(layout, u), *lent_rate = borrow(layout, rate);
    elstar_vector *lent_fields = borrow(field_layout, p->fields);
    elstar_clock clock = CLOCK(.time = 1), expected_clock = clock;
    assert_ok(elstar_dg_set_fields(s->dg, lent_fields));
    assert_ok(elstar_dg_apply(s->dg, 1, lent_u, lent_rate));
    assert_ok(elstar_dg_advance(s->dg, options, lent_u, &clock));
    assert_ok(elstar_dg_set_fields(s->dg, s->fields));
    assert_ok(elstar_vector_give_back(lent_fields));
    assert_ok(elstar_vector_give_back(lent_rate));
    assert_ok(elstar_vector_give_back(lent_u));
    assert_all_close(p->length, rate, reference_rate(p, p->u, 1), 1e-12);
    assert_all_close(p->length, u, reference_advance(p, options, p->u, &expected_clock), 1e-12);
}

static void borrowed_arrays_serve_as_state_rate_and_fields(void **state)
{
    elstar_runtime *runtime = test_runtime(*state);
    const problem *p = new_problem();
    for (int batch_count = 1; batch_count <= 7; batch_count += 6) {
        const scheme *s = scheme_create(p, runtime, batch_count);
        assert_borrowed_arrays_serve(s, s->info.layout, s->info.field_layout);
        assert_borrowed_arrays_serve(
            s, plain_layout(runtime, p->length, ELSTAR_DOUBLE),
            plain_layout(runtime, p->node_count * p->law->fields, ELSTAR_DOUBLE));
    }
}

static void vectors_of_other_batches_are_converted(void **state)
{
    const problem *p = new_problem();
    const scheme *own = scheme_create(p, test_runtime(*state), 3);
    scheme *mixed = scheme_create(p, test_runtime(*state), 7);
    mixed->dg = own->dg;
    assert_ok(elstar_vector_fill(own->fields, NAN));
    assert_ok(elstar_dg_set_fields(own->dg, mixed->fields));
    assert_rate(mixed, 1, reference_rate(p, p->u, 1));
    assert_advances(mixed, ADVANCE(.final_time = 1, .max_steps = 1, .cfl = 0.5), CLOCK(.time = 0));
}

static void each_call_reads_the_present_fields(void **state)
{
    elstar_runtime *runtime = test_runtime(*state);
    problem *p = new_problem();
    scheme *s = scheme_create(p, runtime, 7);
    for (int converted = 0; converted <= 1; converted++) {
        if (converted) {
            const int64_t length = p->node_count * p->law->fields;
            s->fields = data_of_nans(plain_layout(runtime, length, ELSTAR_DOUBLE))->vector;
            assert_ok(elstar_dg_set_fields(s->dg, s->fields));
        }
        for (int call = 0; call < 2; call++) {
            problem_renew(p);
            scheme_load(s);
            assert_rate(s, 1, reference_rate(p, p->u, 1));
            problem_renew(p);
            assert_advances(s, ADVANCE(.final_time = 1, .max_steps = 1, .cfl = 0.5),
                            CLOCK(.time = 0));
        }
    }
}

/* Nothing waits between the calls. */
static void submitted_work_keeps_its_time_fields_and_contexts(void **state)
{
    problem *p = new_problem();
    const scheme *s = scheme_create(p, test_runtime(*state), 7);
    const int64_t field_length = p->node_count * p->law->fields;
    elstar_vector *rates[PART_COUNT];
    const double *expected[PART_COUNT];
    law_context contexts[PART_COUNT];
    for (int part = 0; part < PART_COUNT; part++) {
        rates[part] = data_of_nans(s->info.layout)->vector;
        p->contexts[part].scale *= 1.25;
        contexts[part] = p->contexts[part];
        expected[part] = reference_rate(p, p->u, part / 8.0);
        for (int64_t i = 0; i < field_length; i++)
            p->fields[i] *= 0.5;
    }
    elstar_vector *unread = data_of_nans(s->info.field_layout)->vector;
    for (int part = 0; part < PART_COUNT; part++) {
        assert_ok(
            elstar_qfunction_set_context(s->parts[part], &contexts[part], sizeof contexts[0]));
        assert_ok(elstar_dg_apply(s->dg, part / 8.0, s->u, rates[part]));
        assert_ok(elstar_vector_axpby(0.5, s->fields, 0, unread));
        assert_ok(elstar_vector_copy(unread, s->fields));
    }
    for (int part = 0; part < PART_COUNT; part++)
        assert_vector(rates[part], expected[part], 1e-12);
}

static void steps_follow_changed_contexts(void **state)
{
    problem *p = new_problem();
    const scheme *s = scheme_create(p, test_runtime(*state), 2);
    for (int part = 0; part < PART_COUNT; part++) {
        p->contexts[part].scale *= 1.0625;
        assert_advances(s, ADVANCE(.final_time = 1, .max_steps = 1, .cfl = 0.5, .floor = 0.85),
                        CLOCK(.time = 0));
    }
}

static void the_callers_own_steps_need_no_waiting(void **state)
{
    const problem *p = new_problem();
    const scheme *s = scheme_create(p, test_runtime(*state), 7);
    double *expected = copy_of(p->u, p->length);
    elstar_vector *rate = data_of_nans(s->info.layout)->vector;
    for (int step = 0; step < 6; step++) {
        const double *change = reference_rate(p, expected, step);
        for (int64_t i = 0; i < p->length; i++)
            expected[i] += change[i] / 4096;
    }
    for (int step = 0; step < 6; step++) {
        assert_ok(elstar_dg_apply(s->dg, step, s->u, rate));
        assert_ok(elstar_vector_axpby(1.0 / 4096, rate, 1, s->u));
    }
    assert_vector(s->u, expected, 1e-12);
}

static void objects_may_be_destroyed_with_work_in_flight(void **state)
{
    elstar_runtime *runtime = test_runtime(*state);
    const problem *p = new_problem();
    scheme *s = scheme_describe(p, runtime);
    s->options.batch_count = 7;
    s->info.size = sizeof s->info;
    assert_ok(elstar_dg_create(runtime, p->cells->mesh, &s->options, &s->dg));
    assert_ok(elstar_dg_describe(s->dg, &s->info));
    assert_ok(elstar_vector_create(s->info.layout, &s->u));
    assert_ok(elstar_vector_create(s->info.field_layout, &s->fields));
    elstar_vector *rate = data_of_nans(s->info.layout)->vector;
    scheme_load(s);
    assert_ok(elstar_dg_set_fields(s->dg, s->fields));
    elstar_vector_destroy(s->fields);
    assert_ok(elstar_dg_apply(s->dg, 1, s->u, rate));
    elstar_dg_destroy(s->dg);
    elstar_vector_destroy(s->u);
    assert_vector(rate, reference_rate(p, p->u, 1), 1e-12);
}

int main(void)
{
    TEST_ON_DEVICES(borrowed_arrays_serve_as_state_rate_and_fields);
    TEST_ON_DEVICES(vectors_of_other_batches_are_converted);
    TEST_ON_DEVICES(each_call_reads_the_present_fields);
    TEST_ON_DEVICES(submitted_work_keeps_its_time_fields_and_contexts);
    TEST_ON_DEVICES(steps_follow_changed_contexts);
    TEST_ON_DEVICES(the_callers_own_steps_need_no_waiting);
    TEST_ON_DEVICES(objects_may_be_destroyed_with_work_in_flight);
    return test_run();
}
