/* What a harness for libFuzzer provides. tools/fuzz links it with libFuzzer, and `make check` with
 * replay.c, which runs the inputs that are kept. */
#ifndef ELSTAR_TESTS_FUZZ_H
#define ELSTAR_TESTS_FUZZ_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes);

/* Patterns of the files to start from, under the top of the source tree, and then NULL. */
extern const char *const fuzz_inputs[];

/* A crash is the one kind of failure that libFuzzer notices. */
#define INSIST(condition)                                                                          \
    ((condition)                                                                                   \
         ? (void)0                                                                                 \
         : (fprintf(stderr, "%s:%d: not true: %s\n", __FILE__, __LINE__, #condition), abort()))

/* The path of a file in memory that holds these bytes, until the next call. */
static inline const char *fuzz_file(const void *data, size_t bytes)
{
    static int file = -1;
    static char path[32];
    if (file < 0) {
        file = memfd_create("input", MFD_CLOEXEC);
        snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    }
    INSIST(ftruncate(file, 0) == 0 && pwrite(file, data, bytes, 0) == (ssize_t)bytes);
    return path;
}

#endif
