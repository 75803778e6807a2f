/* A mass operator on the unit cube whose product with 1 is known at every node. */
#ifndef BENCHMARKS_CUBE_H
#define BENCHMARKS_CUBE_H

#include <elstar.h>

enum { CUBE_STORED_PER_POINT = 6 };

typedef struct cube {
    int side, points, batch_count; /* cells and points per direction */
    elstar_precision precision;
    elstar_graph graph;
    bool recomputed;

    /* Set by cube_create(). */
    elstar_runtime *runtime;
    elstar_space *space;
    elstar_operator *op;
    elstar_vector *ones, *product;
} cube;

cube cube_create(cube options);
void cube_destroy(cube *made);

/* The largest relative error of an entry of `product`. */
double cube_error(const cube *made);

#endif
