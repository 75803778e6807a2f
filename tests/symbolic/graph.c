/* Derivatives, fingerprints and written code. */
#include <dlfcn.h>
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "jit/cc.h"
#include "symbolic/tracing.h"

static uint64_t print_of(const struct trace *trace, expr root)
{
    uint64_t print = 0;
    assert_ok(graph_fingerprint(trace->run.graph, 1, &root, &print));
    return print;
}

static void derivatives_are_the_closed_forms(void **state)
{
    (void)state;
    static const char *const pairs[][2] = {
        {"a * b / (a + c)", "b * c / pow(a + c, 2)"},
        {"sqrt(a * b)", "sqrt(b / a) / 2"},
        {"cbrt(a)", "pow(a, -2.0 / 3) / 3"},
        {"pow(a, c) + pow(b, a)", "c * pow(a, c - 1) + log(b) * exp(a * log(b))"},
        {"exp2(a) + expm1(-a)", "log(2) * pow(2, a) - exp(-a)"},
        {"log(a) + log2(a) + log10(a) + log1p(a)",
         "(1 + 1 / log(2) + 1 / log(10)) / a + 1 / (1 + a)"},
        {"sin(a) * cos(a) + tan(a)", "cos(2 * a) + pow(cos(a), -2)"},
        {"asin(a) - acos(a) + atan(a)", "2 / sqrt(1 - a * a) + 1 / (1 + a * a)"},
        {"sinh(a) * cosh(a) + tanh(a)", "cosh(2 * a) + pow(cosh(a), -2)"},
        {"asinh(a) + acosh(1 + a) + atanh(a)",
         "1 / hypot(1, a) + 1 / sqrt(a * (a + 2)) + 1 / (1 - a * a)"},
        {"erf(a) - erfc(a)", "4 / sqrt(M_PI) * exp(-a * a)"},
        {"atan2(a, b) - 2 * atan2(b, a)", "3 * b / (a * a + b * b)"},
        {"hypot(a, b)", "sin(atan(a / b))"},
        {"fmod(c, a) + 10 * remainder(c, a)", "-floor(c / a) - 10 * round(c / a)"},
        {"sinf(a) * tgamma(b) + floor(lgamma(a))", "cos(a) * tgamma(b)"},
    };
    const double x[] = {0.3, 1.7, 2.3};
    struct trace *trace = trace_new();
    for (int i = 0; i < COUNT(pairs); i++) {
        const expr partial = trace_partial(trace, trace_formula(trace, pairs[i][0]), 0);
        assert_close(trace_value(trace, partial, x),
                     trace_value(trace, trace_formula(trace, pairs[i][1]), x), 1e-14);
    }
}

static void kinks_and_singular_points_have_finite_derivatives(void **state)
{
    (void)state;
    static const struct {
        const char *formula;
        double first, second; /* by a, at a = b = 0 and c = 2 */
    } cases[] = {
        {"pow(a * a + b * b, 1.5)", 0, 0},
        {"pow(hypot(a, b), 3)", 0, 0},
        {"sqrt(a * a + b * b) * a", 0, 0},
        {"pow(a * a + b * b, (c + 0.6) / 2)", 0, 0},
        {"pow(a * a + b * b, c / 2)", 0, 2},
        {"pow(a * a + b * b, (c - 2) / 2) * a", 1, 0},
        {"pow(b, a + 1) + cbrt(a) + atan2(a, b) + asin(1 - a) + acosh(1 + a)", 0, 0},
        {"fabs(a)", 1, 0},
        {"fmax(3 * a, b) + fmin(b, 5 * a)", 3, 0},
        {"a > 0 ? a * log(a) : c * a * a", 0, 4},
        {"fmax(sqrt(a - 1), 7 * a) + fmin(a, log(a - 1))", 8, 0},
    };
    const double x[] = {0, 0, 2};
    struct trace *trace = trace_new();
    for (int i = 0; i < COUNT(cases); i++) {
        const expr first = trace_partial(trace, trace_formula(trace, cases[i].formula), 0);
        assert_near(trace_value(trace, first, x), cases[i].first, 0);
        assert_near(trace_value(trace, trace_partial(trace, first, 0), x), cases[i].second, 0);
    }
}

