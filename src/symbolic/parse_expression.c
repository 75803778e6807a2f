/* Parses expressions and initialisers. */
#include <string.h>

#include "symbolic/parser.h"

/* Puts a new node in the place of `*node`, which becomes its `a`. */
static elstar_status wrap(struct parser *self, enum syntax_kind kind, struct syntax **node)
{
    struct syntax *inner = *node;
    TRY(parser_node(self, kind, node));
    (*node)->a = inner;
    return ELSTAR_OK;
}

static elstar_status parse_strings(struct parser *self, struct syntax **node)
{
    size_t bytes = 1;
    char *text = NULL;
    for (const struct lexeme *at = self->at; at->word->code == CODE_STRING; at++) {
        bytes += strlen(at->word->text);
        REQUIRE_AT(at->site, bytes <= MESSAGE_BYTES, "a string may have %d bytes", MESSAGE_BYTES);
    }
    TRY(parser_node(self, SYNTAX_STRING, node));
    TRY(KEEP(&self->unit->words, text, bytes));
    (*node)->text = text;
    while (parser_code(self) == CODE_STRING)
        text = word_unquote(self->at++->word, text);
    return ELSTAR_OK;
}

static elstar_status parse_call(struct parser *self, struct syntax **node)
{
    struct word *word = self->at->word;
    const bool is_function = word->symbol && word->symbol->role == SYMBOL_FUNCTION;
    REQUIRE_AT(self->at->site, !word->symbol || is_function || self->free_names,
               "%s is not a function", word->text);
    TRY(parser_node(self, SYNTAX_CALL, node));
    (*node)->word = word;
    (*node)->symbol = word->symbol && is_function ? word->symbol : NULL;
    self->at += 2;
    if (parser_accept(self, ')'))
        return ELSTAR_OK;
    for (struct syntax **end = &(*node)->a;; end = &(*end)->next) {
        TRY(parse_assignment(self, end));
        if (!parser_accept(self, ','))
            return parser_expect(self, ')');
    }
}

static elstar_status add_free_name(struct parser *self, struct word *word)
{
    struct symbol *symbol = NULL;
    TRY(KEEP(&self->unit->words, symbol, 1));
    *symbol = (struct symbol){.role = SYMBOL_VARIABLE, .word = word, .slot = self->slot_count++};
    TRY(parser_node(self, SYNTAX_DECLARATION, self->free_names));
    (*self->free_names)->symbol = symbol;
    self->free_names = &(*self->free_names)->next;
    return parser_declare(self, symbol);
}

static elstar_status parse_name(struct parser *self, struct syntax **node)
{
    struct word *word = self->at->word;
    if (self->free_names && (!word->symbol || word->symbol->role == SYMBOL_FUNCTION))
        TRY(add_free_name(self, word));
    REQUIRE_AT(self->at->site, word->symbol, "%s is not declared", word->text);
    REQUIRE_AT(self->at->site, word->symbol->role != SYMBOL_FUNCTION,
               "the function %s can only be called: pointers to functions are not supported",
               word->text);
    if (word->symbol->role != SYMBOL_VARIABLE)
        return FAIL_EXPECTING(self, "an expression");
    TRY(parser_node(self, SYNTAX_NAME, node));
    (*node)->symbol = word->symbol;
    self->local_uses += !word->symbol->is_global;
    self->at++;
    return ELSTAR_OK;
}

static bool names_function(const struct lexeme *at)
{
    return at[0].word->code == CODE_NAME && at[1].word->code == '(';
}

static elstar_status parse_primary(struct parser *self, struct syntax **node)
{
    switch (parser_code(self)) {
    case CODE_NUMBER:
    case CODE_CHARACTER:
        TRY(parser_node(self, SYNTAX_NUMBER, node));
        return literal_read(self->at++, &(*node)->literal);
    case CODE_STRING:
        return parse_strings(self, node);
    case CODE_NAME:
        return (names_function(self->at) ? parse_call : parse_name)(self, node);
    case '(':
        self->at++;
        TRY(parse_expression(self, node));
        return parser_expect(self, ')');
    default:
        return FAIL_EXPECTING(self, "an expression");
    }
}

