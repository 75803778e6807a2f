/* Whether small motions grow, for a stiffness that is not symmetric. */
#ifndef ELASTICITY_SPECTRUM_H
#define ELASTICITY_SPECTRUM_H

#include <elstar.h>

typedef enum stability {
    STABLE,
    BUCKLES,  /**< an eigenvalue is negative */
    FLUTTERS, /**< two are complex */
    UNPROVEN, /**< that needs a factor which cannot be had */
    UNDECIDED /**< a solve has failed, with the library's message */
} stability;

/** Judges by the eigenvalues of K x = λ M x that are nearest to 0. `inverse` is that of K, and
 * `start` is a random vector of the space whose constrained entries are 0. */
stability spectrum_judge(const elstar_space *space, elstar_map *inverse, elstar_operator *mass,
                         elstar_vector *start);

#endif
