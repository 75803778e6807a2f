/* A script's arguments, requirements, expressions and files, and sources that programs generate. */
#include <string.h>
#include <sys/stat.h>

#include "base/text.h"
#include "symbolic/tracing.h"

static double constant_of(const struct trace *trace, expr root)
{
    double value = 0;
    assert_true(expr_is_constant(trace->run.graph, root, &value));
    return value;
}

struct recorder {
    graph *graph;
    int count;
    struct argument seen[8];
};

/* Each number is 2.75 plus its position, and an open extent is 4. */
static elstar_status record(void *data, struct argument *argument)
{
    struct recorder *self = data;
    int count = 1;
    argument->values = NEW(expr, 64);
    self->seen[self->count++] = *argument;
    for (int i = 0; i < argument->rank; i++)
        count *= argument->extents[i] = argument->extents[i] ? argument->extents[i] : 4;
    for (int i = 0; i < count; i++)
        argument->values[i] = expr_constant(self->graph, 2.75 + i);
    return ELSTAR_OK;
}

static void arguments_have_their_declared_shapes(void **state)
{
    (void)state;
    struct trace *trace = trace_new();
    struct recorder recorder = {.graph = trace->run.graph};
    trace->run.bind = record;
    trace->run.data = &recorder;
    const expr result = trace_function(
        trace,
        "typedef double block[2][3];\n"
        "int length(const double *row) { return elstar_length(row); }\n"
        "double f(int n, const double g[][n], const double *p, block m, float t[n][1][3]) {\n"
        "    double local[elstar_length(p) + 1];\n"
        "    m[1][2] += g[3][1];\n"
        "    return n + 10 * elstar_length(g) + 100 * elstar_length(local) +\n"
        "           1000 * length(m[1]) + 10000 * length(p + 3);\n"
        "}");
    static const struct argument expected[] = {{"n", true, false, 0},
                                               {"g", true, false, 2, {0, 2}},
                                               {"p", true, false, 1, {0}},
                                               {"m", true, true, 2, {2, 3}},
                                               {"t", true, true, 3, {2, 1, 3}}};
    assert_int_equal(recorder.count, COUNT(expected));
    for (int i = 0; i < COUNT(expected); i++) {
        const struct argument *seen = &recorder.seen[i];
        assert_string_equal(seen->name, expected[i].name);
        assert_true(seen->declared && seen->writable == expected[i].writable);
        assert_int_equal(seen->rank, expected[i].rank);
        assert_memory_equal(seen->extents, expected[i].extents, sizeof seen->extents);
    }
    assert_near(constant_of(trace, result), 13542, 0);
    assert_near(constant_of(trace, recorder.seen[3].values[5]), 7.75 + 9.75, 0);
    assert_near(constant_of(trace, recorder.seen[3].values[4]), 6.75, 0);
}

static void results_keep_their_values_on_paths_that_leave_them(void **state)
{
    (void)state;
    struct trace *trace = trace_new();
    assert_ok(trace_source(trace, "void f(int a, double b, double out[3]) {\n"
                                  "    out[0] = a;\n    if (b < 0) return;\n    out[1] += b;\n}"));
    assert_int_equal(trace->run.value_count, 0);
    assert_near(trace_value(trace, trace->out[0], (double[]){-2.7, 1, 0}), -2, 0);
    assert_near(trace_value(trace, trace->out[1], (double[]){0, 3, 0}), 3, 0);
    assert_near(trace_value(trace, trace->out[1], (double[]){0, -3, 0}), 0, 0);
    assert_int_equal(trace->out[2], EXPR_ZERO);
}

