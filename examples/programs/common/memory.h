/* The memory that the process holds. */
#ifndef EXAMPLES_MEMORY_H
#define EXAMPLES_MEMORY_H

#include <stdint.h>

/** Makes free() hand large arrays back to the system. Left alone, glibc keeps those of up to 32 MiB
 * in each thread's heap, where they add to the peak of what other threads allocate later. */
void memory_return_freed_arrays(void);

typedef struct memory_mark {
    int64_t resident, peak;
} memory_mark;

memory_mark memory_mark_now(void);

/** The most that the process has held beyond what it did at the mark, or NaN if it cannot tell. */
double memory_peak_since(memory_mark mark);

#endif
