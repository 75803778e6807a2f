/* Viscous terms, boundary fluxes and probes, for a scalar that diffuses in 1 to 3 dimensions. */
#include <string.h>

#include "dg/problem.h"

ELSTAR_EMBED(diffusion_text, "dg/diffusion.h");

enum { PARTS = 8 };

/* As in diffusion.h. */
typedef struct medium {
    double velocity[3], diffusivity, mean, amplitude, is_insulated;
} medium;

typedef struct variant {
    const char *devices;
    int dimension, degree;
} variant;

typedef struct diffusing {
    elstar_runtime *runtime;
    elstar_qfunction *parts[PARTS];
    elstar_law law;
    elstar_dg_options options;
    elstar_dg *dg;
    elstar_dg_info info;
} diffusing;

static void set_medium(const diffusing *made, medium given)
{
    for (int i = 0; i < PARTS; i++)
        assert_ok(elstar_qfunction_set_context(made->parts[i], &given, sizeof given));
}

static diffusing *describe(const variant *v)
{
    static const char *const names[PARTS] = {"central", "upwind",     "open_side", "wave_speed",
                                             "fick",    "side_value", "side_flux", "diffusivity"};
    const char *source = test_format("#define DIMENSION %d\n%s", v->dimension, diffusion_text);
    diffusing *made = NEW(diffusing, 1);
    elstar_qfunction **parts = made->parts;
    made->runtime = test_runtime(v->devices);
    for (int i = 0; i < PARTS; i++) {
        assert_ok(elstar_qfunction_create(
            made->runtime,
            ELSTAR_OPTIONS(elstar_qfunction_options, .name = names[i], .source = source),
            &parts[i]));
        DEFER(elstar_qfunction_destroy, parts[i]);
    }
    made->law = (elstar_law){.size = sizeof made->law,
                             .variables = 1,
                             .volume_flux = parts[0],
                             .surface_flux = parts[1],
                             .boundary_flux = parts[2],
                             .wave_speed = parts[3],
                             .viscous_flux = parts[4],
                             .boundary_values = parts[5],
                             .viscous_boundary_flux = parts[6],
                             .diffusivity = parts[7]};
    made->options =
        (elstar_dg_options){.size = sizeof made->options, .law = &made->law, .degree = v->degree};
    made->info.size = sizeof made->info;
    set_medium(made, (medium){.diffusivity = 1});
    return made;
}

static diffusing *discretise(diffusing *made, elstar_mesh *mesh)
{
    assert_ok(elstar_dg_create(made->runtime, mesh, &made->options, &made->dg));
    DEFER(elstar_dg_destroy, made->dg);
    assert_ok(elstar_dg_describe(made->dg, &made->info));
    return made;
}

/* Curved, periodic along x, and with every cell in another rotation. */
static diffusing *on_lattice(const variant *v, int batch_count)
{
    test_random_restart();
    const lattice *cells = LATTICE(.dimension = v->dimension, .periodic = {true}, .turned = true);
    diffusing *made = describe(v);
    made->options.batch_count = batch_count;
    made->options.map = lattice_bend;
    made->options.data = (void *)cells;
    return discretise(made, cells->mesh);
}

/* Σ w J a b, or without b Σ w J a. */
static double product(const elstar_dg_info *info, const double *a, const double *b)
{
    const int n = info->degree + 1;
    const double *inverse_jacobian = vector_values(info->inverse_jacobian);
    double points[16], weights[16], sum = 0;
    assert_ok(elstar_rule_evaluate(ELSTAR_GAUSS_LOBATTO, n, points, weights));
    for (int64_t i = 0; i < info->length; i++) {
        double weight = 1 / inverse_jacobian[i];
        for (int r = 0; r < info->dimension; r++)
            weight *= weights[i / power(n, r) % n];
        sum += weight * a[i] * (b ? b[i] : 1);
    }
    return sum;
}

