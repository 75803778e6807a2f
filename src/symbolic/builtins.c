/* The functions that a source may call without defining them. */
#include <math.h>
#include <string.h>

#include "symbolic/tracer.h"

// clang-format off
enum action {
    /* Below these are the graph's own functions. */
    DO_FMAX = OP_COUNT, DO_FMIN, DO_FDIM, DO_FMA, DO_LDEXP, DO_ISNAN, DO_ISINF, DO_ISFINITE,
    DO_SIGNBIT, DO_REQUIRE, DO_LENGTH, DO_COPY, DO_FILL
};

static const struct builtin others[] = {
    {"fmax", DO_FMAX, 2, KIND_DOUBLE}, {"fmin", DO_FMIN, 2, KIND_DOUBLE},
    {"fdim", DO_FDIM, 2, KIND_DOUBLE}, {"fma", DO_FMA, 3, KIND_DOUBLE},
    {"ldexp", DO_LDEXP, 2, KIND_DOUBLE}, {"scalbn", DO_LDEXP, 2, KIND_DOUBLE},
    {"nearbyint", OP_RINT, 1, KIND_DOUBLE}, {"lround", OP_ROUND, 1, KIND_I64},
    {"llround", OP_ROUND, 1, KIND_I64}, {"lrint", OP_RINT, 1, KIND_I64},
    {"llrint", OP_RINT, 1, KIND_I64}, {"abs", OP_FABS, 1, KIND_INT}, {"labs", OP_FABS, 1, KIND_I64},
    {"llabs", OP_FABS, 1, KIND_I64}, {"isnan", DO_ISNAN, 1, KIND_INT},
    {"isinf", DO_ISINF, 1, KIND_INT}, {"isfinite", DO_ISFINITE, 1, KIND_INT},
    {"signbit", DO_SIGNBIT, 1, KIND_INT}, {"elstar_require", DO_REQUIRE, 2, KIND_VOID},
    {"elstar_length", DO_LENGTH, 1, KIND_INT}, {"memcpy", DO_COPY, 3, KIND_VOID},
    {"memmove", DO_COPY, 3, KIND_VOID}, {"memset", DO_FILL, 3, KIND_VOID}, {NULL, 0, 0, KIND_VOID}};
// clang-format on

static bool find_exactly(const char *name, size_t length, struct builtin *found)
{
    for (int i = OP_FIRST_FUNCTION; i < OP_COUNT || others[i - OP_COUNT].name; i++) {
        *found = i >= OP_COUNT ? others[i - OP_COUNT]
                               : (struct builtin){operation_infos[i].name, i,
                                                  operation_infos[i].arity, KIND_DOUBLE};
        if (*found->name == *name && strncmp(found->name, name, length) == 0 &&
            !found->name[length])
            return true;
    }
    return false;
}

bool builtin_find(const char *name, struct builtin *found)
{
    const size_t length = strnlen(name, 32);
    if (find_exactly(name, length, found))
        return true;
    const char suffix = name[length - 1];
    if ((suffix != 'f' && suffix != 'l') || !find_exactly(name, length - 1, found) ||
        found->result == KIND_VOID || found->result == KIND_INT)
        return false;
    if (suffix == 'f' && found->result == KIND_DOUBLE)
        found->result = KIND_FLOAT;
    return true;
}

static expr is_nan(graph *g, expr x)
{
    return expr_not(g, expr_equal(g, x, x));
}

/* Selects, unlike fmax() and fmin(), are vectorised, and show which branch is active. */
static expr compute(graph *g, int action, expr a, expr b, expr c)
{
    const expr size = action >= DO_ISINF ? expr_absolute(g, a) : EXPR_ZERO;
    switch (action) {
    case DO_FMAX:
        return expr_select(g, expr_or(g, expr_binary(g, OP_AT_MOST, b, a), is_nan(g, b)), a, b);
    case DO_FMIN:
        return expr_select(g, expr_or(g, expr_binary(g, OP_AT_MOST, a, b), is_nan(g, b)), a, b);
    case DO_FDIM:
        return expr_select(g, expr_binary(g, OP_AT_MOST, a, b), EXPR_ZERO, expr_subtract(g, a, b));
    case DO_FMA:
        return expr_add(g, expr_multiply(g, a, b), c);
    case DO_LDEXP:
        return expr_multiply(g, a, expr_unary(g, OP_EXP2, expr_unary(g, OP_TRUNC, b)));
    case DO_ISNAN:
        return is_nan(g, a);
    case DO_ISINF:
        return expr_equal(g, size, expr_constant(g, INFINITY));
    case DO_ISFINITE:
        return expr_less(g, size, expr_constant(g, INFINITY));
    case DO_SIGNBIT:
        return expr_less(g, expr_binary(g, OP_COPYSIGN, EXPR_ONE, a), EXPR_ZERO);
    default:
        return expr_apply(g, (enum operation)action, a, b, c);
    }
}

