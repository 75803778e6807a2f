# Benchmarks that need the library's inside, and so are not installed.
if HAVE_CUDA
noinst_PROGRAMS += benchmarks/bare
benchmarks_bare_SOURCES = benchmarks/bare.c examples/bench/options.c examples/bench/peer/absent.c \
    examples/bench/workload.c
benchmarks_bare_CPPFLAGS = $(LIBRARY_CPPFLAGS) -I$(srcdir)/examples
benchmarks_bare_CFLAGS = $(SOURCE_CFLAGS)
benchmarks_bare_LDADD = examples/libcommon.la libcore.la
endif
