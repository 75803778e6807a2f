/* Wrong meshes, laws and arguments are refused with the reason, and spoil nothing. */
#include "dg/problem.h"

#define FIELD(...) ELSTAR_OPTIONS(elstar_dg_output_field, __VA_ARGS__)
#define assert_wrong(call, ...) assert_fails(call, ELSTAR_ERROR_ARGUMENT, __VA_ARGS__)

static problem *problem_of(const law_kind *law, int dimension)
{
    return PROBLEM(LATTICE(.dimension = dimension, .extent = {3, 2, 1},
                           .periodic = {law == &BARE_LAW, law == &BARE_LAW}),
                   *law, .degree = 3);
}

static scheme *described(int dimension)
{
    return scheme_describe(problem_of(&FULL_LAW, dimension), test_runtime("cpu"));
}

static elstar_status create_on(const scheme *s, elstar_mesh *mesh)
{
    elstar_dg *dg = NULL;
    const elstar_status status = elstar_dg_create(test_runtime("cpu"), mesh, &s->options, &dg);
    assert_true((status == ELSTAR_OK) == (dg != NULL));
    elstar_dg_destroy(dg);
    return status;
}

/* Makes the changes to a sound description `s`, and expects a message with these words. */
#define assert_refuses(changes, words)                                                             \
    do {                                                                                           \
        scheme *s = described(2);                                                                  \
        (changes);                                                                                 \
        assert_wrong(create_on(s, s->problem->cells->mesh), words);                                \
    } while (0)

static elstar_vector *plain_vector(int64_t length, elstar_precision precision)
{
    return data_random(plain_layout(test_runtime("cpu"), length, precision))->vector;
}

/* ---- Meshes ---------------------------------------------------------------------------------- */

static void rotational_periodicity_is_refused_unless_the_law_names_its_vectors(void **state)
{
    (void)state;
    scheme *s = described(3);
    s->law.vector_count = 0;
    s->options.map = NULL;
    s->options.boundary_count = 0;
    assert_fails(create_on(s, read_mesh(fixture("quarter.msh"), true)), ELSTAR_ERROR_MESH, "period",
                 "translation");
    assert_fails(create_on(s, refine(read_mesh(fixture("quarter.msh"), true), 1)),
                 ELSTAR_ERROR_MESH, "period");
    assert_ok(create_on(s, read_mesh(fixture("quarter.msh"), false)));
    s->law.only_scalars = true;
    assert_ok(create_on(s, read_mesh(fixture("quarter.msh"), true)));
}

static void other_shapes_and_surfaces_are_refused(void **state)
{
    (void)state;
    const scheme *s = described(2);
    assert_fails(create_on(s, read_mesh(fixture("mixed.msh"), true)), ELSTAR_ERROR_MESH, "prisms",
                 "hexahedra");
    assert_fails(create_on(s, BOX(.dimension = 2, .axes = 3, .cells = {1, 1})), ELSTAR_ERROR_MESH,
                 "surface");
}

/* Makes a sector of a ring, whose periodic sides are then no longer parallel. */
static void roll(void *data, double *x)
{
    (void)data;
    const double radius = 1 + x[0], angle = x[1];
    x[0] = radius * cos(angle);
    x[1] = radius * sin(angle);
}

static void a_map_that_turns_periodic_sides_is_refused(void **state)
{
    (void)state;
    scheme *s = described(2);
    s->options.boundary_count = 0;
    s->options.map = roll;
    s->law.vector_count = 0;
    assert_fails(create_on(s, BOX(.dimension = 2, .cells = {2, 3}, .periodic = {false, true})),
                 ELSTAR_ERROR_MESH, "period");
    assert_ok(create_on(s, BOX(.dimension = 2, .cells = {2, 3})));
}

static void widen(void *data, double *x)
{
    (void)data;
    x[0] *= 1 + x[1];
}

static void periodic_sides_of_different_sizes_are_refused(void **state)
{
    (void)state;
    scheme *s = described(2);
    s->options.boundary_count = 0;
    s->options.map = widen;
    assert_fails(create_on(s, BOX(.dimension = 2, .cells = {2, 3}, .periodic = {false, true})),
                 ELSTAR_ERROR_MESH, "differ in shape");
}

