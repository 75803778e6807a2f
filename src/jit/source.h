/* Makes a kernel's source one text, so that the cache's key covers all of it. */
#ifndef ELSTAR_JIT_SOURCE_H
#define ELSTAR_JIT_SOURCE_H

#include "base/error.h"
#include "jit/includes.h"

/* Copies `source`, which begins at line `first_line`, with what it includes in quotes put in place
 * and #line directives to match. Included files come from `embedded`, a list that ends with a NULL
 * name, or without one from the folder of the source's name. The caller frees `*expanded`. */
elstar_status source_expand(struct source source, int first_line, const struct source *embedded,
                            char **expanded);

#endif
