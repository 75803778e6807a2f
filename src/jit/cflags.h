/* What ELSTAR_CFLAGS and the environment tell a preprocessor. Uses only the C library. */
#ifndef ELSTAR_JIT_CFLAGS_H
#define ELSTAR_JIT_CFLAGS_H

#include <stdio.h>

#include "lexer.h"

const char *cflags_given(void);

struct cflag {
    const char *option; /* such as "-I", or "" for one that is not the preprocessor's */
    struct token value; /* which for those is the whole word */
};

/* Reads the flag at `*rest` and moves on, or returns false at the end. */
bool cflags_next(const char **rest, struct cflag *flag);

bool cflag_includes_a_file(struct cflag flag);

/* The -D, -U and -include flags, as directives. */
void cflags_write_directives(FILE *stream);

/* Where a compiler looks for headers, in order, but without the folders of the C library. Those are
 * the compiler's own affair, and NVRTC could not read them. */
struct search_path {
    int count, quoted_count; /* the first ones are not for angle brackets */
    char **folders;
};

/* Returns false if there is no memory. */
bool search_path_read(struct search_path *path);
void search_path_clear(struct search_path *path);

bool folder_has_c_library(struct token folder);

#endif
