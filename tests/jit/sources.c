/* Where a qfunction's source may come from, and what happens when it is wrong or fails. */
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "support/model.h"

#define SIGNATURE(name)                                                                            \
    "ELSTAR_QFUNCTION(" name ")(void *context, int n, const elstar_scalar *const *in, "            \
    "elstar_scalar *const *out)\n"

/* It fails on zeros too, so it would notice lanes that are only padding. */
static const char guarded_source[] = SIGNATURE("guarded_logarithm") //
    "{\n"
    "    for (int i = 0; i < n; i++) {\n"
    "        if (!(in[0][i] > 0))\n"
    "            return 7;\n"
    "        out[0][i] = log(in[0][i]);\n"
    "    }\n"
    "    return 0;\n"
    "}\n";

/* y = f(x) at three nodes of each segment, with x in [1, 3). The points are the nodes. */
typedef struct pointwise {
    const gather *points;
    elstar_field active;
    elstar_qfunction *qfunction;
    elstar_operator *op;
    const data *x, *y;
} pointwise;

static elstar_operator *operator_from(const pointwise *p, elstar_field input, elstar_field output)
{
    elstar_operator *op = NULL;
    input.size = output.size = sizeof input;
    assert_ok(elstar_operator_create(p->qfunction, &op));
    DEFER(elstar_operator_destroy, op);
    assert_ok(elstar_operator_add_input(op, &input));
    assert_ok(elstar_operator_add_output(op, &output));
    assert_ok(elstar_operator_set_graph(op, p->points->elements->graph));
    return op;
}

static pointwise pointwise_create(const setting *where, elstar_qfunction_options options)
{
    setting line = *where;
    line.dimension = 1;
    const grid *cells = setting_grid(&line, 3);
    const shape *basis =
        shape_create(cells, (shape){.nodes = 3, .points = 3, .quadrature = ELSTAR_GAUSS_LOBATTO});
    pointwise p = {.points = gather_strided(cells, 3, 1, NULL)};
    options.size = sizeof options;
    assert_ok(elstar_qfunction_create(cells->runtime, &options, &p.qfunction));
    DEFER(elstar_qfunction_destroy, p.qfunction);
    p.active = (elstar_field){
        .mode = ELSTAR_VALUE, .restriction = p.points->restriction, .basis = basis->basis};
    p.op = operator_from(&p, p.active, p.active);
    p.x = data_random(p.points->layout);
    p.y = data_of_nans(p.points->layout);
    for (int64_t i = 0; i < p.x->length; i++)
        p.x->values[i] += 2;
    assert_ok(elstar_vector_write(p.x->vector, p.x->length, p.x->values));
    return p;
}

static void assert_computes(const pointwise *p, double (*function)(double))
{
    double *expected = NEW(double, p->x->length);
    for (int64_t i = 0; i < p->x->length; i++)
        expected[i] = function(p->x->values[i]);
    elstar_graph graph = ELSTAR_GRAPH_DEFAULT;
    assert_ok(elstar_operator_prepare(p->op, &graph, NULL));
    assert_int_equal(graph, p->points->elements->graph);
    assert_ok(elstar_operator_apply(p->op, p->x->vector, p->y->vector));
    assert_vector(p->y->vector, expected, tolerance_of(p->points->elements->precision));
}

static const char *write_text(const char *directory, const char *name, const char *text)
{
    const char *path = test_format("%s/%s", directory, name);
    test_write_file(path, text, strlen(text));
    return path;
}

static double blend(double x)
{
    return sqrt(x) + sin(x) * exp(-x) + pow(x, 1.5) + fmax(x, 2) + fabs(x - 2);
}

