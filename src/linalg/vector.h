/* Vectors: one buffer for each batch of a layout. All copies of a node are equal between calls. */
#ifndef ELSTAR_LINALG_VECTOR_H
#define ELSTAR_LINALG_VECTOR_H

#include "batch/layout.h"
#include "codelets/vector/vector.h"
#include "linalg/loan.h"

struct elstar_vector {
    object base;
    elstar_layout *layout;
    /* For a borrowed array of nodes that ranks share, the layout that says whose they are. */
    elstar_layout *origin;
    struct buffer *buffers; /* NULL once a borrowed array is given back */
    struct history history;
    int64_t version; /* 0 at first; each write raises it to a number that no vector has had */
    struct element_array element_array;
    struct loan loan;
    struct exchange_buffers *exchange_buffers;
    /* Its values in the layout that was last asked for, as of a version. */
    elstar_vector *converted;
    int64_t converted_version;
};

/* The layout in which each entry of all ranks is owned once. */
static inline elstar_layout *vector_counted_layout(const elstar_vector *vector)
{
    return vector->origin ? vector->origin : vector->layout;
}

/* Its values are not set, and must be written before they are read. */
elstar_status vector_new(elstar_layout *layout, elstar_vector **vector);

/* Fails once a borrowed array has been given back. */
elstar_status vector_check_usable(const elstar_vector *vector);

/* Borrows an array on a memory node, for `origin`. The batches of `layout` are pieces of it. */
elstar_status vector_borrow(elstar_layout *origin, elstar_layout *layout, int node, void *array,
                            elstar_vector **vector);

/* `*native` is the vector if its layout matches, or else its converted copy. Release it after use.
 * Reading brings the converted copy up to date, and makes the submission depend on the vector. */
elstar_status vector_for_reading(struct submission *submission, elstar_vector *vector,
                                 elstar_layout *layout, elstar_vector **native);

/* With `update`, the old values are read too. Call vector_finish_writing() after the tasks. */
elstar_status vector_for_writing(struct submission *submission, elstar_vector *vector,
                                 elstar_layout *layout, bool update, elstar_vector **native);
elstar_status vector_finish_writing(struct submission *submission, elstar_vector *vector,
                                    elstar_vector *native);

/* The same as calls of their own, for solvers that make many calls between the two. What was taken
 * for writing or updating must be put back. */
elstar_status vector_take(elstar_vector *vector, elstar_layout *layout, enum access access,
                          elstar_vector **native);
elstar_status vector_put_back(elstar_vector *vector, elstar_vector *native);

/* Marks a vector as written from all that the submission has read so far. */
elstar_status vector_written(struct submission *submission, elstar_vector *vector);

/* One update for each batch, of vectors that lie alike. `a` and `b` may be NULL. */
elstar_status vector_submit_update(struct submission *submission, enum vector_operation operation,
                                   double alpha, const elstar_vector *a, double beta,
                                   const elstar_vector *b, elstar_vector *y);

/* The same as a call of its own, for vectors of any layouts. */
elstar_status vector_combine(enum vector_operation operation, double alpha, elstar_vector *a,
                             double beta, elstar_vector *b, elstar_vector *y);

/* For a vector that borrows no array. The numbers depend on the batches and the ranks. */
elstar_status vector_randomize(elstar_vector *y, int seed);

/* Sets a batch's scalars to 0 from `first` on. */
void batch_add_zeros(struct commands *commands, const elstar_vector *y, int batch, int64_t first);

/* y = x, between two layouts that do not match. */
elstar_status conversion_submit(struct submission *submission, const elstar_vector *x,
                                elstar_vector *y);

#endif
