/* Expressions of real variables, as a graph in which equal expressions are one node. */
#ifndef ELSTAR_SYMBOLIC_GRAPH_H
#define ELSTAR_SYMBOLIC_GRAPH_H

#include <stdio.h>

#include "base/object.h"

/* A counted object. */
typedef struct graph graph;

/* A node of a graph. An array of zeros is one of EXPR_ZERO. */
typedef int32_t expr;
enum { EXPR_ZERO = 0, EXPR_ONE = 1 };

enum { MOST_GRAPH_NODES = 2000000 };

elstar_status graph_create(graph **self);

/* The functions that return an expression cannot fail. If memory runs out or the graph grows past
 * its limit, they return EXPR_ZERO, and this and every call below with a status report it. */
elstar_status graph_status(const graph *self);

/* These fold constants, and drop sums with 0 and products with 0 or 1. */
expr expr_constant(graph *self, double value);
expr expr_add(graph *self, expr a, expr b);
expr expr_subtract(graph *self, expr a, expr b);
expr expr_multiply(graph *self, expr a, expr b);
expr expr_divide(graph *self, expr a, expr b);
expr expr_negate(graph *self, expr a);
expr expr_power(graph *self, expr a, expr b);
expr expr_sqrt(graph *self, expr a);
expr expr_absolute(graph *self, expr a);

/* Truth is any value but 0. The branch that is not taken may be a NaN. */
expr expr_less(graph *self, expr a, expr b);
expr expr_equal(graph *self, expr a, expr b);
expr expr_not(graph *self, expr a);
expr expr_and(graph *self, expr a, expr b);
expr expr_or(graph *self, expr a, expr b);
expr expr_select(graph *self, expr condition, expr a, expr b);

/* The caller numbers the variables, from 0. An array that is "by variable" below has an item for
 * each variable that the roots depend on. */
expr expr_variable(graph *self, int variable);

/* `value` may be NULL. */
bool expr_is_constant(const graph *self, expr a, double *value);

/* Sets used[variable] for each variable that a root depends on, and leaves the others. */
elstar_status graph_find_variables(const graph *self, int count, const expr *roots, bool *used);

/* The roots with each variable replaced by its expression. `results` may be `roots`. */
elstar_status graph_substitute(graph *self, int count, const expr *roots, const expr *replacements,
                               expr *results);

/* The roots with each outermost call of a costly function of <math.h> replaced by what `rule` gives
 * for it, once and in an order that depends only on their structure. `results` may be `roots`. */
elstar_status graph_replace_calls(graph *self, int count, const expr *roots,
                                  expr (*rule)(void *data, expr call), void *data, expr *results);

/* The same for each largest part that has variables, and only those with chosen[variable]. */
elstar_status graph_replace_parts(graph *self, int count, const expr *roots, const bool *chosen,
                                  expr (*rule)(void *data, expr part), void *data, expr *results);

/* Lists those parts, for the caller to free. */
elstar_status graph_find_parts(graph *self, int count, const expr *roots, const bool *chosen,
                               int *part_count, expr **parts);

/* Makes expressions with whole values, for the caller to free, that change wherever the roots may
 * change abruptly as the variable `running` does. Only parts whose variables are all `chosen`, by
 * variable, count. */
elstar_status graph_find_switches(graph *self, int count, const expr *roots, const bool *chosen,
                                  expr running, int *switch_count, expr **switches);

/* Forward differentiation along `directions`, by variable. Each result is linear in those. */
elstar_status graph_differentiate(graph *self, int count, const expr *roots, const expr *directions,
                                  expr *results);

/* Roots that are one function by the laws of a field, such as (a + b) c and a c + c b, get one
 * print, and the zero function gets 0. Others differ, but for a chance of about 2⁻⁵⁰. */
elstar_status graph_fingerprint(const graph *self, int count, const expr *roots, uint64_t *prints);

/* The arithmetic operations that the roots take, with a function of <math.h> as twenty. */
elstar_status graph_cost(const graph *self, int count, const expr *roots, int64_t *operations);

/* Evaluates some roots on the host, any number of times. It is a counted object, which does not
 * need the graph any longer, and which threads may use at once. */
typedef struct evaluator evaluator;
elstar_status evaluator_create(const graph *source, int count, const expr *roots, evaluator **self);
int64_t evaluator_scratch_length(const evaluator *self);
void evaluator_run(const evaluator *self, const double *variables, double *scratch,
                   double *results);

/* Writes statements of C that are also CUDA: "const elstar_scalar vN = ...;" for the nodes that
 * the roots need, and "TARGET = vN;" for each root. `variables` has each one's text, by variable.
 * The text depends only on the structure of the roots, not on what else the graph holds. */
elstar_status graph_write(const graph *self, FILE *stream, int count, const expr *roots,
                          const char *const *variables, const char *const *targets);

#endif
