check_PROGRAMS += tests/cuda/compile tests/cuda/variants
TESTS += tests/cuda/compile tests/cuda/variants

tests_cuda_compile_SOURCES = tests/cuda/compile.c tests/cuda/euler_law.c tests/cuda/euler_law.h \
    tests/cuda/bench_case.c tests/cuda/bench_case.h examples/programs/bench/form.c $(BENCH_WORKLOAD) \
    examples/programs/euler/boundary.c \
    examples/programs/euler/box.c examples/programs/euler/physics.c examples/programs/euler/problem.c
tests_cuda_compile_CPPFLAGS = $(LIBRARY_CPPFLAGS) -I$(srcdir)/tests -I$(srcdir)/examples/programs
tests_cuda_compile_CFLAGS = $(TEST_CFLAGS)
tests_cuda_compile_LDADD = tests/dg/libproblem.la tests/mesh/libmeshes.la tests/libsupport.la \
    examples/libcommon.la libcore.la $(CMOCKA_LIBS)
tests_cuda_compile_LDFLAGS = $(TEST_LINKING)
$(tests_cuda_compile_OBJECTS): $(EULER_EMBEDDED) $(BENCH_EMBEDDED)

tests_cuda_variants_SOURCES = tests/cuda/variants.c
tests_cuda_variants_CPPFLAGS = $(LIBRARY_CPPFLAGS) -I$(srcdir)/tests
tests_cuda_variants_CFLAGS = $(TEST_CFLAGS)
tests_cuda_variants_LDADD = tests/libsupport.la libcore.la $(CMOCKA_LIBS)
tests_cuda_variants_LDFLAGS = $(TEST_LINKING)
