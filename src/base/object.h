/* Counted objects, and the structs with a `size` that cross the public interface. */
#ifndef ELSTAR_BASE_OBJECT_H
#define ELSTAR_BASE_OBJECT_H

#include <stdatomic.h>

#include "base/memory.h"

/* The first member of every counted struct. */
typedef struct object {
    atomic_long references;
    void (*clear)(void *self); /* frees what the struct holds; it may be only partly built */
} object;

void *object_allocate(size_t bytes, void (*clear)(void *self));

/* Points `pointer` at a zeroed object with one reference; has a status as its value. */
#define OBJECT_CREATE(pointer, clear)                                                              \
    (((pointer) = object_allocate(sizeof *(pointer), (clear))) ? ELSTAR_OK : ELSTAR_ERROR_MEMORY)

/* Both take NULL. */
void *object_retain(void *self);
void object_release(void *self);

static inline void object_release_at(void *pointer_address)
{
    object_release(*(void **)pointer_address);
}

/* Marks a local reference that is released when it goes out of scope. Initialise it. */
#define SCOPED_OBJECT __attribute__((cleanup(object_release_at)))

elstar_status sized_read(void *ours, size_t our_bytes, const void *theirs, const char *function);
elstar_status sized_write(const void *ours, size_t our_bytes, void *theirs, const char *function);

/* Fills the struct `ours` from the caller's, which may be older, or NULL for all defaults. */
#define OPTIONS_READ(ours, theirs) sized_read(&(ours), sizeof(ours), (theirs), __func__)

/* Fills as much of the caller's struct from `ours` as it has room for. */
#define INFO_WRITE(ours, theirs) sized_write(&(ours), sizeof(ours), (theirs), __func__)

#endif
