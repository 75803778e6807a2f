/* elstar-poisson against exact solutions, and on problems that have none. */
#include "examples/programs.h"

#include <dirent.h>
#include <math.h>
#include <string.h>

/* By default these small problems are factored, so multigrid solves them once more. */
static const json *assert_exact(const char *mesh, const char *flags)
{
    const json *result = poisson("--tolerance 1e-13 %s %s", mesh, flags);
    if (strcmp(json_string(result, "preconditioner"), "direct") == 0)
        assert_exact(mesh, test_format("%s --preconditioner multigrid", flags));
    assert_near(json_number(result, "l2_error"), 0, 1e-10);
    return result;
}

static const char *two_squares(int gap)
{
    return test_format("--mesh '%s'", write_two_squares(gap));
}

static void sides_take_their_own_dirichlet_values_and_the_rest_is_insulated(void **state)
{
    (void)state;
    const json *result = assert_exact("--box 3x2 --domain 0:4,0:1",
                                      "--source 0 --dirichlet xmin=9 --dirichlet 'xmax=x>=4 ? 3:0' "
                                      "--dirichlet 1=1 --conductivity 2 --exact 1+x/2");
    assert_close(json_number(result, "energy"), 2, 1e-10);
}

/* u = x² + xy + z² with κ = 1 + x and c = y, as far as the box has those axes. */
static void neumann_robin_and_variable_coefficients_are_exact(void **state)
{
    const char *box = *state;
    const char *source = strlen(box) == 5 ? "-(4+6*x+y)" : "-(2+4*x+y)";
    assert_exact(test_format("--box %s --domain 1:2 --degree 2", box),
                 test_format("--conductivity 1+x --reaction y --exact 'x*x+x*y+z*z' "
                             "--source '%s+y*(x*x+x*y+z*z)' --neumann 'xmin=-2*(2+y)' "
                             "--robin 'xmax=x;3*(4+y)+2*(4+2*y+z*z)' %s %s",
                             source,
                             strlen(box) > 1 ? "--dirichlet 'ymin=x*x+x+z*z' "
                                               "--dirichlet 'ymax=x*x+2*x+z*z'"
                                             : "",
                             strlen(box) > 3 ? "--dirichlet 'zmin=x*x+x*y+1' "
                                               "--dirichlet 'zmax=x*x+x*y+4'"
                                             : ""));
}

/* In series, conductivities 1 and 3 carry the flux 3/4 across a unit drop. */
static void groups_have_their_own_conductivity(void **state)
{
    (void)state;
    const json *result =
        assert_exact(two_squares(0), "--source 0 --conductivity east=5 --conductivity east=3 "
                                     "--dirichlet 'left side=0' --dirichlet 7=1 "
                                     "--exact 'x<1 ? 3*x/4 : (2+x)/4'");
    assert_close(json_number(result, "energy"), 0.75, 1e-10);
    assert_close(json_number(result, "measure"), 2, 1e-13);
}

static void tolerance_does_not_depend_on_units(void **state)
{
    (void)state;
    assert_exact("--box 3", "--source 0 --conductivity 1e-20 --dirichlet 1+x --exact 1+x");
}

static void pure_neumann_solution_has_zero_mean(void **state)
{
    (void)state;
    assert_exact("--box 3", "--source -2 --neumann xmax=2 --exact x*x-1/3");
}

static void periodic_solution_has_zero_mean(void **state)
{
    (void)state;
    const json *result =
        poisson("--box 16 --periodic x --source '4*pi^2*cos(2*pi*x)' --exact 'cos(2*pi*x)'");
    assert_near(json_number(result, "dofs"), 64, 0);
    assert_near(json_number(result, "l2_error"), 0, 1e-6);
}

static void a_periodic_side_takes_its_value_where_it_lies(void **state)
{
    (void)state;
    assert_exact("--box 3 --periodic x --domain 1:2", "--source 0 --dirichlet xmin=x --exact 1");
    assert_exact("--box 3 --periodic x --domain 1:2", "--source 0 --dirichlet xmax=x --exact 2");
}

/* Source and flux sum to 0, but not under the quadrature, which is exact to degree 11. The discrete
 * u' is the projection of 9x¹³ on the cubics, so its energy is a sum of Legendre moments. */
static void quadrature_error_is_no_imbalance(void **state)
{
    (void)state;
    double energy = 0;
    double moment = 9.0 / 14;
    for (int k = 0; k <= 3; k++) {
        energy += (2 * k + 1) * moment * moment;
        moment *= (13.0 - k) / (15 + k);
    }
    const json *result = poisson("--box 1 --source '-9*13*x^12' --neumann xmax=9");
    assert_close(json_number(result, "energy"), energy, 1e-2);
}

