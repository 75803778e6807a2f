# One Makefile for the whole tree. Each folder lists its own files in a local.mk.
ACLOCAL_AMFLAGS = -I m4

AM_CPPFLAGS = -I$(srcdir)/include
AM_CFLAGS = -std=c11 -pthread -Wall -Wextra
# For the library and for tests of its inside. The kernels' sources are embedded from $(srcdir).
LIBRARY_CPPFLAGS = $(AM_CPPFLAGS) -include config.h -I$(srcdir)/src -I$(srcdir) \
    $(STARPU_CFLAGS) $(HWLOC_CFLAGS) $(CUDA_CFLAGS) $(MPI_CFLAGS) $(CHOLMOD_CFLAGS)
# For everything but tests.
SOURCE_CFLAGS = $(AM_CFLAGS) -Wshadow -Wstrict-prototypes -Wmissing-prototypes $(STRICT_CFLAGS)

include_HEADERS = include/elstar.h
pkginclude_HEADERS = include/elstar/cg.h include/elstar/cuda.h include/elstar/dg.h \
    include/elstar/element.h include/elstar/geometry.h include/elstar/layout.h \
    include/elstar/eigen.h include/elstar/krylov.h include/elstar/newton.h \
    include/elstar/stepper.h \
    include/elstar/map.h include/elstar/mesh.h include/elstar/multigrid.h \
    include/elstar/number.h include/elstar/operator.h \
    include/elstar/probe.h include/elstar/form.h \
    include/elstar/qfunction.h include/elstar/runtime.h include/elstar/starpu.h \
    include/elstar/solver.h include/elstar/space.h include/elstar/vector.h
pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = elstar.pc

# libelstar is libcore with all but elstar_* hidden.
noinst_LTLIBRARIES = libcore.la
libcore_la_SOURCES =
libcore_la_CPPFLAGS = $(LIBRARY_CPPFLAGS)
libcore_la_CFLAGS = $(SOURCE_CFLAGS) -fopenmp-simd -ftree-vectorize -ffp-contract=off
libcore_la_LIBADD = $(STARPU_LIBS) $(HWLOC_LIBS) $(CUDA_LIBS) $(MPI_LIBS) $(CHOLMOD_LIBS) \
    $(LAPACK_LIBS)

lib_LTLIBRARIES = libelstar.la
libelstar_la_SOURCES =
libelstar_la_LIBADD = libcore.la
# A release that only adds to the interface raises the first and last numbers, and keeps the soname.
libelstar_la_LDFLAGS = -version-info 1:0:1 -no-undefined -export-symbols-regex '^elstar_'

bin_PROGRAMS =
noinst_PROGRAMS =
check_PROGRAMS =
check_LTLIBRARIES =
TESTS =
CLEANFILES =
EXTRA_DIST = CHANGELOG.md LICENSE README.md autogen.sh tools docs

include src/base/local.mk
include src/comm/local.mk
include src/machine/local.mk
include src/trace/local.mk
include src/jit/local.mk
include src/symbolic/local.mk
include src/exec/local.mk
include src/plan/local.mk
include codelets/local.mk
include src/batch/local.mk
include src/linalg/local.mk
include src/sparse/local.mk
include src/element/local.mk
include src/operator/local.mk
include src/assembly/local.mk
include src/solver/local.mk
include src/cell/local.mk
include src/mesh/local.mk
include src/space/local.mk
include src/hierarchy/local.mk
include src/io/local.mk
include src/form/local.mk
include src/dg/local.mk
include src/ceed/local.mk
include bindings/fortran/local.mk
include bindings/python/local.mk
include examples/local.mk
include examples/embedding/local.mk
include examples/forms/local.mk
include examples/tutorial/local.mk
include examples/petsc/local.mk
include examples/fortran/local.mk
include benchmarks/local.mk
include docs/local.mk
include tests/local.mk
include tests/interface/local.mk
include tests/fortran/local.mk
include tests/manual/local.mk
