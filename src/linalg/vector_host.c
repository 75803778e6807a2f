/* A vector's first values, and its way to and from the host. */
#include <inttypes.h>

#include "batch/segments.h"
#include "linalg/node_exchange.h"

elstar_status elstar_vector_create(elstar_layout *layout, elstar_vector **vector)
{
    REQUIRE_GIVEN(layout);
    REQUIRE_GIVEN(vector);
    SCOPED_OBJECT elstar_vector *self = NULL;
    TRY(vector_new(layout, &self));
    TRY(elstar_vector_fill(self, 0));
    *vector = TAKE(self);
    return ELSTAR_OK;
}

static elstar_status check_array(const elstar_vector *vector, int64_t length, const double *values)
{
    TRY(vector_check_usable(vector));
    REQUIRE(length == vector->layout->length,
            "vector: its length is %" PRId64 ", but the array's is %" PRId64,
            vector->layout->length, length);
    REQUIRE(values || length == 0, "vector: the array of values is NULL");
    return ELSTAR_OK;
}

/* A vector's open batches, and the caller's array. */
struct host_copy {
    const elstar_vector *vector;
    void **contents; /* [batch] */
    const double *from;
    double *to;
};

static void host_copy_clear(struct host_copy *copy)
{
    const elstar_layout *layout = copy->vector->layout;
    for (int b = 0; copy->contents && b < layout->batch_count; b++)
        if (copy->contents[b])
            buffer_close(&copy->vector->buffers[b], layout_host_node(layout, b));
    free((void *)copy->contents);
}

static elstar_status copy_part(void *data, struct segment part, const int64_t *entries)
{
    const struct host_copy *copy = data;
    const bool single = copy->vector->layout->precision == ELSTAR_SINGLE;
    void *contents = copy->contents[part.batch];
    if (copy->to)
        for (int64_t i = part.begin; i < part.end; i++)
            copy->to[*entries++] = elstar_load(contents, i, single);
    else
        for (int64_t i = part.begin; i < part.end; i++)
            elstar_store(contents, i, copy->from[*entries++], single);
    return ELSTAR_OK;
}

/* Writes the vector `from` an array, or else reads it `to` one. */
static elstar_status copy_on_host(const elstar_vector *vector, const double *from, double *to)
{
    const elstar_layout *layout = vector->layout;
    __attribute__((cleanup(host_copy_clear))) struct host_copy copy = {vector, NULL, from, to};
    SCOPED_SEGMENTS struct segments segments = {0};
    TRY(segments_of_scalars(layout, to != NULL, &segments));
    TRY(ALLOCATE(copy.contents, layout->batch_count));
    for (int64_t s = 0; s < segments.count; s++) {
        const int b = segments.items[s].batch;
        if (!copy.contents[b])
            TRY(buffer_open(&vector->buffers[b], to ? ACCESS_READ : ACCESS_WRITE,
                            layout_host_node(layout, b), &copy.contents[b]));
    }
    return segments_run_entries(&segments, layout, copy_part, &copy);
}

elstar_status elstar_vector_write(elstar_vector *vector, int64_t length, const double *values)
{
    REQUIRE_GIVEN(vector);
    TRY(check_array(vector, length, values));
    TRY(loan_write(&vector->loan));
    const elstar_layout *layout = vector->layout;
    TRY(copy_on_host(vector, values, NULL));
    SCOPED_OBJECT elstar_vector *native = NULL;
    SUBMISSION(submission, layout->runtime);
    TRY(vector_written(&submission, vector));
    TRY(vector_for_writing(&submission, vector, vector_counted_layout(vector), true, &native));
    TRY(node_exchange_from_owners(&submission, native));
    return vector_finish_writing(&submission, vector, native);
}

elstar_status elstar_vector_read(elstar_vector *vector, int64_t length, double *values)
{
    REQUIRE_GIVEN(vector);
    TRY(check_array(vector, length, values));
    TRY(elstar_vector_wait(vector));
    return copy_on_host(vector, NULL, values);
}