static void each_part_of_a_mesh_floats_by_itself(void **state)
{
    (void)state;
    const char *mesh = two_squares(1);
    assert_exact(mesh, "--source -2 --dirichlet 'left side=1' --neumann 'right side=2' "
                       "--exact 'x<1.5 ? (x-1)^2 : (x-2)^2-1/3'");
    assert_refused(
        run("elstar-poisson", "%s --source 0 --neumann 'left side=1' --neumann 7=-1", mesh), 1,
        "no solution: nothing fixes the constant on the part of the mesh at");
}

/* Here the flux exceeds the source by 1e-6 on the second square, which single precision allows. */
static void what_is_removed_from_a_source_is_reported_for_each_part(void **state)
{
    if (*state)
        use_ranks(2);
    const outcome finished = run("elstar-poisson",
                                 "--json %s --precision single --source -2 "
                                 "--neumann 'left side=2' --neumann 'right side=2.000001'",
                                 two_squares(1));
    const json *result = json_of(finished);
    assert_near(json_number(result, "floating_parts.0.point.0"), 0, 0);
    assert_near(json_number(result, "floating_parts.0.removed_source"), 0, 1e-14);
    assert_near(json_number(result, "floating_parts.1.point.0"), 2, 0);
    assert_close(json_number(result, "floating_parts.1.removed_source"), 1e-6, 1e-8);
    assert_close(json_number(result, "floating_parts.1.relative_imbalance"), 1e-6 / 4, 1e-6);
    assert_int_equal(count_of(finished.errors, "is removed from the source"), 1);
    assert_contains(finished.errors, "on the part of the mesh at (2, 0)");
}

/* The 6 Gauss points integrate x¹² over [0, 2] short by 2¹³ (6!)⁴ / (13 (12!)²). */
static void quadrature_error_is_removed_with_a_message(void **state)
{
    (void)state;
    static const char flags[] = "--box 1 --domain 0:2 --source 'x^12' --neumann 'xmax=-2^13/13'";
    const double missed = 8192 * pow(720, 4) / (13 * pow(479001600, 2));
    const json *result = poisson("%s", flags);
    assert_close(json_number(result, "floating_parts.0.imbalance"), -missed, 1e-8);
    assert_close(json_number(result, "floating_parts.0.removed_source"), -missed / 2, 1e-8);
    const outcome table = run("elstar-poisson", "%s", flags);
    assert_contains(table.output, test_format("removed_source %.4g", -missed / 2));
    assert_contains(table.errors, test_format("a uniform %.3g is removed", -missed / 2));
}

/* The energy would grow without bound as the mesh is refined. */
static void a_source_on_a_part_that_hangs_on_a_vertex_is_refused(void **state)
{
    if (*state)
        use_ranks(2);
    const char *mesh =
        test_format("--mesh '%s' --degree 2", test_source_path("tests/cases/hinge.msh"));
    assert_refused(run("elstar-poisson", "%s --dirichlet left=0", mesh), 1, "hangs on a hinge");
    const outcome anchored = run("elstar-poisson", "%s --dirichlet left=0 --reaction 1", mesh);
    assert_int_equal(anchored.status, 0);
    assert_contains(anchored.errors, "touch at a mere vertex or edge, at (1, 1)");
    if (!*state)
        assert_string_equal(run("elstar-poisson", "%s", mesh).errors, "");
}

static void overridden_flux_gets_a_warning(void **state)
{
    (void)state;
    const outcome finished = run("elstar-poisson", "--box 3 --dirichlet 0 --neumann xmax=1");
    assert_int_equal(finished.status, 0);
    assert_contains(finished.errors, "--neumann has no effect on 'xmax'");
}

static int count_entries(const char *folder)
{
    DIR *listing = opendir(folder);
    assert_non_null(listing);
    int count = 0;
    for (const struct dirent *entry = readdir(listing); entry; entry = readdir(listing))
        count += entry->d_name[0] != '.';
    closedir(listing);
    return count;
}

