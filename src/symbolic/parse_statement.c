/* Parses declarations, statements and whole sources. */
#include "symbolic/parser.h"

static elstar_status parse_statement(struct parser *self, struct syntax **node);
static elstar_status parse_block(struct parser *self, bool has_cases, struct syntax **end);

static elstar_status define_function(struct parser *self, struct symbol *function,
                                     const struct syntax *declaration)
{
    REQUIRE_AT(declaration->site, self->scope == 0, "a function cannot be defined inside another");
    REQUIRE_AT(declaration->site, !function->is_defined, "%s is defined twice",
               function->word->text);
    function->spec = declaration->symbol->spec;
    self->scope++;
    for (const struct syntax *node = function->spec->detail; node; node = node->next) {
        TRY(parser_declare(self, node->symbol));
        if (node->symbol->word && !self->is_prelude)
            node->symbol->word->is_argument = true;
    }
    TRY(parse_statement(self, &function->body));
    parser_leave_scope(self);
    function->is_defined = true;
    function->slot_count = self->slot_count;
    return ELSTAR_OK;
}

/* A prototype and the definition share one symbol. The prelude keeps its own functions. */
static elstar_status find_function(struct parser *self, struct symbol *declared,
                                   struct symbol **function)
{
    *function = declared->word->symbol;
    if (*function && (*function)->role == SYMBOL_FUNCTION &&
        (*function)->is_from_prelude == self->is_prelude)
        return ELSTAR_OK;
    *function = declared;
    declared->role = SYMBOL_FUNCTION;
    return parser_declare(self, declared);
}

/* What is static, or a type, and needs none of the function's variables, is set up only once. */
static elstar_status declare_object(struct parser *self, struct syntax *node, int storage,
                                    int64_t local_uses, struct syntax ***end)
{
    struct symbol *symbol = node->symbol;
    REQUIRE_AT(node->site, storage != CODE_EXTERN,
               "%s is extern, but the program's variables cannot be read here", symbol->word->text);
    symbol->role = storage == CODE_TYPEDEF ? SYMBOL_TYPE : SYMBOL_VARIABLE;
    TRY(parser_declare(self, symbol));
    if (storage != CODE_TYPEDEF && parser_accept(self, '='))
        TRY(parse_initializer(self, &node->a));
    if (self->scope == 0 || (storage && self->local_uses == local_uses)) {
        REQUIRE_AT(node->site, self->local_uses == local_uses,
                   "%s cannot be defined by itself, or as a pointer to a function",
                   symbol->word->text);
        parser_add_global(self, node);
        return ELSTAR_OK;
    }
    node->code = storage;
    symbol->slot = self->slot_count++;
    **end = node;
    *end = &node->next;
    return ELSTAR_OK;
}

static elstar_status parse_assertion(struct parser *self, struct syntax ***end)
{
    struct syntax *node = NULL;
    TRY(parser_node(self, SYNTAX_ASSERTION, &node));
    self->at++;
    TRY(parser_expect(self, '('));
    TRY(parse_assignment(self, &node->a));
    TRY(parser_expect(self, ','));
    TRY(parse_assignment(self, &node->b));
    REQUIRE_AT(node->site, node->b->kind == SYNTAX_STRING, "an assertion needs a message");
    TRY(parser_expect(self, ')'));
    if (self->scope == 0) {
        parser_add_global(self, node);
    } else {
        **end = node;
        *end = &node->next;
    }
    return parser_expect(self, ';');
}