static elstar_status call_math(struct tracer *self, const struct builtin *builtin,
                               const struct syntax *node, struct value *value)
{
    expr operands[MOST_OPERANDS] = {EXPR_ZERO}, *next = operands;
    for (const struct syntax *argument = node->a; argument; argument = argument->next) {
        TRY(self->evaluate(self, argument, value));
        DEMAND(builtin->action != OP_FABS || !kind_is_integer(builtin->result) ||
                   kind_is_integer(value->type->kind),
               "%s would cut its argument to an integer: write fabs", builtin->name);
        TRY(value_convert(self, &self->basic[KIND_DOUBLE], false, value));
        *next++ = value->number;
    }
    const expr result =
        compute(self->graph, builtin->action, operands[0], operands[1], operands[2]);
    *value = number_value(self, KIND_DOUBLE, result);
    return number_convert(self, builtin->result, value);
}

static elstar_status call_require(struct tracer *self, const struct syntax *const *arguments)
{
    expr holds = EXPR_ZERO;
    DEMAND(arguments[1]->kind == SYNTAX_STRING, "elstar_require needs a string as its message");
    TRY(value_truth(self, arguments[0], &holds));
    return tracer_require(self, expr_not(self->graph, holds), arguments[1]->text);
}

static elstar_status evaluate_pointer(struct tracer *self, const struct syntax *call,
                                      const struct syntax *argument, struct value *value)
{
    TRY(self->evaluate(self, argument, value));
    DEMAND(value->type->kind == KIND_POINTER && target_is_alive(self, value->target),
           "%s needs an array", call->word->text);
    return ELSTAR_OK;
}

static elstar_status call_length(struct tracer *self, const struct syntax *node,
                                 struct value *value)
{
    TRY(evaluate_pointer(self, node, node->a, value));
    const int cells = value->target.row_end - value->target.address;
    DEMAND(value->type->item->cells > 0, "this points at a type without a size");
    for (int i = value->target.next; i; i = self->pool[i].next) {
        const struct target *other = &self->pool[i];
        TRY(tracer_spend(self, 1));
        DEMAND(other->serial == 0 || other->row_end - other->address == cells,
               "this length depends on the data, and so cannot be differentiated");
    }
    return number_of_integer(self, KIND_INT, cells / value->type->item->cells, value);
}

/* The cells that the bytes of `argument` fill, from the target on. */
static elstar_status count_cells(struct tracer *self, const struct syntax *call,
                                 const struct syntax *argument, struct target target, int *count)
{
    struct value size = {0};
    int64_t bytes = 0;
    TRY(self->evaluate(self, argument, &size));
    TRY(number_known(self, size, "the number of bytes", &bytes));
    DEMAND(target_is_alive(self, target), "this points at a variable that no longer exists");
    for (int at = target.address; bytes != 0; at++, ++*count) {
        DEMAND(at >= target.low && at < target.high, "%s goes out of the bounds of %s",
               call->word->text, self->cells[target.low].name);
        bytes -= kind_bytes(self->cells[at].state.kind);
        DEMAND(bytes >= 0, "%s must cover whole numbers", call->word->text);
    }
    return ELSTAR_OK;
}

static elstar_status call_memory(struct tracer *self, bool copies, const struct syntax *node,
                                 const struct syntax *const *arguments)
{
    struct value to = {0}, from = {0};
    SCOPED struct state *states = NULL;
    int count = 0;
    TRY(evaluate_pointer(self, node, arguments[0], &to));
    DEMAND(!to.type->to_const, "%s is const, and cannot be written",
           self->cells[to.target.low].name);
    TRY(copies ? evaluate_pointer(self, node, arguments[1], &from)
               : self->evaluate(self, arguments[1], &from));
    DEMAND(copies || (kind_is_number(from.type->kind) && from.number == EXPR_ZERO),
           "memset can only fill with 0");
    TRY(count_cells(self, node, arguments[2], to.target, &count));
    if (count == 0)
        return ELSTAR_OK;
    TRY(ALLOCATE(states, count));
    for (int i = 0; i < count; i++)
        states[i].kind = self->cells[to.target.address + i].state.kind;
    if (copies)
        TRY(cells_read(self, from.target, count, states));
    return cells_write(self, to.target, count, states);
}

elstar_status builtin_call(struct tracer *self, const struct builtin *builtin,
                           const struct syntax *node, struct value *value)
{
    const struct syntax *arguments[MOST_OPERANDS] = {node, node, node};
    int count = 0;
    for (const struct syntax *argument = node->a; argument; argument = argument->next, count++)
        if (count < MOST_OPERANDS)
            arguments[count] = argument;
    DEMAND(count == builtin->arity, "%s takes %d argument%s, not %d", node->word->text,
           builtin->arity, builtin->arity == 1 ? "" : "s", count);
    *value = number_value(self, KIND_VOID, EXPR_ZERO);
    switch (builtin->action) {
    case DO_REQUIRE:
        return call_require(self, arguments);
    case DO_LENGTH:
        return call_length(self, node, value);
    case DO_COPY:
    case DO_FILL:
        return call_memory(self, builtin->action == DO_COPY, node, arguments);
    default:
        return call_math(self, builtin, node, value);
    }
}
