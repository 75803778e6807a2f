/* C's arithmetic on numbers that are expressions. An integer that depends on the data is a real
 * number with a whole value. Floating types are all taken as the real numbers. */
#include <math.h>

#include "symbolic/tracer.h"

static const int64_t largest_exact = INT64_C(1) << 53;

elstar_status number_of_integer(struct tracer *self, enum kind kind, int64_t integer,
                                struct value *value)
{
    DEMAND(integer >= -largest_exact && integer <= largest_exact,
           "integers beyond 2^53 are not supported");
    *value = number_value(self, kind, expr_constant(self->graph, (double)integer));
    return ELSTAR_OK;
}

static bool is_known(const struct tracer *self, struct value value, int64_t *integer)
{
    double real = 0;
    if (!expr_is_constant(self->graph, value.number, &real) || !(fabs(real) < 0x1p63))
        return false;
    *integer = (int64_t)real;
    return true;
}

elstar_status number_known(struct tracer *self, struct value value, const char *what,
                           int64_t *integer)
{
    DEMAND(kind_is_integer(value.type->kind), "%s must be an integer", what);
    DEMAND(is_known(self, value, integer),
           "%s depends on the data, and so cannot be differentiated", what);
    return ELSTAR_OK;
}

/* x modulo `range`, from `lowest` on. */
static expr wrapped(graph *g, expr x, double lowest, double range)
{
    const expr above = expr_subtract(g, x, expr_constant(g, lowest)),
               size = expr_constant(g, range);
    const expr turns = expr_unary(g, OP_FLOOR, expr_divide(g, above, size));
    return expr_subtract(g, x, expr_multiply(g, turns, size));
}

static expr wrapped_to(graph *g, enum kind kind, expr x)
{
    const double range = ldexp(1, 8 * kind_bytes(kind));
    return kind >= KIND_I64 || expr_is_truth(g, x)
               ? x
               : wrapped(g, x, kind_is_unsigned(kind) ? 0 : -range / 2, range);
}

/* The upper half of KIND_U64 is held as negative numbers. */
static expr real_of(graph *g, struct value value)
{
    const expr x = value.number;
    if (value.type->kind != KIND_U64)
        return x;
    return expr_select(g, expr_less(g, x, EXPR_ZERO), expr_add(g, x, expr_constant(g, 0x1p64)), x);
}

static elstar_status truncate_real(struct tracer *self, enum kind kind, struct value *value)
{
    double real = 0;
    int64_t integer = 0;
    if (!expr_is_constant(self->graph, value->number, &real)) {
        *value = number_value(self, kind, expr_unary(self->graph, OP_TRUNC, value->number));
        return ELSTAR_OK;
    }
    DEMAND(is_known(self, *value, &integer) && integer_wrap(kind, integer) == integer,
           "%g does not fit the integer type that it is converted to", real);
    return number_of_integer(self, kind, integer, value);
}

elstar_status number_convert(struct tracer *self, enum kind kind, struct value *value)
{
    graph *g = self->graph;
    const enum kind from = value->type->kind;
    int64_t integer = 0;
    DEMAND(kind_is_number(from), "a number is needed here");
    if (kind == from)
        return ELSTAR_OK;
    if (kind == KIND_BOOL)
        value->number = expr_truth(g, value->number);
    else if (!kind_is_integer(kind))
        value->number = real_of(g, *value);
    else if (!kind_is_integer(from))
        return truncate_real(self, kind, value);
    else if (is_known(self, *value, &integer))
        return number_of_integer(self, kind, integer_wrap(kind, integer), value);
    else if (kind < from || (kind_is_unsigned(kind) && !kind_is_unsigned(from)))
        value->number = wrapped_to(g, kind, value->number);
    value->type = &self->basic[kind];
    return ELSTAR_OK;
}

static expr compare(graph *g, int code, expr a, expr b)
{
    switch (code) {
    case '<':
        return expr_less(g, a, b);
    case '>':
        return expr_less(g, b, a);
    case CODE_AT_MOST:
        return expr_binary(g, OP_AT_MOST, a, b);
    case CODE_AT_LEAST:
        return expr_binary(g, OP_AT_MOST, b, a);
    case CODE_EQUAL:
        return expr_equal(g, a, b);
    default:
        return expr_not(g, expr_equal(g, a, b));
    }
}

static enum operation operation_of(int code)
{
    return code == '+' ? OP_ADD : code == '-' ? OP_SUBTRACT : code == '*' ? OP_MULTIPLY : OP_DIVIDE;
}

