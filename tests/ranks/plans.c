/* What ranks plan without talking: the tree of a reduction, and their shares of a machine. */
#include "support/test.h"

#include <string.h>

#include "exec/tree.h"
#include "machine/allotment.h"

/* The level on which `tree` sends to `rank`, of which there must be one. */
static int level_to(const struct tree *tree, int rank)
{
    int found = 0, count = 0;
    for (int l = 0; l < tree->level_count; l++)
        for (int i = 0; i < tree->levels[l].send_count; i++)
            if (tree->levels[l].to[i].rank == rank) {
                found = l;
                count++;
            }
    assert_int_equal(count, 1);
    return found;
}

/* Appends the ranks that `rank` has joined after its first `levels` levels. */
static void collect(const struct tree *trees, int rank, int levels, int *ranks, int *count)
{
    if (levels == 0) {
        ranks[(*count)++] = rank;
        return;
    }
    const struct tree_level *level = &trees[rank].levels[levels - 1];
    for (int part = 0; part < level->part_count; part++) {
        const int from = part == level->own ? rank : level->from[part].rank;
        collect(trees, from, from == rank ? levels - 1 : level_to(&trees[from], rank), ranks,
                count);
    }
}

static void every_rank_joins_all_in_order(void **state)
{
    (void)state;
    static const int sizes[] = {1, 2, 3, 7, 8, 9, 15, 17, 63, 64, 65, 100, 513};
    for (int s = 0; s < COUNT(sizes); s++) {
        const int size = sizes[s];
        struct tree *trees = NEW(struct tree, size);
        int *ranks = NEW(int, 2 * (int64_t)size), unmatched = 0;
        for (int r = 0; r < size; r++) {
            assert_ok(tree_plan(&trees[r], r, size, 0));
            test_defer(free, trees[r].levels);
            for (int l = 0; l < trees[r].level_count; l++)
                unmatched += trees[r].levels[l].send_count - (trees[r].levels[l].part_count - 1);
        }
        assert_int_equal(unmatched, 0);
        for (int r = 0; r < size; r++) {
            int count = 0;
            collect(trees, r, trees[r].level_count, ranks, &count);
            assert_int_equal(count, size);
            for (int i = 0; i < size; i++)
                assert_int_equal(ranks[i], i);
        }
    }
}

enum { CORES = 16 };

/* Cores `first` to `end`, each with the threads c and c + CORES. */
static cpu_set_t cores(int first, int end)
{
    cpu_set_t set;
    CPU_ZERO(&set);
    for (size_t c = (size_t)first; c < (size_t)end; c++) {
        CPU_SET(c, &set);
        CPU_SET(c + CORES, &set);
    }
    return set;
}

static void destroy_topology(void *topology)
{
    hwloc_topology_destroy(topology);
}

/* Two sockets. The threads c and c + CORES have the logical indices 2c and 2c + 1. */
static hwloc_topology_t machine(void)
{
    hwloc_topology_t topology = NULL;
    assert_int_equal(hwloc_topology_init(&topology), 0);
    test_defer(destroy_topology, topology);
    assert_int_equal(hwloc_topology_set_synthetic(topology, "pack:2 core:8 pu:2(indexes=2*16:1*2)"),
                     0);
    assert_int_equal(hwloc_topology_load(topology), 0);
    return topology;
}

/* `cards` are digits, as in CUDA_VISIBLE_DEVICES. Those below `far` are near the second socket. */
static struct allowance seeing(const char *cards, int far, cpu_set_t cpus)
{
    struct allowance allowance = {.cpus = cpus, .gpu_count = (int)strlen(cards)};
    for (int g = 0; g < allowance.gpu_count; g++)
        allowance.gpus[g] = (struct visible_gpu){
            .ordinal = g,
            .uuid = {cards[g]},
            .near = cards[g] - '0' < far ? cores(CORES / 2, CORES) : cores(0, CORES / 2)};
    return allowance;
}

static struct allotment allot_on(hwloc_topology_t topology, int gpus, int ranks,
                                 const cpu_set_t *bound, int own)
{
    struct allowance *allowances = NEW(struct allowance, ranks);
    for (int r = 0; r < ranks; r++)
        allowances[r] = seeing(test_format("%.*s", gpus, "01234567"), gpus / 2,
                               bound ? bound[r] : cores(0, CORES));
    struct allotment part;
    assert_ok(allotment_choose(topology, ranks, allowances, own, &part));
    return part;
}

static struct allotment allot(int gpus, int ranks, const cpu_set_t *bound, int own)
{
    return allot_on(machine(), gpus, ranks, bound, own);
}

static void unbound_ranks_get_whole_cores_and_the_near_gpu(void **state)
{
    (void)state;
    for (int r = 0; r < 4; r++) {
        const struct allotment part = allot(4, 4, NULL, r);
        const cpu_set_t expected = cores(4 * r, 4 * r + 4);
        assert_true(CPU_EQUAL(&part.cpus, &expected));
        assert_int_equal(part.core_count, 4);
        assert_int_equal(part.gpu_count, 1);
        assert_int_equal(part.gpus[0].ordinal, (r + 2) % 4);
        assert_int_equal(part.gpu_sharers, 1);
    }
}

