/* Arithmetic in x, y, z and t from the command line. It is parsed into steps, and only those are
 * evaluated or written as source, so none of the user's text reaches a compiler. */
#ifndef EXAMPLES_EXPRESSION_H
#define EXAMPLES_EXPRESSION_H

#include <stdbool.h>
#include <stdio.h>

enum { EXPRESSION_MAX_LENGTH = 4096, EXPRESSION_MAX_NESTING = 64, EXPRESSION_VARIABLES = 4 };

typedef struct expression expression;

/** Ends the program with status 2, and the column, if `text` is wrong. `flag` is for messages. */
expression *expression_parse(const char *flag, const char *text);

/** The same for a formula in one variable, which then stands where t does in the calls below. */
expression *expression_parse_in(const char *flag, const char *text, char letter);
void expression_destroy(expression *formula);

/** The flag with the text, for messages: --source '1/x'. */
const char *expression_label(const expression *formula);

bool expression_is_constant(const expression *formula);
bool expression_is_zero(const expression *formula);

/** About how many multiplications an evaluation is worth. */
int expression_cost(const expression *formula);

/** From now on, in all expressions, the coordinates beyond `axes` are those of place[3], where a
 * flat mesh lies. */
void expression_set_place(int axes, const double *place);

/** `at` holds x, y, z and t. */
double expression_evaluate(const expression *formula, const double *at);

/** Writes the statements of a function of `at`, a point as in common/geometry.h. */
void expression_write(const expression *formula, FILE *stream);

#endif
