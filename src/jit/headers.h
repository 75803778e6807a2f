/* The files of a bundle while it is made: finding and reading them. Uses only the C library. */
#ifndef ELSTAR_JIT_HEADERS_H
#define ELSTAR_JIT_HEADERS_H

#include "../base/hash.h"
#include "bundle.h"
#include "cflags.h"

struct header {
    char *path;     /* as it was found; NULL for one that is made up */
    char *place;    /* with its folder's real path, on which its own includes depend */
    char *real;     /* for #pragma once, to which all links to a file are one */
    int folder;     /* of the search path, or -1 */
    char *text;     /* plain; NULL for one that is made up */
    char *rendered; /* with the number of a header, between two LEXER_MARKs, for each name */
    int duplicates; /* earlier files with #pragma once and the same text */
    struct hash name;
};

struct headers {
    const struct bundle_request *request;
    struct search_path search;
    int count;
    struct header *items;
    size_t bytes;
    bool failed; /* for lack of memory */
};

enum { HEADER_MISSING = -1, HEADER_PROVIDED = -2 };

/* Takes the strings of `header`, and returns its number, or HEADER_MISSING without memory. */
int headers_add(struct headers *self, struct header header);

/* For a text that has been read. `is_file` says whether `path` is more than a name. */
int headers_add_text(struct headers *self, const char *path, bool is_file, const char *text);

struct inclusion {
    int parent;
    struct token name;
    bool is_quoted, is_next;
};

/* Returns a header's number, HEADER_MISSING or HEADER_PROVIDED. */
int headers_find(struct headers *self, struct inclusion inclusion);

void headers_clear(struct headers *self);

#endif