static void a_source_may_use_the_listed_headers_and_its_own_functions(void **state)
{
    static const char source[] =
        "#include <float.h>\n#include <math.h>\n#include <stdbool.h>\n#include <stddef.h>\n"
        "#include <stdint.h>\n#include <elstar/qfunction.h>\n"
        "static elstar_scalar blend(elstar_scalar x)\n"
        "{\n"
        "    const bool sound = x > DBL_EPSILON && x < INT32_MAX && isfinite(x);\n"
        "    return sound ? sqrt(x) + sin(x) * exp(-x) + pow(x, 1.5) + fmax(x, 2) + fabs(x - 2)\n"
        "                 : NAN;\n"
        "}\n" SIGNATURE("physics") //
        "{\n"
        "    for (int32_t i = 0; i < n; i++)\n"
        "        out[0][(size_t)i] = blend(in[0][i]);\n"
        "    return 0;\n"
        "}";
    setting where = *(setting *)*state;
    for (where.precision = ELSTAR_DOUBLE; where.precision <= ELSTAR_SINGLE; where.precision++) {
        const pointwise p = pointwise_create(
            &where, (elstar_qfunction_options){.name = "physics", .source = source});
        assert_computes(&p, blend);
    }
}

static void a_file_is_read_at_once_with_what_it_includes(void **state)
{
    test_runtime(((setting *)*state)->devices);
    const char *directory = test_directory();
    assert_int_equal(mkdir(test_format("%s/laws", directory), 0700), 0);
    const char *path = write_text(directory, "physics.h",
                                  "#include \"laws/law.h\"\n" SIGNATURE("physics") //
                                  "{\n"
                                  "    for (int i = 0; i < n; i++)\n"
                                  "        out[0][i] = LAW(in[0][i]);\n"
                                  "    return 0;\n"
                                  "}\n");
    const elstar_qfunction_options options = {.name = "physics", .path = path};
    write_text(directory, "laws/law.h", "#include \"choice.h\"\n");
    write_text(directory, "laws/choice.h", "#define LAW sqrt\n");
    const pointwise first = pointwise_create(*state, options);
    write_text(directory, "laws/choice.h", "#define LAW exp\n");
    const pointwise second = pointwise_create(*state, options);
    assert_int_equal(remove(path), 0);
    assert_computes(&first, sqrt);
    assert_computes(&second, exp);
}

static void a_changed_header_in_the_compilers_folders_makes_a_new_kernel(void **state)
{
    static const char source[] = "#include <law.h>\n" SIGNATURE("physics") //
        "{\n"
        "    for (int i = 0; i < n; i++)\n"
        "        out[0][i] = LAW(in[0][i]);\n"
        "    return 0;\n"
        "}\n";
    const setting where = {.devices = *state, .graph = ELSTAR_GRAPH_STAGED};
    const elstar_qfunction_options options = {.name = "physics", .source = source};
    const char *first = test_directory(), *second = test_directory();
    test_setenv("CPATH", test_format("%s:%s", first, second));
    write_text(second, "law.h", "#define LAW sqrt\n");
    pointwise p = pointwise_create(&where, options);
    assert_computes(&p, sqrt);
    write_text(second, "law.h", "#define LAW exp\n");
    p = pointwise_create(&where, options);
    assert_computes(&p, exp);
    write_text(first, "law.h", "#define LAW log\n");
    p = pointwise_create(&where, options);
    assert_computes(&p, log);
}

static void recomputed_qfunctions_may_share_a_name(void **state)
{
    static const char body[] = SIGNATURE("physics") //
        "{\n"
        "    for (int i = 0; i < n; i++)\n"
        "        out[0][i] = LAW(in[0][i]);\n"
        "    return 0;\n"
        "}\n";
    for (int guarded = 0; guarded <= 1; guarded++) {
        const char *header =
            guarded ? test_format("#ifndef LAW_H\n#define LAW_H\n%s#endif\n", body) : body;
        const char *inner = test_format("#define LAW sqrt\n%s", header);
        const char *outer = test_format("#define LAW exp\n%s", header);
        pointwise p = pointwise_create(
            *state, (elstar_qfunction_options){.name = "physics", .source = inner});
        elstar_field input = p.active;
        input.vector = p.x->vector;
        elstar_operator *setup = operator_from(&p, input, (elstar_field){.components = 1});
        assert_ok(elstar_qfunction_create(
            p.points->elements->runtime,
            ELSTAR_OPTIONS(elstar_qfunction_options, .name = "physics", .source = outer),
            &p.qfunction));
        DEFER(elstar_qfunction_destroy, p.qfunction);
        p.op = operator_from(&p, (elstar_field){.derived = setup, .recomputed = true}, p.active);

        assert_ok(elstar_operator_apply(p.op, NULL, p.y->vector));
        for (int64_t i = 0; i < p.y->length; i++)
            p.y->values[i] = exp(sqrt(p.x->values[i]));
        assert_vector(p.y->vector, p.y->values, 1e-12);
    }
}

