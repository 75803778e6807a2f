/* Turns the problem into qfunctions, and evaluates its state on the host. */
#ifndef EULER_PHYSICS_H
#define EULER_PHYSICS_H

#include "euler/problem.h"

elstar_law physics_create_law(const problem *posed, elstar_runtime *runtime,
                              const elstar_mesh_info *mesh);
void physics_destroy_law(elstar_law *law);

/** Those of field_qfunctions.h. */
typedef struct field_qfunctions {
    elstar_qfunction *initial_state, *primitives, *integrands, *entropy_rate;
} field_qfunctions;

field_qfunctions physics_create_fields(const problem *posed, elstar_runtime *runtime,
                                       int dimension);
void physics_destroy_fields(field_qfunctions *fields);

/** The state's formula, from x[axis][point] to u[variable][point]. */
void physics_evaluate_state(const problem *posed, int dimension, double time, int count,
                            const double *x, double *u);

#endif
