/* Copies a source with the files that it includes put in place, and #line directives to match.
 * The libCEED backend compiles this too, so it uses only the C library. */
#ifndef ELSTAR_JIT_INCLUDES_H
#define ELSTAR_JIT_INCLUDES_H

#include <stdbool.h>
#include <stdio.h>

enum { MOST_SOURCE_MEBIBYTES = 16, MOST_INCLUDE_DEPTH = 64 };

struct source {
    const char *name; /* for the compiler's messages */
    const char *text;
};

/* The functions return 0, or the user's own code for a failure, which ends the copying. */
struct includer {
    FILE *stream;
    /* Passes the file `name` to includes_expand(), or drops it, and sets `replaced`. Otherwise the
     * line is left to the compiler: it may name a system header, or lie in a branch that is not
     * taken. `beside` is the path in the includer's folder, or NULL for angle brackets. */
    int (*include)(struct includer *self, const char *name, const char *beside, bool *replaced);
    /* Called when the file `name` passes one of the limits above. */
    int (*refuse)(const char *name);
    const void *data;
    /* The identities of the sources that are being copied, from the outermost. */
    int depth;
    const char *open[MOST_INCLUDE_DEPTH + 1];
};

/* Sources with the same `identity` count as one, in a cycle and for `#pragma once`. */
int includes_expand(struct includer *self, struct source source, const char *identity,
                    int first_line);

/* What follows `#word` on a line, or NULL if it is another line. */
const char *source_after_directive(const char *line, const char *word);

#endif
