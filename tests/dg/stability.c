/* Default time steps amplify no mode. Each degree and dimension compiles kernels of its own. */
#include "dg/problem.h"

ELSTAR_EMBED(drift_text, "dg/drift.h");

enum { PARTS = 4, STEPS = 60 };

typedef struct variant {
    const char *devices;
    int dimension, degree;
    bool has_sensor;
} variant;

typedef struct drifting {
    elstar_qfunction *parts[PARTS];
    elstar_dg *dg;
    elstar_dg_info info;
} drifting;

static drifting drifting_create(const variant *v)
{
    static const char *const names[PARTS] = {"drift_volume_flux", "drift_surface_flux",
                                             "drift_wave_speed", "drift_sensor"};
    elstar_runtime *runtime = test_runtime(v->devices);
    const char *source = test_format("#define DIMENSION %d\n%s", v->dimension, drift_text);
    drifting made = {.info.size = sizeof made.info};
    for (int i = 0; i < PARTS; i++) {
        assert_ok(elstar_qfunction_create(
            runtime, ELSTAR_OPTIONS(elstar_qfunction_options, .name = names[i], .source = source),
            &made.parts[i]));
        DEFER(elstar_qfunction_destroy, made.parts[i]);
    }
    const elstar_law law = {.size = sizeof law,
                            .variables = 1,
                            .volume_flux = made.parts[0],
                            .surface_flux = made.parts[1],
                            .wave_speed = made.parts[2],
                            .sensor = v->has_sensor ? made.parts[3] : NULL};
    elstar_mesh *mesh = BOX(.dimension = v->dimension, .cells = {2, 2, 2},
                            .periodic = {true, v->dimension > 1, v->dimension == 3});
    assert_ok(elstar_dg_create(runtime, mesh,
                               ELSTAR_OPTIONS(elstar_dg_options, .law = &law, .degree = v->degree),
                               &made.dg));
    DEFER(elstar_dg_destroy, made.dg);
    assert_ok(elstar_dg_describe(made.dg, &made.info));
    return made;
}

/* Of the norm that the semi-discretisation never raises. */
static double squared_norm(const elstar_dg_info *info, const double *u)
{
    const int n = info->degree + 1;
    double points[16], weights[16], sum = 0;
    assert_ok(elstar_rule_evaluate(ELSTAR_GAUSS_LOBATTO, n, points, weights));
    for (int64_t i = 0; i < info->length; i++) {
        double weight = 1;
        for (int r = 0; r < info->dimension; r++)
            weight *= weights[i / power(n, r) % n];
        sum += weight * u[i] * u[i];
    }
    return sum;
}

/* Noise has every mode, and makes the sensor blend fully. */
static double growth_of_noise(const drifting *made, const double *context, double cfl)
{
    for (int i = 0; i < PARTS; i++)
        assert_ok(elstar_qfunction_set_context(made->parts[i], context, 2 * sizeof *context));
    const data *u = data_random(made->info.layout);
    assert_ok(elstar_dg_advance(made->dg,
                                ADVANCE(.final_time = INFINITY, .max_steps = STEPS, .cfl = cfl),
                                u->vector, &CLOCK(.time = 0)));
    return squared_norm(&made->info, vector_values(u->vector)) /
           squared_norm(&made->info, u->values);
}

/* A wave at rest under full damping, as an entropy wave is beside sound, sets the limit. */
static void default_steps_amplify_nothing(void **state)
{
    static const double fluxes[][2] = {{1, 1}, {1, 0}, {0, 1}};
    const drifting made = drifting_create(*state);
    for (int i = 0; i < COUNT(fluxes); i++) {
        const double growth = growth_of_noise(&made, fluxes[i], 0);
        assert_that(growth <= 1, "case %d grows by %g", i, growth);
    }
    /* A number that is given is taken as it is, even beyond the limit. */
    assert_true(growth_of_noise(&made, fluxes[2], 5.0 / made.info.degree) > 100);
}

int main(void)
{
    static const char *const devices[] = {"cpu", "cuda"};
    for (int i = 0; i < 4 * COUNT(devices); i++)
        for (int degree = 1; degree <= 15; degree++) {
            const variant v = {devices[i / 4], 2 + i % 2, degree, i / 2 % 2};
            const int sample = v.dimension == 3 ? 6 : v.has_sensor ? 8 : 15;
            if (test_all_requested() || (degree == sample && !(v.dimension == 3 && v.has_sensor)))
                test_add(default_steps_amplify_nothing, &v, sizeof v,
                         "default_steps_amplify_nothing/%s/%dd/degree-%02d/%s",
                         v.has_sensor ? "blended" : "plain", v.dimension, degree, v.devices);
        }
    for (int i = 0; test_all_requested() && i < COUNT(devices); i++) {
        const variant line = {devices[i], 1, 5, true};
        test_add(default_steps_amplify_nothing, &line, sizeof line,
                 "default_steps_amplify_nothing/blended/1d/degree-05/%s", line.devices);
    }
    return test_run();
}
