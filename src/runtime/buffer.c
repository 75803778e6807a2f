/* Arrays that StarPU keeps and moves. They are StarPU's vectors, so that a host's tasks can read
 * them, with copies that are counted and recorded. */
#include "runtime/buffer.h"

#include <inttypes.h>
#include <pthread.h>
#include <starpu.h>
#include <stdatomic.h>
#include <string.h>

#include "base/memory.h"
#include "runtime/backing.h"
#include "runtime/cuda.h"
#include "runtime/engine.h"
#include "runtime/record.h"
#include "runtime/runtime.h"

static struct starpu_data_interface_ops operations;
static struct starpu_data_copy_methods copy_methods;
static atomic_int_fast64_t bytes_moved, latest_serial;

void buffer_count_transfer(size_t bytes)
{
    atomic_fetch_add(&bytes_moved, (int64_t)bytes);
}

int64_t buffer_bytes_moved(void)
{
    return atomic_load(&bytes_moved);
}

void *buffer_address(void *interface)
{
    return (void *)STARPU_VECTOR_GET_PTR(interface); // NOLINT(performance-no-int-to-ptr)
}

static int copy(void *from, unsigned from_node, void *to, unsigned to_node, void *channel)
{
    const size_t bytes = STARPU_VECTOR_GET_NX(from) * STARPU_VECTOR_GET_ELEMSIZE(from);
    const struct moment start = record_moment(NULL);
    if (buffer_address(from) == buffer_address(to)) /* one reservation behind two host nodes */
        return 0;
    const int result =
        starpu_interface_vector_ops.copy_methods->any_to_any(from, from_node, to, to_node, channel);
    buffer_count_transfer(bytes);
    record_transfer((int)from_node, (int)to_node, (int64_t)bytes, start, NULL);
    return result;
}

#if STARPU_MAJOR_VERSION > 1 || STARPU_MINOR_VERSION >= 4
/* Takes in a message that came before its receive was posted. StarPU's own would use memcpy(), also
 * where a CUDA-aware MPI makes it receive on a GPU. */
static int copy_in(starpu_data_handle_t handle, unsigned node, void *bytes, size_t count)
{
    const void *vector = starpu_data_get_interface_on_node(handle, node);
    return starpu_interface_copy((uintptr_t)bytes, 0, STARPU_MAIN_RAM,
                                 STARPU_VECTOR_GET_DEV_HANDLE(vector), 0, node, count, NULL);
}
#endif

static void make_operations(void)
{
    copy_methods.any_to_any = copy;
    cuda_add_copy_methods(&copy_methods);
    operations = starpu_interface_vector_ops;
    operations.copy_methods = &copy_methods;
#if STARPU_MAJOR_VERSION > 1 || STARPU_MINOR_VERSION >= 4
    operations.peek_data = copy_in;
#endif
}

static elstar_status register_buffer(struct buffer *buffer, int node, void *array, int64_t count,
                                     size_t item_bytes)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_operations);
    if (count > UINT32_MAX)
        return FAIL(ELSTAR_ERROR_MEMORY,
                    "a batch needs an array of %" PRId64 " values, and StarPU's limit is 2^32; "
                    "ask for more batches",
                    count);
    void *handle = NULL;
    TRY(backing_register(&operations, node, array, (uint32_t)(array ? count : MAX(count, 1)),
                         item_bytes, &handle));
    *buffer = (struct buffer){.handle = handle,
                              .bytes = count * (int64_t)item_bytes,
                              .serial = atomic_fetch_add(&latest_serial, 1),
                              .borrowed = array != NULL,
                              .lent_on = (int16_t)node};
    return ELSTAR_OK;
}

elstar_status buffer_create(struct buffer *buffer, int64_t count, size_t item_bytes)
{
    return register_buffer(buffer, -1, NULL, count, item_bytes);
}

elstar_status buffer_borrow(struct buffer *buffer, int node, void *array, int64_t count,
                            size_t item_bytes)
{
    return register_buffer(buffer, node, array, count, item_bytes);
}

