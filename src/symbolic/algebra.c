/* Builds expressions in a canonical form. Sums and products are never regrouped, so that they round
 * as the source says. */
#include <math.h>

#include "symbolic/node.h"

enum { LARGEST_EXPANDED_POWER = 16 };

static bool is(const graph *self, expr a, enum operation operation)
{
    return self->nodes[a].operation == operation;
}

static expr operand(const graph *self, expr a, int i)
{
    return self->nodes[a].operands[i];
}

/* The node, or its value if all operands are constants. */
static expr fold(graph *self, enum operation operation, expr a, expr b, expr c)
{
    double x = 0, y = 0, z = 0;
    if (expr_is_constant(self, a, &x) && expr_is_constant(self, b, &y) &&
        expr_is_constant(self, c, &z))
        return expr_constant(self, operation_compute(operation, x, y, z));
    return graph_node(self, operation, a, b, c);
}

/* An order by the nodes' numbers would depend on what was built first. */
static bool precedes(const graph *self, expr a, expr b)
{
    return self->nodes[a].hash < self->nodes[b].hash;
}

static expr commute(graph *self, enum operation operation, expr a, expr b)
{
    return precedes(self, a, b) ? fold(self, operation, a, b, EXPR_ZERO)
                                : fold(self, operation, b, a, EXPR_ZERO);
}

static bool has_minus(const graph *self, expr a)
{
    return is(self, a, OP_NEGATE) || (is(self, a, OP_CONSTANT) && self->nodes[a].value < 0);
}

expr expr_negate(graph *self, expr a)
{
    return is(self, a, OP_NEGATE) ? operand(self, a, 0)
                                  : fold(self, OP_NEGATE, a, EXPR_ZERO, EXPR_ZERO);
}

static expr without_minus(graph *self, expr a)
{
    return has_minus(self, a) ? expr_negate(self, a) : a;
}

/* a ± b for operands that are not 0, of which `b` has no minus. Turning a - b into -(b - a) would
 * change the sign of a zero, which atan2() and copysign() see. */
static expr sum(graph *self, expr a, bool subtracts, expr b)
{
    if (!has_minus(self, a) && !subtracts)
        return commute(self, OP_ADD, a, b);
    if (!has_minus(self, a))
        return a == b && !is(self, a, OP_CONSTANT) ? EXPR_ZERO
                                                   : fold(self, OP_SUBTRACT, a, b, EXPR_ZERO);
    const expr size = expr_negate(self, a);
    if (!subtracts)
        return sum(self, b, true, size);
    return precedes(self, size, b) ? fold(self, OP_SUBTRACT, a, b, EXPR_ZERO)
                                   : fold(self, OP_SUBTRACT, expr_negate(self, b), size, EXPR_ZERO);
}

expr expr_add(graph *self, expr a, expr b)
{
    if (a == EXPR_ZERO || b == EXPR_ZERO)
        return a == EXPR_ZERO ? b : a;
    return sum(self, a, has_minus(self, b), without_minus(self, b));
}

expr expr_subtract(graph *self, expr a, expr b)
{
    if (a == EXPR_ZERO || b == EXPR_ZERO)
        return a == EXPR_ZERO ? expr_negate(self, b) : a;
    return sum(self, a, !has_minus(self, b), without_minus(self, b));
}

expr expr_multiply(graph *self, expr a, expr b)
{
    if (a == EXPR_ZERO || b == EXPR_ZERO)
        return EXPR_ZERO;
    const expr x = without_minus(self, a), y = without_minus(self, b);
    const expr size = x == EXPR_ONE ? y : y == EXPR_ONE ? x : commute(self, OP_MULTIPLY, x, y);
    return has_minus(self, a) != has_minus(self, b) ? expr_negate(self, size) : size;
}

expr expr_divide(graph *self, expr a, expr b)
{
    if (a == EXPR_ZERO && !is(self, b, OP_CONSTANT))
        return EXPR_ZERO;
    double divisor = 0;
    int exponent = 0;
    /* The inverse of a moderate power of two is exact, also in single precision. */
    if (expr_is_constant(self, b, &divisor) && fabs(frexp(divisor, &exponent)) == 0.5 &&
        abs(exponent) < 100)
        return expr_multiply(self, a, expr_constant(self, 1 / divisor));
    const expr size =
        fold(self, OP_DIVIDE, without_minus(self, a), without_minus(self, b), EXPR_ZERO);
    return has_minus(self, a) != has_minus(self, b) ? expr_negate(self, size) : size;
}

expr expr_sqrt(graph *self, expr a)
{
    return fold(self, OP_SQRT, a, EXPR_ZERO, EXPR_ZERO);
}

expr expr_absolute(graph *self, expr a)
{
    const expr size = without_minus(self, a);
    return is(self, size, OP_FABS) ? size : fold(self, OP_FABS, size, EXPR_ZERO, EXPR_ZERO);
}

