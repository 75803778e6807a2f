/* The caller's own mirrors. Their indices are in the caller's numbering. */
#include <inttypes.h>

#include "codelets/mirror/mirror.h"
#include "linalg/vector.h"

struct elstar_mirror {
    object base;
    elstar_runtime *runtime;
    int64_t count, blocks_needed;
    int block_size;
    struct buffer indices;
    struct scatter_table inverse;
    elstar_layout *plain[2]; /* for the latest vector and buffer that were in another order */
};

static void mirror_clear(void *self)
{
    elstar_mirror *mirror = self;
    buffer_free(&mirror->indices);
    scatter_table_free(&mirror->inverse);
    object_release(mirror->plain[0]);
    object_release(mirror->plain[1]);
    object_release(mirror->runtime);
}

elstar_status elstar_mirror_create(elstar_runtime *runtime, const elstar_mirror_options *options,
                                   elstar_mirror **mirror)
{
    REQUIRE_GIVEN(runtime);
    REQUIRE_GIVEN(options);
    REQUIRE_GIVEN(mirror);
    elstar_mirror_options given;
    TRY(OPTIONS_READ(given, options));
    const int block_size = given.block_size ? given.block_size : 1;
    REQUIRE(block_size > 0 && given.count >= 0 && given.count <= INT32_MAX / block_size,
            "mirror: a count of %" PRId64 " with a block size of %d is out of range", given.count,
            block_size);
    REQUIRE(given.count == 0 || !given.indices32 != !given.indices64,
            "mirror: give either indices32 or indices64");
    SCOPED_OBJECT elstar_mirror *self = NULL;
    SCOPED uint32_t *indices = NULL;
    TRY(OBJECT_CREATE(self, mirror_clear));
    self->runtime = object_retain(runtime);
    self->count = given.count;
    self->block_size = block_size;
    TRY(ALLOCATE(indices, given.count));
    for (int64_t i = 0; i < given.count; i++) {
        const int64_t index = given.indices32 ? given.indices32[i] : given.indices64[i];
        REQUIRE(index >= 0 && index < INT32_MAX / block_size,
                "mirror: index %" PRId64 " is %" PRId64 ", which is out of range", i, index);
        indices[i] = (uint32_t)index;
        self->blocks_needed = MAX(self->blocks_needed, index + 1);
    }
    if (given.count > 0) {
        const int node = runtime_device(runtime, runtime_lead_device(runtime))->host_node;
        TRY(buffer_upload(&self->indices, node, indices, given.count, sizeof *indices));
        TRY(scatter_table_invert(&self->inverse, node, indices, given.count, self->blocks_needed));
    }
    *mirror = TAKE(self);
    return ELSTAR_OK;
}

void elstar_mirror_destroy(elstar_mirror *mirror)
{
    object_release(mirror);
}

/* The vector in the caller's order: itself, or its converted copy in the layout `*plain`. */
static elstar_status take_in_order(struct submission *submission, elstar_vector *vector,
                                   bool is_written, elstar_layout **plain, elstar_vector **native)
{
    elstar_layout *layout = vector->layout;
    if (!layout->in_callers_order) {
        if (!*plain || (*plain)->length != layout->length ||
            (*plain)->precision != layout->precision) {
            object_release(TAKE(*plain));
            TRY(elstar_layout_create_plain(submission->runtime, layout->length, layout->precision,
                                           plain));
        }
        layout = *plain;
    }
    return is_written ? vector_for_writing(submission, vector, layout, true, native)
                      : vector_for_reading(submission, vector, layout, native);
}

static elstar_status check_sizes(const elstar_mirror *mirror, const elstar_layout *vector,
                                 const elstar_layout *buffer, int64_t offset)
{
    REQUIRE(vector->precision == buffer->precision,
            "mirror: the vector and the buffer differ in precision");
    REQUIRE(mirror->blocks_needed * mirror->block_size <= vector->length,
            "mirror: index %" PRId64 " is out of range for a vector of length %" PRId64
            " in blocks of %d",
            mirror->blocks_needed - 1, vector->length, mirror->block_size);
    REQUIRE(offset >= 0 && offset <= buffer->length - mirror->count * mirror->block_size,
            "mirror: %" PRId64 " values at offset %" PRId64
            " are out of range for a buffer of length %" PRId64,
            mirror->count * mirror->block_size, offset, buffer->length);
    return ELSTAR_OK;
}

static elstar_status transfer(elstar_mirror *mirror, bool gather, double alpha,
                              elstar_vector *vector, elstar_vector *buffer, int64_t offset)
{
    REQUIRE(vector != buffer, "mirror: the vector and the buffer are the same");
    const elstar_vector *written = gather ? buffer : vector;
    REQUIRE(!written->layout->sharing && !written->origin,
            "mirror: it cannot write to nodes that ranks may share, whose values must stay equal "
            "on all of them; use a plain layout");
    TRY(check_sizes(mirror, vector->layout, buffer->layout, offset));
    SCOPED_OBJECT elstar_vector *entries = NULL, *packed = NULL;
    SUBMISSION(submission, mirror->runtime);
    TRY(take_in_order(&submission, vector, !gather, &mirror->plain[0], &entries));
    TRY(take_in_order(&submission, buffer, gather, &mirror->plain[1], &packed));
    const elstar_precision precision = vector->layout->precision;
    const struct span span = {packed->buffers, offset};
    struct commands commands =
        commands_begin(&submission, layout_site(entries->layout, 0),
                       (struct label){FAMILY_MIRROR, gather ? "mirror gather" : "mirror scatter", 0,
                                      URGENCY_NORMAL});
    if (gather)
        mirror_add_gather(&commands, precision, &mirror->indices, mirror->block_size,
                          entries->buffers, span);
    else
        mirror_add_scatter(&commands, (struct scatter){.table = &mirror->inverse,
                                                       .sources = &span,
                                                       .source_count = 1,
                                                       .block = mirror->block_size,
                                                       .vector = whole(entries->buffers),
                                                       .alpha = alpha,
                                                       .add = true,
                                                       .precision = precision});
    TRY(commands_submit(&commands));
    return vector_finish_writing(&submission, gather ? buffer : vector, gather ? packed : entries);
}

elstar_status elstar_mirror_gather(elstar_mirror *mirror, elstar_vector *vector,
                                   elstar_vector *buffer, int64_t offset)
{
    REQUIRE_GIVEN(mirror);
    REQUIRE_GIVEN(vector);
    REQUIRE_GIVEN(buffer);
    return transfer(mirror, true, 0, vector, buffer, offset);
}

elstar_status elstar_mirror_scatter(elstar_mirror *mirror, double alpha, elstar_vector *buffer,
                                    int64_t offset, elstar_vector *vector)
{
    REQUIRE_GIVEN(mirror);
    REQUIRE_GIVEN(vector);
    REQUIRE_GIVEN(buffer);
    return transfer(mirror, false, alpha, vector, buffer, offset);
}