static void requirements_break_only_where_they_are_reached(void **state)
{
    (void)state;
    static const struct {
        double x[VARIABLES];
        const char *complaint;
    } cases[] = {{{-1, -1, 9}, ""},
                 {{1, -1, 0}, "b is \"negative\""},
                 {{1, 1, 2.5}, ""},
                 {{1, 1, 3}, "test.c:8: an index of table is out of range"},
                 {{1, 1, -1}, "test.c:8: an index of table is out of range"},
                 {{2, 1, 0}, "test.c:8: k is read before it is set"},
                 {{1, 0.5, 0}, "test.c:8: an integer is divided by 0"},
                 {{1, 9, 0}, "the assertion b < 5 fails"}};
    struct trace *trace = trace_new();
    trace_function(trace, "const double table[] = {1, 2, 3};\n"
                          "double f(double a, double b, int c) {\n"
                          "    double k;\n"
                          "    if (a < 0) return 0;\n"
                          "    elstar_require(b >= 0, \"b is \" \"\\\"negative\\\"\");\n"
                          "    elstar_require(1 < 2, \"never\"); assert(b < 5);\n"
                          "    if (a < 2) k = 1;\n"
                          "    return table[c] * k + 7 / (int)b;\n"
                          "}");
    assert_int_equal(trace->run.requirement_count, 5);
    for (int i = 0; i < COUNT(cases); i++)
        assert_string_equal(trace_complaint(trace, cases[i].x), cases[i].complaint);
}

static void expressions_use_the_source_and_the_prelude(void **state)
{
    (void)state;
    const struct script_request request = {
        .prelude = "double twice(double v) { return 2 * v; }\n"
                   "double four_times(double hidden) { return twice(twice(hidden)); }",
        .source = "#define CUBE(v) (v * v * v)\nconst double pair[] = {5, 6};\n"
                  "double twice(double shown) { return -shown; }\ndouble c(void) { return 0; }"};
    const double x[] = {2, 3, 7}, expected[] = {8, 2, 3, 7, -3, 28, 5, 6, 0.5};
    struct trace *trace = trace_new();
    assert_ok(script_create(&request, &trace->script));
    assert_true(script_has_argument(trace->script, "shown"));
    assert_false(script_has_argument(trace->script, "hidden"));
    assert_false(script_has_argument(trace->script, "pair"));
    assert_fails(script_run_expression(trace->script, "CUBE(CUBE(a, b))", &trace->run),
                 ELSTAR_ERROR_COMPILE, "the macro CUBE takes 1");
    assert_fails(script_run_expression(trace->script, "a + speed", &trace->run),
                 ELSTAR_ERROR_ARGUMENT, "\"a + speed\":1: nothing is called speed");
    assert_fails(script_run_expression(trace->script, "a b", &trace->run), ELSTAR_ERROR_COMPILE,
                 "expected an operator or ',', but found 'b'");
    assert_fails(script_run_expression(trace->script, "#undef CUBE\n1", &trace->run),
                 ELSTAR_ERROR_COMPILE, "cannot have directives");
    assert_fails(script_run_expression(trace->script, "a = 1", &trace->run), ELSTAR_ERROR_COMPILE,
                 "a is const");
    assert_ok(script_run_expression(
        trace->script, "CUBE(a), x, twice(b), four_times(c), pair, 1 / a + c()", &trace->run));
    assert_int_equal(trace->run.value_count, COUNT(expected));
    for (int i = 0; i < COUNT(expected); i++)
        assert_near(trace_value(trace, trace->run.values[i], x), expected[i], 0);
}

static const char *write_text(const char *folder, const char *name, const char *text)
{
    const char *path = test_format("%s/%s", folder, name);
    test_write_file(path, text, strlen(text));
    return path;
}

static void headers_are_found_beside_their_includer(void **state)
{
    (void)state;
    const char *folder = test_directory();
    struct trace *trace = trace_new();
    assert_int_equal(mkdir(test_format("%s/laws", folder), 0700), 0);
    write_text(folder, "laws/a.h", "#pragma once\n#include \"b.h\"\nconst double k = B;\n");
    write_text(folder, "laws/b.h",
               "#include \"a.h\"\n#define B 4\n\ndouble g(void) { return h(); }");
    struct script_request request = {
        .path = write_text(
            folder, "main.c",
            "\xef\xbb\xbf#include <math.h>\r\n#include \"elstar/qfunction.h\"\r\n"
            "#define NAME \"laws/a.h\"\r\n#include NAME\r\n#include \"laws/../laws/a.h\"\r\n"
            "double f(void) { return k; }\r\n")};
    assert_ok(script_create(&request, &trace->script));
    assert_ok(script_run_function(trace->script, "f", &trace->run));
    assert_near(constant_of(trace, trace->run.values[0]), 4, 0);
    assert_fails(script_run_function(trace->script, "g", &trace->run), ELSTAR_ERROR_COMPILE,
                 "laws/b.h:4: the function h is not defined");
    assert_fails(script_run_function(trace->script, "k", &trace->run), ELSTAR_ERROR_COMPILE,
                 "main.c defines no function k");

    script *refused = NULL;
    request.path = write_text(folder, "loop.c", "#include \"loop.c\"\n");
    assert_fails(script_create(&request, &refused), ELSTAR_ERROR_COMPILE, "nested more than 256");
    request.path = write_text(folder, "folder.c", "\n#include \"laws\"\n");
    assert_fails(script_create(&request, &refused), ELSTAR_ERROR_COMPILE,
                 "folder.c:2: ", "not an ordinary file");
    request.path = test_format("%s/missing.c", folder);
    assert_fails(script_create(&request, &refused), ELSTAR_ERROR_FILE, "missing.c");
    test_write_file(request.path, "i\0n\0t\0", 6);
    assert_fails(script_create(&request, &refused), ELSTAR_ERROR_FILE, "NUL bytes");
    request =
        (struct script_request){.source = "\nint 3;", .source_name = "host.c", .source_line = 40};
    assert_fails(script_create(&request, &refused), ELSTAR_ERROR_COMPILE, "host.c:41: ");
}