static elstar_status make_step(struct parser *self, enum syntax_kind kind, int code,
                               struct syntax **node)
{
    TRY(wrap(self, kind, node));
    (*node)->code = code == CODE_INCREMENT ? '+' : '-';
    return parser_integer(self, 1, &(*node)->b);
}

static elstar_status parse_suffixes(struct parser *self, struct syntax **node)
{
    for (;;) {
        const int code = parser_code(self);
        if (code == '[') {
            TRY(wrap(self, SYNTAX_INDEX, node));
            self->at++;
            TRY(parse_expression(self, &(*node)->b));
            TRY(parser_expect(self, ']'));
        } else if (code == '.' || code == CODE_ARROW) {
            if (code == CODE_ARROW)
                TRY(wrap(self, SYNTAX_DEREFERENCE, node));
            TRY(wrap(self, SYNTAX_MEMBER, node));
            self->at++;
            TRY(parser_expect_name(self, &(*node)->word));
        } else if (code == CODE_INCREMENT || code == CODE_DECREMENT) {
            TRY(make_step(self, SYNTAX_POSTFIX, code, node));
            self->at++;
        } else {
            return ELSTAR_OK;
        }
    }
}

static elstar_status parse_unary(struct parser *self, struct syntax **node);

static bool starts_bracketed_type(const struct parser *self)
{
    return parser_code(self) == '(' && lexeme_starts_type(self->at + 1);
}

/* A cast, a compound literal, or the type of a sizeof. */
static elstar_status parse_typed(struct parser *self, enum syntax_kind kind, struct syntax **node)
{
    TRY(parser_node(self, kind, node));
    self->at++;
    TRY(self->read_type_name(self, &(*node)->spec));
    TRY(parser_expect(self, ')'));
    if (parser_code(self) != '{')
        return kind == SYNTAX_CAST ? parse_unary(self, &(*node)->a) : ELSTAR_OK;
    (*node)->kind = SYNTAX_LITERAL;
    TRY(parse_initializer(self, &(*node)->a));
    TRY(parse_suffixes(self, node));
    return kind == SYNTAX_CAST ? ELSTAR_OK : wrap(self, SYNTAX_SIZEOF, node);
}

/* &a[i] becomes a + i, which may point just past the end. */
static elstar_status take_address(struct parser *self, struct syntax **node)
{
    struct syntax *inner = *node;
    if (inner->kind != SYNTAX_INDEX)
        return wrap(self, SYNTAX_ADDRESS, node);
    inner->kind = SYNTAX_CHAIN;
    TRY(wrap(self, SYNTAX_LINK, &inner->b));
    inner->b->code = '+';
    return ELSTAR_OK;
}

static elstar_status parse_prefixed(struct parser *self, struct syntax **node)
{
    const struct site site = self->at->site;
    const int code = self->at++->word->code;
    if (code == CODE_SIZEOF && starts_bracketed_type(self))
        return parse_typed(self, SYNTAX_SIZEOF, node);
    TRY(parse_unary(self, node));
    if (code == '&')
        TRY(take_address(self, node));
    else if (code == CODE_INCREMENT || code == CODE_DECREMENT)
        TRY(make_step(self, SYNTAX_ASSIGN, code, node));
    else if (code == '*' || code == CODE_SIZEOF)
        TRY(wrap(self, code == '*' ? SYNTAX_DEREFERENCE : SYNTAX_SIZEOF, node));
    else
        TRY(wrap(self, SYNTAX_UNARY, node));
    if ((*node)->kind == SYNTAX_UNARY)
        (*node)->code = code;
    (*node)->site = site;
    return ELSTAR_OK;
}

static elstar_status parse_unary(struct parser *self, struct syntax **node)
{
    const int code = parser_code(self);
    TRY(parser_descend(self));
    if (code == CODE_SIZEOF || code == CODE_INCREMENT || code == CODE_DECREMENT ||
        (code < CODE_END && strchr("+-!~*&", code))) {
        TRY(parse_prefixed(self, node));
    } else if (starts_bracketed_type(self)) {
        TRY(parse_typed(self, SYNTAX_CAST, node));
    } else {
        TRY(parse_primary(self, node));
        TRY(parse_suffixes(self, node));
    }
    self->nesting--;
    return ELSTAR_OK;
}

