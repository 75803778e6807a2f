/* A program with its own device arrays, stream and solver, all there before Elstar starts.
 * Elstar's kernels work on the arrays in place. */
#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <elstar/cuda.h>
#include <stdio.h>
#include <stdlib.h>

#include "embedding/membrane.h"

enum { EXIT_NO_GPU = 77 };

typedef struct solver {
    cudaStream_t stream;
    cublasHandle_t blas;
    double *held, *u, *r, *p, *q; /* on the GPU */
} solver;

/* The CUDA runtime and cuBLAS both return 0 for success. */
#define CUDA(call) check_cuda((int)(call), #call)

static void check_cuda(int error, const char *call)
{
    if (error != 0) {
        fprintf(stderr, "%s failed with error %d\n", call, error);
        exit(EXIT_FAILURE);
    }
}

static double *zeros(const solver *s)
{
    void *array;
    CUDA(cudaMalloc(&array, sizeof(double[NODES])));
    CUDA(cudaMemsetAsync(array, 0, sizeof(double[NODES]), s->stream));
    return array;
}

static void copy(const solver *s, const double *from, double *to)
{
    CUDA(cudaMemcpyAsync(to, from, sizeof(double[NODES]), cudaMemcpyDefault, s->stream));
    CUDA(cudaStreamSynchronize(s->stream));
}

/* Elstar's whole part. Borrowing waits for the stream, and giving back for Elstar's tasks. */
static void call_elstar(elstar_status (*call)(elstar_operator *, elstar_vector *, elstar_vector *),
                        const problem *membrane, cudaStream_t stream, double *x, double *y)
{
    elstar_vector *input, *output;
    check(elstar_vector_borrow_cuda(membrane->layout, x, stream, &input));
    check(elstar_vector_borrow_cuda(membrane->layout, y, stream, &output));
    check(call(membrane->op, input, output));
    check(elstar_vector_give_back(output));
    check(elstar_vector_give_back(input));
}

static double dot(const solver *s, const double *x, const double *y)
{
    double sum;
    CUDA(cublasDdot(s->blas, NODES, x, 1, y, 1, &sum));
    return sum;
}

/* y = alpha x + beta y */
static void update(const solver *s, double alpha, const double *x, double beta, double *y)
{
    CUDA(cublasDscal(s->blas, NODES, &beta, y, 1));
    CUDA(cublasDaxpy(s->blas, NODES, &alpha, x, 1, y, 1));
}

/* Conjugate gradients from u = 0. */
static void solve(const solver *s, const problem *membrane)
{
    call_elstar(elstar_operator_lift, membrane, s->stream, s->held, s->r);
    double squared = dot(s, s->r, s->r), beta = 0;
    const double goal = 1e-26 * squared;
    for (int iteration = 0; iteration < NODES && squared > goal; iteration++) {
        update(s, 1, s->r, beta, s->p);
        call_elstar(elstar_operator_apply, membrane, s->stream, s->p, s->q);
        const double alpha = squared / dot(s, s->p, s->q), previous = squared;
        update(s, alpha, s->p, 1, s->u);
        update(s, -alpha, s->q, 1, s->r);
        squared = dot(s, s->r, s->r);
        beta = squared / previous;
    }
}

int main(void)
{
    int gpus = 0;
    if (cudaGetDeviceCount(&gpus) != cudaSuccess || gpus == 0) {
        puts("there is no GPU");
        return EXIT_NO_GPU;
    }
    static double values[NODES];
    solver s;
    CUDA(cudaStreamCreateWithFlags(&s.stream, cudaStreamNonBlocking));
    CUDA(cublasCreate(&s.blas));
    CUDA(cublasSetStream(s.blas, s.stream));
    double **arrays[] = {&s.held, &s.u, &s.r, &s.p, &s.q, NULL};
    for (int i = 0; arrays[i]; i++)
        *arrays[i] = zeros(&s);
    for (int i = 0; i < NODES; i++)
        values[i] = 1;
    copy(&s, values, s.held);

    elstar_runtime *runtime;
    elstar_statistics statistics = {.size = sizeof statistics};
    check(elstar_runtime_create(ELSTAR_OPTIONS(elstar_runtime_options, .devices = "cuda0"),
                                &runtime));
    problem *membrane = problem_create(runtime, 2, 1);
    solve(&s, membrane);
    check(elstar_runtime_statistics(runtime, &statistics));
    printf("%lld vectors were converted\n", (long long)statistics.conversions);
    copy(&s, s.u, values);
    const bool solved = problem_is_solved_by(membrane, values);
    problem_destroy(membrane);
    elstar_runtime_destroy(runtime);

    for (int i = 0; arrays[i]; i++)
        CUDA(cudaFree(*arrays[i]));
    CUDA(cublasDestroy(s.blas));
    CUDA(cudaStreamDestroy(s.stream));
    return solved && statistics.conversions == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
