/* Checks an operator against an identity before it is timed. */
#ifndef BENCH_VERIFY_H
#define BENCH_VERIFY_H

#include "bench/workload.h"

typedef struct verdict {
    double volume; /**< under the operator's quadrature */
    double error;  /**< relative */
} verdict;

/** Ends the program if the operator is wrong. It overwrites the workload's x. */
verdict verify(const workload *work, bool is_unit_cube);

#endif
