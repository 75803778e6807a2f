/* Evaluates expressions. */
#include <string.h>

#include "symbolic/tracer.h"

static elstar_status trace_number(struct tracer *self, struct literal literal, struct value *value)
{
    if (kind_is_integer(literal.kind))
        return number_of_integer(self, literal.kind, literal.integer, value);
    *value = number_value(self, literal.kind, expr_constant(self->graph, literal.real));
    return ELSTAR_OK;
}

static elstar_status trace_string(struct tracer *self, const struct syntax *node,
                                  struct value *value)
{
    SCOPED struct state *states = NULL;
    TRY(type_of(self, node, value));
    TRY(ALLOCATE(states, value->type->cells));
    for (int i = 0; i < value->type->cells; i++)
        states[i] = (struct state){KIND_I8, expr_constant(self->graph, (signed char)node->text[i]),
                                   EXPR_ZERO};
    return place_create(self, value->type, "a string", CONSTANT, states, value);
}

static elstar_status trace_name(struct tracer *self, const struct symbol *symbol,
                                struct value *value)
{
    *value = *slot_of(self, symbol);
    DEMAND(value->type && target_is_alive(self, value->target),
           "%s is used before its declaration has run", symbol->word->text);
    return ELSTAR_OK;
}

static elstar_status dispatch_call(struct tracer *self, const struct syntax *node,
                                   struct value *value)
{
    const struct symbol *function = callee_of(node);
    struct builtin builtin;
    if (function)
        return self->call(self, node, function, value);
    DEMAND(builtin_find(node->word->text, &builtin),
           "the function %s is not defined in the source, and so cannot be differentiated",
           node->word->text);
    return builtin_call(self, &builtin, node, value);
}

static elstar_status follow(struct tracer *self, struct value *value)
{
    const struct type *type = value->type;
    DEMAND(type->kind == KIND_POINTER, "this is not an array or a pointer");
    *value = (struct value){type->item, true, type->to_const, .target = value->target};
    return ELSTAR_OK;
}

static elstar_status trace_index(struct tracer *self, const struct syntax *node,
                                 struct value *value)
{
    struct value index = {0};
    TRY(trace_expression(self, node->a, value));
    const int extent = value->type->kind == KIND_ARRAY ? value->type->count : -1;
    TRY(value_load(self, value));
    TRY(trace_loaded(self, node->b, &index));
    TRY(follow(self, value));
    DEMAND(kind_is_integer(index.type->kind), "an index must be an integer");
    return target_advance(self, &value->target, value->type->cells, index.number, extent);
}

static elstar_status trace_member(struct tracer *self, const struct syntax *node,
                                  struct value *value)
{
    int index = 0;
    TRY(trace_expression(self, node->a, value));
    TRY(type_member(self, value->type, node->word, &index));
    const struct member *member = &value->type->members[index];
    value->type = member->type;
    value->is_const |= member->is_const;
    return target_narrow(self, &value->target, member->offset, member->type->cells, true);
}

static elstar_status trace_address(struct tracer *self, const struct syntax *node,
                                   struct value *value)
{
    TRY(trace_expression(self, node->a, value));
    DEMAND(value->is_place, "& needs a variable");
    value->is_place = false;
    return type_pointer(self, value->type, value->is_const, &value->type);
}

static elstar_status trace_unary(struct tracer *self, const struct syntax *node,
                                 struct value *value)
{
    expr truth = EXPR_ZERO;
    if (node->code != '!') {
        TRY(trace_loaded(self, node->a, value));
        return number_unary(self, node->code, value);
    }
    TRY(value_truth(self, node->a, &truth));
    *value = number_value(self, KIND_INT, expr_not(self->graph, truth));
    return ELSTAR_OK;
}

static elstar_status trace_assignment(struct tracer *self, const struct syntax *node,
                                      struct value *value)
{
    struct value place = {0}, operand = {0};
    TRY(trace_expression(self, node->a, &place));
    TRY(trace_loaded(self, node->b, &operand));
    if (node->code == '=') {
        *value = operand;
        return value_store(self, place, value);
    }
    *value = place;
    TRY(value_load(self, value));
    struct value changed = *value;
    TRY(value_combine(self, node->code, &changed, operand));
    TRY(value_store(self, place, &changed));
    if (node->kind == SYNTAX_ASSIGN)
        *value = changed;
    return ELSTAR_OK;
}

/* What the right operand changes or requires counts only where it is evaluated. */
static elstar_status trace_logic(struct tracer *self, const struct syntax *link,
                                 struct value *value)
{
    graph *g = self->graph;
    SCOPED_JOIN struct join end = {0}, fork = {0};
    expr right = EXPR_ZERO;
    TRY(value_convert(self, &self->basic[KIND_BOOL], false, value));
    const expr goes_on = link->code == CODE_AND ? value->number : expr_not(g, value->number);
    if (goes_on != EXPR_ZERO) {
        join_open(self, &end);
        fork_open(self, &fork, goes_on);
        TRY(value_truth(self, link->a, &right));
        TRY(fork_close(self, &fork, goes_on, &end));
        TRY(join_close(self, &end));
    }
    const enum operation operation = link->code == CODE_AND ? OP_AND : OP_OR;
    *value = number_value(self, KIND_INT, expr_binary(g, operation, value->number, right));
    return ELSTAR_OK;
}

