/* Compiled kernels on disk. An entry is the compiler's output and then a trailer, which loaders
 * ignore: the hash of that output, and the hash of the compiler's identity. */
#ifndef ELSTAR_JIT_CACHE_H
#define ELSTAR_JIT_CACHE_H

#include "base/error.h"
#include "base/hash.h"

/* The cache's folder, or NULL after a warning if none is safe to use. The caller frees it. */
elstar_status cache_open(char **directory);

elstar_status cache_path(const char *directory, struct hash key, const char *suffix, char **path);

/* The entry, or NULL if it is missing or damaged, or if `maker` is given and another compiler made
 * it. The caller frees it. `found_bytes` may be NULL. */
char *cache_read(const char *path, const struct hash *maker, size_t *found_bytes);

elstar_status cache_write(const char *path, const char *contents, size_t bytes, struct hash maker);

/* The turn to make an entry, so that of many processes only one compiles it. */
struct cache_claim {
    char *lock_path; /* NULL unless the turn is this caller's */
    int lock;
};

/* Takes the turn, or else waits for the process that has it. Either way, look for the entry again,
 * and make it if it is missing. It does nothing if `path` is NULL or there can be no lock. A thread
 * holds one claim at a time, so that none waits for another that waits. */
struct cache_claim cache_claim(const char *path);
void cache_unclaim(struct cache_claim *claim);

#define SCOPED_CLAIM __attribute__((cleanup(cache_unclaim), unused))

#endif
