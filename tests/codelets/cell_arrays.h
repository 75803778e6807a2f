/* Tensor cells, and arrays on them in each of the forms that a caller may choose. */
#ifndef ELSTAR_TESTS_CELL_ARRAYS_H
#define ELSTAR_TESTS_CELL_ARRAYS_H

#include "support/test.h"

typedef enum storage {
    ELEMENT_VECTORS,
    OWN_STRIDES, /* [node][cell][component] */
    BORROWED_ARRAYS,
    STORAGES
} storage;

typedef struct cells {
    elstar_runtime *runtime;
    int dimension, degree, count;
    int batch_count; /* 1 by default; cells are dealt out at random, so some may be empty */
    elstar_precision precision;
    storage storage;

    /* Set by cells_create(). */
    elstar_partition *partition;
    int n, nodes, side_nodes;
    double points[ELSTAR_MAX_NODES], weights[ELSTAR_MAX_NODES];
    double derivative[ELSTAR_MAX_NODES][ELSTAR_MAX_NODES];
} cells;

const cells *cells_create(cells wanted);

/* A node's place along direction r; the node at place m of the same line; and its number on a side
 * of that direction. */
int place_along(const cells *c, int node, int r);
int node_along(const cells *c, int node, int r, int m);
int node_on_side(const cells *c, int node, int r);

/* Runs `check` with every storage, precision and placement, in 2-D and 3-D, on 1 and 7 batches
 * that hold both whole and partial groups of lanes. */
void for_every_arrangement(const char *devices, void (*check)(const cells *));

/* `values` are [cell][component][node], as the vector first had them. */
typedef struct array {
    const cells *cells;
    elstar_vector *vector;
    int nodes, components;
    int64_t length;
    double *values;
    void *borrowed;
} array;

#define AT(array, cell, component, node)                                                           \
    (array)->values[((int64_t)(cell) * (array)->components + (component)) * (array)->nodes + (node)]

/* With values of zero, and no vector yet. */
array *array_new(const cells *c, int nodes, int components);

/* Rounds the values to the cells' precision, and makes the vector. */
array *array_upload(array *a);

array *array_of_nans(const cells *c, int nodes, int components);
array *array_random(const cells *c, int nodes, int components);

/* Sets the values from the vector. A borrowed array is given back. */
array *array_download(array *a);

#endif