static const char broken_source[] = SIGNATURE("physics") //
    "{\n"
    "    out[0][0] = undeclared_viscosity;\n"
    "    return 0;\n"
    "}\n";

/* C compilers print "file:line", and NVRTC "file(line)". */
static void assert_blames(const pointwise *p, const char *file, int line)
{
    assert_fails(elstar_operator_apply(p->op, p->x->vector, p->y->vector), ELSTAR_ERROR_COMPILE,
                 "undeclared_viscosity");
    const char *message = elstar_error_message();
    if (!strstr(message, test_format("%s(%d)", file, line)))
        assert_contains(message, test_format("%s:%d:", file, line));
}

static void a_compile_error_names_the_users_line(void **state)
{
    const pointwise p = pointwise_create(*state, (elstar_qfunction_options){.name = "physics",
                                                                            .source = broken_source,
                                                                            .source_name = "flow.c",
                                                                            .source_line = 40});
    assert_blames(&p, "flow.c", 42);
    assert_fails(elstar_operator_prepare(p.op, NULL, NULL), ELSTAR_ERROR_COMPILE);
}

static void a_compile_error_names_the_included_file_or_the_line_after_it(void **state)
{
    const char *directory = test_directory();
    write_text(directory, "inner.h", broken_source);
    write_text(directory, "sound.h", "\n\n\n\n\n");
    const char *path = write_text(directory, "outer.h", "\n#include \"inner.h\"\n");
    pointwise p =
        pointwise_create(*state, (elstar_qfunction_options){.name = "physics", .path = path});
    assert_blames(&p, "inner.h", 3);
    write_text(directory, "outer.h", test_format("#include \"sound.h\"\n%s", broken_source));
    p = pointwise_create(*state, (elstar_qfunction_options){.name = "physics", .path = path});
    assert_blames(&p, "outer.h", 4);
}

static void a_name_that_the_source_lacks_is_a_compile_error(void **state)
{
    const pointwise p = pointwise_create(
        *state, (elstar_qfunction_options){.name = "misspelt", .source = guarded_source});
    assert_fails(elstar_operator_prepare(p.op, NULL, NULL), ELSTAR_ERROR_COMPILE, "misspelt");
}

static pointwise guarded_create(const setting *where)
{
    return pointwise_create(
        where, (elstar_qfunction_options){.name = "guarded_logarithm", .source = guarded_source});
}

static elstar_vector *with_one_negative(const pointwise *p)
{
    const data *bad = data_random(p->points->layout);
    memcpy(bad->values, p->x->values, (size_t)bad->length * sizeof(double));
    bad->values[bad->length / 2] = -1;
    assert_ok(elstar_vector_write(bad->vector, bad->length, bad->values));
    return bad->vector;
}

