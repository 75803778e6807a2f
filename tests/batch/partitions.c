/* How cells and entries are shared out among batches. */
#include "support/model.h"

static const grid *square(int side, int batch_count, grid_cut cut)
{
    return grid_create((grid){.runtime = test_runtime("cpu"),
                              .dimension = 2,
                              .extent = {side, side},
                              .batch_count = batch_count,
                              .cut = cut});
}

static int64_t cells_in(const grid *cells, int batch)
{
    int64_t count = -1;
    assert_ok(elstar_partition_describe_batch(cells->partition, batch, &count, NULL));
    return count;
}

static void assert_all_in_batches(const grid *cells)
{
    elstar_partition_info info = {.size = sizeof info};
    assert_ok(elstar_partition_describe(cells->partition, &info));
    assert_int_equal(info.cell_count, cells->count);
    if (cells->batch_count > 0)
        assert_int_equal(info.batch_count, cells->batch_count);
    int64_t total = 0;
    for (int batch = 0; batch < info.batch_count; batch++)
        total += cells_in(cells, batch);
    assert_int_equal(total, cells->count);
}

static void every_cell_is_in_one_batch(void **state)
{
    (void)state;
    static const int batch_counts[] = {0, 1, 2, 7, 100};
    for (grid_cut cut = CUT_CURVE; cut <= CUT_ORDER; cut++)
        for (int i = 0; i < COUNT(batch_counts); i++) {
            const grid *cells = square(9, batch_counts[i], cut);
            assert_all_in_batches(cells);
            assert_all_in_batches(grid_faces(cells, 200));
            assert_all_in_batches(grid_cells(cells, 0));
        }
}

static void the_callers_batches_are_kept_and_subsets_follow_them(void **state)
{
    (void)state;
    const grid *cells = square(9, 7, CUT_SCATTERED), *subset = grid_cells(cells, 30);
    for (int batch = 0; batch < 7; batch++) {
        int64_t children = 0;
        for (int64_t i = 0; i < subset->count; i++)
            children += subset->parents[i] % 7 == batch;
        assert_int_equal(cells_in(cells, batch), (81 - batch + 6) / 7);
        assert_int_equal(cells_in(subset, batch), children);
    }
}

typedef struct holding {
    int64_t length, owned;
    int64_t *entries;
} holding;

static holding holding_of(const elstar_layout *layout, int batch)
{
    holding held = {0};
    assert_ok(elstar_layout_describe_batch(layout, batch, &held.length, &held.owned, NULL));
    held.entries = NEW(int64_t, held.length);
    assert_ok(elstar_layout_describe_batch(layout, batch, &held.length, &held.owned, held.entries));
    return held;
}

/* Of 65 x 65 vertices, 8 strips would share 7 x 65, and shuffled cells nearly all. */
static void cuts_give_even_and_compact_batches(void **state)
{
    (void)state;
    for (grid_cut cut = CUT_CURVE; cut <= CUT_CONNECTIVITY; cut++) {
        const grid *cells = square(64, 8, cut);
        const space *vertices = space_create(cells, (space){.nodes = 2});
        int64_t copies = 0;
        for (int batch = 0; batch < 8; batch++) {
            const holding held = holding_of(vertices->layout, batch);
            copies += held.length - held.owned;
            assert_in_range(cells_in(cells, batch), 512 - 64, 512 + 64);
        }
        assert_in_range(copies, 1, 2 * 7 * 65);
    }
}

static void every_entry_has_one_owner(void **state)
{
    (void)state;
    for (elstar_ordering ordering = ELSTAR_INTERLACED; ordering <= ELSTAR_BLOCKED; ordering++) {
        const space *nodes = space_create(
            square(5, 30, CUT_CURVE),
            (space){.nodes = 3, .components = 2, .ordering = ordering, .spare_nodes = 9});
        elstar_layout_info info = {.size = sizeof info};
        assert_ok(elstar_layout_describe(nodes->layout, &info));
        assert_int_equal(info.length, 2 * (11 * 11 + 9));
        assert_int_equal(info.batch_count, 30);

        int *owners = NEW(int, info.length);
        for (int batch = 0; batch < info.batch_count; batch++) {
            const holding held = holding_of(nodes->layout, batch);
            for (int64_t i = 0; i < held.length; i++) {
                assert_in_range(held.entries[i], 0, info.length - 1);
                owners[held.entries[i]] += i < held.owned;
            }
        }
        for (int64_t i = 0; i < info.length; i++)
            assert_int_equal(owners[i], 1);
    }
}

static void a_batch_holds_the_nodes_of_its_cells_once(void **state)
{
    (void)state;
    const space *nodes = space_create(square(6, 5, CUT_SCATTERED), (space){.nodes = 3});
    for (int batch = 0; batch < 5; batch++) {
        int *expected = NEW(int, nodes->length), *found = NEW(int, nodes->length);
        for (int64_t cell = batch; cell < 36; cell += 5)
            for (int i = 0; i < 9; i++)
                expected[nodes->cell_nodes[9 * cell + i]] = 1;
        const holding held = holding_of(nodes->layout, batch);
        for (int64_t i = 0; i < held.length; i++)
            found[held.entries[i]]++;
        assert_memory_equal(found, expected, (size_t)nodes->length * sizeof(int));
    }
}

static void one_batch_can_keep_the_callers_numbering(void **state)
{
    (void)state;
    for (elstar_ordering ordering = ELSTAR_INTERLACED; ordering <= ELSTAR_BLOCKED; ordering++) {
        const space options = {.nodes = 3,
                               .components = 2,
                               .ordering = ordering,
                               .keep_numbering = true,
                               .spare_nodes = 4};
        const space *nodes = space_create(square(4, 1, CUT_CURVE), options);
        const holding held = holding_of(nodes->layout, 0);
        assert_int_equal(held.length, nodes->length);
        assert_int_equal(held.owned, nodes->length);
        for (int64_t i = 0; i < held.length; i++)
            assert_int_equal(held.entries[i], i);
    }
}

