/* What Elstar makes of a function agrees with what the C compiler makes of it. */
#include "symbolic/samples.h"
#include "symbolic/tracing.h"

#define ENTRY(name) {#name, name},

static const struct sample {
    const char *name;
    double (*function)(const double x[3]);
} samples[] = {SAMPLES(ENTRY)};

enum { POINTS = 300 };

/* An additive recurrence, which fills (-2, 2)³ evenly. */
static void make_point(int number, double x[VARIABLES])
{
    static const double steps[] = {0.8191725133961645, 0.6710436067037893, 0.5497004779019703};
    for (int i = 0; i < VARIABLES; i++)
        x[i] = 4 * fmod(0.5 + (number + 1) * steps[i], 1) - 2;
}

static expr trace_sample(struct trace *trace, const struct sample *sample)
{
    const struct script_request request = {.path = test_source_path("tests/symbolic/samples.h")};
    if (!trace->script)
        assert_ok(script_create(&request, &trace->script));
    assert_ok(script_run_function(trace->script, sample->name, &trace->run));
    assert_int_equal(trace->run.value_count, 1);
    return trace->run.values[0];
}

static void expect_near(const char *what, const double x[3], double found, double expected,
                        double tolerance)
{
    if (!(fabs(found - expected) <= tolerance * (1 + fabs(expected))))
        fail_with("%s at (%g, %g, %g) is %.17g, not %.17g", what, x[0], x[1], x[2], found,
                  expected);
}

static void values_agree(void **state)
{
    const struct sample *sample = *state;
    struct trace *trace = trace_new();
    const expr root = trace_sample(trace, sample);
    for (int point = 0; point < POINTS; point++) {
        double x[VARIABLES];
        make_point(point, x);
        expect_near("the value", x, trace_value(trace, root, x), sample->function(x), 1e-13);
        assert_string_equal(trace_complaint(trace, x), "");
    }
}

static void derivatives_agree_with_differences(void **state)
{
    const struct sample *sample = *state;
    const double step = 1e-6;
    struct trace *trace = trace_new();
    const expr root = trace_sample(trace, sample);
    for (int i = 0; i < VARIABLES; i++) {
        const expr partial = trace_partial(trace, root, i);
        for (int point = 0; point < POINTS / 5; point++) {
            double x[VARIABLES], ahead[VARIABLES], behind[VARIABLES];
            make_point(point, x);
            for (int k = 0; k < VARIABLES; k++) {
                ahead[k] = x[k] + step * (k == i);
                behind[k] = x[k] - step * (k == i);
            }
            expect_near("a derivative", x, trace_value(trace, partial, x),
                        (sample->function(ahead) - sample->function(behind)) / (2 * step), 1e-6);
        }
    }
}

int main(void)
{
    for (const struct sample *sample = samples; sample < samples + COUNT(samples); sample++) {
        test_add(values_agree, sample, sizeof *sample, "values_agree/%s", sample->name);
        test_add(derivatives_agree_with_differences, sample, sizeof *sample,
                 "derivatives_agree_with_differences/%s", sample->name);
    }
    return test_run();
}
