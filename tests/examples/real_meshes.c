/* elstar-poisson on meshes from other projects, which are not part of Elstar. */
#include "examples/programs.h"

typedef struct known_mesh {
    const char *name;
    double measure; /* from Gmsh's own Jacobians */
} known_mesh;

static const known_mesh meshes[] = {
    {"public/mfem_periodic-annulus-sector.msh", 1.57079518760906},
    {"public/mfem_periodic-cube.msh", 1},
    {"public/mfem_periodic-square.msh", 1},
    {"public/nek5000_fluid.msh", 0.3},
    {"public/nek5000_pipe.msh", 5.4975160042317},
    {"public/palace_cylinder_hex.msh", 129.149704357841},
    {"public/petsc_gmsh-3d-binary-64.msh", 1},
    {"public/petsc_gmsh-hex-20node.msh", 0.785276180410083},
    {"public/petsc_gmsh-qua-8node.msh", 1},
    {"public/petsc_hybrid_hexwedge.msh", 3599959741.875},
    {"public/petsc_quads-q3.msh", 1},
    {"public/skfem_mixedtriquad.msh", 0.386444076503512},
    {"public/skfem_oriented_squares.msh", 1},
    {"public/skfem_quadratic_sphere_tet.msh", 0.523518637744705},
    {"awkward/clockwise_41.msh", 1},
    {"awkward/order5_bin_41.msh", 1},
    {"awkward/parametric_41.msh", 1},
    {"awkward/partitioned_22.msh", 1},
    {"awkward/saveall_22.msh", 1},
    {"awkward/saveall_41.msh", 1},
    {"awkward/two_groups_22.msh", 1},
    {"awkward/z_offset_41.msh", 1},
};

static void measure_and_linear_solution_are_exact(void **state)
{
    const known_mesh *mesh = *state;
    const char *flags = test_format("--mesh '%s' --no-periodic --source 0 --exact 1+x+2*y+3*z",
                                    shared_mesh(mesh->name));
    const json *result = poisson("%s --dirichlet 1+x+2*y+3*z --tolerance 1e-12", flags);
    /* With zero on the boundary, the error is the solution's norm. */
    const double norm = json_number(poisson("%s", flags), "l2_error");
    const double squared_slope = json_number(result, "dimension") == 3 ? 14 : 5;
    assert_close(json_number(result, "measure"), mesh->measure, 1e-10);
    assert_close(json_number(result, "energy"), squared_slope * mesh->measure, 1e-9);
    assert_near(json_number(result, "l2_error"), 0, 1e-9 * norm);
    assert_string_equal(json_string(result, "graph"), "fused");
}

/* Four cells each way, of degree 4. */
static void periodic_section_counts(void **state)
{
    (void)state;
    const json *result = poisson("--mesh '%s' --source '4*pi^2*sin(2*pi*x)' --exact 'sin(2*pi*x)'",
                                 shared_mesh("public/mfem_periodic-square.msh"));
    assert_near(json_number(result, "dofs"), 16 * 16, 0);
    assert_near(json_number(result, "l2_error"), 0, 1e-3);
}

/* z is a spherical harmonic, of norm 2.05. The facets have 1.7% less area than the sphere. */
static void a_closed_surface_has_a_solution_of_zero_mean(void **state)
{
    (void)state;
    const json *result = poisson("--mesh '%s' --degree 2 --source 2*z --exact z",
                                 shared_mesh("public/petsc_surfacesphere_bin.msh"));
    assert_close(json_number(result, "measure"), 12.3527559573778, 1e-10);
    assert_near(json_number(result, "l2_error"), 0, 2.05 * 0.03);
}

int main(void)
{
    for (int i = 0; i < COUNT(meshes); i++)
        test_add(measure_and_linear_solution_are_exact, &meshes[i], sizeof meshes[i],
                 "measure_and_linear_solution_are_exact %s", meshes[i].name);
    TEST(periodic_section_counts);
    TEST(a_closed_surface_has_a_solution_of_zero_mean);
    return test_run();
}
