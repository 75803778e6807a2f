/* Set-up on several threads gives what one thread would, on inputs of many stretches. */
#include <sys/wait.h>
#include <unistd.h>

#include "base/cores.h"
#include "base/parallel.h"
#include "element/restriction.h"
#include "mesh/topology.h"
#include "support/test.h"

#define TEST_ON_THREADS(function) (TEST_WITH(function, "1"), TEST_WITH(function, "5"))

/* ---- Loops ---- */

static elstar_status fail_from_the_tenth(void *data, struct stretch stretch)
{
    (void)data;
    if (stretch.begin == 10) /* so that later ones fail sooner */
        usleep(2000);
    REQUIRE(stretch.begin < 10, "stretch %d", (int)stretch.begin);
    return ELSTAR_OK;
}

static void a_loop_fails_with_its_first_stretch_that_does(void **state)
{
    test_setenv("ELSTAR_THREADS", *state);
    assert_fails(parallel_for(100, 1, fail_from_the_tenth, NULL), ELSTAR_ERROR_ARGUMENT,
                 "stretch 10");
}

/* It ends only if three threads are in it at once. */
static elstar_status meet(void *arrivals, struct stretch stretch)
{
    RELAXED_OR((int *)arrivals, 1 << stretch.thread);
    while (RELAXED_LOAD((int *)arrivals) != 7)
        usleep(100);
    return ELSTAR_OK;
}

