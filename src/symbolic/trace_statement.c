/* Runs statements and functions. Loops are unrolled, and calls are inlined. */
#include "symbolic/tracer.h"

enum { MOST_NAMED_CALLS = 3 };

static elstar_status trace_declaration(struct tracer *self, const struct syntax *node)
{
    const struct symbol *symbol = node->symbol;
    struct value place = {0};
    TRY(type_resolve(self, symbol->spec, &place));
    if (symbol->role == SYMBOL_VARIABLE)
        TRY(place_initialize(self, node->a, symbol->word->text,
                             symbol->is_global || node->code == CODE_STATIC ? STATIC : WRITABLE,
                             &place));
    *slot_of(self, symbol) = place;
    return ELSTAR_OK;
}

static elstar_status trace_assertion(struct tracer *self, const struct syntax *node)
{
    expr holds = EXPR_ZERO;
    TRY(value_truth(self, node->a, &holds));
    DEMAND(holds == EXPR_ONE, "the static assertion fails: %s", node->b->text);
    return ELSTAR_OK;
}

static elstar_status trace_block(struct tracer *self, const struct syntax *node)
{
    const int top = self->top;
    for (const struct syntax *inner = node->a; inner && path_is_live(self); inner = inner->next)
        TRY(trace_statement(self, inner));
    self->top = top;
    return ELSTAR_OK;
}

static elstar_status trace_if(struct tracer *self, const struct syntax *node)
{
    SCOPED_JOIN struct join end = {0};
    bool is_open = false;
    for (const struct syntax *branch = node->a; branch && path_is_live(self);
         branch = branch->next) {
        SCOPED_JOIN struct join fork = {0};
        expr condition = EXPR_ONE;
        if (branch->a)
            TRY(value_truth(self, branch->a, &condition));
        if (condition == EXPR_ZERO)
            continue;
        if (!is_open && condition == EXPR_ONE)
            return trace_statement(self, branch->b);
        if (!is_open)
            join_open(self, &end);
        is_open = true;
        fork_open(self, &fork, condition);
        TRY(trace_statement(self, branch->b));
        TRY(fork_close(self, &fork, condition, &end));
    }
    return is_open ? join_close(self, &end) : ELSTAR_OK;
}

static elstar_status leave_unless(struct tracer *self, const struct syntax *condition,
                                  struct join *end)
{
    SCOPED_JOIN struct join fork = {0};
    expr holds = EXPR_ONE;
    if (condition)
        TRY(value_truth(self, condition, &holds));
    if (holds == EXPR_ONE)
        return ELSTAR_OK;
    fork_open(self, &fork, expr_not(self->graph, holds));
    return fork_close(self, &fork, fork.reach, end);
}

static elstar_status trace_turn(struct tracer *self, const struct syntax *loop, bool is_first,
                                struct join *end)
{
    SCOPED_JOIN struct join next = {0};
    if (!is_first || loop->code != CODE_DO)
        TRY(leave_unless(self, loop->a, end));
    if (!path_is_live(self))
        return ELSTAR_OK;
    join_open(self, &next);
    self->frame->on_continue = &next;
    TRY(trace_statement(self, loop->b));
    TRY(join_close(self, &next));
    return loop->c && path_is_live(self) ? trace_statement(self, loop->c) : ELSTAR_OK;
}

static elstar_status trace_turns(struct tracer *self, const struct syntax *loop, struct join *end)
{
    elstar_status status = ELSTAR_OK;
    int open_turns = 0;
    for (bool is_first = true; status == ELSTAR_OK && path_is_live(self); is_first = false) {
        open_turns += end->reach != EXPR_ONE;
        if (open_turns > MOST_OPEN_TURNS)
            return FAIL_AT(loop->site,
                           "the end of this loop depends on the data, and so it cannot be "
                           "differentiated: give it a fixed bound of at most %d turns as well",
                           MOST_OPEN_TURNS);
        status = trace_turn(self, loop, is_first, end);
        self->top = status == ELSTAR_OK ? end->top : self->top;
    }
    if (status != ELSTAR_OK && self->ran_away && !self->blames_loop && end->reach != EXPR_ONE) {
        self->blames_loop = true;
        return FAIL_AT(loop->site,
                       "the end of this loop depends on the data, and so it cannot be "
                       "differentiated without a fixed bound that avoids this: %s",
                       elstar_error_message());
    }
    return status;
}

