/* Additive Schwarz on the cells' own nodes, by fast diagonalisation. */
#ifndef ELSTAR_HIERARCHY_SCHWARZ_H
#define ELSTAR_HIERARCHY_SCHWARZ_H

#include "hierarchy/cells.h"
#include "solver/relaxation.h"

struct schwarz {
    elstar_operator *solve;  /* the sum of the cells' inverses */
    elstar_operator *jacobi; /* the same of their diagonals */
};

void schwarz_clear(struct schwarz *schwarz);

bool schwarz_suits(const elstar_space *space);

/* Makes the two operators, and leaves it to the caller to prepare them. */
elstar_status schwarz_create(elstar_space *space, const struct cell_survey *survey,
                             struct schwarz *schwarz);

/* Makes the relaxation for an operator, from the inverse of its diagonal. */
elstar_status schwarz_weigh(const struct schwarz *schwarz, elstar_vector *inverse_diagonal,
                            struct relaxation *relaxation);

#endif