static elstar_vector *state_of(const diffusing *made, const double *values)
{
    elstar_vector *u = data_of_nans(made->info.layout)->vector;
    assert_ok(elstar_vector_write(u, made->info.length, values));
    return u;
}

static const double *rate_of(const diffusing *made, const double *u)
{
    elstar_vector *rate = data_of_nans(made->info.layout)->vector;
    assert_ok(elstar_dg_apply(made->dg, 0.25, state_of(made, u), rate));
    return vector_values(rate);
}

/* That holds only if each side meets the right nodes, with the right sign and weight. */
static void diffusion_is_symmetric_and_negative_on_any_batches(void **state)
{
    const diffusing *whole = on_lattice(*state, 1), *cut = on_lattice(*state, 7);
    const elstar_dg_info *info = &whole->info;
    const double *u = test_random_array(info->length), *v = test_random_array(info->length);
    for (int is_insulated = 0; is_insulated < 2; is_insulated++) {
        set_medium(whole, (medium){.diffusivity = 0.3, .is_insulated = is_insulated});
        set_medium(cut, (medium){.diffusivity = 0.3, .is_insulated = is_insulated});
        const double *from_u = rate_of(whole, u), loss = -product(info, u, from_u);
        assert_true(loss > 0);
        assert_near(product(info, v, from_u), product(info, u, rate_of(whole, v)), 1e-12 * loss);
        assert_all_close(info->length, rate_of(cut, u), from_u, 1e-13);
        if (is_insulated)
            assert_near(product(info, from_u, NULL), 0, 1e-12 * loss);
    }
}

static void bend(void *data, double *point)
{
    const int dimension = *(const int *)data;
    const double shift = 0.06 * sin(2 * point[0] + point[1] - point[2]);
    for (int axis = 0; axis < dimension; axis++)
        point[axis] += shift;
}

static const char *const sides[] = {"xmin", "xmax", "ymin", "ymax", "zmin", "zmax"};

static diffusing *on_bent_box(const variant *v, int cells, int batch_count)
{
    diffusing *made = describe(v);
    made->options.batch_count = batch_count;
    made->options.boundary_count = 2 * v->dimension;
    made->options.boundaries = sides;
    made->options.map = bend;
    made->options.data = (void *)&v->dimension;
    return discretise(made, BOX(.dimension = v->dimension, .cells = {cells, cells, cells}));
}

/* Σ (1 + axis slope) x at each node. */
static double *linear_values(const elstar_dg_info *info, double slope)
{
    const int d = info->dimension, nodes = info->nodes_per_cell;
    const double *x = vector_values(info->coordinates);
    double *values = NEW(double, info->length);
    for (int64_t i = 0; i < info->length; i++)
        for (int axis = 0; axis < d; axis++)
            values[i] += (1 + axis * slope) * x[(i / nodes * d + axis) * nodes + i % nodes];
    return values;
}

static double error_of_wave(const variant *v, int cells)
{
    const diffusing *made = on_bent_box(v, cells, 2);
    const double time = 0.1, nu = 0.05, *phases = linear_values(&made->info, 0);
    set_medium(made, (medium){.velocity = {1, 1, 1}, .diffusivity = nu, .amplitude = 1});
    double *values = NEW(double, made->info.length);
    for (int64_t i = 0; i < made->info.length; i++)
        values[i] = sin(M_PI * phases[i]);
    elstar_vector *u = state_of(made, values);
    assert_ok(elstar_dg_advance(made->dg, ADVANCE(.final_time = time), u, &CLOCK(.time = 0)));
    values = vector_values(u);
    for (int64_t i = 0; i < made->info.length; i++)
        values[i] -= sin(M_PI * (phases[i] - v->dimension * time)) *
                     exp(-v->dimension * nu * M_PI * M_PI * time);
    return sqrt(product(&made->info, values, values));
}

