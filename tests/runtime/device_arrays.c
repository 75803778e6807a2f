/* A host with its own device arrays, streams and CUDA context. */
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <elstar/cuda.h>
#include <stdlib.h>
#include <unistd.h>

#include "runtime/fixtures.h"

#define assert_cuda(call)                                                                          \
    assert_that((call) == cudaSuccess, "%s failed: %s", #call,                                     \
                cudaGetErrorString(cudaGetLastError()))

static int require_gpus(void)
{
    int count = 0;
    if (cudaGetDeviceCount(&count) != cudaSuccess || count == 0)
        test_skip("there is no GPU");
    return count;
}

static void free_array(void *array)
{
    cudaFree(array);
}

static void destroy_stream(void *stream)
{
    cudaStreamDestroy(stream);
}

/* Filled with NaNs. */
static double *device_array(int64_t length)
{
    void *array = NULL;
    assert_cuda(cudaMalloc(&array, (size_t)length * sizeof(double)));
    test_defer(free_array, array);
    assert_cuda(cudaMemset(array, 0xff, (size_t)length * sizeof(double)));
    assert_cuda(cudaDeviceSynchronize());
    return array;
}

static double *upload(const double *values, int64_t length)
{
    double *array = device_array(length);
    assert_cuda(cudaMemcpy(array, values, (size_t)length * sizeof *array, cudaMemcpyHostToDevice));
    assert_cuda(cudaDeviceSynchronize());
    return array;
}

static double *download(const double *array, int64_t length)
{
    double *values = NEW(double, length);
    assert_cuda(cudaMemcpy(values, array, (size_t)length * sizeof *array, cudaMemcpyDeviceToHost));
    return values;
}

static void apply_to_arrays(const model *op, double *x, double *y, cudaStream_t stream)
{
    elstar_vector *input = NULL, *output = NULL;
    assert_ok(elstar_vector_borrow_cuda(op->input->layout, x, stream, &input));
    assert_ok(elstar_vector_borrow_cuda(op->input->layout, y, stream, &output));
    assert_ok(elstar_operator_apply(op->op, input, output));
    assert_ok(elstar_vector_give_back(output));
    assert_ok(elstar_vector_give_back(input));
}

/* Returns what a second application adds to the conversions and the bytes moved. */
static elstar_statistics check_arrays(const char *devices, int batch_count)
{
    elstar_runtime *runtime = sole_runtime(devices, ELSTAR_PLACEMENT_HOME);
    const model *op = stored_operator(runtime, 20, batch_count);
    const int64_t length = op->input->length;
    elstar_statistics before = {0};
    for (int round = 0; round < 2; round++) {
        const double *values = test_random_array(length);
        double *x = upload(values, length), *y = device_array(length);
        before = test_statistics(runtime);
        apply_to_arrays(op, x, y, NULL);
        assert_all_close(length, download(y, length),
                         reference_apply(op, values, CONSTRAINED, NULL), 1e-12);
        assert_all_close(length, download(x, length), values, 0);
    }
    const elstar_statistics after = test_statistics(runtime);
    return (elstar_statistics){.conversions = after.conversions - before.conversions,
                               .bytes_moved = after.bytes_moved - before.bytes_moved};
}

static void one_batch_works_in_place(void **state)
{
    require_gpus();
    const elstar_statistics added = check_arrays(*state, 1);
    assert_int_equal(added.conversions, 0);
    assert_int_equal(added.bytes_moved, 0);
}

static void several_batches_convert_each_array_once(void **state)
{
    require_gpus();
    assert_int_equal(check_arrays(*state, 5).conversions, 2);
}

static void hold_up(void *unused)
{
    (void)unused;
    usleep(200000);
}

/* Were the stream not waited for, the operator would read the NaNs that x starts with. */
static void borrowing_waits_for_the_stream(void **state)
{
    require_gpus();
    const model *op = stored_operator(sole_runtime(*state, ELSTAR_PLACEMENT_HOME), 20, 1);
    const int64_t length = op->input->length;
    const double *values = test_random_array(length);
    double *source = upload(values, length), *x = device_array(length), *y = device_array(length);
    apply_to_arrays(op, source, device_array(length), NULL); /* compiles the kernels */

    cudaStream_t stream = NULL;
    assert_cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    test_defer(destroy_stream, stream);
    assert_cuda(cudaLaunchHostFunc(stream, hold_up, NULL));
    assert_cuda(
        cudaMemcpyAsync(x, source, (size_t)length * sizeof *x, cudaMemcpyDeviceToDevice, stream));
    apply_to_arrays(op, x, y, stream);
    assert_all_close(length, download(y, length), reference_apply(op, values, CONSTRAINED, NULL),
                     1e-12);
}