static void failures_name_their_cause_and_leave_files_alone(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"--mesh no-such.msh", "no-such.msh"},
        {"--box 4 --dirichlet top=0", "xmin"},
        {"--box 4 --neumann top=0", "top"},
        {"--box 4 --conductivity steel=2", "steel"},
        {"--box 4 --conductivity 0", "--conductivity '0' is not positive"},
        {"--box 4 --conductivity 'x<0.9 ? 1 : -1'", "at x = 0.9"},
        {"--box 4 --reaction -1", "--reaction '-1' is negative"},
        {"--box 4 --robin 'xmin=-1;0'", "ALPHA '-1' is negative"},
        {"--box 4 --source 0/0", "--source '0/0' is NaN"},
        {"--box 4 --neumann xmin=1/0", "--neumann '1/0' is NaN or infinite"},
        {"--box 4 --dirichlet 1/x", "is infinite at x = 0"},
        {"--box 4 --exact 'sqrt(-1)'", "--exact 'sqrt(-1)' is NaN"},
        {"--box 4 --preconditioner jacobi --max-iterations 2", "no convergence"},
        {"--box 4 --periodic x", "no solution"},
        {"--box 4 --neumann xmin=-0.999999", "no solution"},
    };
    const char *folder = test_directory();
    const char *path = test_format("%s/u.vtu", folder);
    test_write_file(path, "old", 3);
    for (int i = 0; i < COUNT(cases); i++) {
        assert_refused(run("elstar-poisson", "--json --output '%s' --trace '%s/trace.json' %s",
                           path, folder, cases[i][0]),
                       1, cases[i][1]);
        assert_string_equal(test_read_file(path, NULL), "old");
        assert_int_equal(count_entries(folder), 1);
    }
}

/* The solve would fail, so only a check before it can name the file. */
static void unwritable_path_is_noticed_before_the_solve(void **state)
{
    (void)state;
    static const char *const flags[] = {"--output", "--trace", "--dag"};
    const char *folder = test_directory();
    for (int i = 0; i < COUNT(flags); i++)
        assert_refused(run("elstar-poisson",
                           "--box 4 --preconditioner jacobi --max-iterations 1 %s '%s/missing/u'",
                           flags[i], folder),
                       1, "missing/u: No such file");
    assert_refused(run("elstar-poisson", "--box 4 --output '%s'", folder), 1, "is a folder");
}

static void unwritable_standard_output_is_a_failure(void **state)
{
    (void)state;
    assert_refused(run("elstar-poisson", "--box 3 >/dev/full"), 1, "cannot write the results");
}

static double elbow_error(int refinements)
{
    static const char u[] = "sin(x+y/2)*exp(z)";
    return json_number(poisson("--mesh '%s' --refine %d --degree 2 --source '%s/4' "
                               "--dirichlet '%s' --exact '%s'",
                               test_source_path("meshes/elbow.msh"), refinements, u, u, u),
                       "l2_error");
}

static void error_falls_at_order_p_plus_1_on_a_curved_unstructured_mesh(void **state)
{
    (void)state;
    assert_near(log2(elbow_error(0) / elbow_error(1)), 3, 0.15);
}

static void geometry_is_recomputed_where_that_is_faster(void **state)
{
    static const char trapezium[] = "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n"
                                    "$Nodes\n4\n1 0 0 0\n2 2 0 0\n3 1 1 0\n4 0 1 0\n$EndNodes\n"
                                    "$Elements\n1\n1 3 0 1 2 3 4\n$EndElements\n";
    const char *devices = devices_flag(*state);
    const char *path = test_format("%s/trapezium.msh", test_directory());
    test_write_file(path, trapezium, strlen(trapezium));
    assert_string_equal(json_string(poisson("--box 2x2 %s", devices), "geometry"), "recomputed");
    assert_string_equal(json_string(poisson("--mesh '%s' %s", path, devices), "geometry"),
                        strcmp(*state, "cpu") == 0 ? "stored" : "recomputed");
}

static void multigrid_needs_at_most_15_iterations(void **state)
{
    const char *devices = devices_flag(*state);
    const bool all = test_all_requested();
    for (int degree = 2; degree <= (all ? 8 : 2); degree++) {
        const json *result =
            poisson("--box 16x16x16 --degree %d --preconditioner multigrid --tolerance 1e-8 %s "
                    "--source '2*(x*(1-x)*(y*(1-y)+z*(1-z))+y*(1-y)*z*(1-z))'",
                    degree, devices);
        assert_in_range(json_number(result, "iterations"), 1, 15);
        /* u = x(1 - x) y(1 - y) z(1 - z) */
        assert_close(json_number(result, "energy"), 1.0 / 900, 1e-8);
    }
}

