/* A vector's first values, and its way to and from the host. */
#include <inttypes.h>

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

elstar_status elstar_vector_write(elstar_vector *vector, int64_t length, const double *values)
{
    REQUIRE_GIVEN(vector);
    TRY(check_array(vector, length, values));
    TRY(loan_write(&vector->loan));
    const elstar_layout *layout = vector->layout;
    for (int b = 0; b < layout->batch_count; b++) {
        void *contents = NULL;
        if (layout->batches[b].length == 0)
            continue;
        TRY(buffer_open(&vector->buffers[b], ACCESS_WRITE, layout_host_node(layout, b), &contents));
        for (int64_t i = 0; i < layout->batches[b].length; i++)
            elstar_store(contents, i, values[layout_entry(layout, b, i)],
                         layout->precision == ELSTAR_SINGLE);
        buffer_close(&vector->buffers[b], layout_host_node(layout, b));
    }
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
    const elstar_layout *layout = vector->layout;
    for (int b = 0; b < layout->batch_count; b++) {
        void *contents = NULL;
        if (layout_distinct(layout, b) == 0)
            continue;
        TRY(buffer_open(&vector->buffers[b], ACCESS_READ, layout_host_node(layout, b), &contents));
        for (int64_t i = 0; i < layout_distinct(layout, b); i++)
            values[layout_entry(layout, b, i)] =
                elstar_load(contents, i, layout->precision == ELSTAR_SINGLE);
        buffer_close(&vector->buffers[b], layout_host_node(layout, b));
    }
    return ELSTAR_OK;
}