static void a_boundary_with_periodic_sides_is_refused(void **state)
{
    (void)state;
    scheme *s = described(2);
    s->options.map = NULL;
    assert_wrong(create_on(s, BOX(.dimension = 2, .cells = {2, 3}, .periodic = {false, true})),
                 "\"ymax\"", "periodic");
}

/* Moves the nodes inside the cell from (1, 1) to (2, 2) by `*data` along x. */
static void push_inside(void *data, double *x)
{
    if (fabs(x[0] - 1.5) < 0.4 && fabs(x[1] - 1.5) < 0.4)
        x[0] += *(const double *)data;
}

static void a_cell_that_the_map_folds_is_named(void **state)
{
    (void)state;
    for (int dimension = 2; dimension <= 3; dimension++) {
        elstar_mesh *mesh = BOX(.dimension = dimension, .cells = {4, 3, 1}, .upper = {4, 3, 1});
        scheme *s = described(dimension);
        double distance = 0.01;
        s->options.map = push_inside;
        s->options.data = &distance;
        s->options.batch_count = 3;
        assert_ok(create_on(s, mesh));
        distance = 0.6;
        assert_fails(create_on(s, mesh), ELSTAR_ERROR_MESH, "cell 5 ", "folded");
        distance = NAN;
        assert_fails(create_on(s, mesh), ELSTAR_ERROR_MESH, "cell 5 ");
    }
}

static void a_curve_is_refused(void **state)
{
    (void)state;
    scheme *s = described(2);
    s->options.map = NULL;
    s->options.boundary_count = 0;
    assert_fails(create_on(s, BOX(.dimension = 1, .axes = 2, .cells = {4})), ELSTAR_ERROR_MESH,
                 "curve");
}

/* ---- Creation -------------------------------------------------------------------------------- */

static void wrong_options_are_refused(void **state)
{
    (void)state;
    assert_refuses(s->options.size = 0, "size");
    assert_refuses(s->options.law = NULL, "law");
    assert_refuses(s->options.degree = 0, "degree");
    assert_refuses(s->options.degree = 16, "degree");
    assert_refuses(s->options.precision = (elstar_precision)2, "precision");
    assert_refuses(s->options.batch_count = -1, "batch");
    assert_refuses(s->options.boundary_count = -1, "boundar");
    assert_refuses(s->options.boundaries = NULL, "boundar");
    const char *const names[] = {"xmin", "ymin", "inlet", "ymax"}, *const gap[4] = {"xmin"};
    assert_refuses(s->options.boundaries = names, "inlet");
    assert_refuses(s->options.boundaries = gap, "boundar");

    const scheme *s = described(2);
    elstar_mesh *mesh = s->problem->cells->mesh;
    elstar_dg *dg = NULL;
    assert_wrong(elstar_dg_create(NULL, mesh, &s->options, &dg), "runtime");
    assert_wrong(elstar_dg_create(test_runtime("cpu"), NULL, &s->options, &dg), "mesh");
    assert_wrong(elstar_dg_create(test_runtime("cpu"), mesh, NULL, &dg), "options");
    assert_wrong(elstar_dg_create(test_runtime("cpu"), mesh, &s->options, NULL), "dg");
    elstar_dg_destroy(NULL);
}

static elstar_qfunction *qfunction_of(elstar_runtime *runtime,
                                      const elstar_qfunction_options *options)
{
    elstar_qfunction *qfunction = NULL;
    assert_ok(elstar_qfunction_create(runtime, options, &qfunction));
    DEFER(elstar_qfunction_destroy, qfunction);
    return qfunction;
}

