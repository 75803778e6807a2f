/* Gathers into a caller's buffer and scatters from it. */
#include "support/model.h"

enum { BLOCKS = 55, OFFSET = 5, TAIL = 4 };

typedef struct exchange {
    elstar_mirror *mirror;
    int64_t count;
    int block_size;
    int64_t *indices;
    const data *vector, *buffer;
    double tolerance;
} exchange;

enum { VARIANTS = 16 };

/* The bits of `variant` choose the precision, the indices' width, the block size, and whether the
 * vector is in batches. With more indices than blocks, many repeat. */
static exchange exchange_create(const char *devices, int variant, int64_t count)
{
    elstar_runtime *runtime = test_runtime(devices);
    const elstar_precision precision = variant & 1 ? ELSTAR_SINGLE : ELSTAR_DOUBLE;
    exchange made = {.count = count,
                     .block_size = variant & 4 ? 3 : 1,
                     .indices = NEW(int64_t, count),
                     .tolerance = tolerance_of(precision)};
    int32_t *narrow = NEW(int32_t, count);
    for (int64_t i = 0; i < count; i++)
        made.indices[i] = narrow[i] = (int32_t)test_random_below(BLOCKS);
    assert_ok(elstar_mirror_create(
        runtime,
        ELSTAR_OPTIONS(elstar_mirror_options, .count = count,
                       .indices32 = variant & 2 ? narrow : NULL,
                       .indices64 = variant & 2 ? NULL : made.indices,
                       .block_size = made.block_size > 1 ? made.block_size : 0),
        &made.mirror));
    DEFER(elstar_mirror_destroy, made.mirror);

    const grid *cells = grid_create((grid){.runtime = runtime,
                                           .dimension = 2,
                                           .extent = {10, 4},
                                           .batch_count = 3,
                                           .precision = precision});
    made.vector =
        data_random(variant & 8 ? gather_nodes(cells, 2, made.block_size)->layout
                                : plain_layout(runtime, BLOCKS * made.block_size, precision));
    made.buffer =
        data_random(plain_layout(runtime, OFFSET + count * made.block_size + TAIL, precision));
    return made;
}

static void assert_gathers(exchange e)
{
    assert_ok(elstar_mirror_gather(e.mirror, e.vector->vector, e.buffer->vector, OFFSET));
    for (int64_t i = 0; i < e.count; i++)
        for (int k = 0; k < e.block_size; k++)
            e.buffer->values[OFFSET + i * e.block_size + k] =
                e.vector->values[e.indices[i] * e.block_size + k];
    assert_vector(e.buffer->vector, e.buffer->values, 0);
    assert_vector(e.vector->vector, e.vector->values, 0);
}

static void assert_scatters(exchange e)
{
    assert_ok(elstar_mirror_scatter(e.mirror, -0.7, e.buffer->vector, OFFSET, e.vector->vector));
    for (int64_t i = 0; i < e.count; i++)
        for (int k = 0; k < e.block_size; k++)
            e.vector->values[e.indices[i] * e.block_size + k] -=
                0.7 * e.buffer->values[OFFSET + i * e.block_size + k];
    assert_vector(e.vector->vector, e.vector->values, e.tolerance);
    assert_vector(e.buffer->vector, e.buffer->values, 0);
}

static void gather_fills_only_its_part_of_the_buffer(void **state)
{
    const int64_t before = test_statistics(test_runtime(*state)).mirror_tasks;
    for (int variant = 0; variant < VARIANTS; variant++)
        assert_gathers(exchange_create(*state, variant, 301));
    assert_true(test_statistics(test_runtime(*state)).mirror_tasks >= before + VARIANTS);
}

static void scatter_leaves_other_entries_alone(void **state)
{
    for (int variant = 0; variant < VARIANTS; variant++)
        assert_scatters(exchange_create(*state, variant, 9));
}

static void scatter_adds_repeated_indices(void **state)
{
    for (int variant = 0; variant < VARIANTS; variant++)
        assert_scatters(exchange_create(*state, variant, 5003));
}

