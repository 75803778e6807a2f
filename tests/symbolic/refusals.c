/* Sources that are wrong or too large, and allocations that fail. */
#include <errno.h>
#include <string.h>

#include "base/text.h"
#include "symbolic/tracing.h"

#define BODY(text) "double f(double a, const double x[3], double *out)\n{\n" text "\n}\n"

static const struct refusal {
    const char *source, *message;
} refusals[] = {
    /* The preprocessor. */
    {"\n#error no \"law\"", "test.c:2: #error no \"law\""},
    {"#if 1\n\n", "test.c:1: #if has no #endif"},
    {"#else", "#else has no #if"},
    {"#if 0\n#else\n#elif 1\n#endif", "test.c:3: #elif follows #else"},
    {"#if 1 +\n#endif", "ends too soon"},
    {"#if 1 / 0\n#endif", "divided by 0"},
    {"#if 0.5\n#endif", "only integers"},
    {"#defined X", "#defined is not a known directive"},
    {"#define M(p, p) p", "a name of its own"},
    {"#define M(p) #q", "# needs a parameter"},
    {"#define M(p) p ##", "## needs two operands"},
    {"#define M(p) p ## +\nM(-)", "test.c:2: ## gives -+, which is not one token"},
    {"#define M(p) p\nM(1", "the arguments of the macro M lack their )"},
    {"#include \"no such header.h\"", "test.c:1: "},
    {"/* open", "a comment does not end"},
    {"#line 70 \"law.y\"\nint;;]", "law.y:70: expected a type, but found ']'"},
    /* The parser. */
    {BODY("return a"), "test.c:4: expected ';', but found '}'"},
    {BODY("return speed;"), "test.c:3: speed is not declared"},
    {BODY("return 1.2.3;"), "1.2.3 is not a valid constant"},
    {BODY("goto end;"), "goto is not supported"},
    {"union u { int i; };", "union is not supported"},
    {"extern double k;", "k is extern"},
    {BODY("int i, i;"), "i is declared twice"},
    {BODY("return 0;") BODY("return 1;"), "f is defined twice"},
    {BODY("short double y;"), "do not go together"},
    {BODY("break;"), "this break is in no loop"},
    {BODY("switch (1) { { case 1:; } }"), "directly in the braces"},
    {BODY("return a(1);"), "a is not a function"},
    {BODY("return f;"), "pointers to functions are not supported"},
    {BODY("int n = 2; struct s { double v[n]; };"), "cannot depend on a function's variables"},
    /* What cannot be differentiated. */
    {BODY("return bessel(a);"),
     "test.c:3: the function bessel is not defined in the source, and so cannot be differentiated"},
    {BODY("while (a > 1)\na /= 2;"), "test.c:3: the end of this loop depends on the data, and so "
                                     "it cannot be differentiated"},
    {BODY("for (;;) if (a++ > 1) return a;"), "the end of this loop depends on the data"},
    {BODY("for (int i = 0; i < a; i++) out[i] = 1;"), "depends on the data, and so it cannot be"},
    {BODY("return a < 1 ? a : f(a / 2, x, out);"), "a recursion without end"},
    {BODY("for (;;) {}"), "more than 10000000 steps"},
    {BODY("double y[(int)a];"), "the extent of an array depends on the data"},
    {BODY("return (int)a | 4;"), "| on integers that depend on the data cannot be differentiated"},
    /* Memory. */
    {BODY("return x[3];"), "test.c:3: this is out of the bounds of x: it reaches its number 3"},
    {BODY("out[-1] = 0;"), "out of the bounds of out: it reaches its number -1"},
    {BODY("return x[2000000000];"), "far out of the bounds of x"},
    {BODY("double m[2][2] = {0}; return m[0][2];"), "the index 2 is out of the bounds of m"},
    {"struct s { double v[2], w; };" BODY("struct s p = {0}; double *v = p.v; return v[2];"),
     "out of the bounds of p"},
    {"double g(const double *v) {\nreturn v[5]; }\n" BODY("return g(x);"),
     "test.c:2: this is out of the bounds of x: it reaches its number 5, and there are 3 (in g, "
     "called at test.c:5)"},
    {BODY("double y[2]; y[0] = 1; return y[1];"), "y is read before it is set"},
    {BODY("a = 1;"), "the returned value is not set"},
    {BODY("x[0] = 1;"), "x is const, and cannot be written"},
    {BODY("*(double *)x = 1;"), "x is const, and cannot be written"},
    {BODY("const double *p = out; *p = 1;"), "out is const, and cannot be written"},
    {"int calls;" BODY("calls++;"), "calls is at file scope or static"},
    {BODY("static double last; last = a;"), "last is at file scope or static"},
    {BODY("double *p = NULL; return *p;"), "a null pointer is followed"},
    {BODY("double *p; { double y = 1; p = &y; } double z = 2; return *p;"), "no longer exists"},
    {BODY("return *(const long *)x;"), "x is read as another type"},
    {BODY("memcpy(out, x, 4 * sizeof *x);"), "memcpy goes out of the bounds of out"},
    {BODY("memcpy(out, x, 3);"), "memcpy must cover whole numbers"},
    {BODY("memset(out, 1, 8);"), "memset can only fill with 0"},
    {BODY("double y[1000][1001];"), "more than 1000000 numbers"},
    {BODY("switch (1) { int k; case 1: k = 2; }"), "k is used before its declaration has run"},
    /* Types and numbers. */
    {"void g(double m[2][2]) {}" BODY("double m[3][3]; g(m);"),
     "of type pointer to array [3] of double, where pointer to array [2] of double is needed"},
    {"void g(double v) {}" BODY("g(1, 2);"), "g is given too many arguments"},
    {BODY("return pow(a);"), "pow takes 2 arguments, not 1"},
    {BODY("return a ^ 2;"), "^ is not a power in C: write pow(x, y)"},
    {BODY("return abs(a);"), "write fabs"},
    {BODY("return 2 * x;"), "one operand is an array or a pointer"},
    {BODY("return a[0];"), "not an array or a pointer"},
    {BODY("return x[a];"), "an index must be an integer"},
    {"struct s { double v; };" BODY("struct s p = {1}; return p.w;"), "has no member w"},
    {BODY("double y[2] = {1, 2, 3};"), "too many initialisers"},
    {BODY("double y[2] = {[2] = 1};"), "the designator [2] is out of bounds"},
    {BODY("return 1 / 0;"), "an integer is divided by 0"},
    {BODY("return INT_MAX + 1;"), "an integer overflows"},
    {BODY("return (int)1e10;"), "1e+10 does not fit"},
    {BODY("return 1 << 32;"), "a shift by 32 bits"},
    {BODY("switch ((int)a) { case 1: case 1:; }"), "two cases 1"},
    {BODY("_Static_assert(1 > 2, \"order\");"), "the static assertion fails: order"},
    {"double f(double **x) {}", "the argument x of f must be a number, or an array of numbers"},
};

