/* Reads the words and numbers of a Gmsh file, as text or binary, and says where it is wrong. */
#ifndef ELSTAR_IO_GMSH_SCANNER_H
#define ELSTAR_IO_GMSH_SCANNER_H

#include "base/memory.h"

typedef struct scanner {
    const char *path;
    const char *data; /* with a NUL at `bytes` */
    int64_t bytes, position;
    int64_t item;     /* where the latest thing read began */
    bool binary_file; /* places are given as offsets, not as lines */
    bool binary;      /* the numbers here are binary; a binary file has text too */
    bool swapped;     /* in the other byte order */
    int size_bytes;   /* of a binary count */
    int tag_bytes;    /* of a binary tag of a node or an element */
} scanner;

/* A piece of the file. */
typedef struct span {
    const char *start;
    int64_t length;
} span;

bool span_is(span text, const char *word);

/* Puts the file's name and the line or offset of `place` before this thread's message. */
void scanner_locate_error(const scanner *self, int64_t place);

#define FAIL_AT(self, place, ...)                                                                  \
    (error_set(__VA_ARGS__), scanner_locate_error((self), (place)), ELSTAR_ERROR_MESH)

/* Blames the latest thing read. */
#define SCAN_FAIL(self, ...) FAIL_AT((self), (self)->item, __VA_ARGS__)

/* The next word, which is empty at the end of the file. */
span scan_word(scanner *self);
/* Reads the next word only if it is this one. */
bool scan_optional_word(scanner *self, const char *word);
elstar_status scan_expected_word(scanner *self, const char *word);
/* The rest of the line, without its end. */
span scan_line(scanner *self);

/* Goes on in binary from the next line, if the file is binary. */
void scanner_begin_data(scanner *self);

/* `what` names the value for a message, as "a node's tag". */
elstar_status scan_integer(scanner *self, const char *what, int binary_bytes, int64_t *value);
elstar_status scan_int(scanner *self, const char *what, int *value);
elstar_status scan_size(scanner *self, const char *what, int64_t *value);
elstar_status scan_tag(scanner *self, const char *what, int64_t *value);
elstar_status scan_real(scanner *self, const char *what, double *value);

/* Reads a count of `things`, of at least `numbers` numbers each, that the file must have room for.
 */
elstar_status scan_count(scanner *self, const char *things, int64_t numbers, int64_t *count);
/* The same for one of the few counts that format 4.0 writes as short as its tags. */
elstar_status scan_short_count(scanner *self, const char *things, int64_t numbers, int64_t *count);

#endif
