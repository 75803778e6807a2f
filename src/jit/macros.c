/* Expands the macros of a computed #include. */
#include "macros.h"

#include <string.h>

enum { MOST_ATTEMPTS = 1024, MOST_REPLACEMENTS = 256, MOST_NESTING = 16, MOST_PARAMETERS = 32 };

struct text {
    char bytes[EXPANSION_BYTES];
    int length;
};

/* One attempt. In the text that remains to be read, a LEXER_MARK ends each replacement. */
struct expander {
    struct expansion *expansion;
    bool failed;
    int replacements, nesting;
    int active_count;
    struct token active[MOST_REPLACEMENTS]; /* whose replacements are being read */
};

struct call {
    int count;
    struct token parameters[MOST_PARAMETERS], arguments[MOST_PARAMETERS];
    bool is_variadic;
    const char *body;
};

static void append(struct expander *self, struct text *text, const char *bytes, ptrdiff_t length)
{
    self->failed = self->failed || text->length + length >= EXPANSION_BYTES;
    if (self->failed)
        return;
    memcpy(text->bytes + text->length, bytes, (size_t)length);
    text->length += (int)length;
    text->bytes[text->length] = '\0';
}

/* The first definition of `name` after number `after`, or -1. */
static int find_definition(const struct expansion *self, struct token name, int after)
{
    for (int i = after + 1; i < self->definition_count; i++)
        if (token_equals(self->definitions[i], name))
            return i;
    return -1;
}

/* The definition that is assumed for a token, or NULL if the token stays as it is. */
static const struct token *definition_of(struct expander *self, struct token name)
{
    struct expansion *all = self->expansion;
    const int first = token_is_name(name) ? find_definition(all, name, -1) : -1;
    if (first < 0)
        return NULL;
    for (int i = 0; i < self->active_count; i++)
        if (token_equals(self->active[i], name))
            return NULL;
    int i = 0;
    while (i < all->assumption_count && !token_equals(all->assumptions[i].name, name))
        i++;
    self->failed = self->failed || i == MOST_ASSUMPTIONS;
    if (self->failed)
        return NULL;
    if (i == all->assumption_count)
        all->assumptions[all->assumption_count++] = (struct assumption){
            all->definitions[first], first, find_definition(all, name, first) >= 0};
    const int assumed = all->assumptions[i].definition;
    return assumed < 0 ? NULL : &all->definitions[assumed];
}

static void read_parameters(struct expander *self, const char *opening, struct call *call)
{
    struct token token = token_at(opening + 1);
    for (bool named = false; token.length > 0 && !token_is(token, ")");
         token = token_after(token)) {
        const bool begins_dots = token_is(token, ".") && !call->is_variadic;
        if (token_is_name(token) || (begins_dots && !named)) {
            self->failed = self->failed || call->count == MOST_PARAMETERS;
            if (!self->failed)
                call->parameters[call->count++] = begins_dots ? token_at("__VA_ARGS__") : token;
        }
        call->is_variadic = call->is_variadic || begins_dots;
        named = token_is_name(token);
    }
    call->body = token.text + token.length;
}

/* The arguments may lie beyond the ends of replacements. Blanks take the place of those marks. */
static const char *read_arguments(struct expander *self, struct text *input, const char *after_name,
                                  struct call *call)
{
    int depth = 0, number = 0;
    for (struct token token = token_at(after_name); token.length > 0; token = token_after(token)) {
        if (*token.text == LEXER_MARK) {
            input->bytes[token.text - input->bytes] = ' ';
            self->active_count--;
        } else if (token_is(token, "(") && depth++ == 0) {
            continue;
        } else if (token_is(token, ")") && --depth == 0) {
            return token.text + 1;
        } else if (token_is(token, ",") && depth == 1 &&
                   !(call->is_variadic && number == call->count - 1)) {
            number++;
        } else if (number < call->count) {
            struct token *argument = &call->arguments[number];
            argument->text = argument->length > 0 ? argument->text : token.text;
            argument->length = (int)(token.text + token.length - argument->text);
        }
    }
    self->failed = true;
    return after_name;
}

