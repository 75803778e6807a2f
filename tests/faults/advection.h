/* A small discretisation, for the tests of checkpoints and output. It needs no running case. */
#ifndef ELSTAR_TESTS_ADVECTION_H
#define ELSTAR_TESTS_ADVECTION_H

#include <elstar.h>

enum { ADVECTION_NODES = 4 }; /* of a cell */

/* The text of physics.h. */
extern const char physics_text[];

typedef struct advection {
    elstar_runtime *runtime;
    elstar_mesh *mesh;
    elstar_dg *dg;
    elstar_vector *u;
} advection;

/* One variable of degree 1, on a periodic square of `side` by `side` cells, on the CPU. */
elstar_status advection_create(int side, advection *made);
void advection_clear(advection *made);

#endif
