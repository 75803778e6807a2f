/* The problem on the nodes of a mesh, with its state. */
#ifndef EULER_MODEL_H
#define EULER_MODEL_H

#include "euler/physics.h"

typedef struct model {
    const problem *posed;
    elstar_runtime *runtime;
    elstar_dg *dg;
    elstar_dg_info info;
    elstar_dg_probes *probes; /**< NULL without any */
    int64_t node_count;
    field_qfunctions fields;
    char *method; /**< for checkpoints */
    elstar_vector *u;
    elstar_clock clock;
} model;

/** Its state is the given one at t = 0, if there is one. */
model model_create(const problem *posed, elstar_runtime *runtime);
void model_destroy(model *flow);

/** An element vector of zeros on the model's nodes, as [cell][component][node]. */
elstar_vector *model_create_vector(const model *flow, int components);

/** These enclose the computing of `result` from the precise coordinates. The first returns the
 * vector to compute, which has their precision. */
elstar_vector *model_begin_from_places(const model *flow, elstar_vector *result, int components);
void model_end_from_places(elstar_vector *computed, elstar_vector *result);

#endif