static void wrong_laws_are_refused(void **state)
{
    (void)state;
    assert_refuses(s->law.size = 0, "size");
    assert_refuses(s->law.variables = 0, "variables");
    assert_refuses(s->law.variables = ELSTAR_MAX_VARIABLES + 1, "variables");
    assert_refuses(s->law.fields = -1, "fields");
    assert_refuses(s->law.fields = ELSTAR_MAX_VARIABLES + 1, "fields");
    assert_refuses(s->law.prepared = 0, "prepare");
    assert_refuses(s->law.prepared = ELSTAR_MAX_VARIABLES + 1, "prepare");
    assert_refuses(s->law.positive_count = 0, "positive");
    assert_refuses(s->law.positive_count = ELSTAR_MAX_VARIABLES + 1, "positive");
    assert_refuses(s->law.vector_count = -1, "vector_count");
    assert_refuses(s->law.vector_count = 3, "vector_count");
    assert_refuses(s->law.vectors = NULL, "vectors");
    assert_refuses(s->law.only_scalars = true, "only_scalars");
    static const int misplaced[][2] = {{-1, 3}, {0, 1}, {0, 2}, {0, 4}, {3, 0}};
    for (int i = 0; i < COUNT(misplaced); i++)
        assert_refuses(s->law.vectors = misplaced[i], "vectors[");
    assert_refuses(s->law.volume_flux = NULL, "volume");
    assert_refuses(s->law.boundary_flux = NULL, "boundary");

    elstar_qfunction *compiled_in = qfunction_of(
        test_runtime("cpu"),
        ELSTAR_OPTIONS(elstar_qfunction_options, .name = "law_source", .function = law_source));
    assert_refuses(s->law.source = compiled_in, "source");
    const scheme *foreign = scheme_describe(problem_of(&FULL_LAW, 2), test_new_runtime(NULL));
    assert_refuses(s->law.sensor = foreign->law.sensor, "runtime");
}

static void a_mistake_in_a_source_is_reported_with_its_line(void **state)
{
    (void)state;
    elstar_runtime *runtime = test_runtime("cpu");
    scheme *s = scheme_describe(problem_of(&BARE_LAW, 2), runtime);
    s->law.source = qfunction_of(
        runtime,
        ELSTAR_OPTIONS(elstar_qfunction_options, .name = "heat", .source_name = "heat.h",
                       .source_line = 40,
                       .source = "ELSTAR_QFUNCTION(heat)(void *context, int n,\n"
                                 "const elstar_scalar *const *in, elstar_scalar *const *out)\n"
                                 "{ return undeclared; }\n"));
    elstar_status status = elstar_dg_create(runtime, s->problem->cells->mesh, &s->options, &s->dg);
    DEFER(elstar_dg_destroy, s->dg);
    if (status == ELSTAR_OK)
        status = elstar_dg_apply(s->dg, 0, plain_vector(s->problem->length, ELSTAR_DOUBLE),
                                 plain_vector(s->problem->length, ELSTAR_DOUBLE));
    assert_fails(status, ELSTAR_ERROR_COMPILE, "heat.h:42", "undeclared");
}

/* ---- Use ------------------------------------------------------------------------------------- */

static void wrong_vectors_are_refused(void **state)
{
    (void)state;
    const problem *p = problem_of(&FULL_LAW, 2);
    const scheme *s = scheme_create(p, test_runtime("cpu"), 2);
    const char *path = test_format("%s/run.file", test_directory());
    elstar_vector *rate = data_of_nans(s->info.layout)->vector;
    elstar_vector *const wrong[] = {
        NULL, plain_vector(p->length + 1, ELSTAR_DOUBLE), s->fields,
        data_random(plain_layout(test_new_runtime(NULL), p->length, ELSTAR_DOUBLE))->vector};
    elstar_clock clock = CLOCK(.time = 0);
    for (int i = 0; i < COUNT(wrong); i++) {
        assert_wrong(elstar_dg_apply(s->dg, 0, wrong[i], rate), "");
        assert_wrong(elstar_dg_apply(s->dg, 0, s->u, wrong[i]), "");
        assert_wrong(elstar_dg_advance(s->dg, ADVANCE(.final_time = 1), wrong[i], &clock), "");
    }
    assert_ok(elstar_dg_write_checkpoint(s->dg, path, NULL, s->u, &clock));
    for (int i = 0; i < 2; i++) {
        assert_wrong(elstar_dg_write_checkpoint(s->dg, path, NULL, wrong[i], &clock), "");
        assert_wrong(elstar_dg_read_checkpoint(s->dg, path, NULL, wrong[i], &clock), "");
    }
    assert_wrong(elstar_dg_apply(s->dg, 0, s->u, s->u), "");
    assert_wrong(elstar_dg_apply(NULL, 0, s->u, rate), "dg");
    assert_wrong(elstar_dg_set_fields(s->dg, s->u), "fields");
    assert_wrong(elstar_dg_describe(s->dg, &(elstar_dg_info){0}), "size");
    assert_rate(s, 0, reference_rate(p, p->u, 0));
}