static void a_failure_spoils_only_the_results_that_depend_on_it(void **state)
{
    const pointwise p = guarded_create(*state);
    elstar_runtime *runtime = p.points->elements->runtime;
    elstar_vector *bad = with_one_negative(&p), *spoiled = data_random(p.points->layout)->vector;
    elstar_vector *later = data_random(p.points->layout)->vector;
    elstar_vector *converted =
        data_random(plain_layout(runtime, p.x->length, ELSTAR_DOUBLE))->vector;
    double *values = NEW(double, p.x->length);
    assert_ok(elstar_operator_apply(p.op, bad, spoiled));
    assert_ok(elstar_vector_axpby(1, spoiled, 1, later));
    assert_ok(elstar_vector_copy(later, converted));
    assert_computes(&p, log);
    assert_ok(elstar_vector_wait(bad));
    assert_ok(elstar_runtime_wait(runtime));

    assert_fails(elstar_vector_read(spoiled, p.x->length, values), ELSTAR_ERROR_QFUNCTION,
                 "guarded_logarithm", "7");
    assert_fails(elstar_vector_wait(spoiled), ELSTAR_ERROR_QFUNCTION);
    assert_fails(elstar_vector_wait(later), ELSTAR_ERROR_QFUNCTION, "guarded_logarithm");
    assert_fails(elstar_vector_wait(converted), ELSTAR_ERROR_QFUNCTION);
    assert_fails(elstar_vector_dot(p.x->vector, later, values), ELSTAR_ERROR_QFUNCTION);
    assert_fails(elstar_vector_norm(spoiled, ELSTAR_NORM_MAX, values), ELSTAR_ERROR_QFUNCTION);
}

static void overwriting_a_spoiled_vector_mends_it_and_adding_does_not(void **state)
{
    const pointwise p = guarded_create(*state);
    elstar_vector *bad = with_one_negative(&p), *y = p.y->vector;
    assert_ok(elstar_operator_apply(p.op, bad, y));
    assert_ok(elstar_operator_apply_add(p.op, p.x->vector, y));
    assert_fails(elstar_vector_wait(y), ELSTAR_ERROR_QFUNCTION);
    assert_computes(&p, log);

    assert_ok(elstar_operator_apply(p.op, bad, y));
    assert_ok(elstar_vector_fill(y, 1));
    assert_ok(elstar_vector_wait(y));
    assert_ok(elstar_operator_apply(p.op, bad, y));
    assert_ok(elstar_vector_write(y, p.x->length, p.x->values));
    assert_vector(y, p.x->values, 0);
}

static void a_failure_reaches_borrowers_and_solvers(void **state)
{
    const pointwise p = guarded_create(*state);
    elstar_vector *bad = with_one_negative(&p), *borrowed = NULL;
    assert_ok(elstar_vector_borrow(p.points->layout, NEW(double, p.x->length), &borrowed));
    assert_ok(elstar_operator_apply(p.op, bad, borrowed));
    assert_fails(elstar_vector_give_back(borrowed), ELSTAR_ERROR_QFUNCTION);
    assert_fails(
        elstar_cg_solve(ELSTAR_OPTIONS(elstar_cg_options, .op = p.op), p.x->vector, bad, NULL),
        ELSTAR_ERROR_QFUNCTION, "guarded_logarithm");
}

static void a_failure_of_a_setup_operator_lasts_until_its_input_is_mended(void **state)
{
    for (int recomputed = 0; recomputed <= 1; recomputed++) {
        const pointwise p = guarded_create(*state);
        elstar_vector *input = with_one_negative(&p);
        elstar_operator *setup =
            operator_from(&p, (elstar_field){.restriction = p.points->restriction, .vector = input},
                          (elstar_field){.components = 1});
        /* The outer function only scales, so any failure is the set-up operator's. */
        const model stand_in = {.op = setup, .context.fields.output_sizes = {1}};
        const grid *cells = p.points->elements;
        const model *op = model_create(
            cells, FIELDS({.derived = &stand_in, .recomputed = recomputed}),
            FIELDS({.mode = ELSTAR_VALUE, .gather = p.points, .shape = shape_gauss(cells, 3, 3)}));
        for (int repeat = 0; repeat < 2; repeat++) {
            assert_ok(elstar_operator_apply(op->op, NULL, p.y->vector));
            assert_fails(elstar_vector_wait(p.y->vector), ELSTAR_ERROR_QFUNCTION,
                         "qfunction guarded_logarithm returned 7");
        }
        assert_ok(elstar_vector_fill(input, 1));
        assert_ok(elstar_operator_apply(op->op, NULL, p.y->vector));
        assert_vector(p.y->vector, NEW(double, p.y->length), 0);
    }
}

