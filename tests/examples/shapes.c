/* elstar-poisson and elstar-elasticity on triangles, tetrahedra, prisms, mixtures and surfaces. */
#include "examples/programs.h"

#include <math.h>

#define elasticity(...) json_of(run("elstar-elasticity", "--json --tolerance 1e-12 " __VA_ARGS__))

typedef struct study {
    const char *shape;
    int dimension, degree;
} study;

static const char *mesh_flag(const char *name)
{
    return test_format("--mesh '%s'", test_source_path(test_format("tests/mesh/files/%s", name)));
}

static double error_on_box(const study *own, int refinements)
{
    const char *u = "sin(2*x+y+1.5*z)";
    return json_number(poisson("--box %s --shape %s --degree %d --refine %d --source '%g*%s' "
                               "--dirichlet '%s' --exact '%s' --tolerance 1e-14",
                               own->dimension == 2 ? "2x2" : "2x2x2", own->shape, own->degree,
                               refinements, own->dimension == 2 ? 5 : 7.25, u, u, u),
                       "l2_error");
}

static void the_error_falls_at_the_degree_plus_one(void **state)
{
    const study *own = *state;
    const int first = own->degree < 3;
    assert_near(log2(error_on_box(own, first) / error_on_box(own, first + 1)), own->degree + 1,
                0.2);
}

/* u = x² + xz + y. */
static void a_quadratic_is_exact_on_three_shapes(void **state)
{
    const json *result =
        poisson("%s %s --degree 2 --batches 3 --tolerance 1e-13 --source -2 "
                "--dirichlet 'x*x+x*z+y' --exact 'x*x+x*z+y' --preconditioner multigrid",
                mesh_flag("mixed.msh"), devices_flag(*state));
    assert_close(json_number(result, "measure"), 3, 1e-10);
    assert_near(json_number(result, "l2_error"), 0, 1e-10);
}

/* The bar's ends have triangles, and its long sides quadrilaterals. */
static void a_bar_of_prisms_in_tension_is_exact(void **state)
{
    (void)state;
    const json *result =
        elasticity("--box 2x1x4 --domain 0:1,0:2,0:4 --shape prisms --degree 2 --young 200 "
                   "--fix xmin=x --fix ymin=y --fix zmin=z --traction zmax=0,0,2");
    assert_close(json_number(result, "max_displacement"), hypot(0.04, hypot(0.003, 0.006)), 1e-10);
    assert_close(json_number(result, "strain_energy"), 2 * 0.01 / 2 * 8, 1e-10);
    assert_close(json_number(result, "max_von_mises"), 2, 1e-9);
}

/* z is a spherical harmonic with the eigenvalue 2, and is 0 on the equator. */
static void a_hemisphere_of_two_shapes_has_its_harmonic(void **state)
{
    (void)state;
    const char *dome = mesh_flag("dome.msh");
    const json *result = poisson("%s --degree 3 --source 2*z --exact z", dome);
    assert_close(json_number(result, "measure"), 2 * M_PI, 1e-3);
    assert_close(json_number(result, "energy"), 4 * M_PI / 3, 2e-3);
    assert_near(json_number(result, "l2_error"), 0, 2e-3);
    assert_refused(run("elstar-elasticity", "%s", dome), 1, "surface");
}

static void a_flux_crosses_sides_of_two_shapes(void **state)
{
    (void)state;
    const json *result =
        poisson("%s --degree 1 --tolerance 1e-13 --source 0 --conductivity 'tower=1' "
                "--robin 'east=1;3' --neumann west=-1 --exact x",
                mesh_flag("mixed.msh"));
    assert_near(json_number(result, "l2_error"), 0, 1e-10);
}

static void multigrid_iterations_do_not_grow_with_the_mesh(void **state)
{
    const study *own = *state;
    for (int refinements = 0; refinements <= 1; refinements++) {
        const json *result =
            poisson("--box %s --shape %s --degree %d --refine %d --tolerance 1e-8 --preconditioner "
                    "multigrid",
                    own->dimension == 2 ? "16x16" : "4x4x4", own->shape, own->degree, refinements);
        assert_in_range(json_number(result, "iterations"), 1, 25);
    }
}

int main(void)
{
    static const study studies[] = {{"triangles", 2, 3}, {"tetrahedra", 3, 2}, {"prisms", 3, 2}};
    for (int i = 0; i < COUNT(studies); i++)
        for (study own = {studies[i].shape, studies[i].dimension, 1}; own.degree <= 6;
             own.degree++) {
            if (own.degree == studies[i].degree || test_all_requested())
                test_add(the_error_falls_at_the_degree_plus_one, &own, sizeof own,
                         "the_error_falls_at_the_degree_plus_one %s %d", own.shape, own.degree);
            if (own.degree == 4 && test_all_requested())
                test_add(multigrid_iterations_do_not_grow_with_the_mesh, &own, sizeof own,
                         "multigrid_iterations_do_not_grow_with_the_mesh %s", own.shape);
        }
    TEST_ON_DEVICES(a_quadratic_is_exact_on_three_shapes);
    TEST(a_bar_of_prisms_in_tension_is_exact);
    TEST(a_hemisphere_of_two_shapes_has_its_harmonic);
    if (test_all_requested())
        TEST(a_flux_crosses_sides_of_two_shapes);
    return test_run();
}