static void vectors_of_the_other_precision_are_converted(void **state)
{
    (void)state;
    const problem *p = problem_of(&FULL_LAW, 2);
    const scheme *s = scheme_create(p, test_runtime("cpu"), 2);
    elstar_vector *u = plain_vector(p->length, ELSTAR_SINGLE);
    elstar_vector *rate = plain_vector(p->length, ELSTAR_SINGLE);
    assert_ok(elstar_vector_write(u, p->length, p->u));
    assert_ok(elstar_dg_apply(s->dg, 0, u, rate));
    assert_vector(rate, reference_rate(p, vector_values(u), 0), 1e-7);
    const elstar_advance_options *steps = ADVANCE(.final_time = 1, .max_steps = 3);
    assert_ok(elstar_dg_advance(s->dg, steps, u, &CLOCK(.time = 0)));
    assert_ok(elstar_dg_advance(s->dg, steps, s->u, &CLOCK(.time = 0)));
    assert_vector(u, vector_values(s->u), 1e-6);
}

static void fields_are_needed_if_and_only_if_the_law_has_some(void **state)
{
    (void)state;
    scheme *s = described(2);
    const int64_t length = s->problem->length;
    assert_ok(elstar_dg_create(test_runtime("cpu"), s->problem->cells->mesh, &s->options, &s->dg));
    DEFER(elstar_dg_destroy, s->dg);
    elstar_vector *u = plain_vector(length, ELSTAR_DOUBLE);
    assert_wrong(elstar_dg_apply(s->dg, 0, u, plain_vector(length, ELSTAR_DOUBLE)), "fields");
    assert_wrong(elstar_dg_advance(s->dg, ADVANCE(.final_time = 1), u, &CLOCK(.time = 0)),
                 "fields");

    const scheme *bare = scheme_create(problem_of(&BARE_LAW, 2), test_runtime("cpu"), 1);
    assert_null(bare->info.field_layout);
    assert_wrong(elstar_dg_set_fields(bare->dg, bare->u), "fields");
}

static elstar_status advance(const scheme *s, const elstar_advance_options *options)
{
    return elstar_dg_advance(s->dg, options, s->u, &CLOCK(.time = 0));
}

static void wrong_steps_are_refused(void **state)
{
    (void)state;
    const problem *p = problem_of(&FULL_LAW, 2);
    const scheme *s = scheme_create(p, test_runtime("cpu"), 2);
    const double wrong[] = {-1, NAN, INFINITY};
    for (int i = 0; i < COUNT(wrong); i++) {
        assert_wrong(advance(s, ADVANCE(.final_time = wrong[i])), "final");
        assert_wrong(advance(s, ADVANCE(.final_time = 1, .cfl = wrong[i])), "");
        assert_wrong(advance(s, ADVANCE(.final_time = 1, .step = wrong[i])), "step");
        assert_wrong(advance(s, ADVANCE(.final_time = 1, .floor = wrong[i])), "floor");
    }
    assert_wrong(advance(s, ADVANCE(.final_time = 1, .max_steps = -1)), "step");
    assert_wrong(advance(s, NULL), "options");
    assert_wrong(advance(s, &(elstar_advance_options){.final_time = 1}), "size");
    assert_wrong(elstar_dg_advance(s->dg, ADVANCE(.final_time = 1), s->u, NULL), "clock");
    assert_wrong(elstar_dg_advance(s->dg, ADVANCE(.final_time = 1), s->u, &(elstar_clock){0}),
                 "size");
    assert_wrong(elstar_dg_advance(s->dg, ADVANCE(.final_time = 1), s->u, &CLOCK(.time = NAN)),
                 "time");
    assert_vector(s->u, p->u, 0);

    const scheme *bare = scheme_create(problem_of(&BARE_LAW, 2), test_runtime("cpu"), 1);
    assert_wrong(advance(bare, ADVANCE(.final_time = 1)), "wave");
    assert_wrong(advance(bare, ADVANCE(.final_time = 1, .step = 0.5, .floor = 0.1)), "positive");
}

