/* Differentiates expressions in forward mode. */
#include <math.h>

#include "symbolic/listing.h"

/* factor / x, but 0 where x is. The chain rule then gives 0 and no NaN for |g|³ at g = 0. */
static expr guarded_ratio(graph *self, expr factor, expr x)
{
    return expr_select(self, expr_not(self, x), EXPR_ZERO, expr_divide(self, factor, x));
}

static expr scaled(graph *self, double factor, expr x)
{
    return expr_multiply(self, expr_constant(self, factor), x);
}

static expr square(graph *self, expr x)
{
    return expr_multiply(self, x, x);
}

static expr inverse(graph *self, expr x)
{
    return expr_divide(self, EXPR_ONE, x);
}

/* As a product, which does not cancel near ±1. */
static expr one_minus_square(graph *self, expr x)
{
    return expr_multiply(self, expr_subtract(self, EXPR_ONE, x), expr_add(self, EXPR_ONE, x));
}

static expr sign_of(graph *self, expr x)
{
    return expr_select(self, expr_less(self, x, EXPR_ZERO), expr_constant(self, -1), EXPR_ONE);
}

/* The derivative of the function whose value at `x` is `f`. */
static expr slope(graph *self, enum operation operation, expr x, expr f)
{
    switch (operation) {
    case OP_NEGATE:
        return expr_constant(self, -1);
    case OP_FABS:
        return sign_of(self, x);
    case OP_SQRT:
        return guarded_ratio(self, expr_constant(self, 0.5), f);
    case OP_CBRT:
        return guarded_ratio(self, expr_constant(self, 1.0 / 3), square(self, f));
    case OP_EXP:
        return f;
    case OP_EXP2:
        return scaled(self, M_LN2, f);
    case OP_EXPM1:
        return expr_unary(self, OP_EXP, x);
    case OP_LOG:
        return inverse(self, x);
    case OP_LOG2:
        return scaled(self, M_LOG2E, inverse(self, x));
    case OP_LOG10:
        return scaled(self, M_LOG10E, inverse(self, x));
    case OP_LOG1P:
        return inverse(self, expr_add(self, EXPR_ONE, x));
    case OP_SIN:
        return expr_unary(self, OP_COS, x);
    case OP_COS:
        return expr_negate(self, expr_unary(self, OP_SIN, x));
    case OP_TAN:
        return expr_add(self, EXPR_ONE, square(self, f));
    case OP_ASIN:
    case OP_ACOS:
        return guarded_ratio(self, expr_constant(self, operation == OP_ASIN ? 1 : -1),
                             expr_sqrt(self, one_minus_square(self, x)));
    case OP_ATAN:
        return inverse(self, expr_add(self, EXPR_ONE, square(self, x)));
    case OP_SINH:
        return expr_unary(self, OP_COSH, x);
    case OP_COSH:
        return expr_unary(self, OP_SINH, x);
    case OP_TANH:
        return one_minus_square(self, f);
    case OP_ASINH:
        return inverse(self, expr_sqrt(self, expr_add(self, EXPR_ONE, square(self, x))));
    case OP_ACOSH:
        return guarded_ratio(self, EXPR_ONE,
                             expr_sqrt(self, expr_negate(self, one_minus_square(self, x))));
    case OP_ATANH:
        return inverse(self, one_minus_square(self, x));
    default: /* OP_ERF and OP_ERFC */
        return scaled(self, operation == OP_ERF ? M_2_SQRTPI : -M_2_SQRTPI,
                      expr_unary(self, OP_EXP, expr_negate(self, square(self, x))));
    }
}

/* y f / x saves a second pow(). At x = 0 the slope is 1 for y = 1, and else 0 or unbounded. */
static expr power_partial(graph *self, int which, expr x, expr y, expr f)
{
    if (which == 0)
        return expr_select(self, expr_not(self, x), expr_equal(self, y, EXPR_ONE),
                           expr_multiply(self, y, expr_divide(self, f, x)));
    return expr_select(self, expr_less(self, EXPR_ZERO, x),
                       expr_multiply(self, f, expr_unary(self, OP_LOG, x)), EXPR_ZERO);
}

