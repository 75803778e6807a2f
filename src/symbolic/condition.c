/* Evaluates the condition of an #if. */
#include "symbolic/condition.h"

#include <string.h>

#include "symbolic/integers.h"

struct reader {
    struct site site;
    struct lexemes tokens;
    int64_t at;
};

static int next_code(const struct reader *self)
{
    return self->at < self->tokens.count ? self->tokens.items[self->at].word->code : CODE_END;
}

static elstar_status expect(struct reader *self, int code)
{
    REQUIRE_AT(self->site, next_code(self) == code, "the condition of an #if is not well formed");
    self->at++;
    return ELSTAR_OK;
}

/* What is not `used`, such as the right of 0 &&, is only read. */
static elstar_status read_expression(struct reader *self, int depth, int precedence, bool used,
                                     struct literal *value);

static elstar_status read_operand(struct reader *self, int depth, bool used, struct literal *value)
{
    const int code = next_code(self);
    REQUIRE_AT(self->site, code != CODE_END, "the condition of an #if ends too soon");
    REQUIRE_AT(self->site, depth < MOST_NESTING, "an #if is nested more than %d deep",
               MOST_NESTING);
    const struct lexeme *first = &self->tokens.items[self->at++];
    *value = (struct literal){.kind = KIND_I64};
    if (code == '(') {
        TRY(read_expression(self, depth + 1, 0, used, value));
        return expect(self, ')');
    }
    if (code == '+' || code == '-' || code == '~' || code == '!') {
        TRY(read_operand(self, depth + 1, used, value));
        const uint64_t bits = (uint64_t)value->integer;
        value->integer = (int64_t)(code == '+'   ? bits
                                   : code == '-' ? -bits
                                   : code == '~' ? ~bits
                                                 : !bits);
        value->kind = code == '!' ? KIND_I64 : value->kind;
        return ELSTAR_OK;
    }
    if (first->word->is_name)
        return ELSTAR_OK;
    TRY(literal_read(first, value));
    REQUIRE_AT(self->site, kind_is_integer(value->kind), "an #if takes only integers");
    value->kind = value->kind == KIND_U64 || strpbrk(first->word->text, "uU") ? KIND_U64 : KIND_I64;
    return ELSTAR_OK;
}

static elstar_status read_choice(struct reader *self, int depth, bool used, struct literal *value)
{
    struct literal yes = {0}, no = {0};
    self->at++;
    TRY(read_expression(self, depth + 1, 0, used && value->integer, &yes));
    TRY(expect(self, ':'));
    TRY(read_expression(self, depth + 1, 0, used && !value->integer, &no));
    *value = value->integer ? yes : no;
    value->kind = kind_common(yes.kind, no.kind);
    return ELSTAR_OK;
}

static elstar_status read_expression(struct reader *self, int depth, int precedence, bool used,
                                     struct literal *value)
{
    TRY(read_operand(self, depth, used, value));
    while (code_precedence(next_code(self)) > precedence) {
        const int code = self->tokens.items[self->at++].word->code;
        const bool is_settled = code == (value->integer ? CODE_OR : CODE_AND);
        struct literal right = {0};
        TRY(read_expression(self, depth + 1, code_precedence(code), used && !is_settled, &right));
        if (code != CODE_LEFT && code != CODE_RIGHT)
            value->kind = kind_common(value->kind, right.kind);
        if (used)
            TRY(integer_combine(self->site, code, value->kind, value->integer, right.integer,
                                &value->integer));
        if (code_compares(code) || code == CODE_AND || code == CODE_OR)
            value->kind = KIND_I64;
    }
    return precedence == 0 && next_code(self) == '?' ? read_choice(self, depth, used, value)
                                                     : ELSTAR_OK;
}

static elstar_status replace_defined(struct words *words, struct site site,
                                     const struct lexemes *line, struct lexemes *result)
{
    for (struct reader self = {site, *line, 0}; self.at < line->count;) {
        struct lexeme lexeme = line->items[self.at++];
        if (strcmp(lexeme.word->text, "defined") == 0) {
            const bool has_brackets = next_code(&self) == '(';
            self.at += has_brackets;
            REQUIRE_AT(site, self.at < line->count && line->items[self.at].word->is_name,
                       "defined needs a name");
            TRY(words_find(words, line->items[self.at++].word->macro ? "1" : "0", 1, &lexeme.word));
            if (has_brackets)
                TRY(expect(&self, ')'));
        }
        TRY(lexemes_add(result, lexeme));
    }
    return ELSTAR_OK;
}

elstar_status condition_holds(struct expander *expander, struct site site,
                              const struct lexemes *line, bool *holds)
{
    SCOPED_LEXEMES struct lexemes replaced = {0}, expanded = {0};
    struct literal value = {0};
    TRY(replace_defined(expander->words, site, line, &replaced));
    TRY(expander_run(expander, replaced.items, replaced.count, &expanded));
    struct reader self = {site, expanded, 0};
    TRY(read_expression(&self, 0, 0, true, &value));
    *holds = value.integer != 0;
    return expect(&self, CODE_END);
}
