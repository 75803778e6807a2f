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

/* The 2-norm of x, from the sum of its squares. It measures anew if that has left the range. */
elstar_status vector_length(elstar_vector *x, double squares, double *length);

/* Results on their way to the host, which can submit more before it waits. All zero is none. */
struct reading {
    elstar_runtime *runtime;
    int host_node;
    struct buffer buffer;
    struct history history;
};

/* Of up to PART_WORDS terms, which are all sums or all maxima, and whose vectors lie alike. */
elstar_status reading_submit(struct reading *reading, int count, const struct vector_term *terms);

/* All ranks wait together. */
elstar_status reading_wait(const struct reading *reading, double *results);
void reading_clear(struct reading *reading);

/* Submits any number of such terms, and waits once for every PART_WORDS of them. */
elstar_status vector_measure_all(int count, const struct vector_term *terms, double *results);

#endif
