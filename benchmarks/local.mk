# Benchmarks for the library's developers, which are not installed.
EXTRA_DIST += benchmarks/ranks

noinst_LTLIBRARIES += benchmarks/libcube.la
benchmarks_libcube_la_SOURCES = benchmarks/cube.c benchmarks/cube.h benchmarks/cube_qfunctions.h
benchmarks_libcube_la_CPPFLAGS = $(PROGRAM_CPPFLAGS) -I$(srcdir)/benchmarks
benchmarks_libcube_la_CFLAGS = $(SOURCE_CFLAGS)
$(benchmarks_libcube_la_OBJECTS): benchmarks/cube_qfunctions.h

noinst_PROGRAMS += benchmarks/endurance benchmarks/vast
benchmarks_endurance_SOURCES = benchmarks/endurance.c
benchmarks_endurance_CPPFLAGS = $(PROGRAM_CPPFLAGS)
benchmarks_endurance_CFLAGS = $(SOURCE_CFLAGS)
benchmarks_endurance_LDADD = benchmarks/libcube.la $(PROGRAM_LIBS)
benchmarks_vast_SOURCES = benchmarks/vast.c
benchmarks_vast_CPPFLAGS = $(PROGRAM_CPPFLAGS)
benchmarks_vast_CFLAGS = $(SOURCE_CFLAGS)
benchmarks_vast_LDADD = benchmarks/libcube.la $(PROGRAM_LIBS)

noinst_PROGRAMS += benchmarks/backlog
benchmarks_backlog_SOURCES = benchmarks/backlog.c
benchmarks_backlog_CPPFLAGS = $(PROGRAM_CPPFLAGS) -I$(srcdir)/examples
benchmarks_backlog_CFLAGS = $(SOURCE_CFLAGS)
benchmarks_backlog_LDADD = $(PROGRAM_LIBS)
$(benchmarks_backlog_OBJECTS): examples/membrane/physics.h

BENCH_WORKLOAD = examples/programs/bench/figure.c examples/programs/bench/timing.c \
    examples/programs/bench/kershaw.c examples/programs/bench/options.c \
    examples/programs/bench/peer/absent.c examples/programs/bench/workload.c

noinst_PROGRAMS += benchmarks/own_cg
benchmarks_own_cg_SOURCES = benchmarks/own_cg.c examples/embedding/own_cg.c \
    $(BENCH_WORKLOAD)
benchmarks_own_cg_CPPFLAGS = $(PROGRAM_CPPFLAGS) -I$(srcdir)/examples
benchmarks_own_cg_CFLAGS = $(SOURCE_CFLAGS)
benchmarks_own_cg_LDADD = $(PROGRAM_LIBS)

if HAVE_CUDA
noinst_PROGRAMS += benchmarks/bare
benchmarks_bare_SOURCES = benchmarks/bare.c $(BENCH_WORKLOAD)
benchmarks_bare_CPPFLAGS = $(LIBRARY_CPPFLAGS) -I$(srcdir)/examples/programs
benchmarks_bare_CFLAGS = $(SOURCE_CFLAGS)
benchmarks_bare_LDADD = examples/libcommon.la libcore.la
endif

if HAVE_HYPRE
noinst_PROGRAMS += benchmarks/algebraic
benchmarks_algebraic_SOURCES = benchmarks/algebraic.c benchmarks/algebraic_qfunctions.h \
    benchmarks/boomer.c benchmarks/boomer.h examples/programs/bench/kershaw.c
benchmarks_algebraic_CPPFLAGS = $(PROGRAM_CPPFLAGS) -I$(srcdir)/benchmarks $(HYPRE_CFLAGS) $(MPI_CFLAGS)
benchmarks_algebraic_CFLAGS = $(SOURCE_CFLAGS)
benchmarks_algebraic_LDADD = $(PROGRAM_LIBS) $(HYPRE_LIBS) $(MPI_LIBS)
$(benchmarks_algebraic_OBJECTS): benchmarks/algebraic_qfunctions.h
endif