static void ranks_on_one_socket_split_it_and_use_far_gpus_too(void **state)
{
    (void)state;
    const cpu_set_t bound[] = {cores(0, 8), cores(0, 8)};
    for (int r = 0; r < 2; r++) {
        const struct allotment part = allot(2, 2, bound, r);
        const cpu_set_t expected = cores(4 * r, 4 * r + 4);
        assert_true(CPU_EQUAL(&part.cpus, &expected));
        assert_int_equal(part.gpus[0].ordinal, 1 - r);
    }
}

static void gpus_are_loaded_evenly_and_every_rank_has_a_core(void **state)
{
    (void)state;
    hwloc_topology_t topology = machine();
    for (int gpus = 1; gpus <= 8; gpus++)
        for (int ranks = 1; ranks <= 20; ranks++) {
            int loads[8] = {0};
            for (int r = 0; r < ranks; r++) {
                const struct allotment part = allot_on(topology, gpus, ranks, NULL, r);
                assert_true(CPU_COUNT(&part.cpus) > 0 && part.gpu_count > 0);
                for (int i = 0; i < part.gpu_count; i++)
                    loads[part.gpus[i].ordinal]++;
            }
            for (int g = 0; g < gpus; g++)
                assert_in_range(loads[g], MAX(1, ranks / gpus), (ranks + gpus - 1) / gpus);
        }
}

/* The cards that each rank takes, as "0 12 3". */
static const char *dealt(int ranks, const struct allowance *allowances)
{
    hwloc_topology_t topology = machine();
    const char *text = "";
    for (int r = 0; r < ranks; r++) {
        struct allotment part;
        assert_ok(allotment_choose(topology, ranks, allowances, r, &part));
        text = test_format("%s%s", text, r > 0 ? " " : "");
        for (int i = 0; i < part.gpu_count; i++)
            text = test_format("%s%s", text, part.gpus[i].uuid);
    }
    return text;
}

static void gpus_are_told_apart_by_their_uuids(void **state)
{
    static const char *const cases[][5] = {{"0123", "1230", "2301", "3012", "0 1 2 3"},
                                           {"3", "2", "1", "0", "3 2 1 0"},
                                           {"01", "10", "01", "10", "0 1 0 1"},
                                           {"01", "12", "23", "0", "1 2 3 0"},
                                           {"01", "01", "23", "", "0 1 23 "}};
    (void)state;
    for (int c = 0; c < COUNT(cases); c++) {
        struct allowance *allowances = NEW(struct allowance, 4);
        for (int r = 0; r < 4; r++)
            allowances[r] = seeing(cases[c][r], 0, cores(0, CORES / 2));
        assert_string_equal(dealt(4, allowances), cases[c][4]);
    }
}

static void a_rank_keeps_the_gpu_that_its_program_uses(void **state)
{
    (void)state;
    struct allowance allowances[] = {seeing("01", 1, cores(0, CORES)),
                                     seeing("01", 1, cores(0, CORES))};
    assert_string_equal(dealt(2, allowances), "1 0");
    allowances[0].gpus[0].is_open = allowances[1].gpus[1].is_open = true;
    assert_string_equal(dealt(2, allowances), "0 1");
}

static void a_gpus_thread_is_bound_near_it(void **state)
{
    (void)state;
    unsigned places[CPU_SETSIZE];
    const struct allotment part = allot(4, 1, (cpu_set_t[]){cores(5, 11)}, 0);
    const unsigned expected[] = {2 * 8, 2 * 9, 2 * 5, 2 * 6, 2 * 7, 2 * 10};
    assert_int_equal(allotment_place_workers(machine(), &part, 1, places), COUNT(expected));
    assert_memory_equal(places, expected, sizeof expected);
}

/* As a batch system leaves it that gives one thread of each core. */
static void workers_keep_to_a_mask_with_gaps(void **state)
{
    (void)state;
    unsigned places[CPU_SETSIZE];
    cpu_set_t mask = cores(3, 4);
    CPU_SET(CORES + 1, &mask);
    CPU_SET(12, &mask);
    const struct allotment part = allot(0, 1, &mask, 0);
    assert_int_equal(allotment_place_workers(machine(), &part, 1, places), 3);
    assert_memory_equal(places, ((unsigned[]){3, 6, 24}), 3 * sizeof *places);
    assert_int_equal(allotment_place_workers(machine(), &part, 2, places), 4);
    assert_memory_equal(places, ((unsigned[]){3, 6, 7, 24}), 4 * sizeof *places);
}

int main(void)
{
    TEST(every_rank_joins_all_in_order);
    TEST(unbound_ranks_get_whole_cores_and_the_near_gpu);
    TEST(ranks_on_one_socket_split_it_and_use_far_gpus_too);
    TEST(gpus_are_loaded_evenly_and_every_rank_has_a_core);
    TEST(gpus_are_told_apart_by_their_uuids);
    TEST(a_rank_keeps_the_gpu_that_its_program_uses);
    TEST(a_gpus_thread_is_bound_near_it);
    TEST(workers_keep_to_a_mask_with_gaps);
    return test_run();
}
