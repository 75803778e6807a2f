/* Large arrays of pinned host memory. */
#include "machine/pinned.h"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/queue.h>

#include "base/parallel.h"
#include "machine/cuda.h"

enum { PAGE_BYTES = 4096 };

/* An array has a mapping of its own, since CUDA does not pin a page for two. */
struct mapping {
    LIST_ENTRY(mapping) link;
    char *start, *array;
    size_t bytes;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, mapping) mappings;

static elstar_status touch_pages(void *array, struct stretch bytes)
{
    for (int64_t at = bytes.begin; at < bytes.end; at += PAGE_BYTES)
        ((char *)array)[at] = 0;
    return ELSTAR_OK;
}

void *pinned_allocate(size_t bytes)
{
    SCOPED struct mapping *own = malloc(sizeof *own);
    if (!own)
        return NULL;
    bytes = (size_t)divide_up((int64_t)bytes, PAGE_BYTES) * PAGE_BYTES;
    own->bytes = bytes + HUGE_PAGE_BYTES;
    own->start = mmap(NULL, own->bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (own->start == MAP_FAILED)
        return NULL;
    char *array = own->array = own->start + -(uintptr_t)own->start % HUGE_PAGE_BYTES;
    memory_prefer_huge_pages(array, bytes);
    parallel_for((int64_t)bytes, HUGE_PAGE_BYTES, touch_pages, array);
    if (!cuda_pin(array, bytes)) {
        munmap(own->start, own->bytes);
        return NULL;
    }
    struct mapping *kept = TAKE(own);
    pthread_mutex_lock(&lock);
    LIST_INSERT_HEAD(&mappings, kept, link);
    pthread_mutex_unlock(&lock);
    return array;
}

bool pinned_free(void *array)
{
    pthread_mutex_lock(&lock);
    SCOPED struct mapping *own = LIST_FIRST(&mappings);
    while (own && own->array != array)
        own = LIST_NEXT(own, link);
    if (own)
        LIST_REMOVE(own, link);
    pthread_mutex_unlock(&lock);
    if (!own)
        return false;
    cuda_unpin(array);
    munmap(own->start, own->bytes);
    return true;
}
