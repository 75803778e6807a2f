/* Parses an expression by recursive descent. Precedence is C's, with ^ for powers above all. */
#include "common/expression_steps.h"
#include "common/program.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct parser {
    const char *flag, *text;
    const char *const *names; /**< [EXPRESSION_VARIABLES] */
    unsigned allowed;         /**< those that the text may use */
    const char *at;           /**< never at a space */
    int nesting;
    expression *result;
} parser;

/* A symbol comes before those that are its beginning. */
static const struct {
    operation kind;
    int precedence;
} binary_operations[] = {{OR, 1},
                         {AND, 2},
                         {EQUAL, 3},
                         {NOT_EQUAL, 3},
                         {LESS_OR_EQUAL, 4},
                         {LESS, 4},
                         {GREATER_OR_EQUAL, 4},
                         {GREATER, 4},
                         {ADD, 5},
                         {SUBTRACT, 5},
                         {MULTIPLY, 6},
                         {DIVIDE, 6}};

static _Noreturn void refuse(const parser *state, const char *cause)
{
    const int column = (int)(state->at - state->text) + 1;
    fail_usage("%s: column %d: %s\n    %s\n    %*s", state->flag, column, cause, state->text,
               column, "^");
}

static void advance(parser *state, size_t length)
{
    state->at += length;
    while (isspace((unsigned char)*state->at))
        state->at++;
}

static bool take(parser *state, const char *symbol)
{
    const size_t length = strlen(symbol);
    if (strncmp(state->at, symbol, length) != 0)
        return false;
    advance(state, length);
    return true;
}

static void expect(parser *state, const char *symbol)
{
    if (!take(state, symbol))
        refuse(state, format_text("expected '%s'", symbol));
}

static int add_step(parser *state, step next)
{
    state->result->steps[state->result->count] = next;
    return state->result->count++;
}

static int parse_number(parser *state)
{
    char *end = NULL;
    const double number = strtod(state->at, &end);
    const size_t length = (size_t)(end - state->at);
    if (length == 0 || strspn(state->at, "0123456789.eE+-") < length)
        refuse(state, "expected a decimal number");
    if (!isfinite(number))
        refuse(state, "this number is too large");
    advance(state, length);
    return add_step(state, (step){.kind = NUMBER, .number = number});
}

/* The grammar is recursive, and parse_nested() bounds its depth. */
/* NOLINTBEGIN(misc-no-recursion) */
static int parse_conditional(parser *state);

static int parse_nested(parser *state, int (*parse)(parser *))
{
    if (++state->nesting > EXPRESSION_MAX_NESTING)
        refuse(state, format_text("nested more than %d deep", EXPRESSION_MAX_NESTING));
    const int result = parse(state);
    state->nesting--;
    return result;
}

static int parse_call(parser *state, const math_function *function)
{
    step call = {.kind = CALL, .function = function};
    expect(state, "(");
    call.operands[0] = parse_nested(state, parse_conditional);
    if (function->binary) {
        expect(state, ",");
        call.operands[1] = parse_nested(state, parse_conditional);
    }
    expect(state, ")");
    return add_step(state, call);
}

static _Noreturn void refuse_name(const parser *state, size_t length)
{
    char known[64] = "";
    for (unsigned i = 0; i < EXPRESSION_VARIABLES; i++)
        if (state->allowed >> i & 1U)
            snprintf(known + strlen(known), sizeof known - strlen(known), "%s, ", state->names[i]);
    refuse(state,
           format_text("'%.*s' is not %spi or a known function", (int)length, state->at, known));
}

static int parse_name(parser *state)
{
    size_t length = 0;
    while (isalnum((unsigned char)state->at[length]) || state->at[length] == '_')
        length++;
    int variable = -1;
    for (unsigned i = 0; i < EXPRESSION_VARIABLES; i++)
        if (state->allowed >> i & 1U && strlen(state->names[i]) == length &&
            strncmp(state->at, state->names[i], length) == 0)
            variable = (int)i;
    const bool is_pi = length == 2 && strncmp(state->at, "pi", length) == 0;
    const math_function *function = math_function_find(state->at, length);
    if (variable < 0 && !is_pi && !function)
        refuse_name(state, length);
    advance(state, length);
    if (function)
        return parse_call(state, function);
    if (variable >= 0)
        return add_step(state, (step){.kind = VARIABLE, .operands = {variable}});
    return add_step(state, (step){.kind = NUMBER, .number = M_PI});
}