static void helpers_come_back_after_a_stop_and_after_a_fork(void **state)
{
    (void)state;
    test_setenv("ELSTAR_THREADS", "3");
    assert_ok(parallel_for(3, 1, meet, &(int){0}));
    parallel_stop();
    assert_ok(parallel_for(3, 1, meet, &(int){0}));
    const pid_t child = fork();
    if (child == 0)
        _exit((int)parallel_for(3, 1, meet, &(int){0}));
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

static elstar_status linger(void *threads, struct stretch stretch)
{
    RELAXED_OR((int *)threads, 1 << stretch.thread);
    usleep(1000);
    return ELSTAR_OK;
}

static void a_loop_in_a_pause_runs_on_its_caller_alone(void **state)
{
    (void)state;
    test_setenv("ELSTAR_THREADS", "3");
    int threads = 0;
    parallel_pause();
    const elstar_status status = parallel_for(20, 1, linger, &threads);
    parallel_resume();
    assert_ok(status);
    assert_int_equal(threads, 1);
    assert_ok(parallel_for(3, 1, meet, &(int){0}));
}

static void a_bound_caller_still_has_the_cores_of_the_runtime(void **state)
{
    (void)state;
    test_setenv("ELSTAR_THREADS", NULL);
    test_runtime("cpu");
    cpu_set_t all, one;
    assert_int_equal(sched_getaffinity(0, sizeof all, &all), 0);
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    const int threads = parallel_threads();
    assert_int_equal(sched_setaffinity(0, sizeof all, &all), 0);
    assert_int_equal(threads, MIN(CPU_COUNT(&all), MOST_THREADS));
}

static void a_wrong_number_of_threads_is_refused(void **state)
{
    (void)state;
    test_setenv("ELSTAR_THREADS", "many");
    assert_fails(cores_check_setting(), ELSTAR_ERROR_RUNTIME, "ELSTAR_THREADS", "many");
}

/* ---- Layouts and restrictions ---- */

enum { CELLS = 60000, PER_CELL = 8, NODES = 250000, BATCHES = 3 };

/* Any node may be in any cell, even twice, so threads meet on them all the time. */
static elstar_layout *create_random_layout(int64_t **nodes)
{
    *nodes = NEW(int64_t, CELLS * PER_CELL);
    for (int i = 0; i < CELLS * PER_CELL; i++)
        (*nodes)[i] = i == CELLS * PER_CELL / 2 + 1 ? (*nodes)[i - 1] : test_random_below(NODES);
    elstar_partition *cells = NULL;
    elstar_layout *layout = NULL;
    assert_ok(elstar_partition_create(
        test_runtime("cpu"),
        ELSTAR_OPTIONS(elstar_partition_options, .cell_count = CELLS, .batch_count = BATCHES),
        &cells));
    DEFER(elstar_partition_destroy, cells);
    assert_ok(elstar_layout_create(cells,
                                   ELSTAR_OPTIONS(elstar_layout_options, .node_count = NODES,
                                                  .nodes = *nodes, .nodes_per_cell = PER_CELL),
                                   &layout));
    DEFER(elstar_layout_destroy, layout);
    return layout;
}

/* [node]: how often the cells of batches `first` to `end` - 1 have it. */
static int *count_uses(const elstar_partition *cells, const int64_t *nodes, int first, int end)
{
    int *uses = NEW(int, NODES);
    const struct batch *last = &cells->batches[MAX(end - 1, 0)];
    for (int64_t i = cells->batches[MIN(first, BATCHES - 1)].first * PER_CELL;
         first < end && i < (last->first + last->count) * PER_CELL; i++)
        uses[nodes[i]]++;
    return uses;
}

static void a_batch_has_its_nodes_by_class_and_then_by_first_touch(void **state)
{
    enum { IN_ONE_CELL, PRIVATE, SHARED, COPY };
    test_setenv("ELSTAR_THREADS", *state);
    int64_t *nodes = NULL, owned = 0;
    const elstar_layout *layout = create_random_layout(&nodes);
    for (int b = 0; b < BATCHES; b++) {
        const struct batch *cells = &layout->partition->batches[b];
        const int *earlier = count_uses(layout->partition, nodes, 0, b),
                  *own = count_uses(layout->partition, nodes, b, b + 1),
                  *later = count_uses(layout->partition, nodes, b + 1, BATCHES);
        const int lanes = partition_elements(layout->partition, b, ELSTAR_DOUBLE).lanes;
        bool *listed = NEW(bool, NODES);
        int64_t next = 0;
        for (int kind = IN_ONE_CELL; kind <= COPY; kind++) {
            for (; kind == SHARED && next < layout->batches[b].first_shared; next++) {
                const int64_t untouched = layout_entry(layout, b, next);
                assert_int_equal(earlier[untouched] + own[untouched] + later[untouched], 0);
            }
            if (kind == COPY)
                assert_int_equal(next, layout->batches[b].owned);
            for (int64_t i = 0; i < (int64_t)cells->count * PER_CELL; i++) {
                /* The cells of a group of lanes take turns. */
                const int64_t first = i / PER_CELL / lanes * lanes, within = i - first * PER_CELL;
                const int64_t width = MIN(lanes, cells->count - first);
                const int64_t n =
                    nodes[(cells->first + first + within % width) * PER_CELL + within / width];
                const int its = earlier[n] ? COPY : later[n] ? SHARED : own[n] > 1;
                if (its != kind || listed[n])
                    continue;
                listed[n] = true;
                assert_int_equal(layout_entry(layout, b, next++), n);
            }
        }
        assert_int_equal(next, layout->batches[b].length);
        owned += layout->batches[b].owned;
    }
    assert_int_equal(owned, NODES);
}

static void a_table_names_the_nodes_and_flags_the_sole_and_the_constrained(void **state)
{
    test_setenv("ELSTAR_THREADS", *state);
    int64_t *nodes = NULL;
    elstar_layout *layout = create_random_layout(&nodes);
    uint8_t *constrained = NEW(uint8_t, NODES);
    for (int node = 0; node < NODES; node += 7)
        constrained[node] = 1;
    const elstar_restriction_options *options =
        ELSTAR_OPTIONS(elstar_restriction_options, .nodes = nodes, .nodes_per_element = PER_CELL,
                       .constrained = constrained);
    elstar_restriction *restriction = NULL;
    assert_ok(elstar_restriction_create(layout, options, &restriction));
    DEFER(elstar_restriction_destroy, restriction);
    for (int b = 0; b < BATCHES; b++) {
        const struct elements all = partition_elements(layout->partition, b, ELSTAR_DOUBLE);
        const int *uses = count_uses(layout->partition, nodes, b, b + 1);
        double *counts = NEW(double, layout->batches[b].length);
        uint32_t *entries = NULL;
        assert_ok(restriction_count_entries(restriction, b, counts));
        assert_ok(restriction_expand(restriction, b, ~0U, &entries));
        test_defer(free, entries);
        for (int32_t i = 0; i < all.count * PER_CELL; i++) {
            const struct elstar_element_view view =
                elstar_element(i / PER_CELL, PER_CELL, all.count, all.lanes);
            const uint32_t entry = entries[view.first + i % PER_CELL * view.stride];
            const int64_t node = nodes[layout->partition->batches[b].first * PER_CELL + i];
            assert_int_equal(layout_entry(layout, b, entry & ELSTAR_ENTRY_OFFSET), node);
            assert_int_equal(entry & ~ELSTAR_ENTRY_OFFSET,
                             (uses[node] == 1 ? ELSTAR_ENTRY_SOLE : 0) |
                                 (constrained[node] ? ELSTAR_ENTRY_CONSTRAINED : 0));
            assert_int_equal((int)counts[entry & ELSTAR_ENTRY_OFFSET], uses[node]);
        }
        int64_t listed = 0;
        for (int64_t i = 0; i < layout->batches[b].length; i++)
            if (constrained[layout_entry(layout, b, i)])
                assert_int_equal(restriction->batches[b].constrained[listed++], i);
        assert_int_equal(restriction->batches[b].constrained_count, listed);
    }
    for (int cell = CELLS / 2; cell < CELLS; cell += 1000)
        nodes[(int64_t)cell * PER_CELL] = NODES + cell;
    assert_fails(elstar_restriction_create(layout, options, &restriction), ELSTAR_ERROR_ARGUMENT,
                 "element 30000 has the node 280000");
}

static elstar_restriction *restrict_like(elstar_layout *layout, const int64_t *nodes, int every,
                                         const elstar_restriction *like)
{
    uint8_t *constrained = NEW(uint8_t, NODES);
    for (int node = 0; node < NODES; node += every)
        constrained[node] = 1;
    elstar_restriction *made = NULL;
    assert_ok(restriction_create_of_nodes(
        layout, &(elstar_restriction_options){.constrained = constrained},
        &(struct node_lists){.per_element = PER_CELL, .array = nodes}, like, &made));
    DEFER(elstar_restriction_destroy, made);
    return made;
}

static void a_table_copied_to_other_lanes_and_constraints_is_as_if_built(void **state)
{
    (void)state;
    test_setenv("ELSTAR_THREADS", "5");
    int64_t *nodes = NULL;
    elstar_layout *layout = create_random_layout(&nodes), *single = NULL;
    assert_ok(layout_recast(layout, ELSTAR_SINGLE, &single));
    DEFER(elstar_layout_destroy, single);
    const elstar_restriction *both[] = {
        restrict_like(single, nodes, 5, NULL),
        restrict_like(single, nodes, 5, restrict_like(layout, nodes, 7, NULL))};
    assert_true(both[0]->has_repeats && both[1]->has_repeats);
    for (int b = 0; b < BATCHES; b++) {
        uint32_t *entries[2] = {NULL};
        for (int i = 0; i < 2; i++) {
            assert_ok(restriction_expand(both[i], b, ~0U, &entries[i]));
            test_defer(free, entries[i]);
        }
        assert_memory_equal(entries[0], entries[1], (size_t)both[0]->tables[b].bytes);
        assert_int_equal(both[0]->batches[b].rim_count, both[1]->batches[b].rim_count);
        assert_int_equal(both[0]->batches[b].sole_prefix, both[1]->batches[b].sole_prefix);
    }
}

/* ---- Meshes ---- */

static void bend(void *data, double *point)
{
    (void)data;
    point[0] += 0.1 * point[1] * point[2];
}

static elstar_mesh *refine_box(const char *threads)
{
    elstar_mesh *box = NULL, *fine = NULL;
    test_setenv("ELSTAR_THREADS", threads);
    assert_ok(elstar_mesh_create_box(ELSTAR_OPTIONS(elstar_box_options, .dimension = 3,
                                                    .cells = {8, 8, 8}, .order = 2,
                                                    .shape = ELSTAR_SIMPLEX, .map = bend),
                                     &box));
    DEFER(elstar_mesh_destroy, box);
    assert_ok(elstar_mesh_refine(box, 1, &fine));
    DEFER(elstar_mesh_destroy, fine);
    return fine;
}

static void a_mesh_has_the_same_bits_on_any_threads(void **state)
{
    (void)state;
    const elstar_mesh *one = refine_box("1"), *five = refine_box("5");
    const topology *shared = five->topology;
    const size_t places = (size_t)(shared->cell_count * shared->slot_count);
    int64_t euler = 0, next = 0;
    for (int64_t entity = 0; entity < shared->entity_count; entity++)
        euler += cell_shape_of_kind(shared->kinds[entity])->dimension % 2 ? -1 : 1;
    assert_int_equal(euler, 1);
    for (size_t place = 0; place < places; place++) {
        assert_true(shared->entities[place] <= next);
        next += shared->entities[place] == next;
    }
    assert_int_equal(next, shared->entity_count);
    assert_int_equal(five->part_count, 1);
    assert_int_equal(shared->boundary_count, 6 * 2 * 16 * 16);
    assert_memory_equal(shared->entities, one->topology->entities, places * sizeof(mesh_index));
    assert_memory_equal(shared->orientations, one->topology->orientations, places);
    assert_memory_equal(five->coordinates, one->coordinates,
                        (size_t)one->node_count * 3 * sizeof(double));
}

static void parts_and_culprits_are_those_of_the_cells_in_order(void **state)
{
    enum { COUNT = 20000, PART = 5000 };
    test_setenv("ELSTAR_THREADS", *state);
    double *places = NEW(double, 2 * COUNT);
    int64_t *cells = NEW(int64_t, 2 * COUNT), *parts = NEW(int64_t, COUNT);
    for (int64_t i = 0; i < (int64_t)2 * COUNT; i++) {
        const int64_t cell = i / 2;
        places[i] = (double)i;
        cells[i] = cell % 4 * (PART + 2) + cell / 4 + i % 2;
    }
    const elstar_mesh_options *options =
        ELSTAR_OPTIONS(elstar_mesh_options, .dimension = 1, .node_count = (int64_t)2 * COUNT,
                       .coordinates = places, .cell_count = COUNT, .cells = cells, .slits = true);
    elstar_mesh *mesh = NULL;
    assert_ok(elstar_mesh_create(options, &mesh));
    DEFER(elstar_mesh_destroy, mesh);
    assert_ok(elstar_mesh_cell_parts(mesh, parts));
    for (int cell = 0; cell < COUNT; cell++)
        assert_int_equal(parts[cell], cell % 4);
    for (int64_t cell = 4096; cell < COUNT; cell += 2048)
        for (int end = 0; end < 2; end++)
            cells[2 * cell + end] = cells[2 * (cell - 1) + end];
    assert_fails(elstar_mesh_create(options, &mesh), ELSTAR_ERROR_MESH, "cell 4096 overlaps");
    for (int64_t cell = 8191; cell < COUNT; cell++)
        cells[2 * cell + 1] = cells[2 * cell];
    assert_fails(elstar_mesh_create(options, &mesh), ELSTAR_ERROR_MESH, "cell 8191 is flat");
}

int main(void)
{
    TEST(helpers_come_back_after_a_stop_and_after_a_fork);
    TEST_ON_THREADS(a_loop_fails_with_its_first_stretch_that_does);
    TEST(a_loop_in_a_pause_runs_on_its_caller_alone);
    TEST(a_bound_caller_still_has_the_cores_of_the_runtime);
    TEST(a_wrong_number_of_threads_is_refused);
    TEST_ON_THREADS(a_batch_has_its_nodes_by_class_and_then_by_first_touch);
    TEST_ON_THREADS(a_table_names_the_nodes_and_flags_the_sole_and_the_constrained);
    TEST(a_table_copied_to_other_lanes_and_constraints_is_as_if_built);
    TEST(a_mesh_has_the_same_bits_on_any_threads);
    TEST_ON_THREADS(parts_and_culprits_are_those_of_the_cells_in_order);
    return test_run();
}
