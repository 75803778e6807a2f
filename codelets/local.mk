libcore_la_SOURCES += \
    codelets/builtin.c codelets/builtin.h codelets/sources.c \
    codelets/assembly/assembly.c codelets/assembly/assembly.h codelets/assembly/assembly_cpu.c \
    codelets/basis/basis.c codelets/basis/basis.h codelets/basis/basis_cpu.c \
    codelets/basis/basis_tables.c \
    codelets/dg/dg.c codelets/dg/dg.h codelets/dg/dg_generate.c codelets/dg/dg_shape.c \
    codelets/fused/fused.c codelets/fused/fused.h codelets/fused/fused_shape.c \
    codelets/fused/fused_shape.h codelets/fused/fused_shape_flat.c \
    codelets/fused/fused_shape_tiles.c codelets/fused/fused_occupancy.c \
    codelets/geometry/geometry.c codelets/geometry/geometry.h codelets/geometry/geometry_cpu.c \
    codelets/mirror/mirror.c codelets/mirror/mirror.h codelets/mirror/mirror_cpu.c \
    codelets/qfunction/context.c codelets/qfunction/context.h \
    codelets/qfunction/qfunction.c codelets/qfunction/qfunction.h \
    codelets/restriction/restriction.c codelets/restriction/restriction.h \
    codelets/restriction/restriction_cpu.c \
    codelets/sparse/sparse.c codelets/sparse/sparse.h codelets/sparse/sparse_cpu.c \
    codelets/split_form/stored.c codelets/split_form/stored.h codelets/split_form/stored_cpu.c \
    codelets/vector/vector.c codelets/vector/vector.h codelets/vector/vector_cpu.c

# Embedded by codelets/sources.c, which the compiler's dependency tracking does not see.
EMBEDDED = \
    codelets/prelude.h codelets/kernel.h \
    codelets/assembly/assembly_kernel.h codelets/assembly/assembly_cuda.cu \
    codelets/basis/basis_kernel.h codelets/basis/basis_cuda.cu codelets/basis/dense_kernel.h \
    codelets/basis/scattered_kernel.h \
    codelets/dg/dg_kernel.h codelets/dg/dg_law.h codelets/dg/dg_cell.h codelets/dg/dg_cpu.h \
    codelets/dg/dg_cpu_lanes.h codelets/dg/dg_cpu_stage.h codelets/dg/dg_cuda.cu \
    codelets/dg/dg_cuda_threads.cuh codelets/dg/dg_cuda_stage.cuh \
    codelets/dg/dg_gradient.h codelets/dg/dg_cpu_gradient.h codelets/dg/dg_cuda_gradient.cuh \
    codelets/dg/dg_integrate.h \
    codelets/dg/dg_outflow.h codelets/dg/dg_probe_kernel.h codelets/dg/dg_probe_cuda.cu \
    codelets/dg/dg_clock_kernel.h codelets/dg/dg_clock_cuda.cu \
    codelets/fused/fused_kernel.h codelets/fused/fused_line.h codelets/fused/fused_cpu.h \
    codelets/fused/fused_cpu_stages.h codelets/fused/fused_cuda.cu \
    codelets/fused/fused_cpu_prefetch.h \
    codelets/fused/fused_cpu_tensor.h codelets/fused/fused_cpu_flat.h \
    codelets/fused/fused_scattered.h codelets/fused/fused_cuda_block.cuh \
    codelets/fused/fused_cuda_tensor.cuh codelets/fused/fused_cuda_flat.cuh \
    codelets/fused/fused_cuda_tiles.cuh \
    codelets/geometry/cell_node.h codelets/geometry/geometry_kernel.h \
    codelets/geometry/geometry_cuda.cu \
    codelets/mirror/mirror_kernel.h codelets/mirror/mirror_cuda.cu \
    codelets/qfunction/context_kernel.h codelets/qfunction/context_cuda.cu \
    codelets/qfunction/qfunction_kernel.h codelets/qfunction/qfunction_cpu.h \
    codelets/qfunction/qfunction_cuda.cu \
    codelets/restriction/restriction_kernel.h codelets/restriction/restriction_cuda.cu \
    codelets/sparse/sparse_kernel.h codelets/sparse/sparse_cuda.cu \
    codelets/split_form/stored_kernel.h codelets/split_form/stored_cuda.cu \
    codelets/vector/cg_cuda.cu codelets/vector/sums_cuda.cu codelets/vector/vector_cuda_loops.cuh \
    codelets/vector/cg_kernel.h codelets/vector/number_kernel.h \
    codelets/vector/vector_kernel.h codelets/vector/vector_cuda.cu
EXTRA_DIST += $(EMBEDDED)
EMBEDDER = codelets/libcore_la-sources.lo
$(EMBEDDER): $(EMBEDDED)
