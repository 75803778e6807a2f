/* What the benchmark measures of the machine: its bandwidth. */
#ifndef BENCH_MACHINE_H
#define BENCH_MACHINE_H

#include "bench/timing.h"

#include <elstar.h>

/** Bytes per second over all devices: of a copy if the main one is a GPU, and else of a read. */
figure machine_bandwidth(elstar_runtime *runtime, schedule plan);

#endif
