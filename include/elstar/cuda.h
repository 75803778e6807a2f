/* For programs with their own arrays on a GPU. It needs no CUDA header. */
#ifndef ELSTAR_CUDA_H
#define ELSTAR_CUDA_H

#include <elstar.h>

#ifdef __cplusplus
extern "C" {
#endif

struct CUstream_st; /* what a cudaStream_t points to */

/** elstar_vector_borrow() for an array in device memory. It first waits for `stream`, which is
 * where the caller last wrote the array, or NULL for the default stream of the array's GPU. Once
 * elstar_vector_give_back() has returned, any stream may use the array again.
 *
 * Kernels work on the array in place if the layout has one batch and `keep_numbering`. */
elstar_status elstar_vector_borrow_cuda(elstar_layout *layout, void *array,
                                        struct CUstream_st *stream, elstar_vector **vector);

#ifdef __cplusplus
}
#endif

#endif
