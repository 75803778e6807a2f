/* What the solvers choose where the command line leaves it open. */
#include "common/choices.h"

#include "common/nodes.h"
#include "common/program.h"

enum { DEFAULT_DEGREE = 4, CHEAP_COEFFICIENTS = 24 };

/* Multigrid's count also stands for its coarse levels. */
enum { JACOBI_VECTORS = 8, MULTIGRID_VECTORS = 16 };

static int larger(int a, int b)
{
    return a > b ? a : b;
}

static int smaller(int a, int b)
{
    return a < b ? a : b;
}

/* Recomputing trades memory traffic for arithmetic. A GPU can spare that for straight-sided cells,
 * and a CPU only for affine ones. */
static bool recomputing_is_faster(elstar_runtime *runtime, const elstar_mesh_info *mesh, int cost)
{
    const bool on_gpu = run_main_device(runtime).cuda_ordinal >= 0;
    return mesh->order == 1 && (on_gpu || mesh->affine) && cost <= CHEAP_COEFFICIENTS;
}

/* q Gauss points are exact to degree 2q - 1. On cells of order g in d dimensions, the determinant
 * has degree dg - 1, and the flux of a linear function against a test function p + (d - 1)g - 1.
 * With both exact, so are the measure and linear solutions. */
static int default_points(int degree, const elstar_mesh_info *mesh)
{
    const int for_measure = (mesh->dimension * mesh->order + 1) / 2;
    const int for_linear = (degree + (mesh->dimension - 1) * mesh->order + 1) / 2;
    return smaller(larger(degree + 2, larger(for_measure, for_linear)), ELSTAR_MAX_POINTS);
}

choices choices_make(const solver_flags *given, elstar_runtime *runtime,
                     const elstar_mesh_info *mesh, int coefficient_cost)
{
    const int order = smaller(mesh->order, ELSTAR_MAX_NODES - 1);
    const int degree = given->degree ? given->degree : larger(DEFAULT_DEGREE, order);
    const int points = given->points ? given->points : default_points(degree, mesh);
    if (points <= degree)
        fail_usage("--points must be above the degree, %d, or the operator is singular", degree);
    return (choices){.degree = degree,
                     .points = points,
                     .preconditioner = given->preconditioner,
                     .recomputed = given->geometry == GEOMETRY_AUTOMATIC
                                       ? recomputing_is_faster(runtime, mesh, coefficient_cost)
                                       : given->geometry == GEOMETRY_RECOMPUTED};
}

elstar_space *choices_create_space(const choices *made, const run_flags *run,
                                   elstar_runtime *runtime, elstar_mesh *mesh, int components,
                                   int factors)
{
    elstar_mesh_info info = {.size = sizeof info};
    check(elstar_mesh_describe(mesh, &info));
    const int dimension = info.dimension;
    const int vectors = solver_uses_multigrid(made->preconditioner, &info, made->degree, components)
                            ? MULTIGRID_VECTORS
                            : JACOBI_VECTORS;
    const int64_t scalars = tensor_size(made->degree, dimension) * vectors * components +
                            tensor_size(info.order + 1, dimension) * dimension +
                            tensor_size(made->points, dimension) * (made->recomputed ? 0 : factors);
    const int64_t bytes = scalars * run_scalar_bytes(run) +
                          tensor_size(made->degree + 1, dimension) * (int64_t)sizeof(int32_t);
    progress("numbering the nodes");
    elstar_space *space = NULL;
    check(elstar_space_create(runtime, mesh,
                              ELSTAR_OPTIONS(elstar_space_options, .degree = made->degree,
                                             .components = components, .precision = run->precision,
                                             .batch_count = run->batch_count,
                                             .bytes_per_cell = bytes),
                              &space));
    return space;
}
