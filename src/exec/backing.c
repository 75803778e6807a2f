/* The host memory behind buffers. */
#include "exec/backing.h"

#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <starpu.h>

#include "base/clock.h"
#include "base/limit.h"
#include "base/object.h"
#include "machine/cuda.h"
#include "machine/engine.h"
#include "machine/idle.h"
#include "machine/pinned.h"
#include "trace/record.h"

void *buffer_address(void *interface)
{
    return (void *)STARPU_VECTOR_GET_PTR(interface); // NOLINT(performance-no-int-to-ptr)
}

/* ---- What StarPU's own count of memory allows ---- */

/* Of the buffers that have not been freed, without the borrowed ones. */
static atomic_int_fast64_t live_bytes;

static bool is_host(unsigned node)
{
    return starpu_node_get_kind(node) == STARPU_CPU_RAM;
}

static elstar_status admit(int64_t bytes)
{
    int64_t capacity = 0;
    for (unsigned node = 0; node < starpu_memory_nodes_get_count(); node++) {
        const int64_t total = engine_memory_bytes((int)node);
        capacity = total <= 0 || capacity == INT64_MAX ? INT64_MAX : capacity + total;
    }
    const int64_t needed = atomic_fetch_add(&live_bytes, bytes) + bytes;
    if (needed <= capacity)
        return ELSTAR_OK;
    atomic_fetch_sub(&live_bytes, bytes);
    return FAIL(ELSTAR_ERROR_MEMORY,
                "out of memory: with one of %" PRId64 " MiB the arrays need %" PRId64
                " MiB, and the host and its GPUs have %" PRId64 " MiB",
                bytes >> 20, divide_up(needed, 1 << 20), capacity >> 20);
}

/* ---- Memory that is taken when a task needs it ---- */

/* Set once a GPU's array has been put in host memory. */
static atomic_bool has_spilled;

/* Each node's unbroken run of refused allocations. */
static struct {
    _Atomic double first, latest;
    atomic_int_fast64_t bytes_moved;
} refusals[STARPU_MAXNODES];

/* Whether StarPU has been refused on a node for so long, and has moved nothing to make room. */
static bool is_stuck(unsigned node, double patience_seconds)
{
    const double now = clock_seconds();
    const int64_t bytes_moved = record_bytes_moved();
    const bool was_idle = now - atomic_exchange(&refusals[node].latest, now) > patience_seconds;
    if (atomic_exchange(&refusals[node].bytes_moved, bytes_moved) != bytes_moved || was_idle)
        refusals[node].first = now;
    return now - refusals[node].first > patience_seconds;
}

static starpu_ssize_t place(struct starpu_vector_interface *vector, uintptr_t memory)
{
    vector->ptr = vector->dev_handle = memory;
    vector->offset = 0;
    return memory ? (starpu_ssize_t)vector->allocsize : -ENOMEM;
}

/* Kernels then reach the array across the bus, which is slow but ends. */
static uintptr_t spill(unsigned node, size_t bytes)
{
    const int ordinal = starpu_memory_node_get_devid(node);
    void *memory = NULL;
    if (cuda_allocate_mapped(ordinal, bytes, &memory) != ELSTAR_OK)
        return 0;
    if (!atomic_exchange(&has_spilled, true))
        warn_user("something else has taken the memory of GPU %d, so it will work slowly, on "
                  "arrays in host memory; set STARPU_LIMIT_CUDA_MEM to what is left",
                  ordinal);
    return (uintptr_t)memory;
}

/* 0 where it is left to StarPU: small arrays, which it takes from its chunks, and those that it
 * would bind to one of several NUMA nodes or would not pin. */
static uintptr_t allocate_pinned(unsigned node, size_t bytes)
{
    if (bytes < HUGE_PAGE_BYTES || !is_host(node) || starpu_cuda_worker_get_count() == 0 ||
        starpu_memory_nodes_get_numa_count() > 1 || getenv("STARPU_DISABLE_PINNING") ||
        starpu_memory_allocate(node, bytes, 0) != 0)
        return 0;
    void *memory = pinned_allocate(bytes);
    if (!memory)
        starpu_memory_deallocate(node, bytes);
    return (uintptr_t)memory;
}

/* Buffers that all nodes together can hold may still overfill one of the host's, which has nowhere
 * to evict to, and a GPU's memory may have been taken since the start. Once StarPU has had its
 * time, the array goes beyond StarPU's count, or else to the host. */
