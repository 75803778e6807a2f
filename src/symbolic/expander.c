/* Defines and expands macros. An expansion goes back on the input, in front of a mark. Its macro is
 * not expanded again until that mark has been read. */
#include "symbolic/expander.h"

#include <stdio.h>
#include <string.h>

#include "base/text.h"

struct macro {
    bool takes_arguments, is_variadic, is_expanding;
    int parameter_count;
    int64_t length;
    struct lexeme *body;
    int *parameters; /* for each token of the body: the parameter that it names plus 1, or 0 */
};

static int code_at(const struct lexeme *items, int64_t count, int64_t i)
{
    return i >= 0 && i < count ? items[i].word->code : CODE_END;
}

/* Numbers the parameters in their words. Sets `*start` to where the body begins. */
static elstar_status read_parameters(struct site site, const struct lexemes *line,
                                     struct word *rest, struct macro *macro, int64_t *start)
{
    int64_t at = 2;
    for (bool more = code_at(line->items, line->count, at) != ')'; more; at += more) {
        macro->is_variadic = code_at(line->items, line->count, at) == CODE_ELLIPSIS;
        struct word *word = macro->is_variadic ? rest
                            : at < line->count ? line->items[at].word
                                               : NULL;
        REQUIRE_AT(site, word && word->is_name && !word->parameter,
                   "each parameter of a macro needs a name of its own");
        word->parameter = ++macro->parameter_count;
        more = code_at(line->items, line->count, ++at) == ',' && !macro->is_variadic;
    }
    REQUIRE_AT(site, code_at(line->items, line->count, at) == ')',
               "the parameters of a macro lack their )");
    *start = at + 1;
    return ELSTAR_OK;
}

static elstar_status read_macro(struct expander *self, struct site site, const struct lexemes *line,
                                struct word *rest, struct macro *macro)
{
    int64_t start = 1;
    macro->takes_arguments =
        code_at(line->items, line->count, 1) == '(' && !line->items[1].follows_blank;
    if (macro->takes_arguments)
        TRY(read_parameters(site, line, rest, macro, &start));
    macro->length = line->count - start;
    TRY(KEEP(self->words, macro->body, macro->length));
    TRY(KEEP(self->words, macro->parameters, macro->length));
    for (int64_t i = 0; i < macro->length; i++) {
        macro->body[i] = line->items[start + i];
        macro->parameters[i] = macro->body[i].word->parameter;
    }
    for (int64_t i = 0; i < macro->length; i++) {
        const int code = macro->body[i].word->code;
        const bool is_last = i + 1 == macro->length;
        REQUIRE_AT(site, code != CODE_PASTE || (i > 0 && !is_last), "## needs two operands");
        REQUIRE_AT(site,
                   code != '#' || !macro->takes_arguments || (!is_last && macro->parameters[i + 1]),
                   "# needs a parameter after it");
    }
    return ELSTAR_OK;
}

elstar_status expander_define(struct expander *self, struct site site, const struct lexemes *line)
{
    struct macro *macro = NULL;
    struct word *rest = NULL;
    REQUIRE_AT(site, line->count > 0 && line->items[0].word->is_name, "#define needs a name");
    TRY(KEEP(self->words, macro, 1));
    TRY(words_find(self->words, "__VA_ARGS__", strlen("__VA_ARGS__"), &rest));
    const elstar_status status = read_macro(self, site, line, rest, macro);
    rest->parameter = 0;
    for (int64_t i = 0; i < line->count; i++)
        line->items[i].word->parameter = 0;
    if (status == ELSTAR_OK)
        line->items[0].word->macro = macro;
    return status;
}

struct input {
    struct lexemes pending; /* read before the rest, and from its end */
    const struct lexeme *rest, *end;
};

/* After a failure, the macros must work again for the next expression. */
static void input_clear(struct input *self)
{
    for (int64_t i = 0; i < self->pending.count; i++)
        if (self->pending.items[i].is_mark)
            self->pending.items[i].word->macro->is_expanding = false;
    lexemes_clear(&self->pending);
}

static const struct lexeme *peek(struct input *self)
{
    for (; self->pending.count > 0; self->pending.count--) {
        const struct lexeme *next = &self->pending.items[self->pending.count - 1];
        if (!next->is_mark)
            return next;
        next->word->macro->is_expanding = false;
    }
    return self->rest < self->end ? self->rest : NULL;
}

