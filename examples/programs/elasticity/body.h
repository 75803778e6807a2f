/* The problem on a space, and its operators. */
#ifndef ELASTICITY_BODY_H
#define ELASTICITY_BODY_H

#include "common/choices.h"
#include "elasticity/materials.h"

typedef struct body {
    const problem *posed;
    elstar_runtime *runtime;
    elstar_mesh *mesh;
    elstar_mesh_info mesh_info;
    choices made;
    materials constants;
    elstar_space *space; /**< of displacements */
    /** The same in double precision, for loads and stresses, which a float may not hold on the way.
     * It is `space` itself if that has it. */
    elstar_space *precise;
    /** Of a value at each point of the output, which may jump between materials. */
    elstar_space *stresses;
    elstar_space_info space_info;
    double measure;
    double length; /**< the stiffness's unit of it; for floats, a power of two near a cell's size */
    /** Of `precise`: the supports' displacements less `translation`, and zero elsewhere. */
    elstar_vector *given;
    double translation[MOST_AXES];
} body;

/** It borrows its arguments, and ends the program if the problem has no single solution. */
body body_create(const problem *posed, elstar_runtime *runtime, elstar_mesh *mesh);
void body_destroy(body *solid);

elstar_operator *body_stiffness(const body *solid);

/** The force per displacement that an entry of 1 in that operator stands for. */
double body_stiffness_unit(const body *solid);

/** These return new vectors, of `precise` and of `stresses`. The stress at a node is the mean of
 * its cells' within one material, by their sizes there. */
elstar_vector *body_load(const body *solid);
elstar_vector *body_von_mises(const body *solid, elstar_vector *u);

/** ½∫σ:ε, for a vector of `precise`. */
double body_strain_energy(const body *solid, elstar_vector *u);

#endif
