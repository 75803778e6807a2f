/* elstar-poisson with many groups, and with flags that override each other. */
#include "examples/programs.h"

#include <stdio.h>
#include <stdlib.h>

enum { CELLS = 300 };

/* A row of unit squares. Square i, which ends at x = i, is the group i. Its lower side is the group
 * 1000 + i, its upper one 2000 + i, and the row's ends are 3001 and 3002. */
static const char *row_of_squares(void)
{
    const char *path = test_format("%s/row.msh", test_directory());
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fprintf(file, "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n%d\n", 2 * CELLS + 2);
    for (int node = 0; node < 2 * CELLS + 2; node++)
        fprintf(file, "%d %d %d 0\n", node + 1, node / 2, node % 2);
    fprintf(file, "$EndNodes\n$Elements\n%d\n", 3 * CELLS + 2);
    for (int i = 1; i <= CELLS; i++) {
        fprintf(file, "%d 3 2 %d 1 %d %d %d %d\n", i, i, 2 * i - 1, 2 * i + 1, 2 * i + 2, 2 * i);
        fprintf(file, "%d 1 2 %d 1 %d %d\n", 1000 + i, 1000 + i, 2 * i - 1, 2 * i + 1);
        fprintf(file, "%d 1 2 %d 1 %d %d\n", 2000 + i, 2000 + i, 2 * i, 2 * i + 2);
    }
    fprintf(file, "3001 1 2 3001 1 1 2\n3002 1 2 3002 1 %d %d\n$EndElements\n", 2 * CELLS + 1,
            2 * CELLS + 2);
    assert_int_equal(fclose(file), 0);
    return test_format("--mesh '%s' --degree 2 --source 0", path);
}

/* Flags for u = 1 + y, with κ = i + `more` on square i and a condition on each side. */
static const char *flags_for_each_square(const char *more)
{
    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);
    assert_non_null(stream);
    fputs("--exact 1+y", stream);
    for (int i = 1; i <= CELLS; i++) {
        fprintf(stream, " --conductivity %d=%d+%s --dirichlet '%d=1+%d*y'", i, i, more, 1000 + i,
                i);
        if (i % 2)
            fprintf(stream, " --neumann %d=%d+%s", 2000 + i, i, more);
        else
            fprintf(stream, " --robin '%d=%d;%d+%s'", 2000 + i, i, 3 * i, more);
    }
    assert_int_equal(fclose(stream), 0);
    test_defer(free, text);
    return text;
}

#define JACOBI "--preconditioner jacobi " /* which applies the operator once in an iteration */

/* An operator for each flag would need hundreds of tasks in each iteration. */
static void assert_solved_in_few_tasks(const json *result, double more_energy, double tolerance)
{
    assert_near(json_number(result, "l2_error"), 0, 100 * tolerance);
    assert_close(json_number(result, "energy"), CELLS * (CELLS + 1) / 2.0 + more_energy, tolerance);
    assert_string_equal(json_string(result, "graph"), "fused");
    assert_in_range(json_number(result, "tasks.fused") / json_number(result, "batches"), 1,
                    4 * json_number(result, "iterations") + 50);
}

static void constants_of_many_groups_share_their_tasks(void **state)
{
    const char *devices = devices_flag(*state);
    assert_solved_in_few_tasks(poisson(JACOBI "%s %s --batches 2 %s", row_of_squares(), devices,
                                       flags_for_each_square("1")),
                               CELLS, 1e-9);
}

static void expressions_of_many_groups_share_their_kernels(void **state)
{
    const char *devices = devices_flag(*state), *mesh = row_of_squares();
    assert_solved_in_few_tasks(
        poisson(JACOBI "%s %s %s", mesh, devices, flags_for_each_square("x")), CELLS * CELLS / 2.0,
        1e-9);
    const json *other =
        poisson(JACOBI "%s %s %s", mesh, devices, flags_for_each_square("x/2+x*x/300"));
    assert_solved_in_few_tasks(other, CELLS * CELLS * (1 / 4.0 + 1 / 3.0), 1e-9);
    assert_near(json_number(other, "compilations"), 0, 0);
}

