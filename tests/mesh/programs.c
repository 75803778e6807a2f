/* The programs on meshes that are periodic, slit, raised, hollow or too large. */
#include <math.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "examples/programs.h"
#include "mesh/vtk.h"

#define ACROSS " --dirichlet left=1 --dirichlet right=0 --source 0"

static const char *mesh(const char *name)
{
    return test_format("--mesh '%s/%s.msh'", test_source_path("tests/cases"), name);
}

/* 16 nodes along each periodic axis, and 17 between the walls. */
static void a_channel_is_periodic_in_both_directions(void **state)
{
    (void)state;
    const json *result =
        poisson("%s --degree 4 --dirichlet wall=0 --exact 'y*(1-y)/2'", mesh("channel"));
    assert_near(json_number(result, "dofs"), 16 * 16 * 17, 0);
    assert_near(json_number(result, "l2_error"), 0, 1e-8);
}

static void parts_that_only_touch_are_refused(void **state)
{
    (void)state;
    const outcome doubled = run("elstar-poisson", "%s" ACROSS, mesh("unglued"));
    assert_refused(doubled, 1, "touches another at (1, ");
    assert_contains(doubled.errors, "doubled");
    assert_contains(doubled.errors, "Coherence");
    assert_contains(doubled.errors, "--slits");
    assert_refused(run("elstar-poisson", "%s" ACROSS, mesh("hanging")), 1,
                   "at (1, 0.5) without being joined to it: a hanging");
}

static void a_slit_that_is_meant_insulates(void **state)
{
    (void)state;
    assert_near(json_number(poisson("%s --slits" ACROSS, mesh("unglued")), "energy"), 0, 1e-10);
}

static void a_raised_mesh_keeps_its_height(void **state)
{
    if (*state)
        use_ranks(2);
    const char *flags = test_format("%s --refine 1 --source 0", mesh("raised"));
    const json *result = poisson("%s --dirichlet z --exact 5", flags);
    assert_near(json_number(result, "dimension"), 2, 0);
    assert_near(json_number(result, "l2_error"), 0, 1e-8);
    assert_near(json_number(poisson("%s --dirichlet 5 --exact z", flags), "l2_error"), 0, 1e-8);
}

static void a_raised_mesh_is_written_at_its_height(void **state)
{
    (void)state;
    const char *path = test_format("%s/raised.vtu", test_directory());
    poisson("%s --degree 1 --source 0 --dirichlet z --output '%s'", mesh("raised"), path);
    const int64_t count = vtu_point_count(path);
    const double *points = vtu_array(path, "Points", 3 * count), *u = vtu_array(path, "u", count);
    assert_true(count > 0);
    for (int64_t i = 0; i < count; i++) {
        assert_near(points[3 * i + 2], 5, 0);
        assert_near(u[i], 5, 1e-7);
    }
}

static void the_surface_of_a_ball_is_a_domain(void **state)
{
    (void)state;
    const json *result = poisson("%s --reaction 1 --exact 1", mesh("shell"));
    assert_near(json_number(result, "l2_error"), 0, 1e-8);
    assert_close(json_number(result, "measure"), 4 * M_PI, 0.03);
    assert_refused(run("elstar-poisson", "%s --dirichlet shell=1", mesh("shell")), 1,
                   "Physical Volume");
}

static void groups_are_joined_by_name(void **state)
{
    if (*state)
        use_ranks(2);
    const json *result =
        poisson("--box 4x4 --refine 1 --degree 4 --periodic-pair xmin,xmax --periodic-pair 4,3 "
                "--source '4*pi^2*sin(2*pi*x)' --exact 'sin(2*pi*x)'");
    assert_near(json_number(result, "dofs"), 32 * 32, 0);
    assert_near(json_number(result, "l2_error"), 0, 1e-5);
}

static void wrong_pairs_are_refused(void **state)
{
    (void)state;
    assert_refused(run("elstar-poisson", "--box 2x2 --periodic-pair xmin"), 2, "two groups");
    assert_refused(run("elstar-poisson", "%s --periodic-pair inner,outer", mesh("sector")), 1,
                   "do not match");
}

