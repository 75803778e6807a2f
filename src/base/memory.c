/* Allocation with checked sizes. */
#include "base/memory.h"

#include <inttypes.h>
#include <malloc.h>
#include <sys/mman.h>

#include "base/limit.h"

static bool may_allocate(int64_t count, size_t item_bytes)
{
    return count >= 0 && (uint64_t)count <= (uint64_t)PTRDIFF_MAX / item_bytes &&
           limit_allows(count * (int64_t)item_bytes);
}

static void *refuse(int64_t count, size_t item_bytes)
{
    error_set("out of host memory: %" PRId64 " items of %zu bytes could not be allocated", count,
              item_bytes);
    return NULL;
}

void memory_prefer_huge_pages(void *array, size_t bytes)
{
    const size_t huge_page = (size_t)2 << 20;
    const size_t skipped = (huge_page - (uintptr_t)array % huge_page) % huge_page;
    if (bytes >= skipped + huge_page)
        madvise((char *)array + skipped, (bytes - skipped) / huge_page * huge_page, MADV_HUGEPAGE);
}

void memory_return_unused(void)
{
    malloc_trim(0);
}

static void *allocate(int64_t count, size_t item_bytes, bool zeroed)
{
    if (!may_allocate(count, item_bytes))
        return refuse(count, item_bytes);
    const size_t items = (size_t)MAX(count, 1);
    void *array = zeroed ? calloc(items, item_bytes) : malloc(items * item_bytes);
    if (!array)
        return refuse(count, item_bytes);
    memory_prefer_huge_pages(array, (size_t)count * item_bytes);
    return array;
}

void *memory_allocate(int64_t count, size_t item_bytes)
{
    return allocate(count, item_bytes, true);
}

void *memory_allocate_unset(int64_t count, size_t item_bytes)
{
    return allocate(count, item_bytes, false);
}

elstar_status memory_reserve(void *array_address, int64_t *capacity, int64_t count,
                             size_t item_bytes)
{
    void **array = array_address;
    if (*array && count <= *capacity)
        return ELSTAR_OK;
    const int64_t grown = MAX(count, *capacity + *capacity / 2 + 4);
    void *moved =
        may_allocate(grown, item_bytes) ? realloc(*array, (size_t)grown * item_bytes) : NULL;
    if (!moved) {
        refuse(count, item_bytes);
        return ELSTAR_ERROR_MEMORY;
    }
    *array = moved;
    *capacity = grown;
    return ELSTAR_OK;
}