static void a_caller_with_a_shorter_struct_gets_only_its_members(void **state)
{
    (void)state;
    elstar_partition *partition = NULL;
    const elstar_partition_options options = {
        .size = offsetof(elstar_partition_options, nodes), .cell_count = 5, .batch_count = -1};
    assert_ok(elstar_partition_create(test_runtime("cpu"), &options, &partition));
    DEFER(elstar_partition_destroy, partition);
    elstar_partition_info info = {.size = offsetof(elstar_partition_info, batch_count),
                                  .batch_count = -7};
    assert_ok(elstar_partition_describe(partition, &info));
    assert_int_equal(info.cell_count, 5);
    assert_int_equal(info.batch_count, -7);
    info.size = 0;
    assert_fails(elstar_partition_describe(partition, &info), ELSTAR_ERROR_ARGUMENT, "size");
}

#define CREATE_PARTITION(...)                                                                      \
    elstar_partition_create(runtime, ELSTAR_OPTIONS(elstar_partition_options, __VA_ARGS__), &made)

static void bad_partitions_are_refused(void **state)
{
    (void)state;
    elstar_runtime *runtime = test_runtime("cpu");
    elstar_partition *made = NULL, *whole = square(3, 2, CUT_CURVE)->partition;
    const int64_t nodes[] = {0, 1, 1, -42}, parents[] = {8, 9};
    const int32_t batches[] = {0, 42};
    const double centroids[8] = {0};
    assert_fails(CREATE_PARTITION(.cell_count = -1), ELSTAR_ERROR_ARGUMENT);
    assert_fails(CREATE_PARTITION(.cell_count = 2, .batch_count = -1), ELSTAR_ERROR_ARGUMENT);
    assert_fails(CREATE_PARTITION(.cell_count = 2, .nodes = nodes), ELSTAR_ERROR_ARGUMENT);
    assert_fails(CREATE_PARTITION(.cell_count = 2, .nodes = nodes, .nodes_per_cell = 2),
                 ELSTAR_ERROR_ARGUMENT, "-42");
    assert_fails(CREATE_PARTITION(.cell_count = 2, .batch_count = 42, .batches = batches),
                 ELSTAR_ERROR_ARGUMENT, "42");
    assert_fails(CREATE_PARTITION(.cell_count = 2, .centroids = centroids, .dimension = 4),
                 ELSTAR_ERROR_ARGUMENT, "dimension");
    assert_fails(elstar_partition_create_subset(whole, 2, parents, &made), ELSTAR_ERROR_ARGUMENT,
                 "9");
    assert_fails(elstar_partition_create_subset(whole, 2, NULL, &made), ELSTAR_ERROR_ARGUMENT);
    assert_fails(elstar_partition_describe_batch(whole, 2, NULL, NULL), ELSTAR_ERROR_ARGUMENT);
    assert_null(made);
}

#define CREATE_LAYOUT(...)                                                                         \
    elstar_layout_create(cell, ELSTAR_OPTIONS(elstar_layout_options, __VA_ARGS__), &made)

static void bad_layouts_are_refused(void **state)
{
    (void)state;
    elstar_partition *cell = square(1, 1, CUT_CURVE)->partition;
    elstar_layout *made = NULL;
    const int64_t nodes[] = {0, 42}, negative[] = {0, -42};
    assert_fails(CREATE_LAYOUT(.node_count = 42, .nodes = nodes, .nodes_per_cell = 2),
                 ELSTAR_ERROR_ARGUMENT, "42");
    assert_fails(CREATE_LAYOUT(.node_count = 43, .nodes = negative, .nodes_per_cell = 2),
                 ELSTAR_ERROR_ARGUMENT, "-42");
    assert_fails(CREATE_LAYOUT(.node_count = 43, .nodes_per_cell = 2), ELSTAR_ERROR_ARGUMENT);
    assert_fails(
        CREATE_LAYOUT(.node_count = 43, .nodes = nodes, .nodes_per_cell = 2, .components = -1),
        ELSTAR_ERROR_ARGUMENT);
    assert_fails(CREATE_LAYOUT(.node_count = 43, .nodes = nodes, .nodes_per_cell = 2,
                               .precision = (elstar_precision)7),
                 ELSTAR_ERROR_ARGUMENT);
    assert_fails(CREATE_LAYOUT(.node_count = 43, .nodes = nodes, .nodes_per_cell = 2,
                               .ordering = (elstar_ordering)7),
                 ELSTAR_ERROR_ARGUMENT);
    assert_fails(elstar_layout_create_plain(test_runtime("cpu"), -1, ELSTAR_DOUBLE, &made),
                 ELSTAR_ERROR_ARGUMENT);
    assert_int_not_equal(CREATE_LAYOUT(.node_count = INT64_MAX / 2, .components = 3, .nodes = nodes,
                                       .nodes_per_cell = 2),
                         ELSTAR_OK);
    assert_null(made);
}

int main(void)
{
    TEST(every_cell_is_in_one_batch);
    TEST(the_callers_batches_are_kept_and_subsets_follow_them);
    TEST(cuts_give_even_and_compact_batches);
    TEST(every_entry_has_one_owner);
    TEST(a_batch_holds_the_nodes_of_its_cells_once);
    TEST(one_batch_can_keep_the_callers_numbering);
    TEST(a_caller_with_a_shorter_struct_gets_only_its_members);
    TEST(bad_partitions_are_refused);
    TEST(bad_layouts_are_refused);
    return test_run();
}
