/* What the benchmark measures of the machine: its bandwidth, and the process's memory. */
#ifndef BENCH_MACHINE_H
#define BENCH_MACHINE_H

#include "bench/timing.h"

#include <elstar.h>

/** The device with the largest share of the cells. */
elstar_device_info machine_main_device(elstar_runtime *runtime);

/** Bytes per second over all devices: of a copy if the main one is a GPU, and else of a read. */
double machine_bandwidth(elstar_runtime *runtime, schedule plan);

typedef struct memory_mark {
    int64_t resident, peak;
} memory_mark;

memory_mark machine_mark_memory(void);

/** The most that the process has held beyond what it did at the mark, or NaN if it cannot tell. */
double machine_peak_since(memory_mark mark);

#endif