static starpu_ssize_t allocate(void *interface, unsigned node)
{
    const int beyond = STARPU_MALLOC_PINNED | STARPU_MALLOC_COUNT | STARPU_MEMORY_OVERFLOW;
    const bool on_gpu = starpu_node_get_kind(node) == STARPU_CUDA_RAM;
    struct starpu_vector_interface *vector = interface;
    const uintptr_t pinned = allocate_pinned(node, vector->allocsize);
    starpu_ssize_t bytes = pinned ? place(vector, pinned)
                                  : starpu_interface_vector_ops.allocate_data_on_node(vector, node);
    if (bytes >= 0) {
        refusals[node].latest = 0;
    } else if (is_stuck(node, on_gpu && !has_spilled ? 10 : 0.5)) {
        const uintptr_t memory = starpu_malloc_on_node_flags(node, vector->allocsize, beyond);
        bytes = place(vector, memory || !on_gpu ? memory : spill(node, vector->allocsize));
    }
    if (bytes > 0 && is_host(node) && !pinned)
        memory_prefer_huge_pages(buffer_address(vector), (size_t)bytes);
    return bytes;
}

static void release(void *interface, unsigned node)
{
    const size_t bytes = ((const struct starpu_vector_interface *)interface)->allocsize;
    if (bytes >= HUGE_PAGE_BYTES && is_host(node) && pinned_free(buffer_address(interface))) {
        starpu_memory_deallocate(node, bytes);
        place(interface, 0);
    } else if (has_spilled && starpu_node_get_kind(node) == STARPU_CUDA_RAM &&
               cuda_is_mapped(buffer_address(interface))) {
        cuda_free_mapped(buffer_address(interface));
        place(interface, 0);
    } else {
        starpu_interface_vector_ops.free_data_on_node(interface, node);
    }
}

/* ---- Memory that is taken in advance ---- */

/* It serves all the host's memory nodes. Its pages are not touched until they are used. */
struct reservation {
    void *memory;
    int64_t bytes; /* 0 if the memory is the caller's */
    atomic_bool used;
    bool taken, pinned, retired;
};

/* Reservations whose buffers are freed, and which wait for their last tasks. */
static struct {
    pthread_mutex_t lock;
    pthread_cond_t fell;
    int64_t bytes;
} retired = {.lock = PTHREAD_MUTEX_INITIALIZER, .fell = PTHREAD_COND_INITIALIZER};

enum { CACHE_LINE = 64, PAGE = 4096, LEAST_PINNED_BYTES = 16 * PAGE };

/* To StarPU and to a host's tasks, it is a vector. */
struct reserved_vector {
    struct starpu_vector_interface vector;
    struct reservation *reservation;
};

static struct reserved_vector *vector_of(starpu_data_handle_t handle, unsigned node)
{
    return starpu_data_get_interface_on_node(handle, node);
}

static struct reservation *reservation_of(const struct reserved_vector *vector)
{
    return vector->reservation;
}

/* A caller that submits far ahead of the workers would hold the memory of all its temporary
 * buffers at once. The wait is bounded, as their tasks could depend on the caller. */
static void wait_for_retired(int64_t bytes)
{
    const time_t patience_seconds = 30;
    pthread_mutex_lock(&retired.lock);
    for (int error = 0; !error && retired.bytes > 0 && !limit_has_room(bytes + retired.bytes);) {
        const struct timespec deadline = {.tv_sec = time(NULL) + patience_seconds};
        error = pthread_cond_timedwait(&retired.fell, &retired.lock, &deadline);
    }
    pthread_mutex_unlock(&retired.lock);
}

static void count_retired(int64_t bytes)
{
    pthread_mutex_lock(&retired.lock);
    retired.bytes += bytes;
    pthread_cond_broadcast(&retired.fell);
    pthread_mutex_unlock(&retired.lock);
}

static elstar_status reserve(struct reserved_vector *reserved, void *host_array)
{
    const struct starpu_vector_interface *vector = &reserved->vector;
    SCOPED struct reservation *reservation = NULL;
    const int64_t alignment = vector->allocsize < LEAST_PINNED_BYTES ? CACHE_LINE : PAGE;
    const int64_t bytes =
        host_array ? 0 : divide_up(MAX((int64_t)vector->allocsize, 1), alignment) * alignment;
    wait_for_retired(bytes);
    TRY(limit_require_room(bytes, "an array"));
    TRY(ALLOCATE(reservation, 1));
    reservation->bytes = bytes;
    reservation->memory = host_array ? host_array : aligned_alloc((size_t)alignment, (size_t)bytes);
    if (!reservation->memory)
        return FAIL(ELSTAR_ERROR_MEMORY, "out of host memory for an array of %" PRId64 " MiB",
                    bytes >> 20);
    memory_prefer_huge_pages(reservation->memory, (size_t)bytes);
    reserved->reservation = TAKE(reservation);
    return ELSTAR_OK;
}

/* StarPU 1.3 and 1.4 differ in the sign of a node's number. */
#if STARPU_MAJOR_VERSION == 1 && STARPU_MINOR_VERSION < 4
typedef unsigned home_node;
#else
typedef int home_node;
#endif

