/* The Laplacian on a box of equal cells, in the reference cell's units. All ends with the case. */
#ifndef ELSTAR_TESTS_LAPLACIAN_H
#define ELSTAR_TESTS_LAPLACIAN_H

#include "support/model.h"

typedef struct laplacian {
    elstar_runtime *runtime;
    int dimension, cells; /* per direction */
    int degree, batch_count;
    elstar_precision precision;
    bool floating; /* it has no Dirichlet constraints */
    /* Optional: runs in place of the source, and so staged. */
    elstar_qfunction_pointer function;

    /* Set by the functions below. */
    elstar_mesh *mesh;
    elstar_space *space;
    elstar_layout *layout;
    int64_t length;
    double *coordinates;
    elstar_qfunction *qfunction;
    elstar_operator *op;
} laplacian;

const laplacian *laplacian_create(laplacian options);

/* On the same mesh and batches. */
const laplacian *laplacian_like(const laplacian *other, int degree, elstar_precision precision);

/* A factor, which is 1 at first. With 0 the qfunction fails. */
void laplacian_scale(const laplacian *scaled, double factor);

/* The qfunction, compiled in. */
int laplacian_function(void *context, int n, const double *const *in, double *const *out);

elstar_transfer *laplacian_transfer(const laplacian *coarse, const laplacian *fine);

#endif
