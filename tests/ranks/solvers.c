/* Solutions on several ranks against those on one. */
#include "examples/programs.h"

#include <string.h>

typedef struct problem {
    const char *name, *program, *flags;
    const char *mesh; /* in the source tree */
    int fewest, most; /* ranks */
} problem;

#define WAVE " --degree 3 --source 'sin(2*pi*x)*cos(2*pi*y)' --exact 'x*y'"
#define SLOPE " --degree 2 --dirichlet '1+x*y' --exact 'x*y'"
#define JACOBI " --preconditioner jacobi"
#define CYCLE " --preconditioner multigrid"

static const problem problems[] = {
    {"jacobi", "poisson", "--box 5x4x3 --periodic x --dirichlet ymin=z" WAVE JACOBI, NULL, 2, 4},
    {"multigrid", "poisson", "--box 5x4x3 --periodic x --dirichlet ymin=z" WAVE CYCLE, NULL, 2, 4},
    {"torus", "poisson", "--box 4x3 --periodic x,y --refine 1 --batches 3" WAVE CYCLE, NULL, 2, 3},
    {"one_cell", "poisson", "--box 1x1 --periodic x,y" WAVE CYCLE, NULL, 3, 3},
    {"refined_into_empty_ranks", "poisson", "--box 2x1 --refine 2" SLOPE CYCLE, NULL, 4, 4},
    {"nine_ranks", "poisson", "--box 5x4 --graph staged" SLOPE CYCLE, NULL, 9, 9},
    {"tetrahedra", "poisson", "--box 3x2x2 --shape tetrahedra --refine 1" SLOPE, NULL, 3, 3},
    {"mixed", "poisson",
     "--refine 1 --degree 2 --exact x --dirichlet west=1 --robin 'east=2;y' "
     "--conductivity tower=3",
     "tests/mesh/files/mixed.msh", 4, 4},
    {"turned", "poisson", "--refine 1 --reaction 1 --source z --degree 2 --exact x --neumann 1=0",
     "tests/mesh/files/blocks_41.msh", 3, 3},
    {"surface", "poisson", SLOPE CYCLE, "tests/mesh/files/dome.msh", 2, 2},
    {"bar", "elasticity",
     "--box 4x2x2 --degree 2 --fix xmin=x --fix ymin=y --fix zmin=z "
     "--traction xmax=1,1,0",
     NULL, 3, 3},
    {"layer", "elasticity",
     "--box 4x4 --periodic x --degree 2 --clamp ymin --traction ymax=1,0" CYCLE, NULL, 4, 4},
};

typedef struct variant {
    problem chosen;
    const char *devices;
} variant;

static void ranks_agree_with_one(void **state)
{
    const variant *given = *state;
    const problem *chosen = &given->chosen;
    const char *program = test_format("elstar-%s", chosen->program);
    const char *flags = test_format(
        "--json --tolerance 1e-13 %s %s %s", chosen->flags, devices_flag(given->devices),
        chosen->mesh ? test_format("--mesh '%s'", test_source_path(chosen->mesh)) : "");
    use_ranks(1);
    const json *alone = json_of(run(program, "%s", flags));
    for (int ranks = chosen->fewest; ranks <= chosen->most; ranks++) {
        use_ranks(ranks);
        const json *result = json_of(run(program, "%s", flags));
        assert_near(json_number(result, "ranks"), ranks, 0);
        assert_agree(result, alone, "cells dofs measure", 1e-12);
        assert_agree(result, alone,
                     strcmp(chosen->program, "poisson") == 0
                         ? "energy l2_error"
                         : "strain_energy max_displacement max_von_mises",
                     1e-10);
        assert_near(json_number(result, "iterations"), json_number(alone, "iterations"),
                    2 + json_number(alone, "iterations") / 20);
    }
}

static void reproducible_runs_have_the_same_bits(void **state)
{
    (void)state;
    static const char flags[] = "--box 5x4x3 --batches 3 --reproducible" WAVE CYCLE;
    use_ranks(3);
    assert_string_equal(json_string(poisson("%s", flags), "checksum"),
                        json_string(poisson("%s", flags), "checksum"));
}

/* The two squares float apart, and each is cut among ranks. */
static void each_floating_part_has_its_own_mean(void **state)
{
    (void)state;
    use_ranks(3);
    const json *result = poisson("--mesh '%s' --refine 1 --degree 3 --source '12*(x-floor(x))-6' "
                                 "--neumann 7=0 --tolerance 1e-13",
                                 write_two_squares(1));
    assert_close(json_number(result, "energy"), 2 * 1.2, 1e-11); /* u' = 6x(1 - x) */
}

static void benchmark_checks_itself(void **state)
{
    (void)state;
    use_ranks(2);
    const json *result = json_of(run(
        "elstar-bench", "--json --seconds 1e-4 --rounds 1 --problem bp3 --degree 2 --dofs 1.3e3"));
    assert_near(json_number(result, "ranks"), 2, 0);
    assert_near(json_number(result, "check_error"), 0, 1e-10);
    /* Noise may leave CG without a speed, but it cannot change what an iteration sends. */
    assert_true(json_number(result, "exchange_bytes") > 0);
    assert_true(json_number(result, "bytes_moved") >= json_number(result, "exchange_bytes"));
}

static void hosts_bring_their_own_communicators_and_meshes(void **state)
{
    (void)state;
    use_ranks(5);
    const outcome finished = run("../tests/ranks/host", " ");
    assert_that(finished.status == 0, "status %d: %s", finished.status, finished.errors);
    assert_int_equal(count_of(finished.output, "the largest error"), 5 * 2 + 3);
}

static void two_ranks(void **state)
{
    use_ranks(2);
    const outcome finished = run("../tests/ranks/pair", "%s", (const char *)*state);
    assert_that(finished.status == 0, "status %d: %s", finished.status, finished.errors);
    assert_int_equal(count_of(finished.output, "it holds"), 2);
}

int main(void)
{
    for (int i = 0; i < COUNT(problems); i++) {
        variant given = {problems[i], "cpu"};
        test_add(ranks_agree_with_one, &given, sizeof given, "ranks_agree_with_one %s cpu",
                 problems[i].name);
        given.devices = "cuda";
        given.chosen.fewest = given.chosen.most = 2;
        test_add(ranks_agree_with_one, &given, sizeof given, "ranks_agree_with_one %s cuda",
                 problems[i].name);
    }
    TEST(reproducible_runs_have_the_same_bits);
    TEST(each_floating_part_has_its_own_mean);
    TEST(benchmark_checks_itself);
    TEST(hosts_bring_their_own_communicators_and_meshes);
    TEST_WITH(two_ranks, "exchange_more_messages_than_may_be_in_flight");
    TEST_WITH(two_ranks, "write_the_owners_values_to_a_borrowed_array");
    TEST_WITH(two_ranks, "refuse_a_mirror_that_writes_to_shared_nodes");
    TEST_WITH(two_ranks, "learn_of_a_failure_where_nothing_is_owned");
    TEST_WITH(two_ranks, "solve_with_a_monitor_on_one");
    TEST_WITH(two_ranks, "solve_advection_and_diffusion");
    TEST_WITH(two_ranks, "solve_for_a_wave");
    TEST_WITH(two_ranks, "find_a_mode_and_let_it_decay");
    TEST_WITH(two_ranks, "constrain_points_that_both_touch");
    TEST_WITH(two_ranks, "need_no_arrays_without_cells");
    return test_run();
}
