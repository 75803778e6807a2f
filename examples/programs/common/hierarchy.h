/* A problem at falling degrees, as a multigrid preconditioner. */
#ifndef EXAMPLES_HIERARCHY_H
#define EXAMPLES_HIERARCHY_H

#include "common/quadrature.h"

/** A problem's operator on its space, and how to make it on others. */
typedef struct discretization {
    elstar_runtime *runtime;
    elstar_mesh *mesh;
    elstar_space *space;
    elstar_operator *op;
    quadrature rule;
    bool varies; /**< a coefficient varies inside cells */
    void (*constrain)(const void *data, elstar_space *space);
    elstar_operator *(*create_operator)(const void *data, elstar_space *space, quadrature rule);
    const void *data;
} discretization;

/** The degree is halved from level to level, down to 1. All levels have this precision; if that is
 * not the problem's, the finest too has an operator of its own. */
elstar_multigrid *hierarchy_create(const discretization *problem, elstar_precision precision,
                                   int smoother_degree, int *level_count);

#endif
