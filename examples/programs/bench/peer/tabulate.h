/* The matrices of the basis that Elstar gives a tetrahedron, for a peer that has none of its own.
 */
#ifndef BENCH_PEER_TABULATE_H
#define BENCH_PEER_TABULATE_H

#include "bench/workload.h"

/** The arrays are for free(). */
typedef struct tabulation {
    int nodes;
    double *values;    /**< [point][node] */
    double *gradients; /**< [direction][point][node] */
    double *weights;   /**< [point] */
} tabulation;

/** At the points of the workload's quadrature. */
tabulation tabulate_tetrahedron(const workload *work, int degree);

#endif
