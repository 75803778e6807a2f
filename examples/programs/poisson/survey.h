/* Integrals of the data around each vertex of the mesh. They are the moments of a space of degree
 * 1, whose basis functions are positive and sum to 1. */
#ifndef POISSON_SURVEY_H
#define POISSON_SURVEY_H

#include "poisson/model.h"

enum {
    SURVEY_NET_SUPPLY,   /* of the source, and of the boundary's g */
    SURVEY_GROSS_SUPPLY, /* the same, of their absolute values */
    SURVEY_REACTION,     /* of c and α */
    SURVEY_FAULTS,       /* the measure of where a value is not allowed */
    SURVEY_DIFFUSION,    /* about the diagonal of the operator of degree 1 */
    SURVEY_MEASURE,      /* of the cells */
    SURVEY_COMPONENTS
};

typedef double budget[SURVEY_COMPONENTS];

typedef struct survey {
    elstar_space *space;
    int64_t vertex_count;
    budget *vertices;
    budget *parts; /**< of each connected part of the mesh, on all ranks together */
    budget whole;
} survey;

/** Ends the program if a coefficient is out of its range anywhere. */
survey survey_take(const model *discrete, quadrature rule);
void survey_destroy(survey *data);

/** The integral of each basis function, the same with c and α, and the same with |f| and |g|, as
 * [node][weight] for free(). */
enum { WEIGHT_OF_MEASURE, WEIGHT_OF_REACTION, WEIGHT_OF_SUPPLY, WEIGHTS };
double *survey_weights(const model *discrete);

#endif
