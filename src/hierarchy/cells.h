/* What an operator is like on each tensor cell, for the choice and the making of smoothers. */
#ifndef ELSTAR_HIERARCHY_CELLS_H
#define ELSTAR_HIERARCHY_CELLS_H

#include "hierarchy/rediscretize.h"

struct cell_survey {
    int dimension, components;
    /* [cell][component][1 + direction]: on the reference cell, the mean coefficient of the mass,
     * and of the second derivative along each direction. */
    double *coefficients;
    /* Over the cells of all ranks: the geometric mean of how far the operator is from a Laplacian
     * on a cube, which for a box is about its aspect ratio over the dimension. The second leaves
     * out what comes from skew. */
    double distortion, stretch;
    double most_stretch; /* of any cell */
};

void cell_survey_clear(struct cell_survey *survey);

/* From a copy of the operator with few points, on a space of tensor cells alone. All ranks call it
 * together. `degree` is that of the smoother's space. */
elstar_status cell_survey_create(const elstar_operator *probe, const elstar_space *space,
                                 int degree, struct cell_survey *survey);

#endif
