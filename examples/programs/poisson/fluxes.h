/* The outward flux through each group of the boundary. */
#ifndef POISSON_FLUXES_H
#define POISSON_FLUXES_H

#include "common/groups.h"
#include "poisson/solution.h"

typedef struct fluxes {
    group_table table;
    int count;
    const char **groups;
    double *conducted; /**< ∮ -κ ∂u/∂n */
    double *advected;  /**< ∮ u w·n, or NULL without a velocity */
} fluxes;

fluxes fluxes_find(const model *discrete, const solution *found);
void fluxes_destroy(fluxes *all);

/** Adds fluxes, and with a velocity advective_fluxes. */
void fluxes_report(const fluxes *all, report *out);

#endif
