/* The problem on a space: its degree, quadrature, constraints and regions. */
#ifndef POISSON_MODEL_H
#define POISSON_MODEL_H

#include "poisson/problem.h"

/** The cells of a material, or the sides of a flux, with the condition that holds there. */
typedef struct term {
    const condition *data;
    bool boundary;
    elstar_region *region;
} term;

/** The terms that have elements, materials first. */
typedef struct terms {
    int count;
    term *items;
} terms;

typedef struct model {
    const problem *posed;
    elstar_runtime *runtime;
    elstar_mesh *mesh;
    elstar_mesh_info mesh_info;
    elstar_space *space;
    elstar_space_info space_info;
    int points; /**< per direction */
    bool recomputed;
    uint8_t *constrained;           /**< [node] */
    elstar_vector *boundary_values; /**< zero where there is no constraint */
    terms all;
} model;

/** It borrows its arguments. */
model model_create(const problem *posed, elstar_runtime *runtime, elstar_mesh *mesh);
void model_destroy(model *discrete);

/** The model's terms with another quadrature. */
terms terms_create(const model *discrete, int points);
void terms_destroy(terms *all);

/** Adds the inputs that most qfunctions begin with: Jacobian, weight and, if asked, position. */
void term_add_geometry(const term *part, elstar_operator *op, bool position);

#endif
