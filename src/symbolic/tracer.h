/* What the parts of the interpreter share. It runs a syntax tree once, with expressions for
 * numbers.
 *
 * Memory is a stack of cells, one for each number or pointer. Where a condition depends on the
 * data, the paths run one after the other, each from the same state, and are joined by selects. */
#ifndef ELSTAR_SYMBOLIC_TRACER_H
#define ELSTAR_SYMBOLIC_TRACER_H

#include "symbolic/node.h"
#include "symbolic/script.h"
#include "symbolic/syntax.h"

enum {
    MOST_STEPS = 10000000,
    MOST_CELLS = 1000000,
    MOST_DEPTH = 1000,       /* of expressions, statements and calls together */
    MOST_OPEN_TURNS = 10000, /* of a loop that the data may have ended */
    MOST_TYPE_DEPTH = 32
};

struct member {
    const struct word *word;
    const struct type *type;
    int offset;
    bool is_const;
};

/* Whether a type is const is kept beside it. */
struct type {
    enum kind kind;
    int number;    /* unique in a run */
    int cells;     /* 0 if it is void or not complete */
    int depth;     /* of arrays and structs inside each other */
    int64_t bytes; /* without padding */
    int count;     /* of items or members; 0 for [] */
    bool to_const; /* of a pointer */
    const struct type *item;
    struct member *members;
};

/* Where a pointer points. One that depends on the data is a list: it points at the first target
 * whose condition holds, and the last one's is 1. */
struct target {
    int address;
    int low, high; /* the cells that it may reach */
    int row_end;   /* of the array whose first item it was */
    int serial;    /* of the object, or 0 for a null pointer or an index out of range */
    expr condition;
    int next;   /* in the pool, or 0 */
    int credit; /* how many may go in front of it before the list is searched for repeats */
};

#define NULL_TARGET ((struct target){.condition = EXPR_ONE})

struct state {
    enum kind kind;
    int32_t content; /* an expression, or for a pointer a target in the pool */
    expr unset;      /* 1 where it has no value */
};

enum protection { WRITABLE, CONSTANT, STATIC };

struct cell {
    struct state state;
    enum protection protection;
    int serial;
    int logged;  /* its newest entry in the journal plus 1, or 0 */
    int writers; /* while paths are joined */
    const char *name;
};

/* A number, a pointer, or a place that has not been read. Arrays and structs are always places. */
struct value {
    const struct type *type;
    bool is_place, is_const;
    expr number;
    struct target target;
};

struct change {
    int address;
    int mark; /* in the journal, the cell's `logged` before; in a join, the path's condition */
    struct state state;
};

struct changes {
    struct change *items;
    int64_t count, capacity;
};

/* A place in the code at which paths meet. Conditions are relative to where it was opened. */
struct join {
    struct join *outer;
    int top;      /* the cells from here on are not needed after it */
    int start;    /* of the journal */
    expr reach;   /* the condition of the present path; 0 if that has ended */
    expr arrived; /* of all the paths that have arrived */
    int arrivals;
    bool was_left; /* by a path to an outer join */
    struct changes changes;
};

struct frame {
    const struct symbol *function;
    struct value *slots;
    struct value result;
    struct join *on_return, *on_break, *on_continue;
};

struct tracer {
    graph *graph;
    struct unit *unit;
    struct script_run *run;
    struct site site;
    int64_t steps;
    int depth, calls_named;
    bool ran_away;    /* it failed as a loop without end would */
    bool blames_loop; /* and the message says so */

    struct words arena;
    struct type basic[KIND_POINTER];
    table derived_types, required;
    struct type **types;
    int64_t type_count, type_capacity, requirement_capacity;

    struct cell *cells;
    int top, serial;
    int64_t cell_capacity;
    struct target *pool, *choices; /* pool[0] is NULL_TARGET; `choices` is scratch */
    int64_t pool_count, pool_capacity, choice_count, choice_capacity;
    struct changes journal; /* the old states of the cells that have changed */

