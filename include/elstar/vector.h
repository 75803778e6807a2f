/* Vectors, and mirrors that copy blocks of them.
 * <elstar.h> includes this header and states the rules that hold for it. */
#ifndef ELSTAR_H
#include <elstar.h>
#elif !defined(ELSTAR_VECTOR_H)
#define ELSTAR_VECTOR_H

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Vectors --------------------------------------------------------------------------------- */

/** Wherever vectors meet, one of the same length but another layout or precision is converted: to
 * that of the operator, or else of the result, or else of the first. */
typedef struct elstar_vector elstar_vector;

/** A vector of zeros. */
elstar_status elstar_vector_create(elstar_layout *layout, elstar_vector **vector);

/** A vector that borrows the caller's host array, of the layout's length and precision, in the
 * caller's numbering. Do not touch the array until elstar_vector_give_back() has returned. Ranks
 * that share a node must lend the same values for it. Vectors whose arrays overlap can only be
 * read. <elstar/cuda.h> does the same for device arrays. */
elstar_status elstar_vector_borrow(elstar_layout *layout, void *array, elstar_vector **vector);

/** Waits until a borrowed array is no longer in use and holds the vector's values, and destroys
 * the vector, also on failure. */
elstar_status elstar_vector_give_back(elstar_vector *vector);
void elstar_vector_destroy(elstar_vector *vector);

/** The vector's layout, which lives as long as the vector and must not be destroyed. */
elstar_status elstar_vector_layout(const elstar_vector *vector, elstar_layout **layout);

/** Copy all `length` values in or out, in the caller's numbering. A node that ranks share gets its
 * owner's values. */
elstar_status elstar_vector_write(elstar_vector *vector, int64_t length, const double *values);
elstar_status elstar_vector_read(elstar_vector *vector, int64_t length, double *values);

/** Waits for the vector's values, wherever they are, and reports any failure behind them. */
elstar_status elstar_vector_wait(elstar_vector *vector);

elstar_status elstar_vector_fill(elstar_vector *y, double value);
elstar_status elstar_vector_copy(elstar_vector *x, elstar_vector *y);

/** y = alpha x + beta y. With beta = 0, y is not read. */
elstar_status elstar_vector_axpby(double alpha, elstar_vector *x, double beta, elstar_vector *y);

/** y = a b, entry by entry. y may be a or b. */
elstar_status elstar_vector_multiply(elstar_vector *a, elstar_vector *b, elstar_vector *y);

/** y = 1 / y, entry by entry; zeros stay zero. */
elstar_status elstar_vector_invert(elstar_vector *y);

elstar_status elstar_vector_dot(elstar_vector *x, elstar_vector *y, double *result);
elstar_status elstar_vector_sum(elstar_vector *x, double *result);

typedef enum elstar_norm { ELSTAR_NORM_2 = 0, ELSTAR_NORM_1, ELSTAR_NORM_MAX } elstar_norm;

/** Every norm of a vector that holds a NaN is NaN. */
elstar_status elstar_vector_norm(elstar_vector *x, elstar_norm norm, double *result);

/* ---- Mirrors --------------------------------------------------------------------------------- */

/** A list of blocks of a vector. Operators make their own; this one serves the caller's buffers.
 * With several ranks it may read a vector of nodes, but not write to one. */
typedef struct elstar_mirror elstar_mirror;

typedef struct elstar_mirror_options {
    size_t size;
    int64_t count;            /**< may be 0 */
    const int32_t *indices32; /**< give one of the two; an index may repeat */
    const int64_t *indices64;
    int block_size; /**< 1 by default */
} elstar_mirror_options;

elstar_status elstar_mirror_create(elstar_runtime *runtime, const elstar_mirror_options *options,
                                   elstar_mirror **mirror);
void elstar_mirror_destroy(elstar_mirror *mirror);

/** buffer[offset + i * block_size + k] = vector[index[i] * block_size + k] */
elstar_status elstar_mirror_gather(elstar_mirror *mirror, elstar_vector *vector,
                                   elstar_vector *buffer, int64_t offset);

/** vector[index[i] * block_size + k] += alpha * buffer[offset + i * block_size + k] */
elstar_status elstar_mirror_scatter(elstar_mirror *mirror, double alpha, elstar_vector *buffer,
                                    int64_t offset, elstar_vector *vector);

#ifdef __cplusplus
}
#endif

#endif
