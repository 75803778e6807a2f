/* What ranks plan without talking: the tree of a reduction, and their shares of a machine. */
#include "support/test.h"

#include <string.h>

#include "runtime/allotment.h"
#include "runtime/tree.h"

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

/* Two sockets. The first half of the GPUs is near the second. */
static struct allotment allot(int gpus, int ranks, const cpu_set_t *bound, int own)
{
    struct estate estate = {CORES, NEW(cpu_set_t, CORES)};
    struct seat *seats = NEW(struct seat, ranks);
    for (int c = 0; c < CORES; c++)
        estate.cores[c] = cores(c, c + 1);
    for (int g = 0; g < gpus; g++)
        estate.near_gpu[g] = g < gpus / 2 ? cores(CORES / 2, CORES) : cores(0, CORES / 2);
    for (int r = 0; r < ranks; r++) {
        seats[r] = (struct seat){bound ? bound[r] : cores(0, CORES), gpus};
        for (int g = 0; g < gpus; g++)
            snprintf(seats[r].gpus[g], sizeof seats[r].gpus[g], "%d", g);
    }
    struct allotment part;
    assert_ok(allotment_choose(&estate, ranks, seats, own, &part));
    return part;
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
        assert_int_equal(part.gpus[0], (r + 2) % 4);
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
        assert_int_equal(part.gpus[0], 1 - r);
    }
}

static void gpus_are_loaded_evenly_and_every_rank_has_a_core(void **state)
{
    (void)state;
    for (int gpus = 1; gpus <= 8; gpus++)
        for (int ranks = 1; ranks <= 20; ranks++) {
            int loads[8] = {0};
            for (int r = 0; r < ranks; r++) {
                const struct allotment part = allot(gpus, ranks, NULL, r);
                assert_true(CPU_COUNT(&part.cpus) > 0 && part.gpu_count > 0);
                for (int i = 0; i < part.gpu_count; i++)
                    loads[part.gpus[i]]++;
            }
            for (int g = 0; g < gpus; g++)
                assert_in_range(loads[g], MAX(1, ranks / gpus), (ranks + gpus - 1) / gpus);
        }
}

int main(void)
{
    TEST(every_rank_joins_all_in_order);
    TEST(unbound_ranks_get_whole_cores_and_the_near_gpu);
    TEST(ranks_on_one_socket_split_it_and_use_far_gpus_too);
    TEST(gpus_are_loaded_evenly_and_every_rank_has_a_core);
    return test_run();
}
