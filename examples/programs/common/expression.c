/* Evaluates parsed expressions on the host, and writes them as source for qfunctions. */
#include "common/expression_steps.h"
#include "common/program.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* clang-format off */
#define UNARY(name) {#name, name, NULL}
#define BINARY(name) {#name, NULL, name}
static const math_function functions[] = {
    UNARY(sin), UNARY(cos), UNARY(tan), UNARY(asin), UNARY(acos), UNARY(atan), BINARY(atan2),
    UNARY(sinh), UNARY(cosh), UNARY(tanh), UNARY(asinh), UNARY(acosh), UNARY(atanh),
    UNARY(exp), UNARY(exp2), UNARY(expm1), UNARY(log), UNARY(log2), UNARY(log10), UNARY(log1p),
    UNARY(sqrt), UNARY(cbrt), BINARY(pow), BINARY(hypot),
    UNARY(erf), UNARY(erfc), UNARY(tgamma), UNARY(lgamma),
    UNARY(floor), UNARY(ceil), UNARY(round), UNARY(trunc), BINARY(fmod), BINARY(remainder),
    UNARY(fabs), BINARY(fmin), BINARY(fmax), BINARY(fdim), BINARY(copysign),
};
/* clang-format on */

static int mesh_axes = 3;
static double mesh_place[3];

void expression_set_place(int axes, const double *place)
{
    mesh_axes = axes;
    memcpy(mesh_place, place, sizeof mesh_place);
}

static bool is_fixed_coordinate(const step *next)
{
    return next->kind == VARIABLE && next->operands[0] >= mesh_axes && next->operands[0] < 3;
}

static bool is_named(const char *known, const char *name, size_t length)
{
    return strlen(known) == length && strncmp(known, name, length) == 0;
}

const math_function *math_function_find(const char *name, size_t length)
{
    static const char *const aliases[][2] = {{"abs", "fabs"}, {"min", "fmin"}, {"max", "fmax"}};
    for (int i = 0; i < COUNT(aliases); i++) {
        if (is_named(aliases[i][0], name, length)) {
            name = aliases[i][1];
            length = strlen(name);
        }
    }
    for (int i = 0; i < COUNT(functions); i++)
        if (is_named(functions[i].name, name, length))
            return &functions[i];
    return NULL;
}

const char *operation_symbol(operation kind)
{
    static const char *const symbols[] = {
        [ADD] = "+",    [SUBTRACT] = "-",       [MULTIPLY] = "*", [DIVIDE] = "/",
        [LESS] = "<",   [LESS_OR_EQUAL] = "<=", [GREATER] = ">",  [GREATER_OR_EQUAL] = ">=",
        [EQUAL] = "==", [NOT_EQUAL] = "!=",     [AND] = "&&",     [OR] = "||"};
    return symbols[kind];
}

void expression_destroy(expression *formula)
{
    if (!formula)
        return;
    free(formula->label);
    free(formula->steps);
    free(formula);
}

const char *expression_label(const expression *formula)
{
    return formula->label;
}

unsigned expression_variables(const expression *formula)
{
    unsigned used = 0;
    for (int i = 0; i < formula->count; i++)
        if (formula->steps[i].kind == VARIABLE)
            used |= 1U << (unsigned)formula->steps[i].operands[0];
    return used;
}

bool expression_is_constant(const expression *formula)
{
    return expression_variables(formula) == 0;
}

double expression_constant(const expression *formula)
{
    return expression_evaluate(formula, (const double[EXPRESSION_VARIABLES]){0});
}

bool expression_is_zero(const expression *formula)
{
    return expression_is_constant(formula) && expression_constant(formula) == 0;
}

static double evaluate_step(const step *next, const double *values, const double *at)
{
    if (is_fixed_coordinate(next))
        return mesh_place[next->operands[0]];
    if (next->kind == VARIABLE)
        return at[next->operands[0]];
    const double a = values[next->operands[0]];
    const double b = values[next->operands[1]];
    switch (next->kind) {
    case CALL:
        return next->function->unary ? next->function->unary(a) : next->function->binary(a, b);
    case NEGATE:
        return -a;
    case NOT:
        return a == 0;
    case CHOOSE:
        return a != 0 ? b : values[next->operands[2]];
    case ADD:
        return a + b;
    case SUBTRACT:
        return a - b;
    case MULTIPLY:
        return a * b;
    case DIVIDE:
        return a / b;
    case LESS:
        return a < b;
    case LESS_OR_EQUAL:
        return a <= b;
    case GREATER:
        return a > b;
    case GREATER_OR_EQUAL:
        return a >= b;
    case EQUAL:
        return a == b;
    case NOT_EQUAL:
        return a != b;
    case AND:
        return a != 0 && b != 0;
    case OR:
        return a != 0 || b != 0;
    default:
        return next->number;
    }
}

