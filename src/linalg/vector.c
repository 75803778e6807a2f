/* Vectors: their life, and their converted copies in other layouts. */
#include "linalg/vector.h"

#include <inttypes.h>

/* A converted copy that has never been written, and one that is being written and so matches no
 * version. */
enum { CONVERTED_UNSET = -1, CONVERTED_AHEAD = -2 };

static void drop_buffers(elstar_vector *vector)
{
    element_array_unregister(&vector->element_array);
    buffers_free(TAKE(vector->buffers), vector->layout->batch_count);
    loan_end(&vector->loan);
    object_release(TAKE(vector->exchange_buffers));
    object_release(TAKE(vector->converted));
}

static void vector_clear(void *self)
{
    elstar_vector *vector = self;
    drop_buffers(vector);
    history_clear(&vector->history);
    object_release(vector->origin);
    object_release(vector->layout);
}

static elstar_status vector_without_buffers(elstar_layout *layout, elstar_vector **vector)
{
    TRY(OBJECT_CREATE(*vector, vector_clear));
    (*vector)->layout = object_retain(layout);
    return ALLOCATE((*vector)->buffers, layout->batch_count);
}

elstar_status vector_new(elstar_layout *layout, elstar_vector **vector)
{
    SCOPED_OBJECT elstar_vector *self = NULL;
    TRY(vector_without_buffers(layout, &self));
    for (int b = 0; b < layout->batch_count; b++)
        if (layout->batches[b].length > 0)
            TRY(buffer_create(&self->buffers[b], layout->batches[b].length,
                              scalar_bytes(layout->precision)));
    if (layout->kind == LAYOUT_STRIDED) {
        self->element_array = (struct element_array){.elements = layout->partition,
                                                     .buffers = self->buffers,
                                                     .precision = layout->precision,
                                                     .item_bytes = scalar_bytes(layout->precision)};
        element_array_register(&self->element_array);
    }
    *vector = TAKE(self);
    return ELSTAR_OK;
}

elstar_status vector_borrow(elstar_layout *origin, elstar_layout *layout, int node, void *array,
                            elstar_vector **vector)
{
    const size_t bytes = scalar_bytes(layout->precision);
    SCOPED_OBJECT elstar_vector *self = NULL;
    TRY(vector_without_buffers(layout, &self));
    TRY(loan_begin(&self->loan, array, (size_t)layout->length * bytes));
    self->origin = origin->sharing ? object_retain(origin) : NULL;
    for (int b = 0; b < layout->batch_count; b++)
        if (layout->batches[b].length > 0)
            TRY(buffer_borrow(&self->buffers[b], node,
                              (char *)array + (size_t)layout->batches[b].first * bytes,
                              layout->batches[b].length, bytes));
    *vector = TAKE(self);
    return ELSTAR_OK;
}

/* One piece for each core, so that all of them convert it. */
static elstar_status layout_for_host_arrays(elstar_layout *layout)
{
    enum { SHORTEST_PIECE = 1 << 15, LONGEST_PIECE = 1 << 28 };
    elstar_runtime *runtime = layout->runtime;
    const device_set cpus = runtime->machine.usable & runtime->machine.cpus;
    const int64_t workers = machine_count_workers(&runtime->machine, cpus);
    const int64_t count =
        MAX(MIN(workers, layout->length / SHORTEST_PIECE), layout->length / LONGEST_PIECE + 1);
    return layout_create_pieces(runtime, layout->length, layout->precision, (int)count,
                                cpus ? cpus : device_bit(runtime_lead_device(runtime)),
                                &layout->for_host_arrays);
}

elstar_status elstar_vector_borrow(elstar_layout *layout, void *array, elstar_vector **vector)
{
    enum { MAIN_MEMORY = 0 };
    REQUIRE_GIVEN(layout);
    REQUIRE_GIVEN(vector);
    REQUIRE(array || layout->length == 0, "%s: array is NULL", __func__);
    SUBMISSION(submission, layout->runtime);
    if (layout->in_callers_order || layout->kind == LAYOUT_PLAIN)
        return vector_borrow(layout, layout, MAIN_MEMORY, array, vector);
    if (!layout->for_host_arrays)
        TRY(layout_for_host_arrays(layout));
    return vector_borrow(layout, layout->for_host_arrays, MAIN_MEMORY, array, vector);
}

elstar_status vector_check_usable(const elstar_vector *vector)
{
    REQUIRE(vector->buffers, "vector: its array was given back, so it has no values any more");
    return ELSTAR_OK;
}

elstar_status elstar_vector_give_back(elstar_vector *vector)
{
    REQUIRE_GIVEN(vector);
    SCOPED_OBJECT elstar_vector *self = vector;
    TRY(vector_check_usable(self));
    for (int b = 0; b < self->layout->batch_count; b++)
        REQUIRE(self->buffers[b].borrowed || !self->buffers[b].handle,
                "vector: it had borrowed no array to give back, and is now destroyed");
    drop_buffers(self);
    return history_check(&self->history);
}

