/* The tree of a parsed source. Names are resolved, but types are not: an array's extent may depend
 * on the arguments of a run. What is long in generated code, such as a sum or a chain of else if,
 * is a list, so that the tree stays shallow. */
#ifndef ELSTAR_SYMBOLIC_SYNTAX_H
#define ELSTAR_SYMBOLIC_SYNTAX_H

#include "symbolic/integers.h"

enum syntax_kind {
    SYNTAX_NUMBER,      /* `literal` */
    SYNTAX_STRING,      /* `text` */
    SYNTAX_NAME,        /* `symbol` */
    SYNTAX_CALL,        /* `word`, with `symbol` if that was declared, and the list a */
    SYNTAX_INDEX,       /* a[b] */
    SYNTAX_MEMBER,      /* a.word */
    SYNTAX_DEREFERENCE, /* *a */
    SYNTAX_ADDRESS,     /* &a */
    SYNTAX_UNARY,       /* code a */
    SYNTAX_ASSIGN,      /* a code= b; for plain assignment the code is '=' */
    SYNTAX_POSTFIX,     /* the same, with the old value as its own */
    SYNTAX_CHAIN,       /* a, and then the list b of links from left to right */
    SYNTAX_LINK,        /* code a */
    SYNTAX_CHOICE,      /* ?: with the list a of branches */
    SYNTAX_BRANCH,      /* b if a, which is NULL for "else" */
    SYNTAX_CAST,        /* (spec)a */
    SYNTAX_SIZEOF,      /* of `spec`, or else of a */
    SYNTAX_LITERAL,     /* (spec){a} */
    SYNTAX_BRACES,      /* the list a of items */
    SYNTAX_ITEM,        /* b, after the list a of designators */
    SYNTAX_DESIGNATOR,  /* [a] or .word */
    SYNTAX_DECLARATION, /* of `symbol`, with the initialiser a */
    SYNTAX_DEFINITION,  /* of the struct `symbol` */
    SYNTAX_ASSERTION,   /* _Static_assert(a, b) */
    SYNTAX_BLOCK,       /* the list a */
    SYNTAX_IF,          /* the list a of branches */
    SYNTAX_LOOP,        /* for (; a; c) b; the code is CODE_DO if the body comes first */
    SYNTAX_SWITCH,      /* on a, with the list b of cases and statements */
    SYNTAX_CASE,        /* a, which is NULL for default */
    SYNTAX_JUMP         /* the code is CODE_BREAK, CODE_CONTINUE, or CODE_RETURN with a */
};

struct syntax {
    enum syntax_kind kind;
    int code;
    struct site site;
    struct syntax *a, *b, *c, *next;
    union {
        struct literal literal;
        struct {
            struct word *word;
            struct symbol *symbol;
        };
        struct spec *spec;
        const char *text;
    };
};

/* A type as it is written. */
struct spec {
    enum { SPEC_BASIC, SPEC_NAMED, SPEC_STRUCT, SPEC_POINTER, SPEC_ARRAY, SPEC_FUNCTION } form;
    bool is_const;
    enum kind kind;        /* of a basic type */
    struct symbol *symbol; /* the typedef or the struct */
    struct spec *item;     /* what is pointed to, held or returned */
    struct syntax *detail; /* the extent, which may be NULL, or the parameters' declarations */
};

struct symbol {
    enum { SYMBOL_VARIABLE, SYMBOL_TYPE, SYMBOL_FUNCTION, SYMBOL_STRUCT, SYMBOL_ENUM } role;
    struct word *word; /* NULL if it has no name */
    struct spec *spec;
    bool is_global; /* it is set up once for a run, and not in each call */
    bool is_from_prelude, is_defined;
    int slot;            /* among the globals, or its function's variables */
    int slot_count;      /* of a function */
    struct syntax *body; /* of a function, or the declarations of a struct's members */
    /* For the parser. */
    int scope;
    struct symbol *hidden, *declared_before;
};

/* All that has been parsed. */
struct unit {
    struct words words;
    struct syntax *globals, *last_global; /* declarations, in the order in which to run them */
    int global_count;
};

/* The tokens end with CODE_END. */
elstar_status parse_source(struct unit *unit, const struct lexeme *tokens, bool is_prelude);

/* Gives a function whose body is a list of expressions, and whose parameters, which have no `spec`,
 * are the names in them that are not declared. */
elstar_status parse_formulas(struct unit *unit, const struct lexeme *tokens,
                             struct symbol **function);

#endif
