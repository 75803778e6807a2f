/* The sources that are compiled at run time, embedded so that the library needs no source tree. */
#include "codelets/builtin.h"

#define FILES(X)                                                                                   \
    X(public_qfunction, "include/elstar/qfunction.h")                                              \
    X(prelude, "codelets/prelude.h")                                                               \
    X(kernel, "codelets/kernel.h")                                                                 \
    X(assembly_kernel, "codelets/assembly/assembly_kernel.h")                                      \
    X(assembly_cuda, "codelets/assembly/assembly_cuda.cu")                                         \
    X(dense_kernel, "codelets/basis/dense_kernel.h")                                               \
    X(scattered_kernel, "codelets/basis/scattered_kernel.h")                                       \
    X(basis_kernel, "codelets/basis/basis_kernel.h")                                               \
    X(basis_cuda, "codelets/basis/basis_cuda.cu")                                                  \
    X(dg_kernel, "codelets/dg/dg_kernel.h")                                                        \
    X(dg_law, "codelets/dg/dg_law.h")                                                              \
    X(dg_cell, "codelets/dg/dg_cell.h")                                                            \
    X(dg_cpu, "codelets/dg/dg_cpu.h")                                                              \
    X(dg_cpu_lanes, "codelets/dg/dg_cpu_lanes.h")                                                  \
    X(dg_cpu_stage, "codelets/dg/dg_cpu_stage.h")                                                  \
    X(dg_cuda, "codelets/dg/dg_cuda.cu")                                                           \
    X(dg_cuda_threads, "codelets/dg/dg_cuda_threads.cuh")                                          \
    X(dg_cuda_stage, "codelets/dg/dg_cuda_stage.cuh")                                              \
    X(dg_gradient, "codelets/dg/dg_gradient.h")                                                    \
    X(dg_cpu_gradient, "codelets/dg/dg_cpu_gradient.h")                                            \
    X(dg_cuda_gradient, "codelets/dg/dg_cuda_gradient.cuh")                                        \
    X(dg_integrate, "codelets/dg/dg_integrate.h")                                                  \
    X(dg_outflow, "codelets/dg/dg_outflow.h")                                                      \
    X(dg_probe_kernel, "codelets/dg/dg_probe_kernel.h")                                            \
    X(dg_probe_cuda, "codelets/dg/dg_probe_cuda.cu")                                               \
    X(dg_clock_kernel, "codelets/dg/dg_clock_kernel.h")                                            \
    X(dg_clock_cuda, "codelets/dg/dg_clock_cuda.cu")                                               \
    X(fused_kernel, "codelets/fused/fused_kernel.h")                                               \
    X(fused_line, "codelets/fused/fused_line.h")                                                   \
    X(fused_cpu, "codelets/fused/fused_cpu.h")                                                     \
    X(fused_cpu_stages, "codelets/fused/fused_cpu_stages.h")                                       \
    X(fused_cpu_prefetch, "codelets/fused/fused_cpu_prefetch.h")                                   \
    X(fused_cuda, "codelets/fused/fused_cuda.cu")                                                  \
    X(fused_cpu_tensor, "codelets/fused/fused_cpu_tensor.h")                                       \
    X(fused_cpu_flat, "codelets/fused/fused_cpu_flat.h")                                           \
    X(fused_scattered, "codelets/fused/fused_scattered.h")                                         \
    X(fused_cuda_block, "codelets/fused/fused_cuda_block.cuh")                                     \
    X(fused_cuda_tensor, "codelets/fused/fused_cuda_tensor.cuh")                                   \
    X(fused_cuda_flat, "codelets/fused/fused_cuda_flat.cuh")                                       \
    X(fused_cuda_tiles, "codelets/fused/fused_cuda_tiles.cuh")                                     \
    X(cell_node, "codelets/geometry/cell_node.h")                                                  \
    X(geometry_kernel, "codelets/geometry/geometry_kernel.h")                                      \
    X(geometry_cuda, "codelets/geometry/geometry_cuda.cu")                                         \
    X(mirror_kernel, "codelets/mirror/mirror_kernel.h")                                            \
    X(mirror_cuda, "codelets/mirror/mirror_cuda.cu")                                               \
    X(context_kernel, "codelets/qfunction/context_kernel.h")                                       \
    X(context_cuda, "codelets/qfunction/context_cuda.cu")                                          \
    X(qfunction_kernel, "codelets/qfunction/qfunction_kernel.h")                                   \
    X(qfunction_cpu, "codelets/qfunction/qfunction_cpu.h")                                         \
    X(qfunction_cuda, "codelets/qfunction/qfunction_cuda.cu")                                      \
    X(restriction_kernel, "codelets/restriction/restriction_kernel.h")                             \
    X(restriction_cuda, "codelets/restriction/restriction_cuda.cu")                                \
    X(sparse_kernel, "codelets/sparse/sparse_kernel.h")                                            \
    X(sparse_cuda, "codelets/sparse/sparse_cuda.cu")                                               \
    X(stored_kernel, "codelets/split_form/stored_kernel.h")                                        \
    X(stored_cuda, "codelets/split_form/stored_cuda.cu")                                           \
    X(cg_kernel, "codelets/vector/cg_kernel.h")                                                    \
    X(cg_cuda, "codelets/vector/cg_cuda.cu")                                                       \
    X(sums_cuda, "codelets/vector/sums_cuda.cu")                                                   \
    X(vector_cuda_loops, "codelets/vector/vector_cuda_loops.cuh")                                  \
    X(number_kernel, "codelets/vector/number_kernel.h")                                            \
    X(vector_kernel, "codelets/vector/vector_kernel.h")                                            \
    X(vector_cuda, "codelets/vector/vector_cuda.cu")

#define EMBED(name, path) ELSTAR_EMBED(source_of_##name, path);
FILES(EMBED)

#define ENTRY(name, path) {path, source_of_##name},
const struct kernel_file kernel_sources[] = {FILES(ENTRY){NULL, NULL}};