    struct value *globals;
    struct frame *frame;
    struct join *join;

    /* Types need their extents, and expressions call functions. These close the circles. */
    elstar_status (*evaluate)(struct tracer *self, const struct syntax *node, struct value *value);
    elstar_status (*call)(struct tracer *self, const struct syntax *node,
                          const struct symbol *function, struct value *value);
};

#define REFUSE(...) FAIL_AT(self->site, __VA_ARGS__)
#define DEMAND(condition, ...) REQUIRE_AT(self->site, condition, __VA_ARGS__)

static inline struct value *slot_of(const struct tracer *self, const struct symbol *symbol)
{
    return &(symbol->is_global ? self->globals : self->frame->slots)[symbol->slot];
}

static inline struct value number_value(const struct tracer *self, enum kind kind, expr number)
{
    return (struct value){.type = &self->basic[kind], .number = number};
}

static inline bool path_is_live(const struct tracer *self)
{
    return self->join->reach != EXPR_ZERO;
}

/* paths.c */

elstar_status tracer_spend(struct tracer *self, int64_t steps);

/* Moves to the node's site. After a success, tracer_leave() must follow. */
elstar_status tracer_enter(struct tracer *self, const struct syntax *node, struct site *outer);
elstar_status tracer_leave(struct tracer *self, struct site outer, elstar_status status);

/* Adds a requirement, broken where the present path is taken and `broken` holds. */
elstar_status tracer_require(struct tracer *self, expr broken, const char *message);

/* The same with a message that has the site in front, and `name` for its %s. */
elstar_status tracer_check(struct tracer *self, expr broken, const char *format, const char *name)
    __attribute__((format(printf, 3, 0)));

/* The list's first target goes into the pool, where the others are. */
elstar_status target_keep(struct tracer *self, struct target target, int32_t *index);

/* Replaces a list in the pool by one that has each target once. */
elstar_status target_condense(struct tracer *self, int32_t *list);
elstar_status state_select(struct tracer *self, expr condition, struct state a, struct state b,
                           struct state *result);
elstar_status cell_set(struct tracer *self, int address, struct state state);

void join_clear(struct join *join);
#define SCOPED_JOIN __attribute__((cleanup(join_clear)))

void join_open(struct tracer *self, struct join *join);

/* Ends the present path. */
elstar_status join_arrive(struct tracer *self, struct join *join);

/* The present path arrives too, and one path goes on for all. */
elstar_status join_close(struct tracer *self, struct join *join);

/* Starts a side path where `condition` holds. It ends at `end`, and the rest go on from here. */
void fork_open(struct tracer *self, struct join *fork, expr condition);
elstar_status fork_close(struct tracer *self, struct join *fork, expr condition, struct join *end);

/* More of the rest enter the side path at this point, as at a case of a switch. */
elstar_status fork_admit(struct tracer *self, struct join *fork, expr condition);

/* types.c */

void types_start(struct tracer *self);
elstar_status type_pointer(struct tracer *self, const struct type *item, bool to_const,
                           const struct type **type);
elstar_status type_array(struct tracer *self, const struct type *item, int64_t extent,
                         const struct type **type);

/* Completes a struct. */
elstar_status type_define(struct tracer *self, const struct symbol *symbol);

/* These set `type` and `is_const`. A parameter's array becomes a pointer. */
elstar_status type_resolve(struct tracer *self, const struct spec *spec, struct value *value);
elstar_status type_of_parameter(struct tracer *self, const struct spec *spec, struct value *value);

/* Whether two types are the same, but for const. */
bool types_agree(const struct type *a, const struct type *b);
elstar_status type_member(struct tracer *self, const struct type *type, const struct word *word,
                          int *index);

/* Fills in a state for each cell, with a zero or with no value. */
void type_blank(const struct type *type, expr unset, struct state *states);

