/* The parser's tokens, nodes and scopes. */
#include "symbolic/parser.h"

bool parser_accept(struct parser *self, int code)
{
    if (parser_code(self) != code)
        return false;
    self->at++;
    return true;
}

void parser_complain(const struct parser *self, const char *what)
{
    const struct lexeme *at = self->at;
    if (at->word->code == CODE_UNSUPPORTED)
        error_set_at(at->site, "%s is not supported in a function that Elstar differentiates",
                     at->word->text);
    else if (at->word->code == CODE_END)
        error_set_at(at->site, "expected %s, but the text ends", what);
    else
        error_set_at(at->site, "expected %s, but found '%s'", what, at->word->text);
}

elstar_status parser_expect(struct parser *self, int code)
{
    const char quoted[] = {'\'', (char)code, '\'', '\0'};
    return parser_accept(self, code) ? ELSTAR_OK : FAIL_EXPECTING(self, quoted);
}

elstar_status parser_expect_name(struct parser *self, struct word **word)
{
    *word = self->at->word;
    return parser_accept(self, CODE_NAME) ? ELSTAR_OK : FAIL_EXPECTING(self, "a name");
}

elstar_status parser_descend(struct parser *self)
{
    REQUIRE_AT(self->at->site, ++self->nesting <= MOST_NESTING,
               "brackets, operators and statements are nested more than %d deep", MOST_NESTING);
    return ELSTAR_OK;
}

elstar_status parser_node(struct parser *self, enum syntax_kind kind, struct syntax **node)
{
    TRY(KEEP(&self->unit->words, *node, 1));
    (*node)->kind = kind;
    (*node)->site = self->at->site;
    return ELSTAR_OK;
}

elstar_status parser_integer(struct parser *self, int value, struct syntax **node)
{
    TRY(parser_node(self, SYNTAX_NUMBER, node));
    (*node)->literal = (struct literal){.kind = KIND_INT, .integer = value};
    return ELSTAR_OK;
}

static struct symbol **meaning_of(const struct symbol *symbol)
{
    const bool is_tag = symbol->role == SYMBOL_STRUCT || symbol->role == SYMBOL_ENUM;
    return is_tag ? &symbol->word->tag : &symbol->word->symbol;
}

elstar_status parser_declare(struct parser *self, struct symbol *symbol)
{
    if (!symbol->word)
        return ELSTAR_OK;
    struct symbol *old = *meaning_of(symbol);
    REQUIRE_AT(self->at->site,
               !old || old->scope < self->scope || (old->is_from_prelude && self->scope == 0) ||
                   (old->role == SYMBOL_TYPE && symbol->role == SYMBOL_TYPE),
               "%s is declared twice", symbol->word->text);
    symbol->is_from_prelude = self->is_prelude;
    symbol->scope = self->scope;
    symbol->hidden = old;
    symbol->declared_before = self->newest;
    self->newest = *meaning_of(symbol) = symbol;
    return ELSTAR_OK;
}

void parser_leave_scope(struct parser *self)
{
    for (; self->newest && self->newest->scope == self->scope;
         self->newest = self->newest->declared_before)
        *meaning_of(self->newest) = self->newest->hidden;
    self->scope--;
}

void parser_add_global(struct parser *self, struct syntax *statement)
{
    struct unit *unit = self->unit;
    if (statement->kind == SYNTAX_DECLARATION) {
        statement->symbol->is_global = true;
        statement->symbol->slot = unit->global_count++;
    }
    *(unit->last_global ? &unit->last_global->next : &unit->globals) = statement;
    unit->last_global = statement;
}

bool lexeme_starts_type(const struct lexeme *lexeme)
{
    const struct word *word = lexeme->word;
    return word->code >= CODE_VOID || (word->symbol && word->symbol->role == SYMBOL_TYPE);
}
