/* All that Elstar asks of CUDA. cuda.c has it, and cuda_absent.c stands in for a build without. */
#ifndef ELSTAR_MACHINE_CUDA_H
#define ELSTAR_MACHINE_CUDA_H

#include "base/error.h"

struct starpu_data_copy_methods;

/* The same on all cards. Each block costs so many bytes of shared memory beyond its own. */
enum { WARP = 32, REGISTERS_PER_MULTIPROCESSOR = 65536, BLOCK_RESERVED_BYTES = 1024 };
enum { CUDA_ARGUMENT_BYTES = 4096 };

enum { UUID_BYTES = 41 }; /* "GPU-" or "MIG-", 36 characters and a NUL */

struct cuda_card {
    char name[256];
    int architecture; /* 90 for compute capability 9.0 */
    int multiprocessors;
    int shared_bytes_per_block, shared_bytes_per_multiprocessor;
    int threads_per_multiprocessor;
    int64_t memory_bytes;
    char bus_address[16];  /* as Linux names it */
    char uuid[UUID_BYTES]; /* as nvidia-smi names it; the instances of one card differ in it */
};

/* A loaded kernel and the shape of its launches. */
struct cuda_launch {
    void *function;
    int32_t threads, items_per_block, shared_bytes;
    int32_t most_blocks; /* for a kernel that strides over its items; else 0 */
    /* If not 0, it takes an array of so many structs of arguments, one for each blockIdx.y. */
    int32_t most_merged;
};

/* NVRTC's, or NULL in a build without CUDA. */
const char *cuda_version(void);

int cuda_gpu_count(void);

/* Whether this process has a context on the GPU. */
bool cuda_is_open(int ordinal);

/* The calling thread's. Neither starts CUDA. */
void *cuda_current_context(void);
void cuda_restore_context(void *context);

/* A thread without a context that calls CUDA opens GPU 0, which may be another rank's. So it is
 * first given that of the fallback, which is -1 for none. Ensuring returns what the thread had. */
elstar_status cuda_set_fallback(int ordinal);
void *cuda_ensure_context(void);

/* Opens no context. */
elstar_status cuda_describe(int ordinal, struct cuda_card *card);

/* The caller frees `*image`. Needs no GPU and no driver. */
elstar_status cuda_compile(const char *source, int architecture, char **image, size_t *bytes);

/* These change the calling thread's GPU, so call them during a visit. */
elstar_status cuda_load(int ordinal, const char *image, void **module);
void cuda_unload(int ordinal, void *module);
elstar_status cuda_find(int ordinal, void *module, const char *name, struct cuda_launch *launch);
elstar_status cuda_allocate(int ordinal, size_t bytes, void **memory); /* zeroed */
void cuda_free(int ordinal, void *memory);
elstar_status cuda_free_bytes(int ordinal, int64_t *bytes);
elstar_status cuda_measure_bandwidth(int ordinal, double *bytes_per_second);

/* Host memory that every GPU can write to. */
elstar_status cuda_allocate_mapped(int ordinal, size_t bytes, void **memory);
void cuda_free_mapped(void *memory);
bool cuda_is_mapped(const void *memory);

/* Makes copies between a GPU and these whole pages asynchronous. They work without it too. */
bool cuda_pin(void *memory, size_t bytes);
void cuda_unpin(void *memory);

/* The GPU that a caller's array is on, once the caller's stream has finished. */
elstar_status cuda_await_array(const void *array, void *stream, int *ordinal);

/* The stream of the calling CUDA worker. */
void *cuda_worker_stream(void);
elstar_status cuda_launch(const struct cuda_launch *launch, int64_t items, int count,
                          void *arguments, void *stream);

/* Marks the present end of a stream. Waiting frees the mark, and returns when the stream has come
 * so far, or has failed. */
void *cuda_mark(void *stream);
void cuda_wait_for_mark(void *mark, void *stream);

/* A point in a stream. Resolving waits for it, frees it, and gives its time on clock_seconds(). */
struct cuda_stamp {
    void *context, *event;
};

struct cuda_stamp cuda_stamp(void *stream);
double cuda_stamp_resolve(struct cuda_stamp stamp);
void cuda_stamps_done(void);

/* Adds the copies to and from GPUs that are counted and recorded. */
void cuda_add_copy_methods(struct starpu_data_copy_methods *methods);

#endif