/* Each multiplies by context[0]. It fails if that is negative, and writes it to the entry that
 * context[1] names, unless that is 0. */
static const char scaling_source[] =
    "#define BODY { double *numbers = (double *)context; \\\n"
    "    for (int i = 0; i < n; i++) out[0][i] = numbers[0] * in[0][i]; \\\n"
    "    if (numbers[1] != 0) numbers[(int)numbers[1]] = numbers[0]; \\\n"
    "    return numbers[0] < 0 ? (int)-numbers[0] : 0; }\n" //
    SIGNATURE("setup_mass") "BODY\n" SIGNATURE("mass") "BODY\n";

typedef struct scaling {
    pointwise outer;
    elstar_qfunction *setup;
} scaling;

static scaling scaling_create(const setting *where)
{
    pointwise p = pointwise_create(
        where, (elstar_qfunction_options){.name = "setup_mass", .source = scaling_source});
    elstar_qfunction *setup = p.qfunction;
    elstar_field input = p.active;
    input.vector = p.x->vector;
    const elstar_field derived = {
        .derived = operator_from(&p, input, (elstar_field){.components = 1}), .recomputed = true};
    assert_ok(elstar_qfunction_create(
        p.points->elements->runtime,
        ELSTAR_OPTIONS(elstar_qfunction_options, .name = "mass", .source = scaling_source),
        &p.qfunction));
    DEFER(elstar_qfunction_destroy, p.qfunction);
    p.op = operator_from(&p, derived, p.active);
    return (scaling){p, setup};
}

static void set_scaling(elstar_qfunction *qfunction, double factor, int written, int length)
{
    double *numbers = NEW(double, length);
    numbers[0] = factor;
    numbers[1] = written;
    assert_ok(elstar_qfunction_set_context(qfunction, numbers, (size_t)length * sizeof *numbers));
}

static elstar_status apply_scaling(const scaling *both)
{
    assert_ok(elstar_operator_apply(both->outer.op, NULL, both->outer.y->vector));
    return elstar_vector_wait(both->outer.y->vector);
}

static void only_the_qfunction_that_failed_first_is_blamed(void **state)
{
    const scaling both = scaling_create(*state);
    set_scaling(both.setup, 1, 0, 2);
    set_scaling(both.outer.qfunction, -3, 0, 2);
    assert_fails(apply_scaling(&both), ELSTAR_ERROR_QFUNCTION, "qfunction mass returned 3");
    assert_null(strstr(elstar_error_message(), "setup_mass"));
    set_scaling(both.setup, -5, 0, 2);
    assert_fails(apply_scaling(&both), ELSTAR_ERROR_QFUNCTION, "qfunction setup_mass returned 5");
}

/* A GPU checks small and large contexts in different ways. */
static void a_write_to_a_context_is_an_error_until_it_is_set_again(void **state)
{
    const scaling both = scaling_create(*state);
    const pointwise *p = &both.outer;
    for (int64_t i = 0; i < p->y->length; i++)
        p->y->values[i] = 6 * p->x->values[i];
    for (int length = 3; length <= 3000; length *= 10) {
        set_scaling(both.setup, 2, 0, length);
        set_scaling(p->qfunction, 3, length - 1, length);
        for (int repeat = 0; repeat < 2; repeat++)
            assert_fails(apply_scaling(&both), ELSTAR_ERROR_QFUNCTION,
                         "qfunction mass wrote to its context");
        set_scaling(p->qfunction, 3, 0, length);
        assert_ok(apply_scaling(&both));
        assert_vector(p->y->vector, p->y->values, 1e-14);
        set_scaling(both.setup, 2, 2, length);
        assert_fails(apply_scaling(&both), ELSTAR_ERROR_QFUNCTION, "setup_mass wrote");
    }
}

static int marks_its_context(void *context, int n, const double *const *in, double *const *out)
{
    memcpy(out[0], in[0], (size_t)n * sizeof(double));
    __atomic_store_n((char *)context + 2, 1, __ATOMIC_RELAXED);
    return 0;
}