static elstar_status trace_chain(struct tracer *self, const struct syntax *node,
                                 struct value *value)
{
    TRY(trace_expression(self, node->a, value));
    for (const struct syntax *link = node->b; link; link = link->next) {
        struct value right = {0};
        self->site = link->site;
        if (link->code == ',') {
            TRY(trace_expression(self, link->a, value));
            continue;
        }
        TRY(value_load(self, value));
        if (link->code == CODE_AND || link->code == CODE_OR) {
            TRY(trace_logic(self, link, value));
        } else {
            TRY(trace_loaded(self, link->a, &right));
            TRY(value_combine(self, link->code, value, right));
        }
    }
    return ELSTAR_OK;
}

/* As a chain of else if, whose branches set one variable. */
static elstar_status trace_choice(struct tracer *self, const struct syntax *node,
                                  struct value *value)
{
    SCOPED_JOIN struct join end = {0};
    TRY(type_of(self, node, value));
    const bool has_value = value->type->kind != KIND_VOID;
    *value = (struct value){.type = value->type};
    if (has_value)
        TRY(place_create(self, value->type, "the value of ?:", WRITABLE, NULL, value));
    join_open(self, &end);
    for (const struct syntax *branch = node->a; branch && path_is_live(self);
         branch = branch->next) {
        SCOPED_JOIN struct join fork = {0};
        struct value chosen = {0};
        expr condition = EXPR_ONE;
        if (branch->a)
            TRY(value_truth(self, branch->a, &condition));
        if (condition == EXPR_ZERO)
            continue;
        fork_open(self, &fork, condition);
        TRY(trace_loaded(self, branch->b, &chosen));
        if (has_value)
            TRY(value_store(self, *value, &chosen));
        TRY(fork_close(self, &fork, condition, &end));
    }
    value->is_const = true;
    return join_close(self, &end);
}

static elstar_status trace_cast(struct tracer *self, const struct syntax *node, struct value *value)
{
    struct value wanted = {0};
    TRY(type_resolve(self, node->spec, &wanted));
    /* (void)x may name a variable that is not set. */
    TRY((wanted.type->kind == KIND_VOID ? trace_expression : trace_loaded)(self, node->a, value));
    return value_convert(self, wanted.type, true, value);
}

static elstar_status trace_sizeof(struct tracer *self, const struct syntax *node,
                                  struct value *value)
{
    TRY(node->a ? type_of(self, node->a, value) : type_resolve(self, node->spec, value));
    if (node->a && node->a->kind == SYNTAX_LITERAL)
        TRY(trace_expression(self, node->a, value));
    DEMAND(value->type->cells > 0, "sizeof needs a type with a size");
    return number_of_integer(self, KIND_U64, value->type->bytes, value);
}

static elstar_status trace_node(struct tracer *self, const struct syntax *node, struct value *value)
{
    switch (node->kind) {
    case SYNTAX_NUMBER:
        return trace_number(self, node->literal, value);
    case SYNTAX_STRING:
        return trace_string(self, node, value);
    case SYNTAX_NAME:
        return trace_name(self, node->symbol, value);
    case SYNTAX_CALL:
        return dispatch_call(self, node, value);
    case SYNTAX_INDEX:
        return trace_index(self, node, value);
    case SYNTAX_MEMBER:
        return trace_member(self, node, value);
    case SYNTAX_DEREFERENCE:
        TRY(trace_loaded(self, node->a, value));
        return follow(self, value);
    case SYNTAX_ADDRESS:
        return trace_address(self, node, value);
    case SYNTAX_UNARY:
        return trace_unary(self, node, value);
    case SYNTAX_ASSIGN:
    case SYNTAX_POSTFIX:
        return trace_assignment(self, node, value);
    case SYNTAX_CHAIN:
        return trace_chain(self, node, value);
    case SYNTAX_CHOICE:
        return trace_choice(self, node, value);
    case SYNTAX_CAST:
        return trace_cast(self, node, value);
    case SYNTAX_SIZEOF:
        return trace_sizeof(self, node, value);
    default:
        TRY(type_resolve(self, node->spec, value));
        return place_initialize(self, node->a, "a compound literal",
                                self->frame->function ? WRITABLE : STATIC, value);
    }
}

elstar_status trace_expression(struct tracer *self, const struct syntax *node, struct value *value)
{
    struct site outer;
    TRY(tracer_enter(self, node, &outer));
    return tracer_leave(self, outer, trace_node(self, node, value));
}

elstar_status trace_loaded(struct tracer *self, const struct syntax *node, struct value *value)
{
    struct site outer;
    TRY(tracer_enter(self, node, &outer));
    const elstar_status status = trace_node(self, node, value);
    return tracer_leave(self, outer, status == ELSTAR_OK ? value_load(self, value) : status);
}
