/* GPUs, their memory and their kernels. Devices are chosen through CUDA's runtime, as StarPU does.
 */
#include "machine/cuda.h"

#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <pthread.h>
#include <starpu.h>
#include <stdatomic.h>
#include <string.h>

#include "base/clock.h"
#include "base/memory.h"
#include "machine/cuda_driver.h"

static struct cuda_driver driver;
static bool have_driver;

/* The name of a card's partition. Drivers before CUDA 11.4 lack it. */
static CUresult (*get_instance_uuid)(CUuuid *uuid, CUdevice device);

static _Atomic(void *) fallback_context;

/* A preloaded library comes first, as it would if the driver were linked. */
static void *look_up(void *library, const char *name)
{
    void *preloaded = dlsym(RTLD_DEFAULT, name);
    return preloaded || !library ? preloaded : dlsym(library, name);
}

static void load_driver(void)
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    have_driver = true;
#define LOAD(name) have_driver = have_driver && (*(void **)&driver.name = look_up(library, #name));
    CUDA_DRIVER_FUNCTIONS(LOAD)
#undef LOAD
    *(void **)&get_instance_uuid = look_up(library, "cuDeviceGetUuid_v2");
}

const struct cuda_driver *cuda_driver(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_driver);
    return have_driver ? &driver : NULL;
}

static elstar_status check(cudaError_t error, const char *action)
{
    if (error == cudaSuccess)
        return ELSTAR_OK;
    cudaGetLastError();
    return FAIL(error == cudaErrorMemoryAllocation ? ELSTAR_ERROR_MEMORY : ELSTAR_ERROR_RUNTIME,
                "CUDA could not %s: %s", action, cudaGetErrorString(error));
}

static elstar_status check_driver(CUresult result, const char *action)
{
    if (result == CUDA_SUCCESS)
        return ELSTAR_OK;
    const char *text = NULL;
    driver.cuGetErrorString(result, &text);
    return FAIL(result == CUDA_ERROR_OUT_OF_MEMORY ? ELSTAR_ERROR_MEMORY : ELSTAR_ERROR_RUNTIME,
                "CUDA could not %s: %s", action, text ? text : "unknown error");
}

static elstar_status select_gpu(int ordinal)
{
    TRY(check(cudaSetDevice(ordinal), "select a GPU"));
    return check(cudaFree(NULL), "open a GPU"); /* before CUDA 12, this makes its context current */
}

int cuda_gpu_count(void)
{
    int count = 0;
    return cuda_driver() && cudaGetDeviceCount(&count) == cudaSuccess ? count : 0;
}

bool cuda_is_open(int ordinal)
{
    CUdevice device = 0;
    unsigned flags = 0;
    int active = 0;
    return cuda_driver() && driver.cuDeviceGet(&device, ordinal) == CUDA_SUCCESS &&
           driver.cuDevicePrimaryCtxGetState(device, &flags, &active) == CUDA_SUCCESS && active;
}

void *cuda_current_context(void)
{
    CUcontext context = NULL;
    return cuda_driver() && driver.cuCtxGetCurrent(&context) == CUDA_SUCCESS ? context : NULL;
}

void cuda_restore_context(void *context)
{
    if (cuda_current_context() != context)
        driver.cuCtxSetCurrent(context);
}

elstar_status cuda_set_fallback(int ordinal)
{
    fallback_context = NULL;
    if (ordinal < 0)
        return ELSTAR_OK;
    TRY(select_gpu(ordinal));
    fallback_context = cuda_current_context();
    return ELSTAR_OK;
}

void *cuda_ensure_context(void)
{
    void *context = cuda_current_context(), *fallback = fallback_context;
    if (!context && fallback)
        driver.cuCtxSetCurrent(fallback);
    return context;
}

