/* The peer's CG on a GPU, with cuBLAS. Scalars stay on the device, so the host never waits.
 *
 * The direction is kept divided by r·r. Then each update is one axpy whose coefficient is a
 * reciprocal, and an iteration makes the fewest passes over memory that BLAS allows:
 *
 *     p += r / (r·r),   q = A p,   x += p / (p·q),   r -= q / (p·q) */
#include "bench/peer/engine.h"

#include "common/program.h"

#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <math.h>

enum { MAX_ITERATIONS = 128 };

/* In device memory. Each iteration divides its `ones` and `minus_ones` in place. */
typedef struct scalars {
    double ones[MAX_ITERATIONS], minus_ones[MAX_ITERATIONS];
    double squares[MAX_ITERATIONS + 1], curvatures[MAX_ITERATIONS];
    double minus_one;
} scalars;

/* These last as long as the process. */
static cublasHandle_t blas;
static scalars *on_device;

static void check_cuda(cudaError_t error)
{
    if (error != cudaSuccess)
        fail("the peer's CUDA call failed: %s", cudaGetErrorString(error));
}

static void check_cublas(cublasStatus_t status)
{
    if (status != CUBLAS_STATUS_SUCCESS)
        fail("the peer's cuBLAS call failed with status %d", (int)status);
}

static void wait_for_device(void)
{
    check_cuda(cudaDeviceSynchronize());
}

static void reset_scalars(void)
{
    if (!blas) {
        check_cublas(cublasCreate(&blas));
        check_cublas(cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_DEVICE));
        check_cuda(cudaMalloc((void **)&on_device, sizeof *on_device));
    }
    scalars first = {.minus_one = -1};
    for (int k = 0; k < MAX_ITERATIONS; k++) {
        first.ones[k] = 1;
        first.minus_ones[k] = -1;
    }
    check_cuda(cudaMemcpy(on_device, &first, sizeof first, cudaMemcpyHostToDevice));
}

/* BLAS divides only by solving, here a system of one equation. */
static void divide(double *numerator, const double *denominator)
{
    check_cublas(cublasDtbsv(blas, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_N, CUBLAS_DIAG_NON_UNIT, 1, 0,
                             denominator, 1, numerator, 1));
}

/* It updates -x, so that one coefficient serves both x and r. */
static void run_iteration(const peer_system *system, int k, double *minus_x, double *r)
{
    const int n = (int)system->length;
    double *p = peer_take(system, system->p, CEED_MEM_DEVICE);
    divide(&on_device->ones[k], &on_device->squares[k]);
    check_cublas(cublasDaxpy(blas, n, &on_device->ones[k], r, 1, p, 1));
    peer_give_back(system, system->p, p);

    peer_apply_direction(system);
    p = peer_take(system, system->p, CEED_MEM_DEVICE);
    double *q = peer_take(system, system->q, CEED_MEM_DEVICE);
    check_cublas(cublasDdot(blas, n, p, 1, q, 1, &on_device->curvatures[k]));
    divide(&on_device->minus_ones[k], &on_device->curvatures[k]);
    check_cublas(cublasDaxpy(blas, n, &on_device->minus_ones[k], p, 1, minus_x, 1));
    check_cublas(cublasDaxpy(blas, n, &on_device->minus_ones[k], q, 1, r, 1));
    check_cublas(cublasDdot(blas, n, r, 1, r, 1, &on_device->squares[k + 1]));
    peer_give_back(system, system->q, q);
    peer_give_back(system, system->p, p);
}

static double iterate(const peer_system *system, int iterations)
{
    if (iterations > MAX_ITERATIONS)
        fail("the peer's CG takes at most %d iterations", MAX_ITERATIONS);
    const int n = (int)system->length;
    const size_t bytes = (size_t)n * sizeof(double);
    reset_scalars();
    double *b = peer_take(system, system->b, CEED_MEM_DEVICE);
    double *x = peer_take(system, system->x, CEED_MEM_DEVICE);
    double *r = peer_take(system, system->r, CEED_MEM_DEVICE);
    double *p = peer_take(system, system->p, CEED_MEM_DEVICE);
    check_cuda(cudaMemset(x, 0, bytes));
    check_cuda(cudaMemset(p, 0, bytes));
    peer_give_back(system, system->p, p);
    check_cublas(cublasDcopy(blas, n, b, 1, r, 1));
    check_cublas(cublasDdot(blas, n, r, 1, r, 1, &on_device->squares[0]));
    for (int k = 0; k < iterations; k++)
        run_iteration(system, k, x, r);
    check_cublas(cublasDscal(blas, n, &on_device->minus_one, x, 1));

    scalars last;
    check_cuda(cudaMemcpy(&last, on_device, sizeof last, cudaMemcpyDeviceToHost));
    peer_give_back(system, system->r, r);
    peer_give_back(system, system->x, x);
    peer_give_back(system, system->b, b);
    return sqrt(last.squares[iterations] / last.squares[0]);
}

const engine cublas_engine = {.wait = wait_for_device, .iterate = iterate};