static int parse_primary(parser *state)
{
    const unsigned char first = (unsigned char)*state->at;
    if (isdigit(first) || first == '.')
        return parse_number(state);
    if (isalpha(first) || first == '_')
        return parse_name(state);
    if (!take(state, "("))
        refuse(state, "expected a number, a name or '('");
    const int inner = parse_nested(state, parse_conditional);
    expect(state, ")");
    return inner;
}

static int parse_unary(parser *state)
{
    if (take(state, "+"))
        return parse_nested(state, parse_unary);
    if (*state->at == '-' || *state->at == '!') {
        step sign = {.kind = *state->at == '-' ? NEGATE : NOT};
        advance(state, 1);
        sign.operands[0] = parse_nested(state, parse_unary);
        return add_step(state, sign);
    }
    const int base = parse_primary(state);
    if (strncmp(state->at, "**", 2) == 0)
        refuse(state, "write a power as x^2 or pow(x, 2)");
    if (!take(state, "^"))
        return base;
    step power = {.kind = CALL, .function = math_function_find("pow", 3), .operands = {base}};
    power.operands[1] = parse_nested(state, parse_unary);
    return add_step(state, power);
}

/* Takes an operator of at least this precedence, and gives its place in the table, or -1. */
static int take_operator(parser *state, int precedence)
{
    for (int i = 0; i < COUNT(binary_operations); i++)
        if (binary_operations[i].precedence >= precedence &&
            take(state, operation_symbol(binary_operations[i].kind)))
            return i;
    return -1;
}

static bool is_inequality(operation kind)
{
    return kind >= LESS && kind <= GREATER_OR_EQUAL;
}

static int parse_binary(parser *state, int precedence)
{
    int left = parse_unary(state);
    operation previous = NUMBER;
    for (int i = take_operator(state, precedence); i >= 0; i = take_operator(state, precedence)) {
        const operation kind = binary_operations[i].kind;
        if (is_inequality(previous) && is_inequality(kind))
            refuse(state, "write a < b < c as a < b && b < c");
        const int right = parse_binary(state, binary_operations[i].precedence + 1);
        left = add_step(state, (step){.kind = kind, .operands = {left, right}});
        previous = kind;
    }
    return left;
}

static int parse_conditional(parser *state)
{
    step choice = {.kind = CHOOSE, .operands = {parse_binary(state, 1)}};
    if (!take(state, "?"))
        return choice.operands[0];
    choice.operands[1] = parse_nested(state, parse_conditional);
    expect(state, ":");
    choice.operands[2] = parse_nested(state, parse_conditional);
    return add_step(state, choice);
}
/* NOLINTEND(misc-no-recursion) */

static expression *parse_text(const char *flag, const char *text, const char *const *names,
                              unsigned allowed)
{
    const size_t length = strlen(text);
    if (length > EXPRESSION_MAX_LENGTH)
        fail_usage("%s: an expression has at most %d characters, not %zu", flag,
                   EXPRESSION_MAX_LENGTH, length);
    expression *result = allocate(1, sizeof *result);
    result->label = format_text("%s '%s'", flag, text);
    result->steps = allocate((int64_t)length, sizeof *result->steps);
    parser state = {.flag = flag,
                    .text = text,
                    .names = names,
                    .allowed = allowed,
                    .at = text,
                    .result = result};
    advance(&state, 0);
    parse_conditional(&state);
    if (*state.at)
        refuse(&state, "expected an operator or the end");
    return result;
}

expression *expression_parse(const char *flag, const char *text)
{
    return expression_parse_using(flag, text, USES_PLACE | USES_TIME);
}

expression *expression_parse_using(const char *flag, const char *text, unsigned variables)
{
    static const char *const names[] = {"x", "y", "z", "t", "u", "nx", "ny", "nz"};
    return parse_text(flag, text, names, variables);
}

expression *expression_parse_in(const char *flag, const char *text, char letter)
{
    const char *const names[EXPRESSION_VARIABLES] = {[3] = (char[]){letter, 0}};
    return parse_text(flag, text, names, USES_TIME);
}
