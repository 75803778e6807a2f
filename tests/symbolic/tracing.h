/* Runs sources for the tests. The argument x is an array of three variables, a, b and c are
 * its items, and `out` has three zeros. Everything lasts until the case ends. */
#ifndef ELSTAR_TESTS_SYMBOLIC_TRACING_H
#define ELSTAR_TESTS_SYMBOLIC_TRACING_H

#include "support/test.h"
#include "symbolic/script.h"

enum { VARIABLES = 3 };

struct trace {
    script *script;
    struct script_run run;
    expr x[VARIABLES], out[VARIABLES];
};

/* With a graph and its variables, and no script. */
struct trace *trace_new(void);

/* Runs the function f of `source`, which is called "test.c". */
elstar_status trace_source(struct trace *self, const char *source);

/* These must succeed, and give one number. */
expr trace_function(struct trace *self, const char *source);
expr trace_formula(struct trace *self, const char *text);

double trace_value(const struct trace *self, expr root, const double x[VARIABLES]);
expr trace_partial(const struct trace *self, expr root, int variable);

/* The message of the first requirement that is broken at x, or "". */
const char *trace_complaint(const struct trace *self, const double x[VARIABLES]);

#endif
