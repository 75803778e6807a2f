/* The operations that a graph's nodes stand for. */
#ifndef ELSTAR_SYMBOLIC_OPERATION_H
#define ELSTAR_SYMBOLIC_OPERATION_H

// clang-format off
enum operation {
    OP_CONSTANT, OP_VARIABLE, OP_NEGATE, OP_ADD, OP_SUBTRACT, OP_MULTIPLY, OP_DIVIDE, OP_SELECT,
    /* These give 0 or 1. So do the operands of the last three, and the first of OP_SELECT. */
    OP_LESS, OP_AT_MOST, OP_EQUAL, OP_NOT, OP_AND, OP_OR,
    /* The rest are functions of <math.h>. The first five give whole numbers. */
    OP_FLOOR, OP_CEIL, OP_TRUNC, OP_ROUND, OP_RINT, OP_FABS, OP_COPYSIGN, OP_SQRT, OP_CBRT,
    OP_EXP, OP_EXP2, OP_EXPM1, OP_LOG, OP_LOG2, OP_LOG10, OP_LOG1P, OP_SIN, OP_COS, OP_TAN,
    OP_ASIN, OP_ACOS, OP_ATAN, OP_SINH, OP_COSH, OP_TANH, OP_ASINH, OP_ACOSH, OP_ATANH,
    OP_ERF, OP_ERFC, OP_TGAMMA, OP_LGAMMA, OP_POW, OP_ATAN2, OP_HYPOT, OP_FMOD, OP_REMAINDER,
    OP_COUNT, OP_FIRST_FUNCTION = OP_FLOOR
};
// clang-format on

enum { MOST_OPERANDS = 3 };

struct operation_info {
    const char *name; /* of the function, or the operator */
    int arity, cost;
    double (*unary)(double);
    double (*binary)(double, double);
};

extern const struct operation_info operation_infos[OP_COUNT];

/* Operands beyond the arity do not matter. */
double operation_compute(enum operation operation, double a, double b, double c);

#endif
