libcore_la_SOURCES += \
    src/base/clock.h src/base/error.c src/base/error.h src/base/file.c src/base/file.h \
    src/base/index_list.h src/base/lagrange.c src/base/lagrange.h src/base/memory.c \
    src/base/memory.h src/base/object.c src/base/object.h src/base/process.c src/base/process.h \
    src/base/team.c src/base/team.h src/base/text.c src/base/text.h src/base/wire.h \
    src/runtime/allotment.c src/runtime/allotment.h src/runtime/message.c src/runtime/message.h \
    src/runtime/post.h src/runtime/tree.c src/runtime/tree.h \
    src/runtime/buffer.c src/runtime/buffer.h src/runtime/calibration.c \
    src/runtime/calibration.h src/runtime/codelet.c src/runtime/cpu.c src/runtime/cpu.h \
    src/runtime/cuda.h src/runtime/device.c src/runtime/device.h src/runtime/engine.c \
    src/runtime/engine.h src/runtime/idle.c src/runtime/idle.h src/runtime/outcome.c \
    src/runtime/outcome.h src/runtime/record.c src/runtime/record.h src/runtime/record_write.c \
    src/runtime/runtime.c src/runtime/runtime.h src/runtime/shares.c src/runtime/task.c \
    src/runtime/task.h src/runtime/work.h \
    src/jit/cache.c src/jit/cache.h src/jit/cc.c src/jit/cc.h src/jit/describe.c src/jit/hash.h \
    src/jit/includes.c src/jit/includes.h src/jit/jit.c src/jit/jit.h src/jit/source.c \
    src/jit/source.h \
    src/plan/clash.c src/plan/generate.c src/plan/plan.c src/plan/plan.h \
    src/batch/arithmetic.c src/batch/conversion.c src/batch/embedding.c src/batch/exchange.c \
    src/batch/exchange.h src/batch/exchange_plan.c src/batch/exchange_plan.h \
    src/batch/homes.c src/batch/layout.c src/batch/layout.h \
    src/batch/mirror.c src/batch/numbering.c src/batch/order.c src/batch/order.h \
    src/batch/partition.c src/batch/partition.h src/batch/residents.c src/batch/sharing.c \
    src/batch/sharing.h src/batch/vector.c src/batch/vector.h \
    src/operator/apply.c src/operator/basis.c src/operator/basis.h src/operator/basis_apply.c \
    src/operator/cell_array.c src/operator/cell_array.h src/operator/cell_geometry.c \
    src/operator/diagonal.c src/operator/linearize.c src/operator/matrix.c src/operator/points.c \
    src/operator/points.h src/operator/staged.h \
    src/operator/graph.c src/operator/operator.c src/operator/operator.h src/operator/prepare.c \
    src/operator/qfunction.c src/operator/qfunction.h src/operator/rebalance.c \
    src/operator/restriction.c src/operator/restriction.h src/operator/restriction_table.c \
    src/operator/split_form.c \
    src/operator/staged.c src/operator/stopwatch.c src/operator/stopwatch.h src/operator/term.c \
    src/operator/tune.c \
    src/solver/cg.c src/solver/cg_steps.c src/solver/cg_steps.h \
    src/solver/chebyshev.c src/solver/chebyshev.h src/solver/joining.c \
    src/solver/joining.h src/solver/multigrid.c src/solver/spectrum.c src/solver/spectrum.h \
    src/solver/transfer.c src/solver/transfer.h src/solver/transfer_qfunction.h

if HAVE_CUDA
libcore_la_SOURCES += \
    src/runtime/cuda.c src/runtime/cuda_driver.h src/runtime/cuda_nvrtc.c \
    src/runtime/cuda_record.c
else
libcore_la_SOURCES += src/runtime/cuda_absent.c
endif

pkginclude_HEADERS += include/elstar/team.h
if HAVE_MPI
pkginclude_HEADERS += include/elstar/mpi.h
libcore_la_SOURCES += src/base/wire_mpi.c src/base/wire_mpi.h src/runtime/post_mpi.c
else
libcore_la_SOURCES += src/base/wire_absent.c src/runtime/post_absent.c
endif

# The library looks for it in elstar/ beside itself, and in the build tree right beside itself.
helperdir = $(pkglibdir)
helper_PROGRAMS = elstar-calibrate
elstar_calibrate_SOURCES = src/runtime/calibrate_main.c
elstar_calibrate_CPPFLAGS = $(LIBRARY_CPPFLAGS)
elstar_calibrate_CFLAGS = $(SOURCE_CFLAGS)
elstar_calibrate_LDADD = $(STARPU_LIBS)

all-local: elstar-calibrate$(EXEEXT) libelstar.la
	$(AM_V_at)cp -f elstar-calibrate$(EXEEXT) .libs/
