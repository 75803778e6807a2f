bin_PROGRAMS += examples/elstar-bench
examples_elstar_bench_SOURCES = examples/programs/bench/main.c examples/programs/bench/qfunctions.h \
    examples/programs/bench/figure.c examples/programs/bench/figure.h \
    examples/programs/bench/form.c examples/programs/bench/form.h \
    examples/programs/bench/kershaw.c examples/programs/bench/kershaw.h \
    examples/programs/bench/load_qfunction.h examples/programs/bench/material.h \
    examples/programs/bench/solid_qfunctions.h \
    examples/programs/bench/machine.c examples/programs/bench/machine.h \
    examples/programs/bench/measure.c examples/programs/bench/measure.h \
    examples/programs/bench/options.c examples/programs/bench/options.h \
    examples/programs/bench/peer.h \
    examples/programs/bench/results.c examples/programs/bench/results.h \
    examples/programs/bench/solves.c examples/programs/bench/solves.h \
    examples/programs/bench/timing.c examples/programs/bench/timing.h \
    examples/programs/bench/verify.c examples/programs/bench/verify.h \
    examples/programs/bench/workload.c examples/programs/bench/workload.h
examples_elstar_bench_CPPFLAGS = $(PROGRAM_CPPFLAGS) $(LIBCEED_CFLAGS)
examples_elstar_bench_CFLAGS = $(SOURCE_CFLAGS)
examples_elstar_bench_LDADD = $(PROGRAM_LIBS) $(LIBCEED_LIBS)
BENCH_EMBEDDED = examples/programs/bench/qfunctions.h examples/programs/common/geometry.h \
    examples/programs/bench/load_qfunction.h examples/programs/bench/material.h \
    examples/programs/bench/solid_qfunctions.h
$(examples_elstar_bench_OBJECTS): $(BENCH_EMBEDDED)

if HAVE_LIBCEED
examples_elstar_bench_SOURCES += examples/programs/bench/peer/engine.h examples/programs/bench/peer/host.c \
    examples/programs/bench/peer/libceed.c examples/programs/bench/peer/operator.c examples/programs/bench/peer/operator.h \
    examples/programs/bench/peer/tabulate.c examples/programs/bench/peer/tabulate.h
examples_elstar_bench_CFLAGS += -fopenmp-simd
else
examples_elstar_bench_SOURCES += examples/programs/bench/peer/absent.c
endif
if HAVE_CUBLAS
examples_elstar_bench_SOURCES += examples/programs/bench/peer/cublas.c
endif
