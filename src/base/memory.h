/* Allocation with checked sizes. */
#ifndef ELSTAR_BASE_MEMORY_H
#define ELSTAR_BASE_MEMORY_H

#include <stdlib.h>

#include "base/error.h"

/* On failure these set the message. An array of no items is not NULL. */
void *memory_allocate(int64_t count, size_t item_bytes);
void *memory_allocate_unset(int64_t count, size_t item_bytes);
elstar_status memory_reserve(void *array_address, int64_t *capacity, int64_t count,
                             size_t item_bytes);

/* For a large array that is not touched yet: fewer page faults and TLB misses. */
void memory_prefer_huge_pages(void *array, size_t bytes);

/* Gives the system what has been freed. Set-up's arrays of up to 32 MiB would else stay in the
 * heap, where the buffers that StarPU's workers allocate do not reuse them. */
void memory_return_unused(void);

/* Points `pointer` at `count` zeroed items; has a status as its value. */
#define ALLOCATE(pointer, count)                                                                   \
    (((pointer) = memory_allocate((count), sizeof(__typeof__(*(pointer))))) ? ELSTAR_OK            \
                                                                            : ELSTAR_ERROR_MEMORY)

/* The same without the zeros, for a large array whose items are all about to be written. */
#define ALLOCATE_UNSET(pointer, count)                                                             \
    (((pointer) = memory_allocate_unset((count), sizeof(__typeof__(*(pointer)))))                  \
         ? ELSTAR_OK                                                                               \
         : ELSTAR_ERROR_MEMORY)

/* Makes room for `count` items in a growing array. New items are not zeroed. */
#define RESERVE(pointer, capacity, count)                                                          \
    memory_reserve(&(pointer), &(capacity), (count), sizeof(__typeof__(*(pointer))))

static inline void memory_free_at(void *pointer_address)
{
    free(*(void **)pointer_address);
}

/* Marks a local pointer that is freed when it goes out of scope. Initialise it. */
#define SCOPED __attribute__((cleanup(memory_free_at)))

/* Has the pointer as its value and leaves NULL in its place, to pass on what was SCOPED. */
static inline void *memory_take(void *pointer_address)
{
    void *pointer = *(void **)pointer_address;
    *(void **)pointer_address = NULL;
    return pointer;
}

#define TAKE(pointer) ((__typeof__(pointer))memory_take(&(pointer)))

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

static inline int64_t divide_up(int64_t a, int64_t b)
{
    return (a + b - 1) / b;
}

static inline int integer_power(int base, int exponent)
{
    int result = 1;
    for (int i = 0; i < exponent; i++)
        result *= base;
    return result;
}

#endif
