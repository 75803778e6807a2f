/* A bundle is one text that holds a source and every file that it may include, so that the kernel
 * cache's key covers them all. The compiler gets the files apart, and does the including itself.
 * Each file is named after its contents and those of all that it includes, so bundles can be
 * joined. The libCEED backend compiles this too, so it uses only the C library. */
#ifndef ELSTAR_JIT_BUNDLE_H
#define ELSTAR_JIT_BUNDLE_H

#include <stdbool.h>
#include <stdio.h>

/* A file lies between two such lines. The first goes on with the file's name. */
#define BUNDLE_BEGIN "#pragma elstar begin "
#define BUNDLE_END "#pragma elstar end\n"
#define BUNDLE_PREFIX "elstar-bundled-"

struct bundle_request {
    const char *name; /* for the compiler's messages */
    const char *text;
    int first_line;
    bool is_file; /* `name` is its path, and what it includes in quotes may lie beside it */

    /* These may be NULL. A header that is provided needs no including. `locate` is asked before the
     * compiler's folders are searched, and returns a path to be freed, or NULL. */
    bool (*is_provided)(const char *name);
    char *(*locate)(void *data, const char *name);
    void *data;
};

/* Fails only if there is no memory. An include that is wrong is left for the compiler to report,
 * since it may lie in a branch that is not taken. */
bool bundle_write(FILE *stream, const struct bundle_request *request);

#endif
