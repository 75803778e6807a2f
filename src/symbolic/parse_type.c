/* Parses types and declarators. */
#include "symbolic/parser.h"

static elstar_status make_spec(struct parser *self, struct spec model, struct spec **spec)
{
    TRY(KEEP(&self->unit->words, *spec, 1));
    **spec = model;
    return ELSTAR_OK;
}

static elstar_status make_declaration(struct parser *self, struct syntax **node)
{
    TRY(parser_node(self, SYNTAX_DECLARATION, node));
    return KEEP(&self->unit->words, (*node)->symbol, 1);
}

/* The expression `previous` + 1, or 0 for the first. */
static elstar_status count_on(struct parser *self, struct symbol *previous, struct syntax **node)
{
    if (!previous)
        return parser_integer(self, 0, node);
    TRY(parser_node(self, SYNTAX_CHAIN, node));
    TRY(parser_node(self, SYNTAX_NAME, &(*node)->a));
    TRY(parser_node(self, SYNTAX_LINK, &(*node)->b));
    (*node)->a->symbol = previous;
    (*node)->b->code = '+';
    return parser_integer(self, 1, &(*node)->b->a);
}

static elstar_status parse_enumerators(struct parser *self)
{
    struct spec *spec = NULL;
    struct symbol *previous = NULL;
    TRY(make_spec(self, (struct spec){.kind = KIND_INT, .is_const = true}, &spec));
    do {
        struct syntax *node = NULL;
        TRY(make_declaration(self, &node));
        node->symbol->spec = spec;
        TRY(parser_expect_name(self, &node->symbol->word));
        TRY(parser_accept(self, '=') ? parse_assignment(self, &node->a)
                                     : count_on(self, previous, &node->a));
        TRY(parser_declare(self, node->symbol));
        parser_add_global(self, node);
        previous = node->symbol;
    } while (parser_accept(self, ',') && parser_code(self) != '}');
    return ELSTAR_OK;
}

static elstar_status parse_members(struct parser *self, struct syntax **end)
{
    do {
        struct spec *base = NULL;
        int storage = 0;
        TRY(parse_specifiers(self, &base, &storage));
        do {
            TRY(parse_declarator(self, base, end));
            if (!(*end)->symbol->word)
                return FAIL_EXPECTING(self, "the name of a member");
            end = &(*end)->next;
        } while (parser_accept(self, ','));
        TRY(parser_expect(self, ';'));
    } while (parser_code(self) != '}');
    return ELSTAR_OK;
}

static elstar_status find_tag(struct parser *self, bool is_struct, struct symbol **symbol)
{
    struct word *word = parser_code(self) == CODE_NAME ? self->at++->word : NULL;
    const bool defines = parser_code(self) == '{';
    if (!word && !defines)
        return FAIL_EXPECTING(self, "a name or '{'");
    *symbol = word ? word->tag : NULL;
    if (*symbol && (!defines || (!(*symbol)->is_defined && (*symbol)->scope == self->scope))) {
        REQUIRE_AT(self->at->site, ((*symbol)->role == SYMBOL_STRUCT) == is_struct,
                   "%s names both a struct and an enum", (*symbol)->word->text);
        return ELSTAR_OK;
    }
    TRY(KEEP(&self->unit->words, *symbol, 1));
    **symbol = (struct symbol){.role = is_struct ? SYMBOL_STRUCT : SYMBOL_ENUM,
                               .word = word,
                               .is_global = true,
                               .slot = self->unit->global_count++};
    return parser_declare(self, *symbol);
}

static elstar_status parse_tagged(struct parser *self, struct spec *spec)
{
    const struct site site = self->at->site;
    const bool is_struct = self->at++->word->code == CODE_STRUCT;
    const int64_t local_uses = self->local_uses;
    REQUIRE_AT(site, !self->free_names || (self->at->word->tag && self->at[1].word->code != '{'),
               "an expression cannot declare a type");
    TRY(find_tag(self, is_struct, &spec->symbol));
    spec->form = is_struct ? SPEC_STRUCT : SPEC_BASIC;
    spec->kind = KIND_INT;
    if (!parser_accept(self, '{'))
        return ELSTAR_OK;
    TRY(parser_descend(self));
    spec->symbol->is_defined = true;
    TRY(is_struct ? parse_members(self, &spec->symbol->body) : parse_enumerators(self));
    self->nesting--;
    REQUIRE_AT(site, self->local_uses == local_uses,
               "a struct or an enum cannot depend on a function's variables");
    if (is_struct) {
        struct syntax *definition = NULL;
        TRY(parser_node(self, SYNTAX_DEFINITION, &definition));
        definition->symbol = spec->symbol;
        parser_add_global(self, definition);
    }
    return parser_expect(self, '}');
}

#define BIT(code) (1U << ((code)-CODE_VOID))

/* `words` has the BIT of each keyword. Gives -1 if they do not go together. */
static int basic_kind(unsigned words)
{
    const unsigned sign = words & (BIT(CODE_SIGNED) | BIT(CODE_UNSIGNED));
    const int shift = sign == BIT(CODE_UNSIGNED);
    switch (words & ~sign) {
    case BIT(CODE_VOID):
        return sign ? -1 : KIND_VOID;
    case BIT(CODE_BOOL):
        return sign ? -1 : KIND_BOOL;
    case BIT(CODE_FLOAT):
        return sign ? -1 : KIND_FLOAT;
    case BIT(CODE_DOUBLE):
    case BIT(CODE_DOUBLE) | BIT(CODE_LONG):
        return sign ? -1 : KIND_DOUBLE;
    case BIT(CODE_CHAR):
        return KIND_I8 + shift;
    case BIT(CODE_SHORT):
    case BIT(CODE_SHORT) | BIT(CODE_INT):
        return KIND_I16 + shift;
    case 0:
    case BIT(CODE_INT):
        return KIND_INT + shift;
    case BIT(CODE_LONG):
    case BIT(CODE_LONG) | BIT(CODE_INT):
        return KIND_I64 + shift;
    default:
        return -1;
    }
}

