/* Arrays that StarPU keeps and moves. They are StarPU's vectors, so that a host's tasks can read
 * them, with copies that are counted and recorded. */
#include "exec/buffer.h"

#include <inttypes.h>
#include <pthread.h>
#include <starpu.h>
#include <stdatomic.h>

#include "base/memory.h"
#include "exec/backing.h"
#include "exec/flight.h"
#include "machine/cuda.h"
#include "trace/record.h"

static struct starpu_data_interface_ops operations;
static struct starpu_data_copy_methods copy_methods;
static atomic_int_fast64_t latest_serial;

static int copy(void *from, unsigned from_node, void *to, unsigned to_node, void *channel)
{
    const size_t bytes = STARPU_VECTOR_GET_NX(from) * STARPU_VECTOR_GET_ELEMSIZE(from);
    const struct moment start = record_moment(NULL);
    if (buffer_address(from) == buffer_address(to)) /* one reservation behind two host nodes */
        return 0;
    const int result =
        starpu_interface_vector_ops.copy_methods->any_to_any(from, from_node, to, to_node, channel);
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
    SCOPED struct usage *usage = NULL;
    TRY(ALLOCATE(usage, 1));
    usage->writer = WRITER_HOST;
    TRY(backing_register(&operations, node, array, (uint32_t)(array ? count : MAX(count, 1)),
                         item_bytes, &handle));
    *buffer = (struct buffer){.handle = handle,
                              .usage = TAKE(usage),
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

elstar_status buffer_create_on_host(struct buffer *buffer, int64_t count, size_t item_bytes)
{
    TRY(buffer_create(buffer, count, item_bytes));
    buffer->stays_on_host = backing_is_pinned(buffer->handle);
    return ELSTAR_OK;
}

elstar_status buffer_borrow(struct buffer *buffer, int node, void *array, int64_t count,
                            size_t item_bytes)
{
    return register_buffer(buffer, node, array, count, item_bytes);
}

int access_to_starpu(enum access access)
{
    return access == ACCESS_READ ? STARPU_R : access == ACCESS_WRITE ? STARPU_W : STARPU_RW;
}

struct prefetch {
    struct flight *flight;
    starpu_data_handle_t handle;
    int node;
};

static void prefetched(void *argument)
{
    SCOPED struct prefetch *prefetch = argument;
    starpu_data_release_on_node(prefetch->handle, prefetch->node);
    flight_remove(prefetch->flight, REQUEST_BYTES);
}

void buffer_prefetch(struct flight *flight, const struct buffer *buffer, int node)
{
    struct prefetch *prefetch = malloc(sizeof *prefetch);
    if (!prefetch)
        return;
    *prefetch = (struct prefetch){flight, buffer->handle, node};
    flight_add(flight, REQUEST_BYTES);
    if (starpu_data_acquire_on_node_cb(buffer->handle, node, STARPU_R, prefetched, prefetch) == 0)
        return;
    free(prefetch);
    flight_remove(flight, REQUEST_BYTES);
}