static void a_decaying_wave_converges(void **state)
{
    const variant *v = *state;
    const int cells = v->dimension == 3 ? 3 : 4;
    const double order = log2(error_of_wave(v, cells) / error_of_wave(v, 2 * cells));
    assert_that(order > v->degree, "the order is %g", order);
}

#define MEASURE(...) ELSTAR_OPTIONS(elstar_dg_measurements, __VA_ARGS__)

static void boundary_fluxes_are_what_the_domain_loses(void **state)
{
    const variant *v = *state;
    const diffusing *made = on_bent_box(v, 5, 3);
    const double *u = test_random_array(made->info.length);
    double fluxes[COUNT(sides)], total = 0, size = 0;
    set_medium(made,
               (medium){.velocity = {1, -2, 3}, .diffusivity = 0.3, .mean = 1, .amplitude = 2});
    assert_ok(
        elstar_dg_measure(made->dg, MEASURE(.boundary_fluxes = fluxes), 0.25, state_of(made, u)));
    for (int i = 0; i < 2 * v->dimension; i++) {
        total += fluxes[i];
        size += fabs(fluxes[i]);
    }
    assert_near(total, -product(&made->info, rate_of(made, u), NULL), 1e-12 * size);
}

static const char integrand_text[] =
    "ELSTAR_QFUNCTION(densities)\n"
    "(void *context, int n, const elstar_scalar *const *in, elstar_scalar *const *out)\n"
    "{\n"
    "    const int last = *(const int *)context - 1;\n"
    "    for (int i = 0; i < n; i++) {\n"
    "        out[0][i] = in[0][i] * in[0][i];\n"
    "        out[0][i + n] = in[3][i] * in[2][i];\n"
    "        out[0][i + 2 * n] = in[1][i];\n"
    "        out[0][i + 3 * n] = in[1][i + n * last] * in[0][i];\n"
    "    }\n"
    "    return 0;\n"
    "}\n";

static elstar_qfunction *create_integrand(const diffusing *made, const variant *v)
{
    elstar_qfunction *function = NULL;
    assert_ok(elstar_qfunction_create(
        made->runtime,
        ELSTAR_OPTIONS(elstar_qfunction_options, .name = "densities", .source = integrand_text),
        &function));
    DEFER(elstar_qfunction_destroy, function);
    assert_ok(elstar_qfunction_set_context(function, &v->dimension, sizeof v->dimension));
    return function;
}

/* On curved cells, a gradient is exact only up to the error of the metric terms. */
static void shear(void *data, double *point)
{
    point[0] += 0.3 * point[*(const int *)data - 1];
}

static void integrals_take_the_state_its_gradient_and_the_place(void **state)
{
    const variant *v = *state;
    diffusing *made = describe(v);
    made->options.batch_count = 3;
    made->options.map = shear;
    made->options.data = (void *)&v->dimension;
    discretise(made, BOX(.dimension = v->dimension,
                         .cells = {5, v->dimension > 1 ? 3 : 0, v->dimension > 2 ? 2 : 0}));
    elstar_qfunction *function = create_integrand(made, v);
    const double *u = linear_values(&made->info, 1);
    const double measure = v->dimension == 1 ? 1.3 : 1, mean_x = 0.65;
    const double expected[] = {product(&made->info, u, u), 2 * mean_x * measure, measure,
                               v->dimension * product(&made->info, u, NULL)};
    double found[COUNT(expected)];
    elstar_dg_measurements asked = {.size = sizeof asked,
                                    .integrand = function,
                                    .integral_count = COUNT(found),
                                    .integrals = found};
    assert_ok(elstar_dg_measure(made->dg, &asked, 2, state_of(made, u)));
    assert_all_close(COUNT(found), found, expected, 1e-12);
    asked.integral_count = 251;
    assert_fails(elstar_dg_measure(made->dg, &asked, 2, state_of(made, u)), ELSTAR_ERROR_ARGUMENT,
                 "1 to 250");
}