/* Takes the operator. `*end` is NULL before the first link, and then the last one. */
static elstar_status add_link(struct parser *self, struct syntax **node, struct syntax **end)
{
    if (!*end)
        TRY(wrap(self, SYNTAX_CHAIN, node));
    struct syntax **place = *end ? &(*end)->next : &(*node)->b;
    TRY(parser_node(self, SYNTAX_LINK, place));
    *end = *place;
    (*end)->code = self->at++->word->code;
    return ELSTAR_OK;
}

static elstar_status parse_binary(struct parser *self, int precedence, struct syntax **node)
{
    TRY(parse_unary(self, node));
    for (struct syntax *link = NULL; code_precedence(parser_code(self)) > precedence;) {
        TRY(add_link(self, node, &link));
        TRY(parse_binary(self, code_precedence(link->code), &link->a));
    }
    return ELSTAR_OK;
}

static elstar_status parse_choice(struct parser *self, struct syntax **node)
{
    TRY(wrap(self, SYNTAX_CHOICE, node));
    struct syntax **end = &(*node)->a;
    while (parser_code(self) == '?') {
        TRY(wrap(self, SYNTAX_BRANCH, end));
        self->at++;
        TRY(parse_expression(self, &(*end)->b));
        TRY(parser_expect(self, ':'));
        end = &(*end)->next;
        TRY(parse_binary(self, 0, end));
    }
    TRY(wrap(self, SYNTAX_BRANCH, end));
    (*end)->b = TAKE((*end)->a);
    return ELSTAR_OK;
}

elstar_status parse_assignment(struct parser *self, struct syntax **node)
{
    TRY(parse_binary(self, 0, node));
    const struct word *word = self->at->word;
    if (word->code != '?' && word->code != '=' && word->code != CODE_COMPOUND)
        return ELSTAR_OK;
    TRY(parser_descend(self));
    if (word->code == '?') {
        TRY(parse_choice(self, node));
    } else {
        const int first = (unsigned char)*word->text;
        TRY(wrap(self, SYNTAX_ASSIGN, node));
        (*node)->code = first == '<' ? CODE_LEFT : first == '>' ? CODE_RIGHT : first;
        self->at++;
        TRY(parse_assignment(self, &(*node)->b));
    }
    self->nesting--;
    return ELSTAR_OK;
}

elstar_status parse_expression(struct parser *self, struct syntax **node)
{
    TRY(parse_assignment(self, node));
    for (struct syntax *link = NULL; parser_code(self) == ',';) {
        TRY(add_link(self, node, &link));
        TRY(parse_assignment(self, &link->a));
    }
    return ELSTAR_OK;
}

static elstar_status parse_item(struct parser *self, struct syntax **node)
{
    TRY(parser_node(self, SYNTAX_ITEM, node));
    for (struct syntax **end = &(*node)->a; parser_code(self) == '.' || parser_code(self) == '[';
         end = &(*end)->next) {
        TRY(parser_node(self, SYNTAX_DESIGNATOR, end));
        if (self->at++->word->code == '.') {
            TRY(parser_expect_name(self, &(*end)->word));
        } else {
            TRY(parse_assignment(self, &(*end)->a));
            TRY(parser_expect(self, ']'));
        }
    }
    if ((*node)->a)
        TRY(parser_expect(self, '='));
    return parse_initializer(self, &(*node)->b);
}

elstar_status parse_initializer(struct parser *self, struct syntax **node)
{
    if (parser_code(self) != '{')
        return parse_assignment(self, node);
    TRY(parser_descend(self));
    TRY(parser_node(self, SYNTAX_BRACES, node));
    self->at++;
    for (struct syntax **end = &(*node)->a; parser_code(self) != '}'; end = &(*end)->next) {
        TRY(parse_item(self, end));
        if (!parser_accept(self, ','))
            break;
    }
    self->nesting--;
    return parser_expect(self, '}');
}
