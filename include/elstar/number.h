/* Numbers that stay on the devices, and the sums and updates that use them.
 * <elstar.h> includes this header and states the rules that hold for it. */
#ifndef ELSTAR_H
#include <elstar.h>
#elif !defined(ELSTAR_NUMBER_H)
#define ELSTAR_NUMBER_H

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Numbers --------------------------------------------------------------------------------- */

/** One double that later calls can use without the host waiting for it, such as a coefficient of a
 * Krylov method. With several ranks, all do the same to their numbers and get the same bits. */
typedef struct elstar_number elstar_number;

elstar_status elstar_number_create(elstar_runtime *runtime, double value, elstar_number **number);
void elstar_number_destroy(elstar_number *number);
elstar_status elstar_number_write(elstar_number *number, double value);

/** The only one of these calls that waits. It reports any failure behind the value, on any rank, so
 * all ranks call it together. */
elstar_status elstar_number_read(elstar_number *number, double *value);

/** A division of 0 by 0 gives 0, so that a method stands still once it has the exact solution. */
typedef enum elstar_arithmetic {
    ELSTAR_ADD = 0,
    ELSTAR_SUBTRACT,
    ELSTAR_MULTIPLY,
    ELSTAR_DIVIDE,
    ELSTAR_ROOT, /**< the square root of a; b is NULL */
    ELSTAR_COPY  /**< a; b is NULL */
} elstar_arithmetic;

/** result = a + b, and so on. The result may be a or b. */
elstar_status elstar_number_compute(elstar_arithmetic operation, elstar_number *a, elstar_number *b,
                                    elstar_number *result);

/** results[i] = x[i]·y[i], each as by elstar_vector_dot(). The devices and ranks wait for each
 * other once for up to 32 pairs in a row whose x have one layout. */
elstar_status elstar_vector_dots(int count, elstar_vector *const *x, elstar_vector *const *y,
                                 elstar_number *const *results);

/** constant × numerator / denominator, divided as by ELSTAR_DIVIDE. A NULL number counts as 1. */
typedef struct elstar_factor {
    double constant;
    elstar_number *numerator, *denominator;
} elstar_factor;

/** y = alpha x + beta y. If beta's constant is 0, y is not read. */
elstar_status elstar_vector_update(elstar_factor alpha, elstar_vector *x, elstar_factor beta,
                                   elstar_vector *y);

#ifdef __cplusplus
}
#endif

#endif
