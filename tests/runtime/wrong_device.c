/* What is used on the wrong one of several presented GPUs fails, as several-gpus.sh relies on. */
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <elstar/cuda.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/fixtures.h"

#define assert_cuda(call) assert_int_equal(call, 0)

/* Stores 7 where its argument points. */
static const char store_seven[] = ".version 7.0\n.target sm_60\n.address_size 64\n"
                                  ".visible .entry store(.param .u64 target) {\n"
                                  "  .reg .u64 address;\n"
                                  "  ld.param.u64 address, [target];\n"
                                  "  st.u32 [address], 7;\n"
                                  "  ret;\n}\n";

static void *driver_function(const char *name)
{
    void *function = dlsym(RTLD_DEFAULT, name);
    void *driver = function ? NULL : dlopen("libcuda.so.1", RTLD_NOW);
    function = driver ? dlsym(driver, name) : function;
    assert_that(function, "the driver has no %s", name);
    return function;
}

#define DRIVER(name) ((__typeof__(name) *)driver_function(#name))

static void require_contexts(void)
{
    int count = 0;
    if (cudaGetDeviceCount(&count) != cudaSuccess || count < 2)
        test_skip("there is no GPU");
    if (getenv("ELSTAR_TEST_SHARED_CONTEXT"))
        test_skip("the GPUs share one context");
}

/* What belongs to one GPU. It lasts as long as the process. */
typedef struct belongings {
    CUfunction function;
    cudaStream_t stream;
    cudaEvent_t event;
    void *memory;
} belongings;

static belongings made_on(int device)
{
    belongings made = {0};
    CUmodule module = NULL;
    require_contexts();
    assert_cuda(cudaSetDevice(device));
    assert_cuda(cudaMalloc(&made.memory, sizeof(int)));
    assert_cuda(cudaStreamCreate(&made.stream));
    assert_cuda(cudaEventCreate(&made.event));
    assert_cuda(DRIVER(cuModuleLoadData)(&module, store_seven));
    assert_cuda(DRIVER(cuModuleGetFunction)(&made.function, module, "store"));
    return made;
}

static CUresult launch(CUfunction function, cudaStream_t stream, void *memory)
{
    return DRIVER(cuLaunchKernel)(function, 1, 1, 1, 1, 1, 1, 0, stream, (void *[]){&memory}, NULL);
}

static void each_gpu_runs_its_own_kernel(void **state)
{
    (void)state;
    for (int device = 0; device < 2; device++) {
        const belongings own = made_on(device);
        int stored = 0, current = -1;
        assert_cuda(launch(own.function, own.stream, own.memory));
        assert_cuda(cudaEventRecord(own.event, own.stream));
        assert_cuda(cudaMemcpy(&stored, own.memory, sizeof stored, cudaMemcpyDeviceToHost));
        assert_cuda(cudaGetDevice(&current));
        assert_int_equal(stored, 7);
        assert_int_equal(current, device);
    }
}

static void what_is_anothers_fails(void **state)
{
    const belongings other = made_on(0), own = made_on(1);
    const char *what = *state;
    if (strcmp(what, "module") == 0)
        assert_int_not_equal(launch(other.function, own.stream, own.memory), CUDA_SUCCESS);
    else if (strcmp(what, "stream") == 0)
        assert_int_not_equal(launch(own.function, other.stream, own.memory), CUDA_SUCCESS);
    else if (strcmp(what, "event") == 0)
        assert_int_not_equal(cudaEventRecord(other.event, own.stream), cudaSuccess);
    else if (strcmp(what, "copy") == 0)
        assert_int_not_equal(cudaMemcpyPeer(own.memory, 0, other.memory, 1, 4), cudaSuccess);
    else if (!dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuFuncGetParamInfo"))
        test_skip("the driver does not tell a kernel's parameters");
    else
        assert_int_not_equal(launch(own.function, own.stream, other.memory), CUDA_SUCCESS);
    cudaGetLastError();
}

static void each_gpu_has_its_own_uuid(void **state)
{
    (void)state;
    require_contexts();
    elstar_runtime *runtime = test_runtime("cuda");
    const elstar_runtime_info info = test_runtime_info(runtime);
    int pairs = 0;
    for (int d = 0; d < info.device_count; d++)
        for (int e = 0; e < d; e++) {
            const char *one = device_info(runtime, d).uuid, *other = device_info(runtime, e).uuid;
            pairs += one && other && strcmp(one, other) != 0;
        }
    assert_int_equal(pairs, info.cuda_workers * (info.cuda_workers - 1) / 2);
    assert_true(pairs > 0);
}

static void hold_up(void *unused)
{
    (void)unused;
    usleep(300000);
}

/* Were the current GPU's null stream waited for, the sum would be of the zeros that come first. */
static void borrowing_waits_for_the_null_stream_of_the_arrays_gpu(void **state)
{
    enum { LENGTH = 1000, BYTES = LENGTH * sizeof(double) };
    (void)state;
    require_contexts();
    elstar_runtime *runtime = test_runtime("cuda1");
    elstar_layout *layout = plain_layout(runtime, LENGTH, ELSTAR_DOUBLE);
    double *ones = NEW(double, LENGTH), sum = 0;
    void *source = NULL, *array = NULL;
    elstar_vector *x = NULL;
    int current = -1;
    assert_computes(runtime); /* compiles the kernels */
    for (int i = 0; i < LENGTH; i++)
        ones[i] = 1;
    assert_cuda(cudaSetDevice(1));
    assert_cuda(cudaMalloc(&source, BYTES));
    assert_cuda(cudaMalloc(&array, BYTES));
    assert_cuda(cudaMemcpy(source, ones, BYTES, cudaMemcpyHostToDevice));
    assert_cuda(cudaMemset(array, 0, BYTES));
    assert_cuda(cudaLaunchHostFunc(NULL, hold_up, NULL));
    assert_cuda(cudaMemcpyAsync(array, source, BYTES, cudaMemcpyDeviceToDevice, NULL));
    assert_cuda(cudaSetDevice(0));
    assert_ok(elstar_vector_borrow_cuda(layout, array, NULL, &x));
    assert_ok(elstar_vector_sum(x, &sum));
    assert_ok(elstar_vector_give_back(x));
    assert_cuda(cudaGetDevice(&current));
    assert_near(sum, LENGTH, 0);
    assert_int_equal(current, 0);
}

int main(void)
{
    TEST(each_gpu_runs_its_own_kernel);
    TEST_WITH(what_is_anothers_fails, "module");
    TEST_WITH(what_is_anothers_fails, "stream");
    TEST_WITH(what_is_anothers_fails, "event");
    TEST_WITH(what_is_anothers_fails, "copy");
    TEST_WITH(what_is_anothers_fails, "pointer");
    TEST(each_gpu_has_its_own_uuid);
    TEST(borrowing_waits_for_the_null_stream_of_the_arrays_gpu);
    return test_run();
}
