/* The routines that Elstar takes from LAPACK, whose own C header not every provider has. Matrices
 * are stored by columns, and each letter's length follows the other arguments. */
#ifndef ELSTAR_BASE_LAPACK_H
#define ELSTAR_BASE_LAPACK_H

#include <stddef.h>

/* NOLINTBEGIN(readability-identifier-naming) */
void dpstrf_(const char *triangle, const int *order, double *a, const int *stride, int *pivots,
             int *rank, const double *tolerance, double *work, int *info, size_t letters);
void dpotri_(const char *triangle, const int *order, double *a, const int *stride, int *info,
             size_t letters);
void dsygv_(const int *kind, const char *job, const char *triangle, const int *order, double *a,
            const int *a_stride, double *b, const int *b_stride, double *eigenvalues, double *work,
            const int *work_length, int *info, size_t job_letters, size_t triangle_letters);
/* NOLINTEND(readability-identifier-naming) */

/* Optimised libraries reserve this much for themselves, and some never return if they cannot. */
enum { LAPACK_ROOM_BYTES = 160 << 20 };

#endif
