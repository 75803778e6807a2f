/* What the solvers choose where the command line leaves it open. */
#include "common/choices.h"

#include "common/nodes.h"
#include "common/program.h"

enum { DEFAULT_DEGREE = 4, CHEAP_COEFFICIENTS = 24 };

/* Multigrid's count also stands for its coarse levels. */
enum { JACOBI_VECTORS = 8, MULTIGRID_VECTORS = 16 };

/* Recomputing trades memory traffic for arithmetic. A GPU can spare that for straight-sided cells,
 * and a CPU only for affine ones. */
static bool recomputing_is_faster(elstar_runtime *runtime, const elstar_mesh_info *mesh, int cost)
{
    return mesh->order == 1 && (run_is_on_gpu(runtime) || mesh->affine) &&
           cost <= CHEAP_COEFFICIENTS;
}

choices choices_make(const solver_flags *given, elstar_runtime *runtime,
                     const elstar_mesh_info *mesh, int coefficient_cost)
{
    const int degree = given->degree                  ? given->degree
                       : mesh->order > DEFAULT_DEGREE ? mesh->order
                                                      : DEFAULT_DEGREE;
    const quadrature rule =
        given->points ? quadrature_of_points(given->points) : quadrature_default(degree, mesh);
    if (rule.points <= degree)
        fail_usage("--points must be above the degree, %d, or the operator is singular", degree);
    return (choices){.degree = degree,
                     .rule = rule,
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
    const int vectors =
        made->preconditioner == ELSTAR_METHOD_JACOBI ? JACOBI_VECTORS : MULTIGRID_VECTORS;
    const int64_t scalars =
        tensor_size(made->degree, dimension) * vectors * components +
        tensor_size(info.order + 1, dimension) * dimension +
        tensor_size(made->rule.points, dimension) * (made->recomputed ? 0 : factors);
    const int64_t per_cube = scalars * run_scalar_bytes(run) +
                             tensor_size(made->degree + 1, dimension) * (int64_t)sizeof(int32_t);
    const int64_t bytes =
        (int64_t)((double)per_cube * (nodes_cubes(&info) / (double)info.total_cell_count));
    progress("numbering the nodes");
    elstar_space *space = NULL;
    check(
        elstar_space_create(runtime, mesh,
                            ELSTAR_OPTIONS(elstar_space_options, .degree = made->degree,
                                           .components = components, .precision = run->precision,
                                           .batch_count = run->batch_count, .bytes_per_cell = bytes,
                                           .kind = components > 1 ? ELSTAR_VECTOR : ELSTAR_SCALARS),
                            &space));
    return space;
}