static void a_missing_derivative_is_an_error_only_where_it_is_needed(void **state)
{
    (void)state;
    struct trace *trace = trace_new();
    expr root = trace_formula(trace, "tgamma(a) > 1 ? b : 1 + tgamma(b)");
    assert_int_equal(trace_partial(trace, root, 0), EXPR_ZERO);
    assert_fails(graph_differentiate(trace->run.graph, 1, &root, (expr[]){0, 1, 0}, &root),
                 ELSTAR_ERROR_COMPILE, "tgamma cannot be differentiated");
}

static void equal_expressions_are_one_node(void **state)
{
    (void)state;
    static const char *const pairs[][2] = {
        {"a * b + c", "c + b * a"},
        {"-a * b", "a * -b"},
        {"a - -b", "a + b"},
        {"-a - b", "-b + -a"},
        {"a / -4", "-0.25 * a"},
        {"pow(a, 2.5)", "sqrt(a) * (a * a)"},
        {"1 * a + 0 * b - (c - c)", "a"},
        {"!(a < b) ? c : a", "b > a ? a : c"},
        {"fabs(-a)", "fabs(fabs(a))"},
        {"sqrt(16) + exp(0)", "5"},
    };
    struct trace *trace = trace_new();
    for (int i = 0; i < COUNT(pairs); i++) {
        const expr first = trace_formula(trace, pairs[i][0]);
        assert_int_equal(first, trace_formula(trace, pairs[i][1]));
    }
    /* A difference of equal numbers is +0, whichever way round it is written. */
    assert_near(trace_value(trace, trace_formula(trace, "atan2(a - b, c) + atan2(b - a, c)"),
                            (double[]){1, 1, -1}),
                2 * M_PI, 0);
}

static void fingerprints_know_the_laws_of_a_field(void **state)
{
    (void)state;
    static const struct {
        const char *first, *second;
        bool agree;
    } cases[] = {
        {"(a + b) * c", "a * c + c * b", true},
        {"1 / a + 1 / b", "(a + b) / (a * b)", true},
        {"0.75 * a + a / 3 * 3", "14 * a / 8", true},
        {"sin((a - b) * (a + b))", "sin(a * a - b * b)", true},
        {"(a > 0 ? b : c) * a", "a > 0 ? a * b : c * a", true},
        {"a * (b + 1) - a * b - a", "0", true},
        {"a * b", "a * b * (1 + 0x1p-52)", false},
        {"0.1 * a", "a / 10", false},
        {"atan2(a, b)", "atan2(b, a)", false},
        {"a > 0 ? b : c", "a >= 0 ? b : c", false},
        {"sin(a)", "cos(a)", false},
    };
    struct trace *trace = trace_new();
    assert_int_equal(print_of(trace, EXPR_ZERO), 0);
    for (int i = 0; i < COUNT(cases); i++) {
        const uint64_t first = print_of(trace, trace_formula(trace, cases[i].first));
        assert_that((first == print_of(trace, trace_formula(trace, cases[i].second))) ==
                        cases[i].agree,
                    "%s and %s", cases[i].first, cases[i].second);
    }
    const expr energy =
        trace_formula(trace, "a > b ? pow(a * a + b * b, c) : log(hypot(a, b)) * sqrt(a / b)");
    const expr one_way = trace_partial(trace, trace_partial(trace, energy, 0), 1);
    const expr other_way = trace_partial(trace, trace_partial(trace, energy, 1), 0);
    assert_int_not_equal(one_way, other_way);
    assert_int_equal(print_of(trace, one_way), print_of(trace, other_way));
}