/* Adds a statement for each local variable at `*end`, and moves that on. */
static elstar_status parse_declaration(struct parser *self, struct syntax ***end)
{
    const int64_t local_uses = self->local_uses;
    struct spec *base = NULL;
    int storage = 0;
    if (parser_code(self) == CODE_STATIC_ASSERT)
        return parse_assertion(self, end);
    TRY(parse_specifiers(self, &base, &storage));
    for (bool more = parser_code(self) != ';'; more; more = parser_accept(self, ',')) {
        struct syntax *node = NULL;
        struct symbol *function = NULL;
        TRY(parse_declarator(self, base, &node));
        if (!node->symbol->word)
            return FAIL_EXPECTING(self, "a name");
        if (node->symbol->spec->form != SPEC_FUNCTION || storage == CODE_TYPEDEF) {
            TRY(declare_object(self, node, storage, local_uses, end));
            continue;
        }
        TRY(find_function(self, node->symbol, &function));
        if (parser_code(self) == '{')
            return define_function(self, function, node);
    }
    return parser_expect(self, ';');
}

static elstar_status parse_condition(struct parser *self, struct syntax **node)
{
    TRY(parser_expect(self, '('));
    TRY(parse_expression(self, node));
    return parser_expect(self, ')');
}

/* An expression that may be missing, and the punctuation after it. */
static elstar_status parse_clause(struct parser *self, int closing, struct syntax **node)
{
    if (parser_code(self) != closing)
        TRY(parse_expression(self, node));
    return parser_expect(self, closing);
}

static elstar_status parse_if(struct parser *self, struct syntax **node)
{
    TRY(parser_node(self, SYNTAX_IF, node));
    for (struct syntax **end = &(*node)->a;; end = &(*end)->next) {
        TRY(parser_node(self, SYNTAX_BRANCH, end));
        if (parser_accept(self, CODE_IF))
            TRY(parse_condition(self, &(*end)->a));
        TRY(parse_statement(self, &(*end)->b));
        if (!(*end)->a || !parser_accept(self, CODE_ELSE))
            return ELSTAR_OK;
    }
}

static elstar_status parse_loop_body(struct parser *self, struct syntax *loop)
{
    self->loops++;
    TRY(parse_statement(self, &loop->b));
    self->loops--;
    return ELSTAR_OK;
}

static elstar_status parse_while(struct parser *self, struct syntax **node)
{
    TRY(parser_node(self, SYNTAX_LOOP, node));
    (*node)->code = self->at++->word->code;
    if ((*node)->code == CODE_WHILE) {
        TRY(parse_condition(self, &(*node)->a));
        return parse_loop_body(self, *node);
    }
    TRY(parse_loop_body(self, *node));
    if (!parser_accept(self, CODE_WHILE))
        return FAIL_EXPECTING(self, "'while'");
    TRY(parse_condition(self, &(*node)->a));
    return parser_expect(self, ';');
}

/* Gives a block with the first clause and the loop. */
static elstar_status parse_for(struct parser *self, struct syntax **node)
{
    struct syntax *loop = NULL;
    TRY(parser_node(self, SYNTAX_BLOCK, node));
    TRY(parser_node(self, SYNTAX_LOOP, &loop));
    struct syntax **end = &(*node)->a;
    self->at++;
    self->scope++;
    TRY(parser_expect(self, '('));
    TRY(lexeme_starts_type(self->at) ? parse_declaration(self, &end)
                                     : parse_clause(self, ';', end));
    *(*end ? &(*end)->next : end) = loop;
    TRY(parse_clause(self, ';', &loop->a));
    TRY(parse_clause(self, ')', &loop->c));
    TRY(parse_loop_body(self, loop));
    parser_leave_scope(self);
    return ELSTAR_OK;
}

static elstar_status parse_switch(struct parser *self, struct syntax **node)
{
    TRY(parser_node(self, SYNTAX_SWITCH, node));
    self->at++;
    TRY(parse_condition(self, &(*node)->a));
    self->switches++;
    TRY(parse_block(self, true, &(*node)->b));
    self->switches--;
    return ELSTAR_OK;
}