enum { CASES = 5000 };

/* In `repeated`, each @ is the case's number. The function gives 2 a + b for a case a. */
static const struct generated {
    const char *name, *head, *repeated, *tail;
} generated[] = {
    {"else_if", "double y;", "if (a == @) y = 2 * @ + b; else ", "y = 0; return y;"},
    {"returns", "", "if (a == @) return 2 * @ + b;\n", "return 0;"},
    {"switch", "double y = 0; switch (a) {", "case @: y = 2 * @ + b; break;\n", "} return y;"},
    {"fall_through", "double y = b + 2 * 5000; switch (a) {", "case @: y -= 2;\n", "} return y;"},
    {"choice", "return ", "a == @ ? 2 * @ + b : ", "0;"},
    {"sum", "return b", " + 2 * @ * (a == @)", ";"},
    {"or", "return (0", " || a == @", ") * 2 * a + b;"},
    {"own_cells", "double t[5000] = {0};", "if (a == @) t[@] = 2 * @; else ", "; return t[a] + b;"},
    {"pointers", "double t[5000], *p = t; for (int i = 0; i < 5000; i++) t[i] = 2 * i;",
     "if (a == @) p = &t[@]; else ", "; return *p + b;"},
    {"table", "static const double t[] = {", "2 * @, ", "}; return t[a] + b;"},
    {"variables", "double y = b;", "const double v@ = @ < a; y += 2 * v@;\n", "return y;"},
};

static elstar_status write_generated(FILE *stream, void *data)
{
    const struct generated *source = data;
    fprintf(stream, "double f(int a, double b) {\n%s", source->head);
    for (int i = 0; i < CASES; i++)
        for (const char *c = source->repeated; *c; c++)
            if (*c == '@')
                fprintf(stream, "%d", i);
            else
                fputc(*c, stream);
    fprintf(stream, "%s\n}\n", source->tail);
    return ELSTAR_OK;
}

/* Work that grew as the square of the cases would also pass the limit on steps. */
static void generated_sources_give_a_few_operations_for_each_case(void **state)
{
    struct trace *trace = trace_new();
    char *source = NULL;
    int64_t cost = 0;
    assert_ok(text_collect(&source, write_generated, *state));
    test_defer(free, source);
    const expr root = trace_function(trace, source);
    assert_ok(graph_cost(trace->run.graph, 1, &root, &cost));
    assert_in_range(cost, CASES, 10 * CASES);
    for (int a = 0; a < CASES; a += (CASES - 2) / 2)
        assert_near(trace_value(trace, root, (double[]){a, 0.5, 0}), 2 * a + 0.5, 0);
}

int main(void)
{
    TEST(arguments_have_their_declared_shapes);
    TEST(results_keep_their_values_on_paths_that_leave_them);
    TEST(requirements_break_only_where_they_are_reached);
    TEST(expressions_use_the_source_and_the_prelude);
    TEST(headers_are_found_beside_their_includer);
    for (int i = 0; i < COUNT(generated); i++)
        test_add(generated_sources_give_a_few_operations_for_each_case, &generated[i],
                 sizeof *generated, "generated_sources_give_a_few_operations_for_each_case/%s",
                 generated[i].name);
    return test_run();
}