static void substitution_simplifies_and_costs_are_counted(void **state)
{
    (void)state;
    struct trace *trace = trace_new();
    graph *g = trace->run.graph;
    expr root = trace_formula(trace, "pow(a, c) + b * sin(a)");
    int64_t cost = 0;
    bool used[VARIABLES] = {false};
    assert_ok(graph_cost(g, 2, (expr[]){root, root}, &cost));
    assert_int_equal(cost, 42);
    assert_ok(graph_substitute(g, 1, &root, (expr[]){trace->x[1], EXPR_ZERO, expr_constant(g, 2)},
                               &root));
    assert_int_equal(root, expr_multiply(g, trace->x[1], trace->x[1]));
    assert_ok(graph_find_variables(g, 1, &root, used));
    assert_true(!used[0] && used[1] && !used[2]);
}

struct calls {
    int count;
    expr last;
};

static expr note_call(void *data, expr call)
{
    struct calls *calls = data;
    *calls = (struct calls){calls->count + 1, call};
    return EXPR_ONE;
}

static void only_outermost_calls_are_replaced(void **state)
{
    (void)state;
    struct trace *trace = trace_new();
    struct calls calls = {0};
    expr root = trace_formula(trace, "fabs(c) * log(a + exp(b)) + b / log(a + exp(b))");
    assert_ok(graph_replace_calls(trace->run.graph, 1, &root, note_call, &calls, &root));
    assert_int_equal(calls.count, 1);
    assert_close(trace_value(trace, calls.last, (double[]){2, 0, 0}), log(3), 1e-15);
    assert_close(trace_value(trace, root, (double[]){2, 3, -5}), 8, 1e-15);
}

static void a_graph_may_be_deep_but_not_too_large(void **state)
{
    (void)state;
    enum { DEPTH = 200000 };
    struct trace *trace = trace_new();
    graph *g = trace->run.graph;
    expr root = trace->x[0];
    for (int i = 0; i < DEPTH; i++)
        root = expr_add(g, root, trace->x[1]);
    assert_near(trace_value(trace, root, (double[]){1, 2, 0}), 1 + 2 * DEPTH, 0);
    assert_int_equal(trace_partial(trace, root, 0), EXPR_ONE);
    for (int i = 0; i < MOST_GRAPH_NODES; i++)
        root = expr_add(g, root, trace->x[1]);
    assert_int_equal(root == EXPR_ZERO || root == trace->x[1], true);
    assert_fails(graph_status(g), ELSTAR_ERROR_COMPILE, "more than 2000000 operations");
    assert_fails(graph_cost(g, 1, &root, &(int64_t){0}), ELSTAR_ERROR_COMPILE, "2000000");
}

static const char *const written_formulas[] = {
    "sqrt(a) + cbrt(b) * exp(c) - exp2(a) / expm1(b) + log(a) + log2(b) + log10(c) + log1p(a)",
    "sin(a) + cos(b) + tan(a) + asin(a) + acos(a) + atan(b) + sinh(a) + cosh(b) + tanh(c)",
    "asinh(a) + acosh(b) + atanh(a) + erf(a) + erfc(a) + tgamma(b) + lgamma(c) + pow(b, c)",
    "atan2(a, b) + hypot(b, c) + fmod(c, b) + remainder(c, a) + copysign(a, -b) + fabs(a - c)",
    "floor(b) + ceil(b) + trunc(-c) + round(b) + rint(c) + fmax(a, b) - fmin(-c, NAN)",
    "(a < b && !(c <= a)) || a == c ? -a : log(-b)",
    "a > b ? -INFINITY : (c != 1) + (a < b && b > c)",
    "1.0 / 3",
};

enum { ROOTS = COUNT(written_formulas) };

struct kernel {
    const struct trace *trace;
    expr roots[ROOTS];
    double x[VARIABLES], doubles[ROOTS], floats[ROOTS];
};