/* The derivative of f(x, y) by its operand `which`. */
static expr partial(graph *self, enum operation operation, int which, expr x, expr y, expr f)
{
    switch (operation) {
    case OP_ADD:
        return EXPR_ONE;
    case OP_SUBTRACT:
        return expr_constant(self, which ? -1 : 1);
    case OP_MULTIPLY:
        return which ? x : y;
    case OP_DIVIDE:
        return expr_multiply(self, which ? expr_negate(self, f) : EXPR_ONE, inverse(self, y));
    case OP_POW:
        return power_partial(self, which, x, y, f);
    case OP_HYPOT:
        return guarded_ratio(self, which ? y : x, f);
    case OP_ATAN2:
        return guarded_ratio(self, which ? expr_negate(self, x) : y,
                             expr_add(self, square(self, x), square(self, y)));
    case OP_COPYSIGN:
        return expr_multiply(self, sign_of(self, x), expr_binary(self, OP_COPYSIGN, EXPR_ONE, y));
    case OP_FMOD:
    case OP_REMAINDER: /* f = x - n y for a whole n */
        return which ? expr_unary(self, OP_RINT, expr_divide(self, expr_subtract(self, f, x), y))
                     : EXPR_ONE;
    default:
        return slope(self, operation, x, f);
    }
}

/* Whether the result changes with this operand, other than by jumps. */
static bool varies_with(enum operation operation, int which)
{
    return !(operation >= OP_LESS && operation <= OP_RINT) &&
           !(operation == OP_SELECT && which == 0) && !(operation == OP_COPYSIGN && which == 1);
}

/* Where the derivative of a function is needed and unknown, minus that operation stands for it. It
 * is an error only if it reaches a root. */
static expr derive(graph *self, const struct listing *listing, const struct listing_line *line,
                   const expr *changes)
{
    const enum operation operation = line->operation;
    expr operands[MOST_OPERANDS] = {EXPR_ZERO}, change[MOST_OPERANDS] = {EXPR_ZERO};
    for (int k = 0; k < operation_infos[operation].arity; k++) {
        operands[k] = listing->lines[line->operands[k]].node;
        change[k] = varies_with(operation, k) ? changes[line->operands[k]] : EXPR_ZERO;
        if (change[k] < 0)
            return change[k];
    }
    if (operation == OP_SELECT)
        return expr_select(self, operands[0], change[1], change[2]);
    if ((operation == OP_TGAMMA || operation == OP_LGAMMA) && change[0] != EXPR_ZERO)
        return -(expr)operation;
    expr total = EXPR_ZERO;
    for (int k = 0; k < 2; k++) {
        if (change[k] == EXPR_ZERO)
            continue;
        const expr factor = partial(self, operation, k, operands[0], operands[1], line->node);
        total = expr_add(self, total, expr_multiply(self, factor, change[k]));
    }
    return total;
}

elstar_status graph_differentiate(graph *self, int count, const expr *roots, const expr *directions,
                                  expr *results)
{
    SCOPED_LISTING struct listing listing = {0};
    SCOPED expr *changes = NULL;
    TRY(listing_make(self, count, roots, &listing));
    TRY(ALLOCATE(changes, listing.count));
    for (int64_t i = 0; i < listing.count; i++) {
        const struct listing_line *line = &listing.lines[i];
        changes[i] = line->operation == OP_VARIABLE ? directions[(int)line->value]
                                                    : derive(self, &listing, line, changes);
    }
    for (int i = 0; i < count; i++) {
        const expr change = changes[listing.roots[i]];
        if (change < 0)
            return FAIL(ELSTAR_ERROR_COMPILE,
                        "%s cannot be differentiated, and its argument depends on an unknown",
                        operation_infos[-change].name);
        results[i] = change;
    }
    return graph_status(self);
}