static void a_wrong_source_is_refused_with_its_place_and_cause(void **state)
{
    (void)state;
    for (const struct refusal *each = refusals; each < refusals + COUNT(refusals); each++) {
        const elstar_status status = trace_source(trace_new(), each->source);
        assert_that(status == ELSTAR_ERROR_COMPILE && strstr(elstar_error_message(), each->message),
                    "%s\ngives the status %d and \"%s\", not \"%s\"", each->source, status,
                    elstar_error_message(), each->message);
    }
    assert_fails(trace_source(trace_new(), "\nvoid f(double speed) {}"), ELSTAR_ERROR_ARGUMENT,
                 "test.c:2: in f: nothing is called speed");
}

static char *repeat(const char *text, int count)
{
    char *all = NEW(char, strlen(text) * (size_t)count + 1), *end = all;
    for (int i = 0; i < count; i++)
        end = stpcpy(end, text);
    return all;
}

static void nesting_and_expansion_have_limits(void **state)
{
    (void)state;
    static const char *const nested[][4] = {
        {"double f(double a) { return ", "(", ")", "nested more than 256"},
        {"double f(double a) { return ", "- ", "", "nested more than 256"},
        {"double f(double a) { ", "a = ", "", "nested more than 256"},
        {"double f(double a) { ", "{", "}", "nested more than 256"},
        {"double k[] = ", "{", "}", "nested more than 256"},
        {"double ", "(", ")", "nested more than 256"},
        {"", "struct {", "}", "nested more than 256"},
        {"#if ", "(", ")", "nested more than 256"},
        {"", "#if 1\n", "", "nested more than 256"},
        {"#define M(p) p\n", "M(", ")", "nested more than 256"},
        {"double ", "*", "", "expected ';'"},
    };
    for (int i = 0; i < COUNT(nested); i++)
        assert_fails(trace_source(trace_new(),
                                  test_format("%s%sa%s", nested[i][0], repeat(nested[i][1], 2000),
                                              repeat(nested[i][2], 2000))),
                     ELSTAR_ERROR_COMPILE, nested[i][3]);
    assert_fails(trace_source(trace_new(), test_format("double %sp;" BODY(""), repeat("*", 2000))),
                 ELSTAR_ERROR_COMPILE, "a type is nested more than 32");
    assert_fails(trace_source(trace_new(), test_format(BODY("x%s;"), repeat("[0]", 2000))),
                 ELSTAR_ERROR_COMPILE, "nested more than 1000");
    assert_fails(trace_source(trace_new(), test_format("#define M(p) p p\n%s1%s", repeat("M(", 60),
                                                       repeat(")", 60))),
                 ELSTAR_ERROR_COMPILE, "test.c:2: the macros expand to more than");
    assert_fails(trace_source(trace_new(), repeat(";", 2000001)), ELSTAR_ERROR_COMPILE,
                 "it may have 2000000 tokens");
}