void elstar_vector_destroy(elstar_vector *vector)
{
    object_release(vector);
}

elstar_status elstar_vector_layout(const elstar_vector *vector, elstar_layout **layout)
{
    REQUIRE_GIVEN(vector);
    REQUIRE_GIVEN(layout);
    *layout = vector_counted_layout(vector);
    return ELSTAR_OK;
}

elstar_status elstar_vector_wait(elstar_vector *vector)
{
    REQUIRE_GIVEN(vector);
    TRY(vector_check_usable(vector));
    for (int b = 0; b < vector->layout->batch_count; b++)
        if (vector->buffers[b].handle)
            buffer_wait(&vector->buffers[b]);
    return history_check(&vector->history);
}

elstar_status vector_written(struct submission *submission, elstar_vector *vector)
{
    static _Atomic int64_t writes;
    vector->version = ++writes;
    history_clear(&vector->history);
    return history_merge(&vector->history, &submission->history);
}

static elstar_status find_native(const struct submission *submission, elstar_vector *vector,
                                 elstar_layout *layout, elstar_vector **native)
{
    TRY(vector_check_usable(vector));
    REQUIRE(vector->layout->runtime == submission->runtime,
            "vector: it belongs to another runtime than what it is used with");
    REQUIRE(vector->layout->length == layout->length,
            "vector: its length is %" PRId64 ", but a length of %" PRId64 " is needed",
            vector->layout->length, layout->length);
    *native = vector;
    if (layout_matches(vector->layout, layout))
        return ELSTAR_OK;
    if (!vector->converted || !layout_matches(vector->converted->layout, layout)) {
        object_release(TAKE(vector->converted));
        TRY(vector_new(layout, &vector->converted));
        vector->converted_version = CONVERTED_UNSET;
    }
    *native = vector->converted;
    return ELSTAR_OK;
}

elstar_status vector_for_reading(struct submission *submission, elstar_vector *vector,
                                 elstar_layout *layout, elstar_vector **native)
{
    elstar_vector *found = NULL;
    TRY(find_native(submission, vector, layout, &found));
    TRY(history_merge(&submission->history, &vector->history));
    if (found != vector && vector->converted_version != vector->version) {
        TRY(conversion_submit(submission, vector, found));
        vector->converted_version = vector->version;
    }
    *native = object_retain(found);
    return ELSTAR_OK;
}

void batch_add_zeros(struct commands *commands, const elstar_vector *y, int batch, int64_t first)
{
    vector_add_update(commands,
                      (struct vector_update){.operation = VECTOR_FILL,
                                             .y = {&y->buffers[batch], first},
                                             .count = y->layout->batches[batch].length - first,
                                             .precision = y->layout->precision});
}

static elstar_status submit_zeros(struct submission *submission, const elstar_vector *y)
{
    for (int b = 0; b < y->layout->batch_count; b++) {
        struct commands commands =
            commands_begin(submission, layout_site(y->layout, b),
                           (struct label){FAMILY_VECTOR, "fill", b, URGENCY_NORMAL});
        batch_add_zeros(&commands, y, b, 0);
        TRY(commands_submit(&commands));
    }
    return ELSTAR_OK;
}

elstar_status vector_for_writing(struct submission *submission, elstar_vector *vector,
                                 elstar_layout *layout, bool update, elstar_vector **native)
{
    elstar_vector *found = NULL;
    TRY(find_native(submission, vector, layout, &found));
    TRY(loan_write(&vector->loan));
    if (update) {
        TRY(vector_for_reading(submission, vector, layout, native));
    } else {
        /* All of a converted copy is read back, so no batch of it may stay unwritten. */
        if (found != vector && vector->converted_version == CONVERTED_UNSET)
            TRY(submit_zeros(submission, found));
        *native = object_retain(found);
    }
    if (found != vector)
        vector->converted_version = CONVERTED_AHEAD;
    return ELSTAR_OK;
}

elstar_status vector_finish_writing(struct submission *submission, elstar_vector *vector,
                                    elstar_vector *native)
{
    TRY(vector_written(submission, vector));
    if (native == vector)
        return ELSTAR_OK;
    TRY(conversion_submit(submission, native, vector));
    if (native == vector->converted)
        vector->converted_version = vector->version;
    return ELSTAR_OK;
}

elstar_status vector_take(elstar_vector *vector, elstar_layout *layout, enum access access,
                          elstar_vector **native)
{
    SUBMISSION(submission, layout->runtime);
    TRY(access == ACCESS_READ
            ? vector_for_reading(&submission, vector, layout, native)
            : vector_for_writing(&submission, vector, layout, access == ACCESS_UPDATE, native));
    return *native == vector ? ELSTAR_OK : vector_written(&submission, *native);
}

elstar_status vector_put_back(elstar_vector *vector, elstar_vector *native)
{
    SUBMISSION(submission, native->layout->runtime);
    TRY(history_merge(&submission.history, &native->history));
    return vector_finish_writing(&submission, vector, native);
}