static void restore_limit(void *limit)
{
    setrlimit(RLIMIT_AS, limit);
}

/* 2²⁷ cubes are within a mesh's own limits. Each takes over 300 bytes. */
static void a_mesh_that_cannot_fit_is_refused_at_once(void **state)
{
    (void)state;
#ifdef __SANITIZE_ADDRESS__
    test_skip("the sanitizer needs an unlimited address space");
#endif
    elstar_box_options box = {.size = sizeof box, .dimension = 3, .cells = {1, 1, 1}};
    elstar_mesh *cube = NULL, *large = NULL;
    assert_ok(elstar_mesh_create_box(&box, &cube));
    DEFER(elstar_mesh_destroy, cube);
    struct rlimit *before = NEW(struct rlimit, 1);
    assert_int_equal(getrlimit(RLIMIT_AS, before), 0);
    test_defer(restore_limit, before);
    const rlim_t limit = before->rlim_cur < (rlim_t)1 << 34 ? before->rlim_cur : (rlim_t)1 << 34;
    assert_int_equal(setrlimit(RLIMIT_AS, &(struct rlimit){limit, before->rlim_max}), 0);
    assert_fails(elstar_mesh_refine(cube, 9, &large), ELSTAR_ERROR_MEMORY, "refined 9 times",
                 "ulimit -v", "refine less");
    box.cells[0] = box.cells[1] = box.cells[2] = 512;
    assert_fails(elstar_mesh_create_box(&box, &large), ELSTAR_ERROR_MEMORY, "the box would need");
}

static const char *hybrid(const char *name)
{
    return test_format("--mesh '%s/%s.msh'", test_source_path("tests/mesh/files"), name);
}

static void a_curved_hybrid_mesh_has_linear_solutions(void **state)
{
    if (*state)
        use_ranks(3);
    const char *linear = "1+x+2*y-3*z";
    const json *result = poisson("%s --refine 1 --degree 3 --source 0 --dirichlet %s --exact %s "
                                 "--preconditioner jacobi --tolerance 1e-12",
                                 hybrid("hybrid_round"), linear, linear);
    assert_near(json_number(result, "l2_error"), 0, 1e-9);
    /* From Gmsh's own Jacobians of the file's cells. The true shape has 3/2 + pi/4. */
    assert_near(json_number(result, "measure"), 2.2856995442, 1e-9);
}

static void a_hybrid_mesh_converges_at_full_order(void **state)
{
    const char *exact = "sin(2*x+y)*exp(z)", *degree = *state;
    double errors[2];
    for (int i = 0; i < 2; i++) {
        const json *result = poisson("%s --refine %d --degree %s --source '4*%s' --dirichlet '%s' "
                                     "--exact '%s' --preconditioner multigrid --tolerance 1e-11",
                                     hybrid("hybrid"), 1 + i, degree, exact, exact, exact);
        errors[i] = json_number(result, "l2_error");
        assert_true(json_number(result, "iterations") < 35);
    }
    assert_near(log2(errors[0] / errors[1]), strtod(degree, NULL) + 1, 0.15);
}

int main(void)
{
    TEST(a_curved_hybrid_mesh_has_linear_solutions);
    TEST_WITH(a_curved_hybrid_mesh_has_linear_solutions, "ranks");
    TEST_WITH(a_hybrid_mesh_converges_at_full_order, "2");
    TEST_WITH(a_hybrid_mesh_converges_at_full_order, "4");
    TEST(a_channel_is_periodic_in_both_directions);
    TEST(parts_that_only_touch_are_refused);
    TEST(a_slit_that_is_meant_insulates);
    TEST(a_raised_mesh_keeps_its_height);
    TEST_WITH(a_raised_mesh_keeps_its_height, "on ranks");
    TEST(a_raised_mesh_is_written_at_its_height);
    TEST(the_surface_of_a_ball_is_a_domain);
    TEST(groups_are_joined_by_name);
    TEST_WITH(groups_are_joined_by_name, "on ranks");
    TEST(wrong_pairs_are_refused);
    TEST(a_mesh_that_cannot_fit_is_refused_at_once);
    return test_run();
}
