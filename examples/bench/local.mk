bin_PROGRAMS += examples/elstar-bench
examples_elstar_bench_SOURCES = examples/bench/main.c examples/bench/qfunctions.h \
    examples/bench/machine.c examples/bench/machine.h \
    examples/bench/measure.c examples/bench/measure.h \
    examples/bench/options.c examples/bench/options.h \
    examples/bench/peer.h \
    examples/bench/results.c examples/bench/results.h \
    examples/bench/timing.c examples/bench/timing.h \
    examples/bench/verify.c examples/bench/verify.h \
    examples/bench/workload.c examples/bench/workload.h
examples_elstar_bench_CPPFLAGS = $(PROGRAM_CPPFLAGS) $(LIBCEED_CFLAGS)
examples_elstar_bench_CFLAGS = $(SOURCE_CFLAGS)
examples_elstar_bench_LDADD = $(PROGRAM_LIBS) $(LIBCEED_LIBS)
$(examples_elstar_bench_OBJECTS): examples/bench/qfunctions.h examples/common/geometry.h

if HAVE_LIBCEED
examples_elstar_bench_SOURCES += examples/bench/peer/engine.h examples/bench/peer/host.c \
    examples/bench/peer/libceed.c examples/bench/peer/operator.c examples/bench/peer/operator.h \
    examples/bench/peer/tabulate.c examples/bench/peer/tabulate.h
examples_elstar_bench_CFLAGS += -fopenmp-simd
else
examples_elstar_bench_SOURCES += examples/bench/peer/absent.c
endif
if HAVE_CUBLAS
examples_elstar_bench_SOURCES += examples/bench/peer/cublas.c
endif