/* Each is solved by a quadratic, and on 40 cells Jacobi needs over 40 iterations. */
static void multigrid_solves_every_kind_of_problem(void **state)
{
    (void)state;
    static const char *const cases[] = {
        "--source -2 --neumann xmax=2 --exact x*x-1/3",
        "--periodic x --source 'x<0.5 ? 2 : -2' --exact 'x<0.5 ? x*(0.5-x) : (x-0.5)*(x-1)'",
        "--source -2 --dirichlet x*x --exact x*x --cycle-precision single --batches 3",
        "--conductivity 1+x --reaction x --source '-2-4*x+x^3' --robin 'xmax=3;7' --exact x*x"};
    for (int i = 0; i < COUNT(cases); i++) {
        const json *result = assert_exact(
            "--box 40 --degree 2 --preconditioner multigrid --tolerance 1e-11", cases[i]);
        assert_in_range(json_number(result, "iterations"), 1, 15);
        assert_near(json_number(result, "levels"), 2, 0);
    }
}

static void multigrid_takes_degree_1_and_single_precision(void **state)
{
    (void)state;
    static const char flags[] = "--box 40 --preconditioner multigrid --source 0 --dirichlet 1+x "
                                "--exact 1+x";
    const json *linear = poisson("%s --degree 1", flags);
    assert_near(json_number(linear, "levels"), 1, 0);
    assert_exact("--box 1x1 --periodic x,y --degree 1", "--source 0 --exact 0");
    assert_near(json_number(linear, "l2_error"), 0, 1e-9);
    assert_near(json_number(poisson("%s --degree 2 --precision single", flags), "l2_error"), 0,
                1e-3);
}

/* In every cell, κ is large at the middle one of 5 points only, which 2 points miss. */
static void multigrid_sees_a_coefficient_between_its_coarse_points(void **state)
{
    (void)state;
    const json *result = poisson("--box 40 --degree 2 --points 5 --preconditioner multigrid "
                                 "--conductivity 'abs(fmod(40*x,1)-0.5)<0.1 ? 1+1e6*(x>0.5) : 1'");
    assert_in_range(json_number(result, "iterations"), 1, 15);
}

static void multigrid_is_the_default_for_large_problems(void **state)
{
    (void)state;
    assert_string_equal(json_string(poisson("--box 40 --degree 2"), "preconditioner"),
                        HAS_CHOLMOD ? "direct" : "multigrid");
    assert_string_equal(
        json_string(poisson("--box 300x300 --degree 2 --source 0 --devices cpu"), "preconditioner"),
        "multigrid");
}

int main(void)
{
    TEST(sides_take_their_own_dirichlet_values_and_the_rest_is_insulated);
    TEST_WITH(neumann_robin_and_variable_coefficients_are_exact, "3");
    TEST_WITH(neumann_robin_and_variable_coefficients_are_exact, "3x2");
    TEST_WITH(neumann_robin_and_variable_coefficients_are_exact, "3x2x2");
    TEST(groups_have_their_own_conductivity);
    TEST_ON_DEVICES(geometry_is_recomputed_where_that_is_faster);
    TEST(tolerance_does_not_depend_on_units);
    TEST(pure_neumann_solution_has_zero_mean);
    TEST(periodic_solution_has_zero_mean);
    TEST(a_periodic_side_takes_its_value_where_it_lies);
    TEST(quadrature_error_is_no_imbalance);
    TEST(each_part_of_a_mesh_floats_by_itself);
    TEST(what_is_removed_from_a_source_is_reported_for_each_part);
    TEST_WITH(what_is_removed_from_a_source_is_reported_for_each_part, "on two ranks");
    TEST(quadrature_error_is_removed_with_a_message);
    TEST(a_source_on_a_part_that_hangs_on_a_vertex_is_refused);
    TEST_WITH(a_source_on_a_part_that_hangs_on_a_vertex_is_refused, "on two ranks");
    TEST(overridden_flux_gets_a_warning);
    TEST(failures_name_their_cause_and_leave_files_alone);
    TEST(unwritable_path_is_noticed_before_the_solve);
    TEST(unwritable_standard_output_is_a_failure);
    TEST(error_falls_at_order_p_plus_1_on_a_curved_unstructured_mesh);
    TEST_ON_DEVICES(multigrid_needs_at_most_15_iterations);
    TEST(multigrid_solves_every_kind_of_problem);
    TEST(multigrid_takes_degree_1_and_single_precision);
    TEST(multigrid_sees_a_coefficient_between_its_coarse_points);
    TEST(multigrid_is_the_default_for_large_problems);
    return test_run();
}