static bool take(struct input *self, struct lexeme *lexeme)
{
    const struct lexeme *next = peek(self);
    if (!next)
        return false;
    *lexeme = *next;
    lexeme->is_final |= next->word->macro && next->word->macro->is_expanding;
    if (self->pending.count > 0)
        self->pending.count--;
    else
        self->rest++;
    return true;
}

/* One use of a macro. */
struct use {
    struct lexeme name;
    const struct macro *macro;
    struct lexemes arguments, result;
    int64_t *starts; /* of each argument, and of one more */
};

static void use_clear(struct use *self)
{
    lexemes_clear(&self->arguments);
    lexemes_clear(&self->result);
    free(self->starts);
}

static elstar_status charge(struct expander *self, const struct use *use, int64_t tokens)
{
    self->moved_tokens += tokens;
    REQUIRE_AT(use->name.site, self->moved_tokens <= 2 * MOST_TOKENS,
               "the macros expand to more than %d tokens", 2 * MOST_TOKENS);
    return ELSTAR_OK;
}

static elstar_status read_arguments(struct expander *self, struct input *input, struct use *use)
{
    const int wanted = use->macro->parameter_count;
    struct lexeme next = {0};
    int count = 1;
    TRY(charge(self, use, wanted));
    TRY(ALLOCATE(use->starts, wanted + 2));
    TRY(RESERVE(use->arguments.items, use->arguments.capacity, 1));
    take(input, &next);
    for (int depth = 0;;) {
        REQUIRE_AT(use->name.site, take(input, &next), "the arguments of the macro %s lack their )",
                   use->name.word->text);
        const int code = next.word->code;
        depth += (code == '(') - (code == ')');
        if (depth < 0)
            break;
        TRY(charge(self, use, 1));
        if (code != ',' || depth > 0 || (use->macro->is_variadic && count == wanted))
            TRY(lexemes_add(&use->arguments, next));
        else if (count++ < wanted)
            use->starts[count - 1] = use->arguments.count;
    }
    if (wanted == 0 && count == 1 && use->arguments.count == 0)
        return ELSTAR_OK;
    REQUIRE_AT(use->name.site, count == wanted || (use->macro->is_variadic && count == wanted - 1),
               "the macro %s takes %d arguments, not %d", use->name.word->text, wanted, count);
    use->starts[count] = use->starts[wanted] = use->arguments.count;
    return ELSTAR_OK;
}

struct run_of_tokens {
    const struct lexeme *items;
    int64_t count;
};

static struct run_of_tokens argument_of(const struct use *use, int parameter)
{
    const int64_t start = use->starts[parameter - 1];
    return (struct run_of_tokens){use->arguments.items + start, use->starts[parameter] - start};
}

static elstar_status write_quoted(FILE *stream, void *data)
{
    const struct run_of_tokens *tokens = data;
    fputc('"', stream);
    for (int64_t i = 0; i < tokens->count; i++) {
        if (i > 0 && tokens->items[i].follows_blank)
            fputc(' ', stream);
        for (const char *c = tokens->items[i].word->text; *c; c++) {
            if (*c == '"' || *c == '\\')
                fputc('\\', stream);
            fputc(*c, stream);
        }
    }
    fputc('"', stream);
    return ELSTAR_OK;
}

/* Characters count as tokens here, since quoting and pasting can double them at each level. */
static elstar_status add_quoted(struct expander *self, struct use *use, struct run_of_tokens tokens)
{
    SCOPED char *text = NULL;
    struct lexeme quoted = use->name;
    for (int64_t i = 0; i < tokens.count; i++)
        TRY(charge(self, use, tokens.items[i].word->length));
    TRY(text_collect(&text, write_quoted, &tokens));
    TRY(words_find(self->words, text, strlen(text), &quoted.word));
    return lexemes_add(&use->result, quoted);
}

