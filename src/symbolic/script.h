/* Reads functions and expressions in C, and runs them on the nodes of a graph. */
#ifndef ELSTAR_SYMBOLIC_SCRIPT_H
#define ELSTAR_SYMBOLIC_SCRIPT_H

#include "symbolic/graph.h"

/* A parsed source. It is a counted object. */
typedef struct script script;

struct script_request {
    const char *prelude; /* read first, as "<elstar>"; may be NULL */
    /* As in elstar_qfunction_options. Both `source` and `path` may be NULL. */
    const char *source, *source_name;
    int source_line;
    const char *path;
};

elstar_status script_create(const struct script_request *request, script **self);

/* Whether a function outside the prelude has an argument of this name. */
bool script_has_argument(const script *self, const char *name);

enum { MOST_RANK = 3 };

/* An argument of the function that is run, or a name that an expression uses. */
struct argument {
    const char *name;
    bool declared; /* if not, it is an expression's, and the three below are unset */
    bool writable; /* an array or a pointer whose items are not const */
    int rank;      /* 0 for a number; a pointer counts as an array */
    /* The first is 0 for a pointer or for []. */
    int extents[MOST_RANK];
    /* Row by row. They are the caller's, and those of a writable argument get its final values. */
    expr *values;
};

/* A call of elstar_require(condition, "message") that may fail. */
struct requirement {
    expr broken;         /* 1 where the call is reached and its condition is false, and else 0 */
    const char *message; /* lives as long as the script */
};

struct script_run {
    graph *graph;
    /* Sets `values`, and what is unset of the rank and the extents; or fails with a message, in
     * front of which the run puts the place and the function. It is called once for each name. */
    elstar_status (*bind)(void *data, struct argument *argument);
    void *data;
    /* The results, which start as zeros, and which script_run_clear() or the next run frees: a
     * function's returned number if it has one, or the numbers of an expression. */
    int value_count, requirement_count;
    expr *values;
    struct requirement *requirements;
};

void script_run_clear(struct script_run *run);

elstar_status script_run_function(script *self, const char *name, struct script_run *run);

/* `text` has one or more expressions between commas, which may use the source's functions, macros
 * and constants. One that is an array gives all its items. */
elstar_status script_run_expression(script *self, const char *text, struct script_run *run);

#endif