static void an_empty_mirror_changes_nothing(void **state)
{
    for (int variant = 0; variant < VARIANTS; variant++) {
        assert_gathers(exchange_create(*state, variant, 0));
        assert_scatters(exchange_create(*state, variant, 0));
    }
}

#define CREATE_MIRROR(...)                                                                         \
    elstar_mirror_create(runtime, ELSTAR_OPTIONS(elstar_mirror_options, __VA_ARGS__), &mirror)

static void bad_mirrors_are_refused(void **state)
{
    (void)state;
    elstar_runtime *runtime = test_runtime("cpu");
    elstar_mirror *mirror = NULL;
    const int32_t narrow[] = {0, -42};
    const int64_t wide[] = {0, 7};
    assert_fails(CREATE_MIRROR(.count = 2), ELSTAR_ERROR_ARGUMENT);
    assert_fails(CREATE_MIRROR(.count = -1, .indices64 = wide), ELSTAR_ERROR_ARGUMENT);
    assert_fails(CREATE_MIRROR(.count = 1, .indices32 = narrow, .indices64 = wide),
                 ELSTAR_ERROR_ARGUMENT);
    assert_fails(CREATE_MIRROR(.count = 2, .indices32 = narrow), ELSTAR_ERROR_ARGUMENT, "-42");
    assert_fails(CREATE_MIRROR(.count = 2, .indices64 = wide, .block_size = -1),
                 ELSTAR_ERROR_ARGUMENT);
}

static void a_mirror_stays_inside_its_vectors(void **state)
{
    (void)state;
    elstar_runtime *runtime = test_runtime("cpu");
    elstar_mirror *mirror = NULL;
    const int64_t indices[] = {0, 7};
    assert_ok(CREATE_MIRROR(.count = 2, .indices64 = indices, .block_size = 2));
    DEFER(elstar_mirror_destroy, mirror);
    elstar_vector *enough = data_random(plain_layout(runtime, 16, ELSTAR_DOUBLE))->vector;
    elstar_vector *short_by_one = data_random(plain_layout(runtime, 15, ELSTAR_DOUBLE))->vector;
    elstar_vector *buffer = data_random(plain_layout(runtime, 6, ELSTAR_DOUBLE))->vector;
    elstar_vector *floats = data_random(plain_layout(runtime, 6, ELSTAR_SINGLE))->vector;
    assert_ok(elstar_mirror_gather(mirror, enough, buffer, 2));
    assert_fails(elstar_mirror_gather(mirror, enough, buffer, 3), ELSTAR_ERROR_ARGUMENT);
    assert_fails(elstar_mirror_gather(mirror, enough, buffer, -1), ELSTAR_ERROR_ARGUMENT);
    assert_fails(elstar_mirror_gather(mirror, enough, buffer, INT64_MAX), ELSTAR_ERROR_ARGUMENT);
    assert_fails(elstar_mirror_gather(mirror, short_by_one, buffer, 0), ELSTAR_ERROR_ARGUMENT);
    assert_fails(elstar_mirror_gather(mirror, enough, floats, 0), ELSTAR_ERROR_ARGUMENT);
    assert_fails(elstar_mirror_scatter(mirror, 1, buffer, 3, enough), ELSTAR_ERROR_ARGUMENT);
    assert_fails(elstar_mirror_scatter(mirror, 1, buffer, 0, short_by_one), ELSTAR_ERROR_ARGUMENT);
}

int main(void)
{
    TEST_ON_DEVICES(gather_fills_only_its_part_of_the_buffer);
    TEST_ON_DEVICES(scatter_leaves_other_entries_alone);
    TEST_ON_DEVICES(scatter_adds_repeated_indices);
    TEST_ON_DEVICES(an_empty_mirror_changes_nothing);
    TEST(bad_mirrors_are_refused);
    TEST(a_mirror_stays_inside_its_vectors);
    return test_run();
}
