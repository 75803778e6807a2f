/* What the parts of the parser share. */
#ifndef ELSTAR_SYMBOLIC_PARSER_H
#define ELSTAR_SYMBOLIC_PARSER_H

#include "symbolic/syntax.h"

struct parser {
    struct unit *unit;
    const struct lexeme *at;
    bool is_prelude;
    int nesting, scope, loops, switches;
    struct symbol *newest;      /* of those in scope that this parser has declared */
    int slot_count;             /* of the function */
    int64_t local_uses;         /* how often something that is not global has been named */
    struct syntax **free_names; /* in formulas, the end of the list of undeclared names */
    /* Types hold expressions, and expressions hold types. This closes the circle. */
    elstar_status (*read_type_name)(struct parser *self, struct spec **spec);
};

/* parser.c */

static inline int parser_code(const struct parser *self)
{
    return self->at->word->code;
}

bool parser_accept(struct parser *self, int code);
elstar_status parser_expect(struct parser *self, int code);
elstar_status parser_expect_name(struct parser *self, struct word **word);

/* Sets the message "expected WHAT, but found ...". */
void parser_complain(const struct parser *self, const char *what);
#define FAIL_EXPECTING(self, what)                                                                 \
    (parser_complain((self), (what)), (elstar_status)ELSTAR_ERROR_COMPILE)

/* The caller takes 1 off `nesting` again when it has succeeded. */
elstar_status parser_descend(struct parser *self);

/* At the next token's site. */
elstar_status parser_node(struct parser *self, enum syntax_kind kind, struct syntax **node);
elstar_status parser_integer(struct parser *self, int value, struct syntax **node);

/* Makes the symbol's name, if any, stand for it until the scope is left. */
elstar_status parser_declare(struct parser *self, struct symbol *symbol);
void parser_leave_scope(struct parser *self);
void parser_add_global(struct parser *self, struct syntax *statement);

bool lexeme_starts_type(const struct lexeme *lexeme);

/* parse_expression.c */

elstar_status parse_expression(struct parser *self, struct syntax **node);
elstar_status parse_assignment(struct parser *self, struct syntax **node);
elstar_status parse_initializer(struct parser *self, struct syntax **node);

/* parse_type.c */

/* `*storage` gets CODE_TYPEDEF, CODE_STATIC, CODE_EXTERN or 0. */
elstar_status parse_specifiers(struct parser *self, struct spec **spec, int *storage);

/* Gives a declaration of a variable that may lack a name, and that is not yet in scope. */
elstar_status parse_declarator(struct parser *self, struct spec *base, struct syntax **node);
elstar_status parse_type_name(struct parser *self, struct spec **spec);

#endif