static elstar_status write_kernels(FILE *stream, void *data)
{
    const struct kernel *kernel = data;
    const char *targets[ROOTS],
        *variables[] = {"(elstar_scalar)x[0]", "(elstar_scalar)x[1]", "(elstar_scalar)x[2]"};
    for (int i = 0; i < ROOTS; i++)
        targets[i] = test_format("y[%d]", i);
    fputs("#include <math.h>\n", stream);
    for (int i = 0; i < 2; i++) {
        fprintf(stream, "void run%d(const double *x, double *out)\n{\n", i);
        fprintf(stream, "typedef %s elstar_scalar;\nelstar_scalar y[%d];\n", i ? "float" : "double",
                ROOTS);
        fputs("#pragma GCC diagnostic error \"-Wdouble-promotion\"\n"
              "#pragma GCC diagnostic error \"-Wfloat-conversion\"\n",
              stream);
        TRY(graph_write(kernel->trace->run.graph, stream, ROOTS, kernel->roots, variables,
                        targets));
        fprintf(stream, "for (int i = 0; i < %d; i++)\nout[i] = (double)y[i];\n}\n", ROOTS);
    }
    return ELSTAR_OK;
}

static elstar_status run_kernels(struct cc_result result, void *data)
{
    struct kernel *kernel = data;
    void *library = dlopen(result.path, RTLD_NOW);
    REQUIRE(library, "%s", dlerror());
    for (int i = 0; i < 2; i++) {
        void (*run)(const double *, double *) = NULL;
        *(void **)&run = dlsym(library, i ? "run1" : "run0");
        run(kernel->x, i ? kernel->floats : kernel->doubles);
    }
    dlclose(library);
    return ELSTAR_OK;
}

static const char *write_formulas(struct kernel *kernel, bool backwards)
{
    struct trace *trace = trace_new();
    char *text = NULL;
    kernel->trace = trace;
    if (backwards)
        trace_formula(trace, "lgamma(c) + tanh(c) + log10(c) * cos(b) + 7");
    for (int k = 0; k < ROOTS; k++) {
        const int i = backwards ? ROOTS - 1 - k : k;
        kernel->roots[i] = trace_formula(trace, written_formulas[i]);
    }
    assert_ok(text_collect(&text, write_kernels, kernel));
    test_defer(free, text);
    return text;
}

static void written_code_agrees_in_both_precisions(void **state)
{
    (void)state;
    struct kernel kernel = {.x = {0.375, 1.625, 2.75}};
    struct cc compiler;
    assert_ok(cc_find(&compiler));
    test_defer(free, compiler.path);
    assert_ok(cc_compile(&compiler, write_formulas(&kernel, false), run_kernels, &kernel));
    for (int i = 0; i < ROOTS; i++) {
        const double expected = trace_value(kernel.trace, kernel.roots[i], kernel.x);
        assert_close(kernel.doubles[i], expected, 1e-14);
        assert_close(kernel.floats[i], expected, 1e-5);
    }
    assert_near(kernel.doubles[ROOTS - 1], 1.0 / 3, 0);
}

static void written_code_does_not_depend_on_the_order_of_building(void **state)
{
    (void)state;
    struct kernel first = {0}, second = {0};
    assert_string_equal(write_formulas(&first, false), write_formulas(&second, true));
}

int main(void)
{
    TEST(derivatives_are_the_closed_forms);
    TEST(kinks_and_singular_points_have_finite_derivatives);
    TEST(a_missing_derivative_is_an_error_only_where_it_is_needed);
    TEST(equal_expressions_are_one_node);
    TEST(fingerprints_know_the_laws_of_a_field);
    TEST(substitution_simplifies_and_costs_are_counted);
    TEST(only_outermost_calls_are_replaced);
    TEST(a_graph_may_be_deep_but_not_too_large);
    TEST(written_code_agrees_in_both_precisions);
    TEST(written_code_does_not_depend_on_the_order_of_building);
    return test_run();
}
