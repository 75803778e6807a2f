/* Expands the macros of a computed #include. Only the compiler knows which branches are taken, and
 * so which of a macro's definitions holds. Hence this goes through all the possibilities, each with
 * its assumptions. Uses only the C library. */
#ifndef ELSTAR_JIT_MACROS_H
#define ELSTAR_JIT_MACROS_H

#include "lexer.h"

enum { MOST_ASSUMPTIONS = 64, EXPANSION_BYTES = 4096 };

/* Set the first two members, and leave the rest zero. */
struct expansion {
    const struct token *definitions; /* the names in #define lines, of which no two are alike */
    int definition_count;

    int attempts, assumption_count;
    struct assumption {
        struct token name;
        int definition; /* -1 if the macro is not defined */
        bool has_rivals;
    } assumptions[MOST_ASSUMPTIONS];
    char result[EXPANSION_BYTES]; /* empty if it is too long or too involved */
};

/* Expands `text` under the next assumptions. Returns false when there are no more. */
bool expansion_next(struct expansion *self, struct token text);

#endif