/* With κ = i (1 + u / i) on square i, u = 1 + y needs the source -1. */
static void nonlinear_laws_of_many_groups_share_their_code(void **state)
{
    (void)state;
    const char *mesh = row_of_squares();
    for (int scale = 1; scale <= 2; scale++) {
        const char *flags = test_format("--source -%d --dirichlet 1+y --exact 1+y", scale);
        for (int i = 1; i <= CELLS; i++)
            flags = test_format("%s --conductivity '%d=%d*(1+u/%d)'", flags, i, scale * i, i);
        const json *result = poisson("%s %s", mesh, flags);
        assert_near(json_number(result, "l2_error"), 0, 1e-8);
        assert_close(json_number(result, "fluxes.1007"), scale * 8, 1e-8);
        if (scale > 1)
            assert_near(json_number(result, "compilations"), 0, 0);
    }
}

static void many_groups_work_on_ranks(void **state)
{
    (void)state;
    use_ranks(2);
    const char *mesh = row_of_squares(), *flags = flags_for_each_square("x");
    assert_solved_in_few_tasks(poisson(JACOBI "%s %s", mesh, flags), CELLS * CELLS / 2.0, 1e-9);
    assert_refused(run("elstar-poisson", "%s %s --conductivity 290=y-x", mesh, flags), 1,
                   "--conductivity 'y-x' is not positive, or NaN or infinite, at (289.");
}

static void the_last_of_many_flags_holds(void **state)
{
    (void)state;
    const outcome finished =
        run("elstar-poisson",
            JACOBI "--json %s --conductivity 7=-1 --dirichlet 1007=9 --neumann 2008=1/0 "
                   "--neumann 1009=5 %s",
            row_of_squares(), flags_for_each_square("1"));
    assert_solved_in_few_tasks(json_of(finished), CELLS, 1e-9);
    assert_contains(finished.errors, "--conductivity has no effect on '7'");
    assert_contains(finished.errors, "--dirichlet has no effect on '1007'");
    assert_contains(finished.errors, "--neumann has no effect on '2008'");
    assert_contains(finished.errors, "--neumann has no effect on '1009'");
    assert_int_equal(count_of(finished.errors, "\n"), 4);
}

static void a_group_of_the_wrong_kind_is_refused(void **state)
{
    (void)state;
    const char *mesh = row_of_squares(), *flags = flags_for_each_square("1");
    assert_refused(run("elstar-poisson", "%s %s --conductivity 3001=2", mesh, flags), 1,
                   "--conductivity: the mesh has no group of cells \"3001\"");
    assert_refused(run("elstar-poisson", "%s %s --dirichlet 5=2", mesh, flags), 1,
                   "--dirichlet: the mesh has no group of sides \"5\"");
}

static void cells_left_with_the_default_conductivity_get_a_message(void **state)
{
    (void)state;
    const char *flags = test_format("--mesh '%s' --conductivity east=3", write_two_squares(0));
    const outcome left = run("elstar-poisson", "%s", flags);
    assert_int_equal(left.status, 0);
    assert_contains(left.errors, "1 of the 2 cells are in no group that --conductivity names");
    assert_string_equal(run("elstar-poisson", "%s --conductivity 1", flags).errors, "");
    assert_string_equal(run("elstar-poisson", "%s --conductivity west=1", flags).errors, "");
}

int main(void)
{
    TEST_ON_DEVICES(constants_of_many_groups_share_their_tasks);
    TEST_ON_DEVICES(expressions_of_many_groups_share_their_kernels);
    TEST(nonlinear_laws_of_many_groups_share_their_code);
    TEST(many_groups_work_on_ranks);
    TEST(the_last_of_many_flags_holds);
    TEST(a_group_of_the_wrong_kind_is_refused);
    TEST(cells_left_with_the_default_conductivity_get_a_message);
    return test_run();
}
