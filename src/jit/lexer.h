/* The first phases of a C compiler: lines, comments and tokens. Uses only the C library. */
#ifndef ELSTAR_JIT_LEXER_H
#define ELSTAR_JIT_LEXER_H

#include <stdbool.h>
#include <stddef.h>

/* A byte that plain text never has, for marking places in it. */
#define LEXER_MARK '\001'

/* Returns the text with the same meaning and line numbers, but without a byte-order mark, carriage
 * returns, comments, continued lines or raw strings. So each directive is one line, and each line
 * ends with a newline. The caller frees it. It is NULL if there is no memory. */
char *lexer_plain_text(const char *text);

/* The rest is for plain text. */
struct token {
    const char *text;
    int length; /* 0 at the end of the line */
};

/* The first one at or after `text`. Punctuation comes in single characters, except for ##. */
struct token token_at(const char *text);
struct token token_after(struct token token);
bool token_is(struct token token, const char *text);
bool token_equals(struct token a, struct token b);
bool token_is_name(struct token token);

const char *line_after(const char *line);

/* The word after the #, or an empty token if the line is no directive. */
struct token directive_of(const char *line);

#endif
