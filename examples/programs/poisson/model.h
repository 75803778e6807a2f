/* The problem on a space: its degree, quadrature, constraints and regions. */
#ifndef POISSON_MODEL_H
#define POISSON_MODEL_H

#include "common/coefficient.h"
#include "poisson/problem.h"

typedef struct model {
    const problem *posed;
    elstar_runtime *runtime;
    elstar_mesh *mesh;
    elstar_mesh_info mesh_info;
    elstar_space *space; /**< of the solver, in its precision */
    /** Of the data and the solution, in double precision. It is `space` if that has it. */
    elstar_space *precise;
    elstar_space_info space_info;
    quadrature rule;
    bool recomputed;
    terms all; /**< on `precise`, materials first */
} model;

/** It borrows its arguments, and must not be moved. */
void model_create(const problem *posed, elstar_runtime *runtime, elstar_mesh *mesh,
                  model *discrete);
void model_destroy(model *discrete);

/** The model's terms on a space and with a quadrature, materials first. */
terms model_terms(const model *discrete, elstar_space *space, quadrature rule);

/** On sides the reaction is α and the supply is g, and there is no conductivity. */
coefficient model_conductivity(void);
coefficient model_reaction(const model *discrete, const term *part);
coefficient model_supply(const model *discrete, const term *part);

/** Begins a qfunction's source for the model's cells. */
source *model_begin_source(const model *discrete);

/** Adds the inputs that most qfunctions begin with: Jacobian, weight and, if asked, position. */
void term_add_geometry(const term *part, elstar_operator *op, bool position);

#endif
