/* Checks and times whole solves, from the making of the preconditioner to the answer. */
#ifndef BENCH_SOLVES_H
#define BENCH_SOLVES_H

#include "bench/workload.h"
#include "common/solver.h"

typedef struct solve_figures {
    solver_result first;  /**< of the first solve, which is the one that is checked */
    double true_residual; /**< |b - A x| / |b| */
    double energy;        /**< ∫ f u */
    double setup_seconds; /**< of its preconditioner */
    figure seconds;       /**< of the further solves */
} solve_figures;

/** Solves once, and ends the program if the answer is wrong. */
solve_figures solves_begin(workload *work);

/** The time of further solves. Each has a new solver, so that it pays for its switches. */
figure solves_time(workload *work, schedule plan);

/** Writes one more solve to the files of --trace and --dag, if there are any. */
void solves_record(workload *work);

#endif
