/* A kernel's source is one text, with its headers bundled. This makes it, and takes it apart. */
#ifndef ELSTAR_JIT_SOURCE_H
#define ELSTAR_JIT_SOURCE_H

#include "base/error.h"
#include "jit/bundle.h"

/* The caller frees `*source`. */
elstar_status source_bundle(const struct bundle_request *request, char **source);

struct source_files {
    char *main;    /* the text outside the files */
    char *storage; /* of their names and texts */
    int count;
    const char **names, **texts;
};

/* Leaves room for `spare` more files. */
elstar_status source_split(const char *source, int spare, struct source_files *files);
void source_files_clear(struct source_files *files);

#define SCOPED_FILES __attribute__((cleanup(source_files_clear)))

#endif
