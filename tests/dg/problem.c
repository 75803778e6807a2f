/* Makes problems with random states, and the library's objects for them. */
#include "dg/problem.h"

ELSTAR_EMBED(law_text, "dg/law.h");

const law_kind FULL_LAW = {.name = "full", .variables = 3, .fields = 2, .two_sided = true};
const law_kind WIDE_LAW = {.name = "wide", .variables = 12, .fields = 2, .two_sided = true};
const law_kind SMOOTH_LAW = {.name = "smooth", .variables = 4, .lacks = {[SENSOR] = true}};
const law_kind SHOCK_LAW = {.name = "shock",
                            .variables = 2,
                            .fields = 1,
                            .lacks = {[PREPARE] = true, [SOURCE] = true, [POSITIVE] = true}};
const law_kind TWO_SIDED_LAW = {
    .name = "two-sided",
    .variables = 3,
    .fields = 1,
    .two_sided = true,
    .lacks = {[SURFACE_FLUX] = true, [PREPARE] = true, [WAVE_SPEED] = true, [SENSOR] = true}};
const law_kind BARE_LAW = {
    .name = "bare", .variables = 1, .lacks = {false, true, true, true, true, true, true, true}};

/* ---- States ---------------------------------------------------------------------------------- */

/* Each component is a random level and noise. Values are exact in single precision. */
static void fill_cell(const problem *p, double *values, int components, int64_t cell)
{
    for (int k = 0; k < components; k++) {
        const double level = 1 + test_random() / 8;
        for (int node = 0; node < p->nodes_per_cell; node++)
            values[(cell * components + k) * p->nodes_per_cell + node] =
                (float)(level + test_random() / 4);
    }
}

static void damp_cell(const problem *p, double *values, int components, int64_t cell, double factor)
{
    for (int k = 0; k < components; k++) {
        double *row = values + (cell * components + k) * p->nodes_per_cell, level = 0;
        for (int node = 0; node < p->nodes_per_cell; node++)
            level += row[node] / p->nodes_per_cell;
        for (int node = 0; node < p->nodes_per_cell; node++)
            row[node] = (float)(level + factor * (row[node] - level));
    }
}

void problem_renew(problem *p)
{
    static const double roughnesses[] = {0.9, 0.1, 4,   0.1, 0.1, 0.1, 0.6,
                                         0.1, 0.1, 0.1, 0.1, 0.1, 0.1};
    for (int64_t cell = 0; cell < p->cells->cell_count; cell++) {
        fill_cell(p, p->u, p->law->variables, cell);
        fill_cell(p, p->fields, p->law->fields, cell);
        if (p->law->lacks[SENSOR])
            continue;
        /* The roughness goes with the square of the noise. */
        const double wanted = roughnesses[cell % COUNT(roughnesses)];
        const double factor = fmin(sqrt(wanted / reference_roughness(p, p->u, cell)), 1.5);
        damp_cell(p, p->u, p->law->variables, cell, factor);
        damp_cell(p, p->fields, p->law->fields, cell, factor);
    }
}

problem *problem_pose(problem options)
{
    const law_kind *law = options.law;
    problem *p = NEW(problem, 1);
    *p = options;
    p->dimension = p->cells->dimension;
    p->nodes_per_cell = power(p->degree + 1, p->dimension);
    p->node_count = p->cells->cell_count * p->nodes_per_cell;
    p->length = p->node_count * law->variables;
    const law_sizes sizes = {p->dimension, law->variables, law->fields,
                             law->variables + (law->lacks[PREPARE] ? law->fields : 1),
                             law->two_sided};
    for (int part = 0; part < PART_COUNT; part++)
        p->contexts[part] = (law_context){.scale = 1 + part / 256.0, .limit = 16, .sizes = sizes};
    reference_geometry(p);
    p->u = NEW(double, p->length);
    p->fields = NEW(double, (p->node_count * law->fields));
    problem_renew(p);
    return p;
}

/* ---- Discretisations ------------------------------------------------------------------------- */

static void create_parts(scheme *s, elstar_runtime *runtime)
{
    static const char *const names[PART_COUNT] = {
        "law_volume_flux", "law_surface_flux", "law_prepare", "law_boundary_flux",
        "law_source",      "law_wave_speed",   "law_sensor",  "law_positive"};
    const problem *p = s->problem;
    const law_sizes sizes = p->contexts[0].sizes;
    const char *source =
        test_format("#define LAW_SIZES {%d, %d, %d, %d, %d}\n%s", sizes.dimension, sizes.variables,
                    sizes.fields, sizes.values, sizes.two_sided, law_text);
    for (int part = 0; part < PART_COUNT; part++) {
        if (p->law->lacks[part])
            continue;
        assert_ok(elstar_qfunction_create(
            runtime,
            ELSTAR_OPTIONS(elstar_qfunction_options, .name = names[part], .source = source),
            &s->parts[part]));
        DEFER(elstar_qfunction_destroy, s->parts[part]);
        assert_ok(
            elstar_qfunction_set_context(s->parts[part], &p->contexts[part], sizeof(law_context)));
    }
}

