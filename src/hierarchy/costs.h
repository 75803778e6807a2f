/* Rough costs of a problem's methods, in seconds. They come from counts and from nominal speeds,
 * not from clocks, so that all ranks and all runs choose alike. All ranks call these together. */
#ifndef ELSTAR_HIERARCHY_COSTS_H
#define ELSTAR_HIERARCHY_COSTS_H

#include "hierarchy/levels.h"
#include "sparse/factor.h"

double application_seconds(const struct problem *problem);

/* The set-up of low-order refinement. */
double refinement_seconds(const struct problem *problem);

/* Finding the elements' matrices at a degree. */
double assembly_seconds(const struct problem *problem, int degree);

/* Summing and factoring those matrices, as if the mesh were a cube. */
double factor_seconds_on_cube(const struct problem *problem, int degree);

/* What the factor of the mesh's vertices costs, from which the others follow. */
struct vertex_factor {
    bool is_known;
    double vertex_count;
    struct factor_cost cost;
};

/* Assembling and factoring on the true mesh, and `solves` uses of the factor. It is infinite if the
 * memory is too small, or if assembling alone would take longer than `limit`. */
elstar_status factor_seconds(struct problem *problem, int degree, double solves, double limit,
                             struct vertex_factor *vertices, double *seconds);

#endif
