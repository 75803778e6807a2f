/* Times applications and CG iterations, in rounds that alternate between the contestants. */
#ifndef BENCH_TIMING_H
#define BENCH_TIMING_H

#include "bench/figure.h"

#include <stdbool.h>
#include <stdint.h>

/** CG is timed by how much longer a solve takes than one of this many iterations. */
enum { BASE_ITERATIONS = 4 };

typedef struct contestant {
    void *state;
    /** Submits a stream of applications, and waits for the last. */
    void (*apply)(void *state, int64_t count);
    /** Runs CG from zero, waits, and returns the relative residual. May be NULL. */
    double (*iterate)(void *state, int iterations);
    /** Its threads keep cores busy for a moment after its work. */
    bool spins;
} contestant;

/** Of one application and of one iteration, which is never the shorter. */
typedef struct timing {
    figure apply_seconds, iteration_seconds;
} timing;

typedef struct schedule {
    double seconds; /**< of one measurement */
    int rounds;
    /** Beyond the base, few enough that CG cannot converge. With 0, CG is not timed. */
    int most_iterations;
} schedule;

void timing_compare(int count, const contestant *contestants, schedule plan, timing *results);

/** The same for the application of one contestant. */
figure timing_of_apply(contestant one, schedule plan);

/** The time of an iteration in one round, from a solve of the base and one of `more` iterations
 * besides. It is NaN if noise has made both estimates shorter than an application. */
double timing_of_iteration(double base_seconds, double long_seconds, int more,
                           double apply_seconds);

/** Waits until threads that spin have gone to sleep. */
void timing_let_settle(void);

#endif