static void write_uuid(int ordinal, const struct cudaDeviceProp *properties, char *text)
{
    CUuuid uuid = properties->uuid;
    CUdevice device = 0;
    const bool is_instance = strstr(properties->name, "MIG") && cuda_driver() &&
                             get_instance_uuid &&
                             driver.cuDeviceGet(&device, ordinal) == CUDA_SUCCESS &&
                             get_instance_uuid(&uuid, device) == CUDA_SUCCESS;
    int used = snprintf(text, UUID_BYTES, "%s", is_instance ? "MIG" : "GPU");
    for (int i = 0; i < (int)sizeof uuid.bytes; i++) {
        const bool begins_group = i == 0 || i == 4 || i == 6 || i == 8 || i == 10;
        used += snprintf(text + used, (size_t)(UUID_BYTES - used), "%s%02x",
                         begins_group ? "-" : "", (unsigned char)uuid.bytes[i]);
    }
}

elstar_status cuda_describe(int ordinal, struct cuda_card *card)
{
    struct cudaDeviceProp properties;
    TRY(check(cudaGetDeviceProperties(&properties, ordinal), "describe a GPU"));
    *card = (struct cuda_card){.architecture = 10 * properties.major + properties.minor,
                               .multiprocessors = properties.multiProcessorCount,
                               .shared_bytes_per_block = (int)properties.sharedMemPerBlockOptin,
                               .shared_bytes_per_multiprocessor =
                                   (int)properties.sharedMemPerMultiprocessor,
                               .threads_per_multiprocessor = properties.maxThreadsPerMultiProcessor,
                               .memory_bytes = (int64_t)properties.totalGlobalMem};
    snprintf(card->bus_address, sizeof card->bus_address, "%04x:%02x:%02x.0",
             properties.pciDomainID & 0xffff, properties.pciBusID & 0xff,
             properties.pciDeviceID & 0xff);
    snprintf(card->name, sizeof card->name, "%s", properties.name);
    write_uuid(ordinal, &properties, card->uuid);
    return ELSTAR_OK;
}

elstar_status cuda_load(int ordinal, const char *image, void **module)
{
    TRY(select_gpu(ordinal));
    return check_driver(driver.cuModuleLoadData((CUmodule *)module, image), "load a kernel");
}

void cuda_unload(int ordinal, void *module)
{
    if (cudaSetDevice(ordinal) == cudaSuccess)
        driver.cuModuleUnload(module);
}

elstar_status cuda_find(int ordinal, void *module, const char *name, struct cuda_launch *launch)
{
    TRY(select_gpu(ordinal));
    TRY(check_driver(driver.cuModuleGetFunction((CUfunction *)&launch->function, module, name),
                     "find a kernel"));
    return check_driver(driver.cuFuncSetAttribute(launch->function,
                                                  CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                                  launch->shared_bytes),
                        "give a kernel its shared memory");
}

elstar_status cuda_allocate(int ordinal, size_t bytes, void **memory)
{
    TRY(select_gpu(ordinal));
    TRY(check(cudaMalloc(memory, bytes), "allocate device memory"));
    TRY(check(cudaMemsetAsync(*memory, 0, bytes, cudaStreamPerThread), "clear device memory"));
    return check(cudaStreamSynchronize(cudaStreamPerThread), "clear device memory");
}

void cuda_free(int ordinal, void *memory)
{
    if (memory && cudaSetDevice(ordinal) == cudaSuccess)
        cudaFree(memory);
}

elstar_status cuda_free_bytes(int ordinal, int64_t *bytes)
{
    size_t unused = 0, total = 0;
    TRY(select_gpu(ordinal));
    TRY(check(cudaMemGetInfo(&unused, &total), "tell a GPU's free memory"));
    *bytes = (int64_t)unused;
    return ELSTAR_OK;
}

