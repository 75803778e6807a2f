/* Integrals over a mesh. A qfunction writes its integrands to a field of degree 1, whose basis
 * functions are positive and sum to 1. So a component's entries sum to its integral, and each entry
 * tells what came from around one vertex. */
#ifndef EXAMPLES_TALLY_H
#define EXAMPLES_TALLY_H

#include <elstar.h>

typedef struct tally {
    int components;
    int64_t vertex_count;
    elstar_space *space;
    elstar_vector *vector;
    bool *owned;    /**< [vertex] */
    double *values; /**< [vertex][component], as of the latest tally_read() */
} tally;

/** Zeros, on the batches of `like`. */
tally tally_create(elstar_runtime *runtime, elstar_mesh *mesh, elstar_space *like,
                   elstar_precision precision, int components);
void tally_destroy(tally *integrals);

/** Makes it the operator's next output. */
void tally_attach(const tally *integrals, elstar_region *region, elstar_operator *op);

void tally_read(tally *integrals);
double tally_total(const tally *integrals, int component);

/** This rank's vertex with the largest value of a component, or -1 if none is positive. */
int64_t tally_peak(const tally *integrals, int component);

#endif