static int64_t allocations_to_go = -1;

#define WRAP(type, name, failure, parameters, arguments)                                           \
    type real_##name parameters __asm__("__real_" #name);                                          \
    type fake_##name parameters __asm__("__wrap_" #name);                                          \
    type fake_##name parameters                                                                    \
    {                                                                                              \
        return allocations_to_go-- == 0 ? (errno = ENOMEM, failure) : real_##name arguments;       \
    }

WRAP(void *, malloc, NULL, (size_t bytes), (bytes))
WRAP(void *, calloc, NULL, (size_t count, size_t bytes), (count, bytes))
WRAP(void *, realloc, NULL, (void *old, size_t bytes), (old, bytes))
WRAP(FILE *, open_memstream, NULL, (char **text, size_t *bytes), (text, bytes))

static const char many_features[] =
    "#define JOIN(p, q) p##q\n#if defined JOIN\n"
    "struct pair { double v[2]; };\n#endif\n"
    "double g(struct pair p, int i) { assert(i < 2); return p.v[i]; }\n"
    "double f(double a, const double x[3], double *out) {\n"
    "    struct pair JOIN(p, 1) = {{a, x[1]}};\n"
    "    memcpy(out, x, sizeof(double));\n"
    "    for (int i = 0; i < 20 && a > 0; i++) a = sin(a) - 0.1;\n"
    "    switch ((int)x[2]) { case 0: a++; default: a *= a > 0 ? 2 : 3; }\n"
    "    return a * g(p1, x[1] > 0);\n}";

static elstar_status visit_all(struct trace *trace, uint64_t *print)
{
    SCOPED_OBJECT graph *g = NULL;
    SCOPED_OBJECT evaluator *host = NULL;
    TRY(graph_create(&g));
    trace->run.graph = g;
    for (int i = 0; i < VARIABLES; i++) {
        trace->x[i] = expr_variable(g, i);
        trace->out[i] = EXPR_ZERO;
    }
    TRY(trace_source(trace, many_features));
    expr root = trace->run.values[0];
    TRY(script_run_expression(trace->script, "x", &trace->run));
    TRY(graph_differentiate(g, 1, &root, trace->run.values, &root));
    TRY(graph_substitute(g, 1, &root, trace->x, &root));
    TRY(evaluator_create(g, 1, &root, &host));
    return graph_fingerprint(g, 1, &root, print);
}

static void each_failed_allocation_is_reported(void **state)
{
    (void)state;
    struct trace *trace = trace_new();
    uint64_t expected = 0;
    object_release(TAKE(trace->run.graph));
    allocations_to_go = -1;
    elstar_status status = visit_all(trace, &expected);
    const int64_t count = -1 - allocations_to_go;
    trace->run.graph = NULL;
    assert_ok(status);
    assert_true(count > 100);
    for (int64_t failing = 0; failing < count; failing++) {
        uint64_t print = 0;
        allocations_to_go = failing;
        status = visit_all(trace, &print);
        allocations_to_go = -1;
        trace->run.graph = NULL;
        assert_fails(status, ELSTAR_ERROR_MEMORY, "memory");
    }
}

int main(void)
{
    TEST(a_wrong_source_is_refused_with_its_place_and_cause);
    TEST(nesting_and_expansion_have_limits);
    TEST(each_failed_allocation_is_reported);
    return test_run();
}
