/* What the host does with a buffer, after the commands that use it. */
#include <inttypes.h>
#include <starpu.h>
#include <string.h>

#include "base/parallel.h"
#include "exec/backing.h"
#include "exec/queue.h"

elstar_status buffer_upload(struct buffer *buffer, int host_node, const void *items, int64_t count,
                            size_t item_bytes)
{
    void *contents = NULL;
    TRY(buffer_create(buffer, count, item_bytes));
    TRY(buffer_open(buffer, ACCESS_WRITE, host_node, &contents));
    parallel_copy(contents, items, buffer->bytes);
    buffer_close(buffer, host_node);
    return ELSTAR_OK;
}

void buffer_free(struct buffer *buffer)
{
    if (!buffer->handle)
        return;
    VISIT_ENGINE;
    queue_yield_buffer(buffer, BUFFER_TO_WRITE);
    free(buffer->usage);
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
    parallel_copy(items, contents, buffer->bytes);
    buffer_close(buffer, host_node);
    return ELSTAR_OK;
}

elstar_status buffer_open(const struct buffer *buffer, enum access access, int host_node,
                          void **contents)
{
    const starpu_ssize_t capacity = starpu_memory_get_total((unsigned)host_node);
    if (capacity > 0 && buffer->bytes > capacity) /* StarPU would wait for ever */
        return FAIL(ELSTAR_ERROR_MEMORY, "an array of %" PRId64 " MiB does not fit in host memory",
                    buffer->bytes >> 20);
    VISIT_ENGINE;
    queue_yield_buffer(buffer, access == ACCESS_READ ? BUFFER_TO_READ : BUFFER_TO_WRITE);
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
    queue_yield_buffer(buffer, BUFFER_TO_READ);
    if (starpu_data_acquire_on_node(buffer->handle, STARPU_ACQUIRE_NO_NODE, STARPU_R) == 0)
        starpu_data_release_on_node(buffer->handle, STARPU_ACQUIRE_NO_NODE);
}
