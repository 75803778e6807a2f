/* Stands in for the CUDA files in a build without CUDA. There are then no CUDA devices, so most of
 * these are never reached. */
#include "machine/cuda.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters,readability-non-const-parameter)

static elstar_status absent(void)
{
    return FAIL(ELSTAR_ERROR_RUNTIME, "this Elstar was built without CUDA; see elstar-info");
}

const char *cuda_version(void)
{
    return NULL;
}

int cuda_gpu_count(void)
{
    return 0;
}

bool cuda_is_open(int ordinal)
{
    return false;
}

void *cuda_current_context(void)
{
    return NULL;
}

void cuda_restore_context(void *context)
{
}

elstar_status cuda_set_fallback(int ordinal)
{
    return ELSTAR_OK;
}

void *cuda_ensure_context(void)
{
    return NULL;
}

elstar_status cuda_describe(int ordinal, struct cuda_card *card)
{
    return absent();
}

elstar_status cuda_compile(const char *source, int architecture, char **image, size_t *bytes)
{
    return absent();
}

elstar_status cuda_load(int ordinal, const char *image, void **module)
{
    return absent();
}

void cuda_unload(int ordinal, void *module)
{
}

elstar_status cuda_find(int ordinal, void *module, const char *name, struct cuda_launch *launch)
{
    return absent();
}

elstar_status cuda_allocate(int ordinal, size_t bytes, void **memory)
{
    return absent();
}

void cuda_free(int ordinal, void *memory)
{
}

elstar_status cuda_free_bytes(int ordinal, int64_t *bytes)
{
    return absent();
}

elstar_status cuda_measure_bandwidth(int ordinal, double *bytes_per_second)
{
    return absent();
}

elstar_status cuda_allocate_mapped(int ordinal, size_t bytes, void **memory)
{
    return absent();
}

void cuda_free_mapped(void *memory)
{
}

bool cuda_is_mapped(const void *memory)
{
    return false;
}

bool cuda_pin(void *memory, size_t bytes)
{
    return false;
}

void cuda_unpin(void *memory)
{
}

elstar_status cuda_await_array(const void *array, void *stream, int *ordinal)
{
    return absent();
}

void *cuda_worker_stream(void)
{
    return NULL;
}

elstar_status cuda_launch(const struct cuda_launch *launch, int64_t items, int count,
                          void *arguments, void *stream)
{
    return absent();
}

void *cuda_mark(void *stream)
{
    return NULL;
}

void cuda_wait_for_mark(void *mark, void *stream)
{
}

struct cuda_stamp cuda_stamp(void *stream)
{
    return (struct cuda_stamp){0};
}

double cuda_stamp_resolve(struct cuda_stamp stamp)
{
    return 0;
}

void cuda_stamps_done(void)
{
}

void cuda_add_copy_methods(struct starpu_data_copy_methods *methods)
{
}

// NOLINTEND(misc-unused-parameters,readability-non-const-parameter)