elstar_status cuda_measure_bandwidth(int ordinal, double *bytes_per_second)
{
    enum { HALF_BYTES = 64 << 20, COPIES = 8, ROUNDS = 3 };
    void *memory = NULL;
    elstar_status status = cuda_allocate(ordinal, (size_t)2 * HALF_BYTES, &memory);
    *bytes_per_second = 0;
    for (int round = 0; status == ELSTAR_OK && round < ROUNDS; round++) {
        const double start = clock_seconds();
        for (int i = 0; i < COPIES; i++)
            cudaMemcpyAsync((char *)memory + HALF_BYTES, memory, HALF_BYTES,
                            cudaMemcpyDeviceToDevice, cudaStreamPerThread);
        status = check(cudaStreamSynchronize(cudaStreamPerThread), "copy device memory");
        const double rate = 2.0 * HALF_BYTES * COPIES / (clock_seconds() - start);
        *bytes_per_second = MAX(*bytes_per_second, rate);
    }
    cuda_free(ordinal, memory);
    return status;
}

elstar_status cuda_allocate_mapped(int ordinal, size_t bytes, void **memory)
{
    TRY(select_gpu(ordinal));
    return check(cudaHostAlloc(memory, bytes, cudaHostAllocPortable | cudaHostAllocMapped),
                 "allocate pinned memory");
}

void cuda_free_mapped(void *memory)
{
    cudaFreeHost(memory);
}

bool cuda_is_mapped(const void *memory)
{
    struct cudaPointerAttributes attributes;
    return cudaPointerGetAttributes(&attributes, memory) == cudaSuccess &&
           attributes.type == cudaMemoryTypeHost;
}

bool cuda_pin(void *memory, size_t bytes)
{
    const bool pinned = cudaHostRegister(memory, bytes, cudaHostRegisterPortable) == cudaSuccess;
    cudaGetLastError();
    return pinned;
}

void cuda_unpin(void *memory)
{
    cudaHostUnregister(memory);
}

static elstar_status await_array(const void *array, void *stream, int *ordinal)
{
    struct cudaPointerAttributes attributes;
    TRY(check(cudaPointerGetAttributes(&attributes, array), "identify an array"));
    REQUIRE(attributes.type == cudaMemoryTypeDevice || attributes.type == cudaMemoryTypeManaged,
            "the array is not in device memory; use elstar_vector_borrow() for a host array");
    *ordinal = attributes.device;
    TRY(select_gpu(*ordinal)); /* the null stream and its kin are those of the current GPU */
    return check(cudaStreamSynchronize(stream), "wait for the caller's stream");
}

elstar_status cuda_await_array(const void *array, void *stream, int *ordinal)
{
    void *context = cuda_ensure_context();
    const elstar_status status = await_array(array, stream, ordinal);
    cuda_restore_context(context);
    return status;
}

void *cuda_worker_stream(void)
{
    return starpu_cuda_get_local_stream();
}

elstar_status cuda_launch(const struct cuda_launch *launch, int64_t items, int count,
                          void *arguments, void *stream)
{
    int64_t blocks = MAX(1, divide_up(items, launch->items_per_block));
    if (launch->most_blocks > 0)
        blocks = MIN(blocks, launch->most_blocks);
    return check_driver(driver.cuLaunchKernel(launch->function, (unsigned)blocks, (unsigned)count,
                                              1, (unsigned)launch->threads, 1, 1,
                                              (unsigned)launch->shared_bytes, stream, &arguments,
                                              NULL),
                        "launch a kernel");
}

void *cuda_mark(void *stream)
{
    cudaEvent_t event = NULL;
    if (cudaEventCreateWithFlags(&event, cudaEventDisableTiming) != cudaSuccess)
        return NULL;
    if (cudaEventRecord(event, stream) == cudaSuccess)
        return event;
    cudaEventDestroy(event);
    return NULL;
}

void cuda_wait_for_mark(void *mark, void *stream)
{
    if (!mark) {
        cudaStreamSynchronize(stream);
        return;
    }
    cudaEventSynchronize(mark);
    cudaEventDestroy(mark);
}
