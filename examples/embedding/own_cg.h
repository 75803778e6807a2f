/* Conjugate gradients on Elstar's public calls, to copy for a Krylov method of your own. */
#ifndef EMBEDDING_OWN_CG_H
#define EMBEDDING_OWN_CG_H

#include <elstar.h>

/* Solves A x = b from x = 0, until |r| <= tolerance |b| or for `most_iterations`. */
elstar_status own_cg(elstar_runtime *runtime, elstar_map *a, elstar_vector *b, double tolerance,
                     int most_iterations, elstar_vector *x);

#endif
