/* The parts of a mesh on which nothing fixes the solution's constant: no Dirichlet value, no
 * reaction and no Robin term. There the supplies must balance. */
#ifndef POISSON_FLOATING_H
#define POISSON_FLOATING_H

#include "poisson/dirichlet.h"
#include "poisson/survey.h"

typedef struct floating_part {
    int64_t number;   /**< among the mesh's parts */
    double point[3];  /**< one of its vertices */
    double imbalance; /**< ∫f + ∮g */
    double gross;     /**< ∫|f| + ∮|g| */
    double measure;
} floating_part;

typedef struct floating {
    int axes;
    int64_t count;
    floating_part *parts;
} floating;

/** Ends the program if the supplies of one are out of balance by more than quadrature and geometry
 * explain. A smaller imbalance will be removed, and gets a message unless it is negligible. */
floating floating_find(const model *discrete, const survey *data, const dirichlet *fixed);
void floating_destroy(floating *found);

/** Adds floating_parts, if there are any. */
void floating_report(const floating *found, report *out);

#endif