/* The time would never arrive. */
static void a_step_below_the_clocks_resolution_is_no_endless_loop(void **state)
{
    (void)state;
    const scheme *s = scheme_create(problem_of(&BARE_LAW, 2), test_runtime("cpu"), 1);
    assert_int_not_equal(
        elstar_dg_advance(s->dg, ADVANCE(.final_time = 2, .step = 1e-20, .max_steps = 100), s->u,
                          &CLOCK(.time = 1)),
        ELSTAR_OK);
}

static void wrong_output_is_refused(void **state)
{
    (void)state;
    const scheme *s = scheme_create(problem_of(&FULL_LAW, 2), test_runtime("cpu"), 2);
    const char *path = test_format("%s/run.file", test_directory());
    const elstar_dg_output_field *const wrong[] = {
        NULL,
        &(elstar_dg_output_field){.name = "u", .vector = s->u},
        FIELD(.vector = s->u),
        FIELD(.name = "u"),
        FIELD(.name = "u", .vector = s->u, .first_component = -1),
        FIELD(.name = "u", .vector = s->u, .first_component = 3),
        FIELD(.name = "u", .vector = s->u, .components = -1),
        FIELD(.name = "u", .vector = s->u, .first_component = 1, .components = 3),
        FIELD(.name = "u", .vector = s->u, .first_component = INT32_MAX, .components = INT32_MAX)};
    for (int i = 0; i < COUNT(wrong); i++)
        assert_wrong(elstar_dg_write_vtu(s->dg, path, 1, &wrong[i]), "");
    assert_wrong(elstar_dg_write_vtu(s->dg, path, -1, wrong), "");
    assert_wrong(elstar_dg_write_vtu(s->dg, path, 1, NULL), "");
    assert_wrong(elstar_dg_write_vtu(s->dg, NULL, 0, NULL), "path");
    assert_wrong(elstar_dg_write_checkpoint(s->dg, NULL, NULL, s->u, &CLOCK(.time = 0)), "path");
    assert_wrong(elstar_dg_write_checkpoint(s->dg, path, NULL, s->u, NULL), "clock");
    assert_ok(elstar_dg_write_vtu(s->dg, path, 0, NULL));
    assert_wrong(elstar_dg_read_checkpoint(s->dg, NULL, NULL, s->u, &CLOCK(.time = 0)), "path");
    assert_wrong(elstar_dg_read_checkpoint(s->dg, path, NULL, s->u, NULL), "clock");
}

int main(void)
{
    TEST(other_shapes_and_surfaces_are_refused);
    TEST(rotational_periodicity_is_refused_unless_the_law_names_its_vectors);
    TEST(a_map_that_turns_periodic_sides_is_refused);
    TEST(periodic_sides_of_different_sizes_are_refused);
    TEST(a_boundary_with_periodic_sides_is_refused);
    TEST(a_cell_that_the_map_folds_is_named);
    TEST(a_curve_is_refused);
    TEST(wrong_options_are_refused);
    TEST(wrong_laws_are_refused);
    TEST(a_mistake_in_a_source_is_reported_with_its_line);
    TEST(wrong_vectors_are_refused);
    TEST(vectors_of_the_other_precision_are_converted);
    TEST(fields_are_needed_if_and_only_if_the_law_has_some);
    TEST(wrong_steps_are_refused);
    TEST(a_step_below_the_clocks_resolution_is_no_endless_loop);
    TEST(wrong_output_is_refused);
    return test_run();
}