/* As in "pointer to array [3] of double". */
const char *type_describe(const struct type *type, char *text, size_t bytes);

/* numbers.c */

elstar_status number_of_integer(struct tracer *self, enum kind kind, int64_t integer,
                                struct value *value);
elstar_status number_convert(struct tracer *self, enum kind kind, struct value *value);

/* Any binary operator but &&, || and the comma. The result replaces `a`. */
elstar_status number_combine(struct tracer *self, int code, struct value *a, struct value b);
elstar_status number_unary(struct tracer *self, int code, struct value *a);

/* An integer that must not depend on the data. `what` is for the message. */
elstar_status number_known(struct tracer *self, struct value value, const char *what,
                           int64_t *integer);

/* cells.c */

/* `states` may be NULL for no values. */
elstar_status place_create(struct tracer *self, const struct type *type, const char *name,
                           enum protection protection, const struct state *states,
                           struct value *place);
bool target_is_alive(const struct tracer *self, struct target target);
elstar_status cells_read(struct tracer *self, struct target target, int count,
                         struct state *states);
elstar_status cells_write(struct tracer *self, struct target target, int count,
                          const struct state *states);

/* Moves by `index` items. If `extent` is not negative, the index must be below it. */
elstar_status target_advance(struct tracer *self, struct target *target, int item_cells, expr index,
                             int extent);

/* Moves to a part, which becomes the row, and with `confines` all that it may reach. */
elstar_status target_narrow(struct tracer *self, struct target *target, int offset, int cells,
                            bool confines);

/* A number that orders addresses, and is 0 for the null pointer. */
elstar_status target_number(struct tracer *self, struct target target, expr *number);

/* values.c */

/* Reads a place that is a number or a pointer, and turns an array into a pointer. */
elstar_status value_load(struct tracer *self, struct value *value);
elstar_status value_truth(struct tracer *self, const struct syntax *node, expr *truth);

/* The rest take loaded values. */
elstar_status value_convert(struct tracer *self, const struct type *type, bool is_cast,
                            struct value *value);
elstar_status value_states(struct tracer *self, struct value value, struct state *states);

/* Converts the value too. */
elstar_status value_store(struct tracer *self, struct value place, struct value *value);
elstar_status value_combine(struct tracer *self, int code, struct value *a, struct value b);

/* builtins.c */

struct builtin {
    const char *name;
    int action, arity;
    enum kind result;
};

bool builtin_find(const char *name, struct builtin *found);
elstar_status builtin_call(struct tracer *self, const struct builtin *builtin,
                           const struct syntax *node, struct value *value);

/* typing.c */

/* The source's function that a call names, or NULL. */
const struct symbol *callee_of(const struct syntax *call);

/* These set `type` and `is_const`, and evaluate nothing but extents. */
elstar_status type_of(struct tracer *self, const struct syntax *node, struct value *value);
elstar_status type_of_result(struct tracer *self, const struct symbol *function,
                             struct value *value);

/* initializer.c */

/* Makes an object of the type that `place` has. `initializer` may be NULL. */
elstar_status place_initialize(struct tracer *self, const struct syntax *initializer,
                               const char *name, enum protection protection, struct value *place);

/* trace_expression.c */

/* The first may give a place. The second loads it, and is the tracer's `evaluate`. */
elstar_status trace_expression(struct tracer *self, const struct syntax *node, struct value *value);
elstar_status trace_loaded(struct tracer *self, const struct syntax *node, struct value *value);

/* trace_statement.c */

elstar_status trace_statement(struct tracer *self, const struct syntax *node);

/* Runs the body of the present frame's function, whose parameters are set. */
elstar_status trace_body(struct tracer *self);
elstar_status frame_create_result(struct tracer *self, struct frame *frame);
elstar_status trace_call(struct tracer *self, const struct syntax *node,
                         const struct symbol *function, struct value *value);

#endif
