/* Counted objects, and the structs with a `size` that cross the public interface. */
#include "base/object.h"

#include <string.h>

void *object_allocate(size_t bytes, void (*clear)(void *self))
{
    object *self = memory_allocate(1, bytes);
    if (self) {
        atomic_init(&self->references, 1);
        self->clear = clear;
    }
    return self;
}

void *object_retain(void *self)
{
    if (self)
        atomic_fetch_add(&((object *)self)->references, 1);
    return self;
}

void object_release(void *self)
{
    object *counted = self;
    if (!counted || atomic_fetch_sub(&counted->references, 1) > 1)
        return;
    if (counted->clear)
        counted->clear(self);
    free(self);
}

static elstar_status their_size(const void *theirs, const char *function, size_t *bytes)
{
    enum { LARGEST = 4096 };
    memcpy(bytes, theirs, sizeof *bytes);
    REQUIRE(*bytes > sizeof *bytes && *bytes <= LARGEST,
            "%s: the struct's `size` is %zu; set it to its sizeof, or use ELSTAR_OPTIONS()",
            function, *bytes);
    return ELSTAR_OK;
}

elstar_status sized_read(void *ours, size_t our_bytes, const void *theirs, const char *function)
{
    memset(ours, 0, our_bytes);
    if (theirs) {
        size_t bytes = 0;
        TRY(their_size(theirs, function, &bytes));
        for (size_t i = our_bytes; i < bytes; i++)
            REQUIRE(((const char *)theirs)[i] == 0,
                    "%s: an option is set that Elstar %s does not have; use a newer library",
                    function, PACKAGE_VERSION);
        memcpy(ours, theirs, MIN(bytes, our_bytes));
    }
    memcpy(ours, &our_bytes, sizeof our_bytes);
    return ELSTAR_OK;
}

elstar_status sized_write(const void *ours, size_t our_bytes, void *theirs, const char *function)
{
    REQUIRE(theirs, "%s: the struct to fill is NULL", function);
    size_t bytes = 0;
    TRY(their_size(theirs, function, &bytes));
    memset(theirs, 0, bytes);
    memcpy(theirs, ours, MIN(bytes, our_bytes));
    memcpy(theirs, &bytes, sizeof bytes);
    return ELSTAR_OK;
}
