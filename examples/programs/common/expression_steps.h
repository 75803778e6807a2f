/* The form of a parsed expression, which its parser and its evaluator share. */
#ifndef EXAMPLES_EXPRESSION_STEPS_H
#define EXAMPLES_EXPRESSION_STEPS_H

#include "common/expression.h"

typedef enum operation {
    NUMBER,
    VARIABLE,
    CALL,
    NEGATE,
    NOT,
    CHOOSE,
    ADD,
    SUBTRACT,
    MULTIPLY,
    DIVIDE,
    LESS,
    LESS_OR_EQUAL,
    GREATER,
    GREATER_OR_EQUAL,
    EQUAL,
    NOT_EQUAL,
    AND,
    OR
} operation;

/** One of the two pointers is set. */
typedef struct math_function {
    const char *name; /**< in <math.h> */
    double (*unary)(double);
    double (*binary)(double, double);
} math_function;

typedef struct step {
    operation kind;
    int operands[3]; /**< earlier steps; for a VARIABLE, its index */
    double number;
    const math_function *function;
} step;

/** Its value is that of its last step. It has no more steps than its text has characters. */
struct expression {
    char *label;
    int count;
    step *steps;
};

/** How an operation from ADD to OR is written, by the user and in C. */
const char *operation_symbol(operation kind);

/** The function with the first `length` characters of `name` as its name, or NULL. */
const math_function *math_function_find(const char *name, size_t length);

#endif