static void probes_read_a_linear_state_exactly(void **state)
{
    enum { PROBES = 20 };
    const variant *v = *state;
    const diffusing *made = on_bent_box(v, 5, 3);
    double *points = NEW(double, PROBES * v->dimension), expected[PROBES] = {0}, found[PROBES];
    for (int p = 0; p < PROBES; p++) {
        /* The first two are a corner and a point of the curved boundary. */
        double point[3] = {0};
        for (int axis = 0; p > 0 && axis < v->dimension; axis++)
            point[axis] = p == 1 && axis == 0 ? 1 : (1 + test_random()) / 2;
        bend((void *)&v->dimension, point);
        for (int axis = 0; axis < v->dimension; axis++) {
            points[p * v->dimension + axis] = point[axis];
            expected[p] += (1 + axis) * point[axis];
        }
    }
    elstar_dg_probes *probes = NULL;
    assert_ok(elstar_dg_probes_create(made->dg, PROBES, points, &probes));
    DEFER(elstar_dg_probes_destroy, probes);
    assert_ok(elstar_dg_measure(made->dg, MEASURE(.probes = probes, .probe_values = found), 0,
                                state_of(made, linear_values(&made->info, 1))));
    assert_all_close(PROBES, found, expected, 1e-13);
    points[0] = -0.01;
    assert_fails(elstar_dg_probes_create(made->dg, PROBES, points, &probes), ELSTAR_ERROR_ARGUMENT,
                 "(-0.01", "outside");
}

/* The integrals and the fluxes depend on the time, so they also show which one the steps gave. */
static void steps_measure_the_state_that_they_leave(void **state)
{
    enum { INTEGRALS = 4, VALUES = INTEGRALS + 1 + COUNT(sides) };
    static const double step = 1e-4;
    /* One step, several, one that lands early, several that do, and none. */
    static const struct {
        double final_time;
        int64_t max_steps, steps;
    } calls[] = {{1, 1, 1},          {1, 1, 2},        {1, 3, 5},
                 {5.5 * step, 1, 6}, {8 * step, 0, 9}, {8 * step, 1, 9}};
    const variant *v = *state;
    const diffusing *made = on_bent_box(v, 5, 3);
    set_medium(made,
               (medium){.velocity = {1, -2, 3}, .diffusivity = 0.01, .mean = 1, .amplitude = 2});
    elstar_dg_probes *probes = NULL;
    assert_ok(elstar_dg_probes_create(made->dg, 1, (const double[]){0.5, 0.5, 0.5}, &probes));
    DEFER(elstar_dg_probes_destroy, probes);
    double values[VALUES] = {0}, by_steps[VALUES];
    const elstar_dg_measurements *asked =
        MEASURE(.integrand = create_integrand(made, v), .integral_count = INTEGRALS,
                .integrals = values, .probes = probes, .probe_values = values + INTEGRALS,
                .boundary_fluxes = values + INTEGRALS + 1);
    elstar_vector *u = data_random(made->info.layout)->vector;
    elstar_clock clock = CLOCK(.time = 0);
    for (int i = 0; i < COUNT(calls); i++) {
        memset(values, 0, sizeof values);
        assert_ok(elstar_dg_advance(made->dg,
                                    ADVANCE(.final_time = calls[i].final_time, .step = step,
                                            .max_steps = calls[i].max_steps, .measurements = asked),
                                    u, &clock));
        assert_int_equal(clock.steps, calls[i].steps);
        memcpy(by_steps, values, sizeof values);
        assert_ok(elstar_dg_measure(made->dg, asked, clock.time, u));
        assert_true(values[1] > 0);
        assert_memory_equal(by_steps, values, sizeof values);
    }
}

