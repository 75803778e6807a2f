/* Reductions of whole vectors. */
#ifndef ELSTAR_LINALG_SUMS_H
#define ELSTAR_LINALG_SUMS_H

#include "linalg/reduction.h"
#include "linalg/vector.h"

/* One word of a reduction. `y` is for VECTOR_DOT alone. */
struct vector_term {
    enum vector_reduction kind;
    double scale;
    const elstar_vector *x, *y;
};

/* Gives a reduction its parts, from one term for each of its words, and finishes it. The vectors
 * lie alike. With `all_copies`, each copy of a shared node counts, and not only its owner. */
elstar_status vector_reduce_terms(struct reduction *reduction, const struct vector_term *terms,
                                  bool all_copies);

/* Over the entries of all ranks. It waits for the result. */
elstar_status vector_measure(enum vector_reduction kind, double scale, elstar_vector *x,
                             elstar_vector *y, double *result);

#endif