static elstar_status combine_bits(struct tracer *self, int code, struct value *a, struct value b)
{
    graph *g = self->graph;
    const expr x = a->number, y = b.number;
    int64_t known = 0;
    if (code == CODE_LEFT || code == CODE_RIGHT) {
        TRY(number_known(self, b, "the count of a shift", &known));
        TRY(integer_combine(self->site, code, a->type->kind, 0, known, &(int64_t){0}));
        const expr factor = expr_constant(g, ldexp(1, (int)known));
        a->number = code == CODE_LEFT
                        ? expr_multiply(g, x, factor)
                        : expr_unary(g, OP_FLOOR, expr_divide(g, real_of(g, *a), factor));
    } else if (expr_is_truth(g, x) && expr_is_truth(g, y)) {
        a->number = code == '&'   ? expr_and(g, x, y)
                    : code == '|' ? expr_or(g, x, y)
                                  : compare(g, CODE_UNEQUAL, x, y);
    } else {
        const bool mask_is_first = is_known(self, *a, &known);
        DEMAND(code == '&' && (mask_is_first || is_known(self, b, &known)) && known >= 0 &&
                   (known & (known + 1)) == 0,
               "%c on integers that depend on the data cannot be differentiated", code);
        a->number = wrapped(g, mask_is_first ? y : x, 0, (double)known + 1);
    }
    return ELSTAR_OK;
}

static elstar_status combine_integers(struct tracer *self, int code, struct value *a,
                                      struct value b)
{
    graph *g = self->graph;
    if (code == '/' || code == '%') {
        const expr quotient =
            expr_unary(g, OP_TRUNC, expr_divide(g, real_of(g, *a), real_of(g, b)));
        DEMAND(b.number != EXPR_ZERO, "an integer is divided by 0");
        TRY(tracer_check(self, expr_not(g, b.number), "%s is divided by 0", "an integer"));
        a->number = code == '/'
                        ? quotient
                        : expr_subtract(g, real_of(g, *a), expr_multiply(g, quotient, b.number));
        return ELSTAR_OK;
    }
    if (code == '+' || code == '-' || code == '*')
        a->number = expr_binary(g, operation_of(code), a->number, b.number);
    else
        TRY(combine_bits(self, code, a, b));
    if (a->type->kind == KIND_U32)
        a->number = wrapped_to(g, KIND_U32, a->number);
    return ELSTAR_OK;
}

elstar_status number_combine(struct tracer *self, int code, struct value *a, struct value b)
{
    graph *g = self->graph;
    DEMAND(kind_is_number(a->type->kind) && kind_is_number(b.type->kind),
           "this operator needs two numbers");
    const bool shifts = code == CODE_LEFT || code == CODE_RIGHT;
    const enum kind common = kind_common(a->type->kind, b.type->kind);
    const enum kind kind = shifts ? kind_common(a->type->kind, KIND_INT) : common;
    DEMAND(kind_is_integer(common) || code != '^', "^ is not a power in C: write pow(x, y)");
    DEMAND(kind_is_integer(common) || code != '%', "%% needs integers: write fmod(x, y)");
    DEMAND(kind_is_integer(common) || !(shifts || code == '&' || code == '|'),
           "an operator on bits needs integers");
    TRY(number_convert(self, kind, a));
    if (!shifts)
        TRY(number_convert(self, kind, &b));
    int64_t x = 0, y = 0;
    if (kind_is_integer(kind) && is_known(self, *a, &x) && is_known(self, b, &y)) {
        TRY(integer_combine(self->site, code, kind, x, y, &x));
        return number_of_integer(self, code_compares(code) ? KIND_INT : kind, x, a);
    }
    if (code_compares(code))
        *a = number_value(self, KIND_INT, compare(g, code, real_of(g, *a), real_of(g, b)));
    else if (kind_is_integer(kind))
        return combine_integers(self, code, a, b);
    else
        a->number = expr_binary(g, operation_of(code), a->number, b.number);
    return ELSTAR_OK;
}

elstar_status number_unary(struct tracer *self, int code, struct value *a)
{
    const struct value operand = *a;
    DEMAND(code != '~' || kind_is_integer(a->type->kind), "~ needs an integer");
    *a = number_value(self, KIND_INT, expr_constant(self->graph, code == '~' ? -1 : 0));
    return number_combine(self, code == '+' ? '+' : '-', a, operand);
}