static elstar_status parse_jump(struct parser *self, struct syntax **node)
{
    const int code = parser_code(self);
    REQUIRE_AT(self->at->site,
               code == CODE_RETURN || self->loops > 0 || (code == CODE_BREAK && self->switches > 0),
               "this %s is in no loop", self->at->word->text);
    TRY(parser_node(self, SYNTAX_JUMP, node));
    (*node)->code = code;
    self->at++;
    return code == CODE_RETURN ? parse_clause(self, ';', &(*node)->a) : parser_expect(self, ';');
}

static elstar_status parse_case(struct parser *self, struct syntax **node)
{
    TRY(parser_node(self, SYNTAX_CASE, node));
    if (self->at++->word->code == CODE_CASE)
        TRY(parse_assignment(self, &(*node)->a));
    return parser_expect(self, ':');
}

static elstar_status parse_block(struct parser *self, bool has_cases, struct syntax **end)
{
    TRY(parser_expect(self, '{'));
    self->scope++;
    while (parser_code(self) != '}' && parser_code(self) != CODE_END) {
        const int code = parser_code(self);
        if (lexeme_starts_type(self->at) || code == CODE_STATIC_ASSERT) {
            TRY(parse_declaration(self, &end));
            continue;
        }
        const bool is_case = has_cases && (code == CODE_CASE || code == CODE_DEFAULT);
        TRY(is_case ? parse_case(self, end) : parse_statement(self, end));
        end = &(*end)->next;
    }
    parser_leave_scope(self);
    return parser_expect(self, '}');
}

static elstar_status parse_nested(struct parser *self, struct syntax **node)
{
    switch (parser_code(self)) {
    case CODE_IF:
        return parse_if(self, node);
    case CODE_FOR:
        return parse_for(self, node);
    case CODE_WHILE:
    case CODE_DO:
        return parse_while(self, node);
    case CODE_SWITCH:
        return parse_switch(self, node);
    case CODE_BREAK:
    case CODE_CONTINUE:
    case CODE_RETURN:
        return parse_jump(self, node);
    case CODE_CASE:
    case CODE_DEFAULT:
        return FAIL_AT(self->at->site, "a case must stand directly in the braces of its switch");
    case '{':
    case ';':
        TRY(parser_node(self, SYNTAX_BLOCK, node));
        return parser_accept(self, ';') ? ELSTAR_OK : parse_block(self, false, &(*node)->a);
    default:
        return parse_clause(self, ';', node);
    }
}

static elstar_status parse_statement(struct parser *self, struct syntax **node)
{
    TRY(parser_descend(self));
    TRY(parse_nested(self, node));
    self->nesting--;
    return ELSTAR_OK;
}

elstar_status parse_source(struct unit *unit, const struct lexeme *tokens, bool is_prelude)
{
    struct parser self = {
        .unit = unit, .at = tokens, .is_prelude = is_prelude, .read_type_name = parse_type_name};
    while (parser_code(&self) != CODE_END) {
        struct syntax *none = NULL, **end = &none;
        self.slot_count = 0;
        if (!parser_accept(&self, ';'))
            TRY(parse_declaration(&self, &end));
    }
    return ELSTAR_OK;
}

static elstar_status parse_list(struct parser *self, struct syntax **end)
{
    do {
        TRY(parse_assignment(self, end));
        end = &(*end)->next;
    } while (parser_accept(self, ','));
    return parser_code(self) == CODE_END ? ELSTAR_OK : FAIL_EXPECTING(self, "an operator or ','");
}

elstar_status parse_formulas(struct unit *unit, const struct lexeme *tokens,
                             struct symbol **function)
{
    struct parser self = {
        .unit = unit, .at = tokens, .scope = 1, .read_type_name = parse_type_name};
    TRY(KEEP(&unit->words, *function, 1));
    TRY(KEEP(&unit->words, (*function)->spec, 1));
    self.free_names = &(*function)->spec->detail;
    const elstar_status status = parse_list(&self, &(*function)->body);
    (*function)->slot_count = self.slot_count;
    while (self.scope > 0)
        parser_leave_scope(&self);
    return status;
}