/* Noise has every mode. */
static double growth_of_noise(const diffusing *made, medium given, double cfl)
{
    const double *before = test_random_array(made->info.length);
    elstar_vector *u = state_of(made, before);
    set_medium(made, given);
    assert_ok(elstar_dg_advance(made->dg,
                                ADVANCE(.final_time = INFINITY, .max_steps = 60, .cfl = cfl), u,
                                &CLOCK(.time = 0)));
    const double *after = vector_values(u);
    return product(&made->info, after, after) / product(&made->info, before, before);
}

static void default_steps_amplify_nothing(void **state)
{
    const variant *v = *state;
    const diffusing *made = on_bent_box(v, v->dimension == 1 ? 8 : 3, 1);
    for (int i = 0; i < 2 * 8; i++) {
        const medium given = {
            .velocity = {1, 1, 1}, .diffusivity = pow(0.2, i % 8 - 2), .is_insulated = i >= 8};
        const double growth = growth_of_noise(made, given, 0);
        assert_that(growth <= 1, "with a diffusivity of %g it grows by %g", given.diffusivity,
                    growth);
    }
    /* Nor are they needlessly short. */
    assert_true(
        growth_of_noise(made, (medium){.diffusivity = 1}, 2.5 * fmin(0.5, 3.0 / v->degree)) > 100);
}

static void a_line_is_periodic_and_has_files(void **state)
{
    (void)state;
    const diffusing *made =
        discretise(describe(&(variant){"cpu", 1, 4}),
                   BOX(.dimension = 1, .cells = {20}, .upper = {2}, .periodic = {true}));
    double *u = linear_values(&made->info, 0), *expected = NEW(double, made->info.length);
    for (int64_t i = 0; i < made->info.length; i++) {
        expected[i] = -M_PI * cos(M_PI * u[i]) - 0.01 * M_PI * M_PI * sin(M_PI * u[i]);
        u[i] = sin(M_PI * u[i]);
    }
    set_medium(made, (medium){.velocity = {1}, .diffusivity = 0.01});
    assert_all_close(made->info.length, rate_of(made, u), expected, 1e-4);
    const char *path = test_format("%s/line.vtu", test_directory());
    const elstar_dg_output_field field = {
        .size = sizeof field, .name = "u", .vector = state_of(made, u)};
    assert_ok(elstar_dg_write_vtu(made->dg, path, 1, (const elstar_dg_output_field *[]){&field}));
    assert_contains(test_read_file(path, NULL), "NumberOfPoints=\"100\" NumberOfCells=\"20\"");
    elstar_vector *read = data_of_nans(made->info.layout)->vector;
    assert_ok(elstar_dg_write_checkpoint(made->dg, path, NULL, field.vector, &CLOCK(.time = 0)));
    assert_ok(elstar_dg_read_checkpoint(made->dg, path, NULL, read, &CLOCK(.time = 0)));
    assert_all_close(made->info.length, vector_values(read), u, 0);
}

static void mirror(void *data, double *point)
{
    (void)data;
    point[0] = fabs(point[0] - 0.5);
}

#define ASSERT_REFUSED(change, ...)                                                                \
    do {                                                                                           \
        diffusing *made = describe(&line);                                                         \
        made->change;                                                                              \
        assert_fails(elstar_dg_create(made->runtime, mesh, &made->options, &made->dg),             \
                     __VA_ARGS__);                                                                 \
    } while (0)