scheme *scheme_describe(const problem *p, elstar_runtime *runtime)
{
    static const char *const positive_names[POSITIVE_COUNT] = {"thickness", "warmth"};
    const law_kind *law = p->law;
    scheme *s = NEW(scheme, 1);
    s->problem = p;
    create_parts(s, runtime);
    s->law = (elstar_law){.size = sizeof s->law,
                          .variables = law->variables,
                          .fields = law->fields,
                          .prepare = s->parts[PREPARE],
                          .prepared = law->lacks[PREPARE] ? 0 : p->contexts[0].sizes.values,
                          .volume_flux = s->parts[VOLUME_FLUX],
                          .surface_flux = s->parts[SURFACE_FLUX],
                          .two_sided = law->two_sided,
                          .boundary_flux = s->parts[BOUNDARY_FLUX],
                          .source = s->parts[SOURCE],
                          .wave_speed = s->parts[WAVE_SPEED],
                          .sensor = s->parts[SENSOR],
                          .positive = s->parts[POSITIVE],
                          .positive_count = law->lacks[POSITIVE] ? 0 : POSITIVE_COUNT,
                          .positive_names = law->lacks[POSITIVE] ? NULL : positive_names};
    if (law == &FULL_LAW) { /* in 2-D, the fields are a vector too */
        static const int vectors[2][2] = {{1, 3}, {0}};
        s->law.vector_count = p->dimension == 2 ? 2 : 1;
        s->law.vectors = vectors[p->dimension - 2];
    }
    s->options = (elstar_dg_options){.size = sizeof s->options,
                                     .law = &s->law,
                                     .degree = p->degree,
                                     .precision = p->precision,
                                     .boundary_count = p->cells->boundary_count,
                                     .boundaries = p->cells->boundaries,
                                     .map = lattice_bend,
                                     .data = (void *)p->cells};
    return s;
}

scheme *scheme_create(const problem *p, elstar_runtime *runtime, int batch_count)
{
    scheme *s = scheme_describe(p, runtime);
    s->options.batch_count = batch_count;
    assert_ok(elstar_dg_create(runtime, p->cells->mesh, &s->options, &s->dg));
    DEFER(elstar_dg_destroy, s->dg);
    s->info.size = sizeof s->info;
    assert_ok(elstar_dg_describe(s->dg, &s->info));
    s->u = data_of_nans(s->info.layout)->vector;
    if (p->law->fields > 0) {
        s->fields = data_of_nans(s->info.field_layout)->vector;
        assert_ok(elstar_dg_set_fields(s->dg, s->fields));
    }
    scheme_load(s);
    return s;
}

void scheme_load(const scheme *s)
{
    const problem *p = s->problem;
    assert_ok(elstar_vector_write(s->u, p->length, p->u));
    if (s->fields)
        assert_ok(elstar_vector_write(s->fields, p->node_count * p->law->fields, p->fields));
    for (int part = 0; part < PART_COUNT; part++)
        if (s->parts[part])
            assert_ok(elstar_qfunction_set_context(s->parts[part], &p->contexts[part],
                                                   sizeof(law_context)));
}

/* ---- Agreement ------------------------------------------------------------------------------- */

/* Derivatives magnify the rounding of single coordinates by the square of the degree. */
static double tolerance_for(const problem *p)
{
    const double growth = p->precision == ELSTAR_SINGLE ? p->degree * p->degree / 64.0 : 1;
    return tolerance_of(p->precision) * fmax(growth, 1);
}

void assert_rate(const scheme *s, double time, const double *expected)
{
    elstar_vector *rate = data_of_nans(s->info.layout)->vector;
    assert_ok(elstar_dg_apply(s->dg, time, s->u, rate));
    assert_vector(rate, expected, tolerance_for(s->problem));
}

void assert_rates_agree(const problem *p, elstar_runtime *runtime)
{
    const int batch_counts[] = {1, 2, 7, (int)p->cells->cell_count + 3};
    const double time = 0.375, *expected = reference_rate(p, p->u, time);
    for (int i = 0; i < COUNT(batch_counts); i++) {
        const scheme *s = scheme_create(p, runtime, batch_counts[i]);
        assert_rate(s, time, expected);
        assert_vector(s->u, p->u, 0);
    }
}

elstar_clock assert_advances(const scheme *s, const elstar_advance_options *options,
                             elstar_clock start)
{
    const problem *p = s->problem;
    elstar_clock clock = start, expected_clock = start;
    const double *expected = reference_advance(p, options, p->u, &expected_clock);
    scheme_load(s);
    assert_ok(elstar_dg_advance(s->dg, options, s->u, &clock));
    assert_int_equal(clock.steps, expected_clock.steps);
    assert_close(clock.time - start.time, expected_clock.time - start.time, tolerance_for(p));
    assert_vector(s->u, expected, tolerance_for(p));
    return clock;
}
