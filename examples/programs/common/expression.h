/* Arithmetic from the command line. It is parsed into steps, and only those are
 * evaluated or written as source, so none of the user's text reaches a compiler. */
#ifndef EXAMPLES_EXPRESSION_H
#define EXAMPLES_EXPRESSION_H

#include <stdbool.h>
#include <stdio.h>

enum { EXPRESSION_MAX_LENGTH = 4096, EXPRESSION_MAX_NESTING = 64, EXPRESSION_VARIABLES = 8 };

/** Sets of the variables, which are x, y, z, t, u, nx, ny and nz in this order. */
enum { USES_PLACE = 0x7, USES_TIME = 0x8, USES_SOLUTION = 0x10, USES_NORMAL = 0xe0 };

typedef struct expression expression;

/** A formula in x, y, z and t. It ends the program with status 2, and the column, if `text` is
 * wrong. `flag` is for messages. */
expression *expression_parse(const char *flag, const char *text);

/** The same in any set of the variables. */
expression *expression_parse_using(const char *flag, const char *text, unsigned variables);

/** The same for a formula in one variable, which then stands where t does in the calls below. */
expression *expression_parse_in(const char *flag, const char *text, char letter);
void expression_destroy(expression *formula);

/** Adds `other` to a formula, and destroys it. */
void expression_add(expression *formula, expression *other);

/** The flag with the text, for messages: --source '1/x'. */
const char *expression_label(const expression *formula);

unsigned expression_variables(const expression *formula);
bool expression_is_constant(const expression *formula);
bool expression_is_zero(const expression *formula);

/** The value of a formula that is constant. */
double expression_constant(const expression *formula);

/** From now on, in all expressions, the coordinates beyond `axes` are those of place[3], where a
 * flat mesh lies. */
void expression_set_place(int axes, const double *place);

/** `at` holds the variables. */
double expression_evaluate(const expression *formula, const double *at);

/** Writes the statements of a function of `at`, a point as in common/geometry.h. */
void expression_write(const expression *formula, FILE *stream);

/** Writes statements for a form, which set `value` from the array `at`. With `numbers`, they read
 * the formula's numbers from `data[*count]` on, and numbers[*count] on gets those. Then formulas
 * that differ only in their numbers have the same text. */
void expression_write_for_form(const expression *formula, FILE *stream, double *numbers,
                               int *count);

#endif
