/* Large arrays of pinned host memory. CUDA's own allocation clears and pins small pages on one
 * core, which takes about five times as long as pinning huge pages that all cores have touched. */
#ifndef ELSTAR_MACHINE_PINNED_H
#define ELSTAR_MACHINE_PINNED_H

#include <stdbool.h>
#include <stddef.h>

enum { HUGE_PAGE_BYTES = 2 << 20 };

/* NULL if the memory cannot be had or pinned. */
void *pinned_allocate(size_t bytes);

/* False, and nothing is done, if the array is not one of those. */
bool pinned_free(void *array);

#endif