static void a_host_array_is_refused(void **state)
{
    require_gpus();
    elstar_layout *layout =
        plain_layout(sole_runtime(*state, ELSTAR_PLACEMENT_HOME), 10, ELSTAR_DOUBLE);
    elstar_vector *x = NULL;
    assert_fails(elstar_vector_borrow_cuda(layout, NEW(double, 10), NULL, &x),
                 ELSTAR_ERROR_ARGUMENT, "elstar_vector_borrow()");
}

/* The driver is not linked, so that the program loads on a machine without it. */
static void *driver_function(const char *name)
{
    void *driver = dlopen("libcuda.so.1", RTLD_NOW);
    void *function = driver ? dlsym(driver, name) : NULL;
    assert_that(function, "the driver has no %s", name);
    return function;
}

#define DRIVER(name) ((__typeof__(name) *)driver_function(#name))

static CUcontext current_context(void)
{
    CUcontext context = NULL;
    assert_int_equal(DRIVER(cuCtxGetCurrent)(&context), CUDA_SUCCESS);
    return context;
}

static void assert_context_stays(const char *devices)
{
    CUcontext before = current_context();
    elstar_runtime *runtime = NULL;
    assert_ok(elstar_runtime_create(ELSTAR_OPTIONS(elstar_runtime_options, .devices = devices),
                                    &runtime));
    assert_ptr_equal(current_context(), before);
    assert_computes(runtime);
    assert_ptr_equal(current_context(), before);
    elstar_runtime_destroy(runtime);
    assert_ptr_equal(current_context(), before);

    assert_applies(stored_operator(sole_runtime(devices, ELSTAR_PLACEMENT_HOME), 20, 5));
    assert_ptr_equal(current_context(), before);
}

static void the_current_device_and_its_memory_stay(void **state)
{
    const int last = require_gpus() - 1;
    const double *values = test_random_array(1000);
    int current = -1;
    assert_cuda(cudaSetDevice(last));
    const double *array = upload(values, 1000);
    assert_context_stays(*state);
    assert_cuda(cudaGetDevice(&current));
    assert_int_equal(current, last);
    assert_all_close(1000, download(array, 1000), values, 0);
    assert_cuda(cudaSetDevice(0));
}

/* With a single card, this is the only way to see a context that was switched and left. */
static void a_thread_without_a_context_gets_none(void **state)
{
    require_gpus();
    assert_int_equal(DRIVER(cuCtxSetCurrent)(NULL), CUDA_SUCCESS);
    assert_context_stays(*state);
}

/* StarPU has counted on that memory, and would wait for ever for it. */
static void memory_that_the_program_takes_later_is_done_without(void **state)
{
    enum { LENGTH = 1 << 24 };
    require_gpus();
    if (!getenv("ELSTAR_TEST_FILTER"))
        test_skip("it fills the GPU, so it runs only if ELSTAR_TEST_FILTER selects it");
    elstar_runtime *runtime = sole_runtime(*state, ELSTAR_PLACEMENT_HOME);
    const model *op = stored_operator(runtime, 20, 1);
    assert_applies(op); /* loads the kernels */
    assert_computes(runtime);
    size_t unused = 0, total = 0;
    void *nearly_all = NULL;
    assert_cuda(cudaMemGetInfo(&unused, &total));
    assert_cuda(cudaMalloc(&nearly_all, unused - LENGTH * sizeof(double) / 2));
    test_defer(free_array, nearly_all);
    const data *x = data_random(plain_layout(runtime, LENGTH, ELSTAR_DOUBLE));
    assert_ok(elstar_vector_axpby(1, x->vector, 1, x->vector));
    for (int64_t i = 0; i < LENGTH; i++)
        x->values[i] *= 2;
    assert_vector(x->vector, x->values, 0);
    assert_applies(op);
}

int main(void)
{
    TEST_WITH(the_current_device_and_its_memory_stay, "cuda0");
    TEST_WITH(a_thread_without_a_context_gets_none, "cuda0");
    TEST_WITH(one_batch_works_in_place, "cuda0");
    TEST_WITH(several_batches_convert_each_array_once, "cuda");
    TEST_WITH(several_batches_convert_each_array_once, "cuda=1,cpu=1");
    TEST_WITH(borrowing_waits_for_the_stream, "cuda0");
    TEST_WITH(a_host_array_is_refused, "cuda0");
    TEST_WITH(memory_that_the_program_takes_later_is_done_without, "cuda0");
    return test_run();
}
