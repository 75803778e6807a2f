/* Source in, loaded code out, through the cache. What is loaded stays until the runtime ends, so a
 * task never outlives its kernel. Call these during a submission. */
#ifndef ELSTAR_JIT_JIT_H
#define ELSTAR_JIT_JIT_H

#include "base/hash.h"
#include "machine/device.h"

/* A runtime has one. It is an object, to be released during a visit. */
struct jit;
elstar_status jit_create(const struct machine *machine, struct jit **jit);
int64_t jit_compilations(const struct jit *jit);

elstar_status jit_cpu(struct jit *jit, const char *source, const char *name, void **symbol);

/* Sets each launch's function, and allows it its shared_bytes. What is not in the cache is compiled
 * side by side. */
elstar_status jit_cuda(struct jit *jit, int device, int count, const char *const *sources,
                       const char *name, struct cuda_launch *launches);

/* Between these two, a kernel that would have to be compiled is only listed, and its symbol or
 * function stays NULL, so nothing may be submitted. The second compiles the list side by side. Load
 * the kernels again then, which also reports those that did not compile. */
void jit_gather(struct jit *jit);
void jit_compile_gathered(struct jit *jit);

/* The cores that would be idle while the list is compiled. There are none for an empty list. */
int jit_spare_threads(const struct jit *jit);

/* While gathering: lists a kernel that may be needed later, unless it is in the cache. */
elstar_status jit_foresee_cuda(struct jit *jit, int device, const char *source);

/* A few bytes that are kept with the kernels, such as the result of tuning. */
bool jit_recall(struct jit *jit, struct hash key, void *note, size_t bytes);
void jit_remember(struct jit *jit, struct hash key, const void *note, size_t bytes);

/* Zeroed memory that the same key finds again for as long as the runtime lives. */
elstar_status jit_memo(struct jit *jit, struct hash key, size_t bytes, void **memo);

/* For a fall to a slower path. A runtime warns once on each topic. */
void jit_warn_once(struct jit *jit, const char *topic, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

struct jit_setup {
    const char *compiler, *cache; /* either may be NULL */
};

elstar_status jit_describe(struct jit *jit, struct jit_setup *setup);

#endif
