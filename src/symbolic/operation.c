/* The operations that a graph's nodes stand for. */
#include "symbolic/operation.h"

#include <math.h>

/* lgamma() writes to a global variable. */
static double log_gamma(double x)
{
    int sign = 0;
    return lgamma_r(x, &sign);
}

// clang-format off
#define CHEAP(function) {#function, 1, 1, .unary = function}
#define UNARY(function) {#function, 1, 20, .unary = function}
#define BINARY(function) {#function, 2, 20, .binary = function}
#define OPERATOR(text, count) {.name = text, .arity = count, .cost = 1}

const struct operation_info operation_infos[OP_COUNT] = {
    [OP_NEGATE] = OPERATOR("-", 1), [OP_ADD] = OPERATOR("+", 2), [OP_SUBTRACT] = OPERATOR("-", 2),
    [OP_MULTIPLY] = OPERATOR("*", 2), [OP_DIVIDE] = OPERATOR("/", 2),
    [OP_SELECT] = OPERATOR("?", 3), [OP_LESS] = OPERATOR("<", 2), [OP_AT_MOST] = OPERATOR("<=", 2),
    [OP_EQUAL] = OPERATOR("==", 2), [OP_NOT] = OPERATOR("!", 1), [OP_AND] = OPERATOR("&", 2),
    [OP_OR] = OPERATOR("|", 2),
    [OP_FLOOR] = CHEAP(floor), [OP_CEIL] = CHEAP(ceil), [OP_TRUNC] = CHEAP(trunc),
    [OP_ROUND] = UNARY(round), [OP_RINT] = CHEAP(rint), [OP_FABS] = CHEAP(fabs),
    [OP_COPYSIGN] = {"copysign", 2, 1, .binary = copysign},
    [OP_SQRT] = UNARY(sqrt), [OP_CBRT] = UNARY(cbrt), [OP_EXP] = UNARY(exp),
    [OP_EXP2] = UNARY(exp2), [OP_EXPM1] = UNARY(expm1), [OP_LOG] = UNARY(log),
    [OP_LOG2] = UNARY(log2), [OP_LOG10] = UNARY(log10), [OP_LOG1P] = UNARY(log1p),
    [OP_SIN] = UNARY(sin), [OP_COS] = UNARY(cos), [OP_TAN] = UNARY(tan), [OP_ASIN] = UNARY(asin),
    [OP_ACOS] = UNARY(acos), [OP_ATAN] = UNARY(atan), [OP_SINH] = UNARY(sinh),
    [OP_COSH] = UNARY(cosh), [OP_TANH] = UNARY(tanh), [OP_ASINH] = UNARY(asinh),
    [OP_ACOSH] = UNARY(acosh), [OP_ATANH] = UNARY(atanh), [OP_ERF] = UNARY(erf),
    [OP_ERFC] = UNARY(erfc), [OP_TGAMMA] = UNARY(tgamma),
    [OP_LGAMMA] = {"lgamma", 1, 20, .unary = log_gamma},
    [OP_POW] = BINARY(pow), [OP_ATAN2] = BINARY(atan2), [OP_HYPOT] = BINARY(hypot),
    [OP_FMOD] = BINARY(fmod), [OP_REMAINDER] = BINARY(remainder),
};
// clang-format on

double operation_compute(enum operation operation, double a, double b, double c)
{
    const struct operation_info *info = &operation_infos[operation];
    switch (operation) {
    case OP_NEGATE:
        return -a;
    case OP_ADD:
        return a + b;
    case OP_SUBTRACT:
        return a - b;
    case OP_MULTIPLY:
        return a * b;
    case OP_DIVIDE:
        return a / b;
    case OP_SELECT:
        return a != 0 ? b : c;
    case OP_LESS:
        return a < b;
    case OP_AT_MOST:
        return a <= b;
    case OP_EQUAL:
        return a == b;
    case OP_NOT:
        return a == 0;
    case OP_AND:
        return a != 0 && b != 0;
    case OP_OR:
        return a != 0 || b != 0;
    default:
        return info->unary ? info->unary(a) : info->binary(a, b);
    }
}
