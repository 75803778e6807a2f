/* Whole files in, and files out that appear only when they are complete. */
#ifndef ELSTAR_BASE_FILE_H
#define ELSTAR_BASE_FILE_H

#include <stdio.h>

#include "base/error.h"

/* The caller frees `*contents`, which has a NUL after its `*bytes` bytes. `bytes` may be NULL. */
elstar_status file_read(const char *path, char **contents, size_t *bytes);
elstar_status stream_read(FILE *stream, const char *path, char **contents, size_t *bytes);

/* Calls `write` on a temporary file beside `path`, in the C locale, and renames it if all went
 * well. `write` need not check its output. A device or a pipe is written directly. */
elstar_status file_write(const char *path, elstar_status (*write)(FILE *stream, void *data),
                         void *data);

/* With its parents, private to the user. Sets errno on failure. */
bool directory_create(const char *path);

#endif
