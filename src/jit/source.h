/* Makes a kernel's source one text, so that the cache's key covers all of it. */
#ifndef ELSTAR_JIT_SOURCE_H
#define ELSTAR_JIT_SOURCE_H

#include "base/error.h"

struct source {
    const char *name; /* for the compiler's messages */
    const char *text;
};

/* Copies `source`, which begins at line `first_line`, with what it includes in quotes put in place
 * and #line directives to match. Included files come from `embedded`, a list that ends with a NULL
 * name, or without one from the folder of the source's name. The caller frees `*expanded`. */
elstar_status source_expand(struct source source, int first_line, const struct source *embedded,
                            char **expanded);

/* What follows `#word` on a line, or NULL if it is another line. */
const char *source_after_directive(const char *line, const char *word);

#endif