/* Joins the token at `at` of the result to the one before it. */
static elstar_status paste(struct expander *self, struct use *use, int64_t at)
{
    struct lexeme *items = use->result.items;
    SCOPED char *text = NULL;
    SCOPED_LEXEMES struct lexemes joined = {0};
    int64_t budget = MOST_TOKENS;
    TRY(text_format(&text, "%s%s", items[at - 1].word->text, items[at].word->text));
    TRY(charge(self, use, (int64_t)strlen(text)));
    TRY(words_scan(self->words, text, use->name.site, &budget, &joined));
    REQUIRE_AT(use->name.site, joined.count == 1, "## gives %s, which is not one token", text);
    items[at - 1].word = joined.items[0].word;
    items[at - 1].is_final = false;
    memmove(items + at, items + at + 1, (size_t)(--use->result.count - at) * sizeof *items);
    return ELSTAR_OK;
}

/* Adds what the body's token `*i` stands for, and moves on. */
static elstar_status add_operand(struct expander *self, struct use *use, int64_t *i)
{
    const struct macro *macro = use->macro;
    const int64_t at = (*i)++;
    if (macro->takes_arguments && macro->body[at].word->code == '#')
        return add_quoted(self, use, argument_of(use, macro->parameters[(*i)++]));
    if (!macro->parameters[at]) {
        struct lexeme copy = macro->body[at];
        copy.site = use->name.site;
        return lexemes_add(&use->result, copy);
    }
    const struct run_of_tokens argument = argument_of(use, macro->parameters[at]);
    TRY(charge(self, use, argument.count));
    if (code_at(macro->body, macro->length, at - 1) != CODE_PASTE &&
        code_at(macro->body, macro->length, at + 1) != CODE_PASTE)
        return expander_run(self, argument.items, argument.count, &use->result);
    for (int64_t k = 0; k < argument.count; k++)
        TRY(lexemes_add(&use->result, argument.items[k]));
    return ELSTAR_OK;
}

static elstar_status substitute(struct expander *self, struct use *use)
{
    const struct macro *macro = use->macro;
    int64_t left = 0; /* where the operands that are being pasted begin */
    TRY(charge(self, use, macro->length + 1));
    for (int64_t i = 0; i < macro->length;) {
        const int64_t start = use->result.count;
        const bool pastes = macro->body[i].word->code == CODE_PASTE && i + 1 < macro->length;
        i += pastes;
        left = pastes ? left : start;
        const bool follows_blank = i > 0 ? macro->body[i].follows_blank : use->name.follows_blank;
        TRY(add_operand(self, use, &i));
        if (use->result.count > start)
            use->result.items[start].follows_blank = follows_blank;
        if (left < start && use->result.count > start)
            TRY(paste(self, use, start));
    }
    return ELSTAR_OK;
}

static elstar_status expand(struct expander *self, struct input *input, struct lexeme name)
{
    __attribute__((cleanup(use_clear))) struct use use = {.name = name, .macro = name.word->macro};
    if (use.macro->takes_arguments)
        TRY(read_arguments(self, input, &use));
    REQUIRE_AT(name.site, self->depth < MOST_NESTING, "macros are nested more than %d deep",
               MOST_NESTING);
    self->depth++;
    const elstar_status status = substitute(self, &use);
    self->depth--;
    TRY(status);
    name.is_mark = true;
    TRY(lexemes_add(&input->pending, name));
    name.word->macro->is_expanding = true;
    for (int64_t i = use.result.count - 1; i >= 0; i--) {
        /* A long token counts as several, since it is read again wherever it ends up. */
        TRY(charge(self, &use, use.result.items[i].word->length / 16));
        TRY(lexemes_add(&input->pending, use.result.items[i]));
    }
    return ELSTAR_OK;
}

elstar_status expander_run(struct expander *self, const struct lexeme *input, int64_t count,
                           struct lexemes *output)
{
    if (count == 0)
        return ELSTAR_OK;
    __attribute__((cleanup(input_clear))) struct input rest = {.rest = input, .end = input + count};
    for (struct lexeme next = {0}; take(&rest, &next);) {
        const struct macro *macro = next.is_final ? NULL : next.word->macro;
        const struct lexeme *after = macro && macro->takes_arguments ? peek(&rest) : NULL;
        if (macro && (!macro->takes_arguments || (after && after->word->code == '(')))
            TRY(expand(self, &rest, next));
        else
            TRY(lexemes_add(output, next));
    }
    return ELSTAR_OK;
}