/* A handle that a host makes in the likeness of one of these must not share its memory. */
static void register_reserved(starpu_data_handle_t handle, home_node home, void *interface)
{
    struct reservation *reservation = reservation_of(interface);
    starpu_interface_vector_ops.register_data_handle(handle, home, interface);
    if (!reservation || reservation->taken)
        return;
    reservation->taken = true;
    for (unsigned node = 0; node < STARPU_MAXNODES; node++)
        vector_of(handle, node)->reservation = reservation;
}

static starpu_ssize_t allocate_reserved(void *interface, unsigned node)
{
    struct reservation *reservation = reservation_of(interface);
    if (!reservation || !is_host(node))
        return allocate(interface, node);
    if (!atomic_exchange(&reservation->used, true) && reservation->bytes >= LEAST_PINNED_BYTES &&
        starpu_cuda_worker_get_count() > 0)
        reservation->pinned = cuda_pin(reservation->memory, (size_t)reservation->bytes);
    return place(interface, (uintptr_t)reservation->memory);
}

static void free_reserved(void *interface, unsigned node)
{
    if (!reservation_of(interface) || !is_host(node))
        release(interface, node);
}

static void unregister_reserved(starpu_data_handle_t handle)
{
    SCOPED struct reservation *reservation = reservation_of(vector_of(handle, STARPU_MAIN_RAM));
    if (!reservation || reservation->bytes == 0)
        return;
    if (reservation->pinned)
        cuda_unpin(reservation->memory);
    free(reservation->memory);
    if (reservation->retired)
        count_retired(-reservation->bytes);
}

/* StarPU passes memory on between handles of equal footprints. */
static uint32_t footprint_reserved(starpu_data_handle_t handle)
{
    return ~starpu_interface_vector_ops.alloc_footprint(handle);
}

/* ---- Handles ---- */

static struct starpu_data_interface_ops on_demand, in_advance;

static void make_operations(const struct starpu_data_interface_ops *vectors)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    if (!on_demand.allocate_data_on_node) {
        on_demand = in_advance = *vectors;
        on_demand.allocate_data_on_node = allocate;
        on_demand.free_data_on_node = release;
        in_advance.register_data_handle = register_reserved;
        in_advance.allocate_data_on_node = allocate_reserved;
        in_advance.free_data_on_node = free_reserved;
        in_advance.unregister_data_handle = unregister_reserved;
        in_advance.alloc_footprint = footprint_reserved;
        in_advance.interface_size = sizeof(struct reserved_vector);
        in_advance.dontcache = 1;
    }
    pthread_mutex_unlock(&lock);
}

elstar_status backing_register(const struct starpu_data_interface_ops *vectors, int node,
                               void *array, uint32_t count, size_t item_bytes, void **handle)
{
    make_operations(vectors);
    const size_t bytes = count * item_bytes;
    struct reserved_vector made = {.vector = {.id = STARPU_VECTOR_INTERFACE_ID,
                                              .ptr = (uintptr_t)array,
                                              .dev_handle = (uintptr_t)array,
                                              .nx = count,
                                              .elemsize = item_bytes,
                                              .allocsize = array ? bytes : (bytes + 15) / 16 * 16}};
    const int64_t counted = array ? 0 : (int64_t)made.vector.allocsize;
    TRY(admit(counted));
    const elstar_status status =
        limit_is_set() ? reserve(&made, array && is_host((unsigned)node) ? array : NULL)
                       : ELSTAR_OK;
    if (status == ELSTAR_OK)
        starpu_data_register((starpu_data_handle_t *)handle, node, &made,
                             made.reservation ? &in_advance : &on_demand);
    else
        atomic_fetch_sub(&live_bytes, counted);
    return status;
}

void backing_retire(void *handle, bool borrowed)
{
    if (borrowed)
        return;
    atomic_fetch_sub(&live_bytes, (int64_t)starpu_data_get_alloc_size(handle));
    if (starpu_data_get_interface_ops(handle) != &in_advance)
        return;
    struct reservation *reservation = reservation_of(vector_of(handle, STARPU_MAIN_RAM));
    reservation->retired = true;
    count_retired(reservation->bytes);
}

/* That depends on StarPU's settings, so it is tried. */
bool backing_is_pinned(void *handle)
{
    if (starpu_cuda_worker_get_count() == 0 || starpu_data_get_interface_ops(handle) != &on_demand)
        return false;
    VISIT_ENGINE;
    struct starpu_vector_interface trial = {.allocsize = starpu_data_get_alloc_size(handle)};
    place(&trial, starpu_malloc_on_node(STARPU_MAIN_RAM, trial.allocsize));
    const bool pinned = trial.ptr && cuda_is_mapped(buffer_address(&trial));
    if (trial.ptr)
        starpu_free_on_node(STARPU_MAIN_RAM, trial.ptr, trial.allocsize);
    return pinned;
}
