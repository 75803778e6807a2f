/* Defines and expands macros. */
#ifndef ELSTAR_SYMBOLIC_EXPANDER_H
#define ELSTAR_SYMBOLIC_EXPANDER_H

#include "symbolic/words.h"

/* Set the first member, and leave the rest zero. */
struct expander {
    struct words *words;
    int64_t moved_tokens;
    int depth;
};

/* `line` is what follows #define. */
elstar_status expander_define(struct expander *self, struct site site, const struct lexemes *line);

/* Adds to `output`. */
elstar_status expander_run(struct expander *self, const struct lexeme *input, int64_t count,
                           struct lexemes *output);

#endif