static void a_compiled_in_function_may_not_write_its_context_either(void **state)
{
    const pointwise p = pointwise_create(
        &(setting){.devices = *state},
        (elstar_qfunction_options){.name = "marks_its_context", .function = marks_its_context});
    assert_ok(elstar_qfunction_set_context(p.qfunction, "ab", 3));
    assert_ok(elstar_operator_apply(p.op, p.x->vector, p.y->vector));
    assert_fails(elstar_vector_wait(p.y->vector), ELSTAR_ERROR_QFUNCTION,
                 "marks_its_context wrote");
}

static int always_fails(void *context, int n, const double *const *in, double *const *out)
{
    (void)context, (void)n, (void)in, (void)out;
    return 42;
}

static void a_compiled_in_function_can_fail_too(void **state)
{
    const pointwise p = pointwise_create(
        &(setting){.devices = *state},
        (elstar_qfunction_options){.name = "always_fails", .function = always_fails});
    assert_ok(elstar_operator_apply(p.op, p.x->vector, p.y->vector));
    assert_fails(elstar_vector_wait(p.y->vector), ELSTAR_ERROR_QFUNCTION, "always_fails", "42");
}

#define CREATE_QFUNCTION(...)                                                                      \
    elstar_qfunction_create(runtime, ELSTAR_OPTIONS(elstar_qfunction_options, __VA_ARGS__), &made)

static void a_qfunction_without_a_name_or_a_body_is_refused(void **state)
{
    (void)state;
    elstar_runtime *runtime = test_runtime("cpu");
    elstar_qfunction *made = NULL;
    const char *directory = test_directory();
    const char *path = write_text(directory, "physics.h", guarded_source);
    assert_fails(CREATE_QFUNCTION(.name = "f"), ELSTAR_ERROR_ARGUMENT);
    assert_fails(CREATE_QFUNCTION(.source = guarded_source), ELSTAR_ERROR_ARGUMENT, "name");
    assert_fails(CREATE_QFUNCTION(.name = "f(); g", .source = guarded_source),
                 ELSTAR_ERROR_ARGUMENT);
    assert_fails(CREATE_QFUNCTION(.name = "f", .source = guarded_source, .path = path),
                 ELSTAR_ERROR_ARGUMENT);
    assert_fails(CREATE_QFUNCTION(.name = "f", .path = test_format("%s/absent.h", directory)),
                 ELSTAR_ERROR_FILE, "absent.h");
    assert_null(made);
}

int main(void)
{
    TEST_ON_GRAPHS(a_source_may_use_the_listed_headers_and_its_own_functions);
    TEST_ON_GRAPHS(a_file_is_read_at_once_with_what_it_includes);
    TEST_ON_DEVICES(a_changed_header_in_the_compilers_folders_makes_a_new_kernel);
    TEST_ON_GRAPHS(recomputed_qfunctions_may_share_a_name);
    TEST_ON_GRAPHS(a_compile_error_names_the_users_line);
    TEST_ON_GRAPHS(a_compile_error_names_the_included_file_or_the_line_after_it);
    TEST_ON_GRAPHS(a_name_that_the_source_lacks_is_a_compile_error);
    TEST_ON_GRAPHS(a_failure_spoils_only_the_results_that_depend_on_it);
    TEST_ON_GRAPHS(overwriting_a_spoiled_vector_mends_it_and_adding_does_not);
    TEST_ON_GRAPHS(a_failure_reaches_borrowers_and_solvers);
    TEST_ON_GRAPHS(a_failure_of_a_setup_operator_lasts_until_its_input_is_mended);
    TEST_ON_GRAPHS(only_the_qfunction_that_failed_first_is_blamed);
    TEST_ON_GRAPHS(a_write_to_a_context_is_an_error_until_it_is_set_again);
    TEST_ON_DEVICES(a_compiled_in_function_may_not_write_its_context_either);
    TEST_ON_DEVICES(a_compiled_in_function_can_fail_too);
    TEST(a_qfunction_without_a_name_or_a_body_is_refused);
    return test_run();
}
