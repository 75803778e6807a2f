/* The host's C compiler. */
#ifndef ELSTAR_JIT_CC_H
#define ELSTAR_JIT_CC_H

#include "base/error.h"
#include "jit/hash.h"

/* The path of $ELSTAR_CC or cc, or NULL if there is none. The caller frees it. */
elstar_status cc_find(char **compiler);

/* Changes when the compiler is replaced. */
struct hash cc_identity(const char *compiler);

/* Adds all that affects the code besides the source and the compiler: the CPU and the flags. */
struct hash cc_hash_target(struct hash hash);

/* Compiles to a shared library, and passes its temporary path to `use`. */
elstar_status cc_compile(const char *compiler, const char *source,
                         elstar_status (*use)(const char *path, void *data), void *data);

#endif
