/* Measures the memory that the process holds. */
#ifndef EXAMPLES_MEMORY_H
#define EXAMPLES_MEMORY_H

#include <stdint.h>

typedef struct memory_mark {
    int64_t resident, peak;
} memory_mark;

memory_mark memory_mark_now(void);

/** The most that the process has held beyond what it did at the mark, or NaN if it cannot tell. */
double memory_peak_since(memory_mark mark);

#endif