static elstar_status trace_loop(struct tracer *self, const struct syntax *loop)
{
    SCOPED_JOIN struct join end = {0};
    struct frame *frame = self->frame;
    struct join *on_break = frame->on_break, *on_continue = frame->on_continue;
    join_open(self, &end);
    frame->on_break = &end;
    const elstar_status status = trace_turns(self, loop, &end);
    frame->on_break = on_break;
    frame->on_continue = on_continue;
    TRY(status);
    return join_close(self, &end);
}

/* The condition of each label, in their order, and `*any` for all of them. */
static elstar_status match_cases(struct tracer *self, const struct syntax *node, expr **matches,
                                 expr *any)
{
    SCOPED_TABLE table seen = {0};
    struct value selector = {0};
    int64_t count = 0, capacity = 0, fallback = -1;
    TRY(trace_loaded(self, node->a, &selector));
    DEMAND(kind_is_integer(selector.type->kind), "a switch needs an integer");
    for (const struct syntax *item = node->b; item; item = item->next) {
        struct value label = {0};
        int64_t known = 0;
        TRY(tracer_spend(self, 1));
        if (item->kind != SYNTAX_CASE)
            continue;
        self->site = item->site;
        TRY(RESERVE(*matches, capacity, ++count));
        if (!item->a) {
            DEMAND(fallback < 0, "the switch has two defaults");
            fallback = count - 1;
            continue;
        }
        TRY(trace_loaded(self, item->a, &label));
        TRY(number_known(self, label, "a case", &known));
        DEMAND(!table_find(&seen, known), "the switch has two cases %lld", (long long)known);
        TRY(table_add(&seen, known, 0));
        TRY(number_combine(self, CODE_EQUAL, &label, selector));
        (*matches)[count - 1] = label.number;
        *any = expr_or(self->graph, *any, label.number);
    }
    if (fallback >= 0) {
        (*matches)[fallback] = expr_not(self->graph, *any);
        *any = EXPR_ONE;
    }
    return ELSTAR_OK;
}

static elstar_status trace_cases(struct tracer *self, const struct syntax *node,
                                 const expr *matches, struct join *fork)
{
    for (const struct syntax *item = node->b; item; item = item->next) {
        const expr match = item->kind == SYNTAX_CASE ? *matches++ : EXPR_ZERO;
        if (match != EXPR_ZERO) {
            TRY(fork_admit(self, fork, match));
            self->top = fork->top;
        } else if (item->kind != SYNTAX_CASE && path_is_live(self)) {
            TRY(trace_statement(self, item));
        }
    }
    return ELSTAR_OK;
}

static elstar_status trace_switch(struct tracer *self, const struct syntax *node)
{
    SCOPED_JOIN struct join end = {0}, fork = {0};
    SCOPED expr *matches = NULL;
    struct frame *frame = self->frame;
    struct join *on_break = frame->on_break;
    expr any = EXPR_ZERO;
    TRY(match_cases(self, node, &matches, &any));
    join_open(self, &end);
    fork_open(self, &fork, EXPR_ZERO);
    frame->on_break = &end;
    const elstar_status status = matches ? trace_cases(self, node, matches, &fork) : ELSTAR_OK;
    frame->on_break = on_break;
    TRY(status);
    TRY(fork_close(self, &fork, any, &end));
    self->top = end.top;
    return join_close(self, &end);
}

static elstar_status trace_jump(struct tracer *self, const struct syntax *node)
{
    const struct frame *frame = self->frame;
    struct value value = {0};
    if (node->code != CODE_RETURN)
        return join_arrive(self, node->code == CODE_BREAK ? frame->on_break : frame->on_continue);
    if (node->a) {
        TRY(trace_loaded(self, node->a, &value));
        DEMAND(frame->result.is_place || value.type->kind == KIND_VOID,
               "%s is void, and cannot return a value", frame->function->word->text);
        if (frame->result.is_place)
            TRY(value_store(self, frame->result, &value));
    }
    return join_arrive(self, frame->on_return);
}