elstar_status parse_specifiers(struct parser *self, struct spec **spec, int *storage)
{
    unsigned words = 0;
    int others = 0;
    TRY(make_spec(self, (struct spec){0}, spec));
    *storage = 0;
    while (lexeme_starts_type(self->at) && (parser_code(self) != CODE_NAME || !(words || others))) {
        const struct word *word = self->at->word;
        if (word->code == CODE_STRUCT || word->code == CODE_ENUM) {
            TRY(parse_tagged(self, *spec));
            others++;
            continue;
        }
        if (word->code == CODE_NAME) {
            (*spec)->form = SPEC_NAMED;
            (*spec)->symbol = word->symbol;
            self->local_uses += !word->symbol->is_global;
            others++;
        } else if (word->code <= CODE_DOUBLE) {
            words |= BIT(word->code);
        } else if (word->code < CODE_CONST) {
            *storage = word->code;
        }
        (*spec)->is_const |= word->code == CODE_CONST;
        self->at++;
    }
    if (!words && !others)
        return FAIL_EXPECTING(self, "a type");
    REQUIRE_AT(self->at->site, words ? !others && basic_kind(words) >= 0 : others == 1,
               "the words of this type do not go together");
    if (words)
        (*spec)->kind = (enum kind)basic_kind(words);
    return ELSTAR_OK;
}

/* Returns whether const is among them. */
static bool skip_qualifiers(struct parser *self)
{
    bool is_const = false;
    for (; parser_code(self) >= CODE_CONST || parser_code(self) == CODE_STATIC; self->at++)
        is_const |= parser_code(self) == CODE_CONST;
    return is_const;
}

static elstar_status parse_parameters(struct parser *self, struct syntax **end)
{
    if (parser_code(self) == CODE_VOID && self->at[1].word->code == ')')
        self->at++;
    self->scope++;
    for (bool more = parser_code(self) != ')'; more && !parser_accept(self, CODE_ELLIPSIS);
         more = parser_accept(self, ','), end = &(*end)->next) {
        struct spec *base = NULL;
        int storage = 0;
        TRY(parse_specifiers(self, &base, &storage));
        TRY(parse_declarator(self, base, end));
        (*end)->symbol->slot = self->slot_count++;
        TRY(parser_declare(self, (*end)->symbol));
    }
    parser_leave_scope(self);
    return parser_expect(self, ')');
}

static elstar_status parse_suffixes(struct parser *self, struct spec *base, struct spec **end)
{
    for (; parser_code(self) == '(' || parser_code(self) == '['; end = &(*end)->item) {
        const bool is_array = self->at++->word->code == '[';
        TRY(make_spec(self, (struct spec){.form = is_array ? SPEC_ARRAY : SPEC_FUNCTION}, end));
        if (!is_array) {
            TRY(parse_parameters(self, &(*end)->detail));
            continue;
        }
        skip_qualifiers(self);
        if (parser_code(self) == '*' && self->at[1].word->code == ']')
            self->at++;
        if (parser_code(self) != ']')
            TRY(parse_assignment(self, &(*end)->detail));
        TRY(parser_expect(self, ']'));
    }
    *end = base;
    return ELSTAR_OK;
}

static bool opens_inner_declarator(const struct lexeme *at)
{
    return at->word->code == '(' && at[1].word->code != ')' && !lexeme_starts_type(at + 1);
}

static elstar_status read_declarator(struct parser *self, struct spec *base, struct syntax *node)
{
    struct symbol *symbol = node->symbol;
    TRY(parser_descend(self));
    while (parser_accept(self, '*')) {
        const bool is_const = skip_qualifiers(self);
        TRY(make_spec(self, (struct spec){SPEC_POINTER, .is_const = is_const, .item = base},
                      &base));
    }
    if (opens_inner_declarator(self->at)) {
        /* What the inner one is built on comes after it. */
        struct spec *later = NULL, *outer = NULL;
        self->at++;
        TRY(make_spec(self, (struct spec){0}, &later));
        TRY(read_declarator(self, later, node));
        TRY(parser_expect(self, ')'));
        TRY(parse_suffixes(self, base, &outer));
        *later = *outer;
    } else {
        node->site = self->at->site;
        symbol->word = parser_code(self) == CODE_NAME ? self->at++->word : NULL;
        TRY(parse_suffixes(self, base, &symbol->spec));
    }
    self->nesting--;
    return ELSTAR_OK;
}

elstar_status parse_declarator(struct parser *self, struct spec *base, struct syntax **node)
{
    TRY(make_declaration(self, node));
    return read_declarator(self, base, *node);
}

elstar_status parse_type_name(struct parser *self, struct spec **spec)
{
    struct syntax *node = NULL;
    int storage = 0;
    TRY(parse_specifiers(self, spec, &storage));
    TRY(parse_declarator(self, *spec, &node));
    REQUIRE_AT(node->site, !node->symbol->word, "the name %s does not belong in this type",
               node->symbol->word->text);
    *spec = node->symbol->spec;
    return ELSTAR_OK;
}