expr expr_power(graph *self, expr a, expr b)
{
    double exponent = 0;
    if (is(self, a, OP_CONSTANT) || !expr_is_constant(self, b, &exponent) ||
        !(fabs(exponent) <= LARGEST_EXPANDED_POWER) || 2 * exponent != trunc(2 * exponent))
        return fold(self, OP_POW, a, b, EXPR_ZERO);
    expr product = exponent == trunc(exponent) ? EXPR_ONE : expr_sqrt(self, a);
    for (int rest = (int)fabs(exponent); rest > 0; rest /= 2) {
        if (rest % 2)
            product = expr_multiply(self, product, a);
        if (rest > 1)
            a = expr_multiply(self, a, a);
    }
    return exponent < 0 ? expr_divide(self, EXPR_ONE, product) : product;
}

expr expr_less(graph *self, expr a, expr b)
{
    return a == b ? EXPR_ZERO : fold(self, OP_LESS, a, b, EXPR_ZERO);
}

/* a == a stays, since it tells a NaN. */
expr expr_equal(graph *self, expr a, expr b)
{
    if (expr_is_truth(self, a) && (b == EXPR_ZERO || b == EXPR_ONE))
        return b == EXPR_ONE ? a : expr_not(self, a);
    return commute(self, OP_EQUAL, a, b);
}

expr expr_not(graph *self, expr a)
{
    if (!expr_is_truth(self, a))
        return commute(self, OP_EQUAL, a, EXPR_ZERO);
    return is(self, a, OP_NOT) ? operand(self, a, 0) : fold(self, OP_NOT, a, EXPR_ZERO, EXPR_ZERO);
}

expr expr_truth(graph *self, expr a)
{
    return expr_is_truth(self, a) ? a : expr_not(self, expr_not(self, a));
}

static bool are_opposite(const graph *self, expr a, expr b)
{
    return (is(self, a, OP_NOT) && operand(self, a, 0) == b) ||
           (is(self, b, OP_NOT) && operand(self, b, 0) == a);
}

/* `decisive` is the operand that settles the result: 0 for OP_AND, and 1 for OP_OR. */
static expr connect(graph *self, enum operation operation, expr decisive, expr a, expr b)
{
    a = expr_truth(self, a);
    b = expr_truth(self, b);
    if (a == decisive || b == decisive || are_opposite(self, a, b))
        return decisive;
    if (a == b || is(self, a, OP_CONSTANT))
        return b;
    return is(self, b, OP_CONSTANT) ? a : commute(self, operation, a, b);
}

expr expr_and(graph *self, expr a, expr b)
{
    return connect(self, OP_AND, EXPR_ZERO, a, b);
}

expr expr_or(graph *self, expr a, expr b)
{
    return connect(self, OP_OR, EXPR_ONE, a, b);
}

static expr select_truth(graph *self, expr condition, expr a, expr b)
{
    if (a == EXPR_ONE || b == EXPR_ZERO)
        return a == EXPR_ONE ? expr_or(self, condition, b) : expr_and(self, condition, a);
    const expr otherwise = expr_not(self, condition);
    return expr_or(self, expr_and(self, condition, a), expr_and(self, otherwise, b));
}

expr expr_select(graph *self, expr condition, expr a, expr b)
{
    condition = expr_truth(self, condition);
    if (is(self, condition, OP_CONSTANT))
        return condition == EXPR_ZERO ? b : a;
    if (is(self, condition, OP_NOT))
        return expr_select(self, operand(self, condition, 0), b, a);
    if (is(self, a, OP_SELECT) && operand(self, a, 0) == condition)
        a = operand(self, a, 1);
    if (is(self, b, OP_SELECT) && operand(self, b, 0) == condition)
        b = operand(self, b, 2);
    if (a == b)
        return a;
    if (expr_is_truth(self, a) && expr_is_truth(self, b))
        return select_truth(self, condition, a, b);
    return graph_node(self, OP_SELECT, condition, a, b);
}

static bool rounds(enum operation operation)
{
    return operation >= OP_FLOOR && operation <= OP_RINT;
}

expr expr_apply(graph *self, enum operation operation, expr a, expr b, expr c)
{
    if (rounds(operation) && (rounds(self->nodes[a].operation) || expr_is_truth(self, a)))
        return a;
    switch (operation) {
    case OP_NEGATE:
        return expr_negate(self, a);
    case OP_ADD:
        return expr_add(self, a, b);
    case OP_SUBTRACT:
        return expr_subtract(self, a, b);
    case OP_MULTIPLY:
        return expr_multiply(self, a, b);
    case OP_DIVIDE:
        return expr_divide(self, a, b);
    case OP_SELECT:
        return expr_select(self, a, b, c);
    case OP_LESS:
        return expr_less(self, a, b);
    case OP_EQUAL:
        return expr_equal(self, a, b);
    case OP_NOT:
        return expr_not(self, a);
    case OP_AND:
        return expr_and(self, a, b);
    case OP_OR:
        return expr_or(self, a, b);
    case OP_FABS:
        return expr_absolute(self, a);
    case OP_POW:
        return expr_power(self, a, b);
    case OP_HYPOT:
        return commute(self, operation, a, b);
    default:
        return fold(self, operation, a, b, c);
    }
}
