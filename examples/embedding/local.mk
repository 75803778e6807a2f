# Short programs that embed Elstar. tests/runtime/examples.sh runs them.
EMBEDDING_CPPFLAGS = $(AM_CPPFLAGS) -D_POSIX_C_SOURCE=200809L -I$(srcdir)/examples
EMBEDDING_LIBS = examples/embedding/libmembrane.la libelstar.la

noinst_LTLIBRARIES += examples/embedding/libmembrane.la
examples_embedding_libmembrane_la_SOURCES = examples/embedding/membrane.c \
    examples/embedding/membrane.h
examples_embedding_libmembrane_la_CPPFLAGS = $(EMBEDDING_CPPFLAGS)
examples_embedding_libmembrane_la_CFLAGS = $(SOURCE_CFLAGS)

noinst_PROGRAMS += examples/embedding/host_arrays
examples_embedding_host_arrays_SOURCES = examples/embedding/host_arrays.c
examples_embedding_host_arrays_CPPFLAGS = $(EMBEDDING_CPPFLAGS)
examples_embedding_host_arrays_CFLAGS = $(SOURCE_CFLAGS)
examples_embedding_host_arrays_LDADD = $(EMBEDDING_LIBS)
examples_embedding_host_arrays_LDFLAGS = -no-install

noinst_PROGRAMS += examples/embedding/threads
examples_embedding_threads_SOURCES = examples/embedding/threads.c
examples_embedding_threads_CPPFLAGS = $(EMBEDDING_CPPFLAGS)
examples_embedding_threads_CFLAGS = $(SOURCE_CFLAGS)
examples_embedding_threads_LDADD = $(EMBEDDING_LIBS)
examples_embedding_threads_LDFLAGS = -no-install

noinst_PROGRAMS += examples/embedding/own_solver
examples_embedding_own_solver_SOURCES = examples/embedding/own_solver.c \
    examples/embedding/own_cg.c examples/embedding/own_cg.h
examples_embedding_own_solver_CPPFLAGS = $(EMBEDDING_CPPFLAGS)
examples_embedding_own_solver_CFLAGS = $(SOURCE_CFLAGS)
examples_embedding_own_solver_LDADD = $(EMBEDDING_LIBS)
examples_embedding_own_solver_LDFLAGS = -no-install

noinst_PROGRAMS += examples/embedding/own_starpu
examples_embedding_own_starpu_SOURCES = examples/embedding/own_starpu.c
examples_embedding_own_starpu_CPPFLAGS = $(EMBEDDING_CPPFLAGS) $(STARPU_CFLAGS) $(CUDA_CFLAGS)
examples_embedding_own_starpu_CFLAGS = $(SOURCE_CFLAGS)
examples_embedding_own_starpu_LDADD = $(EMBEDDING_LIBS) $(STARPU_LIBS)
examples_embedding_own_starpu_LDFLAGS = -no-install

# A StarPU with CUDA needs cuBLAS, so it is there.
if HAVE_CUDA
noinst_PROGRAMS += examples/embedding/device_arrays
examples_embedding_device_arrays_SOURCES = examples/embedding/device_arrays.c
examples_embedding_device_arrays_CPPFLAGS = $(EMBEDDING_CPPFLAGS) $(CUDA_CFLAGS)
examples_embedding_device_arrays_CFLAGS = $(SOURCE_CFLAGS)
examples_embedding_device_arrays_LDADD = $(EMBEDDING_LIBS) $(CUDA_LIBS) -lcublas
examples_embedding_device_arrays_LDFLAGS = -no-install
endif