static elstar_status trace_node(struct tracer *self, const struct syntax *node)
{
    struct value ignored = {0};
    switch (node->kind) {
    case SYNTAX_DECLARATION:
        return trace_declaration(self, node);
    case SYNTAX_DEFINITION:
        return type_define(self, node->symbol);
    case SYNTAX_ASSERTION:
        return trace_assertion(self, node);
    case SYNTAX_BLOCK:
        return trace_block(self, node);
    case SYNTAX_IF:
        return trace_if(self, node);
    case SYNTAX_LOOP:
        return trace_loop(self, node);
    case SYNTAX_SWITCH:
        return trace_switch(self, node);
    case SYNTAX_JUMP:
        return trace_jump(self, node);
    default:
        return trace_expression(self, node, &ignored);
    }
}

elstar_status trace_statement(struct tracer *self, const struct syntax *node)
{
    struct site outer;
    TRY(tracer_enter(self, node, &outer));
    return tracer_leave(self, outer, trace_node(self, node));
}

elstar_status frame_create_result(struct tracer *self, struct frame *frame)
{
    TRY(type_of_result(self, frame->function, &frame->result));
    if (frame->result.type->kind == KIND_VOID)
        return ELSTAR_OK;
    return place_create(self, frame->result.type, "the returned value", WRITABLE, NULL,
                        &frame->result);
}

elstar_status trace_body(struct tracer *self)
{
    SCOPED_JOIN struct join end = {0};
    struct frame *frame = self->frame;
    join_open(self, &end);
    frame->on_return = &end;
    const elstar_status status = trace_statement(self, frame->function->body);
    frame->on_return = NULL;
    TRY(status);
    return join_close(self, &end);
}

/* Each slot has its argument, and gets its variable. A type may need the ones before it. */
static elstar_status pass_arguments(struct tracer *self)
{
    for (const struct syntax *node = self->frame->function->spec->detail; node; node = node->next) {
        const struct symbol *symbol = node->symbol;
        struct value *slot = slot_of(self, symbol), argument = *slot, declared = {0};
        const char *name = symbol->word ? symbol->word->text : "a parameter";
        TRY(type_of_parameter(self, symbol->spec, &declared));
        TRY(place_create(self, declared.type, name, WRITABLE, NULL, slot));
        TRY(value_store(self, *slot, &argument));
        slot->is_const = declared.is_const;
    }
    return ELSTAR_OK;
}

static elstar_status evaluate_arguments(struct tracer *self, const struct syntax *call,
                                        struct frame *frame)
{
    const struct syntax *parameter = frame->function->spec->detail, *argument = call->a;
    for (; parameter && argument; parameter = parameter->next, argument = argument->next)
        TRY(trace_loaded(self, argument, &frame->slots[parameter->symbol->slot]));
    DEMAND(!parameter && !argument, "%s is given too %s arguments", call->word->text,
           argument ? "many" : "few");
    return ELSTAR_OK;
}

elstar_status trace_call(struct tracer *self, const struct syntax *node,
                         const struct symbol *function, struct value *value)
{
    SCOPED struct value *slots = NULL;
    TRY(tracer_spend(self, function->slot_count / 8));
    TRY(ALLOCATE(slots, function->slot_count));
    struct frame frame = {.function = function, .slots = slots}, *caller = self->frame;
    TRY(evaluate_arguments(self, node, &frame));
    TRY(frame_create_result(self, &frame));
    const int top = self->top;
    self->frame = &frame;
    elstar_status status = pass_arguments(self);
    if (status == ELSTAR_OK)
        status = trace_body(self);
    self->frame = caller;
    self->top = top;
    if (status == ELSTAR_ERROR_COMPILE && self->calls_named++ < MOST_NAMED_CALLS)
        error_set("%s (in %s, called at %s:%d)", elstar_error_message(), function->word->text,
                  node->site.file, node->site.line);
    *value = frame.result;
    value->is_const = true;
    return status;
}
