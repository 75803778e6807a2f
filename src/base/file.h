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

/* The steps of file_write(), for a caller that has more to do between them. */
struct new_file {
    const char *path; /* which must outlive it */
    char *resolved;   /* where an existing path leads, so that a link stays a link */
    char *temporary;  /* NULL for a device or a pipe, and once it is published */
    FILE *stream;     /* NULL once it is closed */
};

/* A file that has not been published is removed. */
void new_file_clear(struct new_file *self);

elstar_status new_file_open(const char *path, struct new_file *self);

/* Closing puts the contents on the disk, and publishing gives them their name. */
elstar_status new_file_close(struct new_file *self);
elstar_status new_file_publish(struct new_file *self);

/* The failure that errno stands for. */
elstar_status file_cannot_write(const char *path);

/* With its parents, private to the user. Sets errno on failure. */
bool directory_create(const char *path);

#endif
