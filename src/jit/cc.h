/* The host's C compiler. */
#ifndef ELSTAR_JIT_CC_H
#define ELSTAR_JIT_CC_H

#include <pthread.h>

#include "base/error.h"
#include "base/hash.h"

struct cc {
    char *path;               /* NULL if there is none */
    const char *native_flags; /* NULL until the first compilation has asked for them */
    pthread_mutex_t lock;     /* for that asking */
};

/* Finds $ELSTAR_CC or cc. The caller frees its path. */
elstar_status cc_find(struct cc *compiler);

/* Changes when the compiler is replaced. */
struct hash cc_identity(const struct cc *compiler);

/* Adds all that affects the code besides the source and the compiler: the CPU and the flags. */
struct hash cc_hash_target(struct hash hash);

struct cc_result {
    const char *path; /* of the shared library, which is temporary */
    /* A header that the compiler found by means of its own, as a wrapper's flags. The source does
     * not hold it, so the library may not be used again. NULL if there is none. */
    const char *foreign_header;
};

/* Several threads may compile at once. */
elstar_status cc_compile(struct cc *compiler, const char *source,
                         elstar_status (*use)(struct cc_result result, void *data), void *data);

#endif
