/* The constant from which the solver measures u on each part of the mesh.
 *
 * Diffusion does not see a constant, but rounding and a tolerance do. So where the reaction is weak
 * or absent, the solver finds only what u has beyond a constant that is known beforehand:
 *   with Dirichlet values   the one among them that is nearest to 0, unless they lie on both sides
 *   with a reaction alone   (∫f + ∮g) / (∫c + ∮α), which is the mean of u with those weights
 *   with neither            0, which is the mean of u; the load's own mean is dropped */
#ifndef POISSON_DATUM_H
#define POISSON_DATUM_H

#include "poisson/dirichlet.h"
#include "poisson/survey.h"

typedef struct datum datum;

/** Takes the constants out of the load and the Dirichlet values. It returns NULL if no part
 * needs one. */
datum *datum_remove(const model *discrete, const survey *data, elstar_vector *load,
                    dirichlet *fixed);

/** Gives the solver's result, `rest`, the mean of 0 that it must have where no Dirichlet value
 * holds it, and sets `whole` to that with the constants added. */
void datum_restore(const datum *levels, elstar_vector *rest, elstar_vector *whole);

/** Whether some part has no Dirichlet value, and no more than a weak reaction. This call and the
 * next also take NULL. */
bool datum_has_loose_parts(const datum *levels);
void datum_destroy(datum *levels);

#endif