static void incomplete_laws_are_refused(void **state)
{
    (void)state;
    static const variant line = {"cpu", 1, 4};
    elstar_mesh *mesh = BOX(.dimension = 1, .cells = {4});
    ASSERT_REFUSED(law.viscous_flux = NULL, ELSTAR_ERROR_ARGUMENT, "no viscous_flux");
    ASSERT_REFUSED(law.boundary_values = NULL, ELSTAR_ERROR_ARGUMENT, "needs boundary_values");
    ASSERT_REFUSED(law.gradient_count = 2, ELSTAR_ERROR_ARGUMENT, "no function gradient_variables");
    ASSERT_REFUSED(law.gradient_variables = made->parts[0], ELSTAR_ERROR_ARGUMENT,
                   "gradient_count");
    ASSERT_REFUSED(options.shock_limit = 0.2, ELSTAR_ERROR_ARGUMENT, "sensor");
    ASSERT_REFUSED(options.shock_limit = 1.5, ELSTAR_ERROR_ARGUMENT, "up to 1");
    ASSERT_REFUSED(options.map = mirror, ELSTAR_ERROR_MESH, "cell 0 is folded");

    diffusing *made = discretise(describe(&line), mesh);
    elstar_vector *u = data_random(made->info.layout)->vector;
    double value = 0;
    elstar_dg_probes *foreign = NULL;
    assert_ok(elstar_dg_probes_create(discretise(describe(&line), mesh)->dg, 1, &value, &foreign));
    DEFER(elstar_dg_probes_destroy, foreign);
    assert_fails(elstar_dg_measure(made->dg, MEASURE(.boundary_fluxes = &value), 0, u),
                 ELSTAR_ERROR_ARGUMENT, "no boundaries");
    assert_fails(
        elstar_dg_measure(made->dg, MEASURE(.probes = foreign, .probe_values = &value), 0, u),
        ELSTAR_ERROR_ARGUMENT, "another discretisation");
    elstar_clock clock = CLOCK(.time = 0);
    assert_fails(
        elstar_dg_advance(made->dg,
                          ADVANCE(.final_time = 1, .measurements = MEASURE(.integrals = &value)), u,
                          &clock),
        ELSTAR_ERROR_ARGUMENT, "`integrand` is NULL");
    assert_int_equal(clock.steps, 0);
    set_medium(made, (medium){.diffusivity = -1});
    assert_fails(elstar_dg_advance(made->dg, ADVANCE(.final_time = 1), u, &CLOCK(.time = 0)),
                 ELSTAR_ERROR_BREAKDOWN, "at (0):", "diffusivity is negative");
    made->law.diffusivity = NULL;
    assert_fails(elstar_dg_advance(discretise(made, mesh)->dg, ADVANCE(.final_time = 1), u,
                                   &CLOCK(.time = 0)),
                 ELSTAR_ERROR_ARGUMENT, "no diffusivity");
}

#define ADD(function, v)                                                                           \
    test_add(function, &(v), sizeof(v), #function "/%dd/degree-%02d/%s", (v).dimension,            \
             (v).degree, (v).devices)

int main(void)
{
    static const char *const devices[] = {"cpu", "cuda"};
    for (int i = 0; i < 3 * COUNT(devices); i++) {
        const variant v = {devices[i / 3], 1 + i % 3, 4 - i % 3};
        if (v.dimension == 2 && !test_all_requested())
            continue;
        if (v.dimension > 1)
            ADD(diffusion_is_symmetric_and_negative_on_any_batches, v);
        ADD(a_decaying_wave_converges, v);
        ADD(boundary_fluxes_are_what_the_domain_loses, v);
        ADD(integrals_take_the_state_its_gradient_and_the_place, v);
        ADD(probes_read_a_linear_state_exactly, v);
        ADD(steps_measure_the_state_that_they_leave, v);
        ADD(default_steps_amplify_nothing, v);
        for (variant other = {v.devices, v.dimension, 1}; other.degree <= 15; other.degree++)
            if (test_all_requested() && other.degree != v.degree &&
                (v.dimension == 1 || other.degree % 7 == 1))
                ADD(default_steps_amplify_nothing, other);
    }
    /* On a GPU, these cells are too large for shared memory. */
    const variant large = {"cuda", 3, 15};
    ADD(diffusion_is_symmetric_and_negative_on_any_batches, large);
    TEST(a_line_is_periodic_and_has_files);
    TEST(incomplete_laws_are_refused);
    return test_run();
}