elstar_status buffer_upload(struct buffer *buffer, int host_node, const void *items, int64_t count,
                            size_t item_bytes)
{
    void *contents = NULL;
    TRY(buffer_create(buffer, count, item_bytes));
    TRY(buffer_open(buffer, ACCESS_WRITE, host_node, &contents));
    if (count > 0)
        memcpy(contents, items, (size_t)buffer->bytes);
    buffer_close(buffer, host_node);
    return ELSTAR_OK;
}

void buffer_free(struct buffer *buffer)
{
    if (!buffer->handle)
        return;
    VISIT_ENGINE;
    backing_retire(buffer->handle, buffer->borrowed);
    if (buffer->borrowed)
        starpu_data_unregister(buffer->handle);
    else
        starpu_data_unregister_submit(buffer->handle);
    *buffer = (struct buffer){0};
}

void buffers_free(struct buffer *buffers, int64_t count)
{
    for (int64_t i = 0; buffers && i < count; i++)
        buffer_free(&buffers[i]);
    free(buffers);
}

elstar_status buffer_download(const struct buffer *buffer, int host_node, void *items)
{
    void *contents = NULL;
    TRY(buffer_open(buffer, ACCESS_READ, host_node, &contents));
    memcpy(items, contents, (size_t)buffer->bytes);
    buffer_close(buffer, host_node);
    return ELSTAR_OK;
}

int access_to_starpu(enum access access)
{
    return access == ACCESS_READ ? STARPU_R : access == ACCESS_WRITE ? STARPU_W : STARPU_RW;
}

elstar_status buffer_open(const struct buffer *buffer, enum access access, int host_node,
                          void **contents)
{
    const starpu_ssize_t capacity = starpu_memory_get_total((unsigned)host_node);
    if (capacity > 0 && buffer->bytes > capacity) /* StarPU would wait for ever */
        return FAIL(ELSTAR_ERROR_MEMORY, "an array of %" PRId64 " MiB does not fit in host memory",
                    buffer->bytes >> 20);
    VISIT_ENGINE;
    const int result = starpu_data_acquire_on_node(
        buffer->handle, host_node, (enum starpu_data_access_mode)access_to_starpu(access));
    if (result != 0)
        return FAIL(ELSTAR_ERROR_RUNTIME, "StarPU could not hand over an array: %s",
                    strerror(-result));
    *contents =
        buffer_address(starpu_data_get_interface_on_node(buffer->handle, (unsigned)host_node));
    return ELSTAR_OK;
}

void buffer_close(const struct buffer *buffer, int host_node)
{
    VISIT_ENGINE;
    starpu_data_release_on_node(buffer->handle, host_node);
}

void buffer_wait(const struct buffer *buffer)
{
    VISIT_ENGINE;
    if (starpu_data_acquire_on_node(buffer->handle, STARPU_ACQUIRE_NO_NODE, STARPU_R) == 0)
        starpu_data_release_on_node(buffer->handle, STARPU_ACQUIRE_NO_NODE);
}

struct delivery {
    elstar_runtime *runtime;
    starpu_data_handle_t handle;
    int node;
};

static void delivered(void *argument)
{
    SCOPED struct delivery *delivery = argument;
    starpu_data_release_on_node(delivery->handle, delivery->node);
    runtime_land(delivery->runtime);
}

elstar_status buffer_send(elstar_runtime *runtime, const struct buffer *buffer, int node)
{
    struct delivery *delivery = NULL;
    TRY(ALLOCATE(delivery, 1));
    *delivery = (struct delivery){runtime, buffer->handle, node};
    runtime_take_off(runtime);
    const int result =
        starpu_data_acquire_on_node_cb(buffer->handle, node, STARPU_R, delivered, delivery);
    if (result == 0)
        return ELSTAR_OK;
    free(delivery);
    runtime_land(runtime);
    return FAIL(ELSTAR_ERROR_RUNTIME, "StarPU could not send an array: %s", strerror(-result));
}