double expression_evaluate(const expression *formula, const double *at)
{
    double values[EXPRESSION_MAX_LENGTH];
    double last = 0;
    values[0] = 0; /* Operands that a step does not have are read from here. */
    for (int i = 0; i < formula->count; i++)
        last = values[i] = evaluate_step(&formula->steps[i], values, at);
    return last;
}

static void write_step(const step *next, FILE *stream)
{
    const int a = next->operands[0];
    const int b = next->operands[1];
    if (next->kind == NUMBER)
        fprintf(stream, "%.17e", next->number);
    else if (is_fixed_coordinate(next))
        fprintf(stream, "%.17e", mesh_place[a]);
    else if (next->kind == VARIABLE)
        fprintf(stream, "at.%c", "xyzt"[a]);
    else if (next->kind == CALL && next->function->unary)
        fprintf(stream, "%s(v%d)", next->function->name, a);
    else if (next->kind == CALL)
        fprintf(stream, "%s(v%d, v%d)", next->function->name, a, b);
    else if (next->kind == NEGATE || next->kind == NOT)
        fprintf(stream, "%cv%d", next->kind == NOT ? '!' : '-', a);
    else if (next->kind == CHOOSE)
        fprintf(stream, "v%d != 0 ? v%d : v%d", a, b, next->operands[2]);
    else
        fprintf(stream, "v%d %s v%d", a, operation_symbol(next->kind), b);
}

/* With a variable for each step, every operand is a scalar and the source has no nesting. */
void expression_write(const expression *formula, FILE *stream)
{
    for (int i = 0; i < formula->count; i++) {
        fprintf(stream, "    const elstar_scalar v%d = (elstar_scalar)(", i);
        write_step(&formula->steps[i], stream);
        fputs(");\n", stream);
    }
    fprintf(stream, "    return v%d;\n", formula->count - 1);
}

/* An exponent stays in the text, and is not passed as data, so that a square needs no call. */
static bool is_exponent(const expression *formula, int index)
{
    const step *next = &formula->steps[index + 1];
    return index + 1 < formula->count && next->kind == CALL && next->function->binary == pow;
}

void expression_write_for_form(const expression *formula, FILE *stream, double *numbers, int *count)
{
    fputs("    {\n", stream);
    for (int i = 0; i < formula->count; i++) {
        const step *next = &formula->steps[i];
        fprintf(stream, "        const double v%d = ", i);
        if (next->kind == VARIABLE && !is_fixed_coordinate(next)) {
            fprintf(stream, "at[%d]", next->operands[0]);
        } else if (next->kind == NUMBER && numbers && !is_exponent(formula, i)) {
            fprintf(stream, "data[%d]", *count);
            numbers[(*count)++] = next->number;
        } else {
            write_step(next, stream);
        }
        fputs(";\n", stream);
    }
    fprintf(stream, "        value = v%d;\n    }\n", formula->count - 1);
}

void expression_add(expression *formula, expression *other)
{
    const int first = formula->count, count = first + other->count + 1;
    if (count > EXPRESSION_MAX_LENGTH)
        fail_usage("%s: the sum with the earlier flags on its group is too long", other->label);
    step *steps = allocate(count, sizeof *steps);
    for (int i = 0; i < count - 1; i++) {
        steps[i] = i < first ? formula->steps[i] : other->steps[i - first];
        for (int k = 0; i >= first && steps[i].kind != VARIABLE && k < 3; k++)
            steps[i].operands[k] += first;
    }
    steps[count - 1] = (step){.kind = ADD, .operands = {first - 1, count - 2}};
    char *label = format_text("%.200s plus %s", formula->label, other->label);
    free(formula->label);
    free(formula->steps);
    *formula = (expression){.label = label, .count = count, .steps = steps};
    if (expression_is_constant(formula)) {
        steps[0] = (step){.kind = NUMBER, .number = expression_constant(formula)};
        formula->count = 1;
    }
    expression_destroy(other);
}
