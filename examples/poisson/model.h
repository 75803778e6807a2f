/* The problem on a space: its degree, quadrature, constraints and regions. */
#ifndef POISSON_MODEL_H
#define POISSON_MODEL_H

#include "common/source.h"
#include "poisson/problem.h"

/** The cells of a material, or the sides of a flux, that have one shape, with their condition. */
typedef struct term {
    const condition *data;
    bool boundary;
    elstar_region *region;
    elstar_region *whole; /**< of all shapes, in the one term that keeps it; else NULL */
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
    quadrature rule;
    bool recomputed;
    bool *constrained;              /**< [node] */
    elstar_vector *boundary_values; /**< zero where there is no constraint */
    terms all;
} model;

/** It borrows its arguments. */
model model_create(const problem *posed, elstar_runtime *runtime, elstar_mesh *mesh);
void model_destroy(model *discrete);

/** The model's terms with another quadrature. */
terms terms_create(const model *discrete, quadrature rule);
void terms_destroy(terms *all);

/** Begins a qfunction's source for the model's cells. */
source *model_begin_source(const model *discrete);

/** Adds the inputs that most qfunctions begin with: Jacobian, weight and, if asked, position. */
void term_add_geometry(const term *part, elstar_operator *op, bool position);

#endif