static const struct token *argument_for(const struct call *call, struct token name)
{
    static const struct token empty = {"", 0};
    for (int i = 0; i < call->count; i++)
        if (token_equals(call->parameters[i], name))
            return call->arguments[i].length > 0 ? &call->arguments[i] : &empty;
    return NULL;
}

static void append_string(struct expander *self, struct text *output, struct token argument)
{
    append(self, output, "\"", 1);
    for (const char *c = argument.text; c < argument.text + argument.length; c++) {
        const bool is_blank = *c == ' ' || *c == '\t';
        if (*c == '"' || *c == '\\')
            append(self, output, "\\", 1);
        if (!is_blank || (c[1] != ' ' && c[1] != '\t'))
            append(self, output, is_blank ? " " : c, 1);
    }
    append(self, output, "\"", 1);
}

static void expand(struct expander *self, struct token text, struct text *output);

static void substitute(struct expander *self, const struct call *call, struct text *output)
{
    const char *read = token_at(call->body).text;
    bool is_pasted = false;
    for (struct token token = token_at(read); token.length > 0; token = token_at(read)) {
        const struct token next = token_after(token), *argument = argument_for(call, token);
        const bool pastes = token_is(token, "##");
        if (token.text > read && !pastes && !is_pasted)
            append(self, output, " ", 1);
        read = token.text + token.length;
        if (token_is(token, "#") && argument_for(call, next)) {
            append_string(self, output, *argument_for(call, next));
            read = next.text + next.length;
        } else if (argument && (is_pasted || token_is(next, "##"))) {
            append(self, output, argument->text, argument->length);
        } else if (argument) {
            expand(self, *argument, output);
        } else if (!pastes) {
            append(self, output, token.text, token.length);
        }
        is_pasted = pastes;
    }
}

/* If `name`, in `input`, calls a macro, makes the input its replacement and all that follows. */
static bool replace(struct expander *self, struct text *input, struct token name)
{
    static const char mark[] = {LEXER_MARK, '\0'}, blanks[] = {LEXER_MARK, ' ', '\t', '\0'};
    const struct token *definition = definition_of(self, name);
    if (!definition)
        return false;
    const char *rest = name.text + name.length;
    struct call call = {.body = definition->text + definition->length};
    if (*call.body == '(') {
        if (rest[strspn(rest, blanks)] != '(')
            return false;
        read_parameters(self, call.body, &call);
        rest = read_arguments(self, input, rest, &call);
    }
    struct text replaced = {0};
    substitute(self, &call, &replaced);
    append(self, &replaced, mark, 1);
    append(self, &replaced, rest, (ptrdiff_t)strlen(rest));
    self->failed = self->failed || ++self->replacements >= MOST_REPLACEMENTS;
    if (!self->failed)
        self->active[self->active_count++] = *definition;
    *input = replaced;
    return true;
}

static void expand(struct expander *self, struct token text, struct text *output)
{
    struct text input = {0};
    self->failed = self->failed || self->nesting == MOST_NESTING;
    self->nesting++;
    append(self, &input, text.text, text.length);
    for (const char *read = input.bytes; !self->failed && token_at(read).length > 0;) {
        const struct token token = token_at(read);
        if (token.text > read)
            append(self, output, " ", 1);
        read = token.text + token.length;
        if (*token.text == LEXER_MARK)
            self->active_count--;
        else if (replace(self, &input, token))
            read = input.bytes;
        else
            append(self, output, token.text, token.length);
    }
    self->nesting--;
}

/* Like an odometer, on which each macro runs through its definitions and then is undefined. */
static bool change_assumptions(struct expansion *self)
{
    while (self->assumption_count > 0 &&
           self->assumptions[self->assumption_count - 1].definition < 0)
        self->assumption_count--;
    if (self->assumption_count == 0)
        return false;
    struct assumption *last = &self->assumptions[self->assumption_count - 1];
    last->definition = find_definition(self, last->name, last->definition);
    return true;
}

bool expansion_next(struct expansion *self, struct token text)
{
    if (self->attempts == MOST_ATTEMPTS || (self->attempts++ > 0 && !change_assumptions(self)))
        return false;
    struct expander expander = {.expansion = self};
    struct text output = {0};
    expand(&expander, text, &output);
    memcpy(self->result, output.bytes, sizeof self->result);
    if (expander.failed)
        self->result[0] = '\0';
    return true;
}
