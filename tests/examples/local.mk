check_LTLIBRARIES += tests/examples/libprograms.la
tests_examples_libprograms_la_SOURCES = tests/examples/programs.h tests/examples/programs.c \
    tests/examples/json.c
tests_examples_libprograms_la_CPPFLAGS = $(TEST_CPPFLAGS)
tests_examples_libprograms_la_CFLAGS = $(TEST_CFLAGS)
PROGRAM_TEST_LIBS = tests/examples/libprograms.la $(TEST_LIBS)

check_PROGRAMS += tests/examples/bench
TESTS += tests/examples/bench
tests_examples_bench_SOURCES = tests/examples/bench.c examples/programs/bench/figure.c \
    examples/programs/bench/timing.c
tests_examples_bench_CPPFLAGS = $(TEST_CPPFLAGS) -I$(srcdir)/examples/programs
tests_examples_bench_CFLAGS = $(TEST_CFLAGS)
tests_examples_bench_LDADD = examples/libcommon.la $(PROGRAM_TEST_LIBS)
tests_examples_bench_LDFLAGS = $(TEST_LINKING)

check_PROGRAMS += tests/examples/command_line
TESTS += tests/examples/command_line
tests_examples_command_line_SOURCES = tests/examples/command_line.c
tests_examples_command_line_CPPFLAGS = $(TEST_CPPFLAGS)
tests_examples_command_line_CFLAGS = $(TEST_CFLAGS)
tests_examples_command_line_LDADD = $(PROGRAM_TEST_LIBS)
tests_examples_command_line_LDFLAGS = $(TEST_LINKING)

check_PROGRAMS += tests/examples/expressions
TESTS += tests/examples/expressions
tests_examples_expressions_SOURCES = tests/examples/expressions.c
tests_examples_expressions_CPPFLAGS = $(TEST_CPPFLAGS)
tests_examples_expressions_CFLAGS = $(TEST_CFLAGS)
tests_examples_expressions_LDADD = $(PROGRAM_TEST_LIBS)
tests_examples_expressions_LDFLAGS = $(TEST_LINKING)

check_PROGRAMS += tests/examples/files
TESTS += tests/examples/files
tests_examples_files_SOURCES = tests/examples/files.c
tests_examples_files_CPPFLAGS = $(TEST_CPPFLAGS)
tests_examples_files_CFLAGS = $(TEST_CFLAGS)
tests_examples_files_LDADD = $(PROGRAM_TEST_LIBS)
tests_examples_files_LDFLAGS = $(TEST_LINKING)

check_PROGRAMS += tests/examples/poisson
TESTS += tests/examples/poisson
tests_examples_poisson_SOURCES = tests/examples/poisson.c
tests_examples_poisson_CPPFLAGS = $(TEST_CPPFLAGS) $(TEST_CHOLMOD)
tests_examples_poisson_CFLAGS = $(TEST_CFLAGS)
tests_examples_poisson_LDADD = $(PROGRAM_TEST_LIBS)
tests_examples_poisson_LDFLAGS = $(TEST_LINKING)

check_PROGRAMS += tests/examples/poisson_groups
TESTS += tests/examples/poisson_groups
tests_examples_poisson_groups_SOURCES = tests/examples/poisson_groups.c
tests_examples_poisson_groups_CPPFLAGS = $(TEST_CPPFLAGS)
tests_examples_poisson_groups_CFLAGS = $(TEST_CFLAGS)
tests_examples_poisson_groups_LDADD = $(PROGRAM_TEST_LIBS)
tests_examples_poisson_groups_LDFLAGS = $(TEST_LINKING)

check_PROGRAMS += tests/examples/poisson_models
TESTS += tests/examples/poisson_models
tests_examples_poisson_models_SOURCES = tests/examples/poisson_models.c
tests_examples_poisson_models_CPPFLAGS = $(TEST_CPPFLAGS)
tests_examples_poisson_models_CFLAGS = $(TEST_CFLAGS)
tests_examples_poisson_models_LDADD = tests/mesh/libmeshes.la $(PROGRAM_TEST_LIBS)
tests_examples_poisson_models_LDFLAGS = $(TEST_LINKING)

check_PROGRAMS += tests/examples/poisson_units
TESTS += tests/examples/poisson_units
tests_examples_poisson_units_SOURCES = tests/examples/poisson_units.c
tests_examples_poisson_units_CPPFLAGS = $(TEST_CPPFLAGS)
tests_examples_poisson_units_CFLAGS = $(TEST_CFLAGS)
tests_examples_poisson_units_LDADD = $(PROGRAM_TEST_LIBS)
tests_examples_poisson_units_LDFLAGS = $(TEST_LINKING)

check_PROGRAMS += tests/examples/real_meshes
TESTS += tests/examples/real_meshes
tests_examples_real_meshes_SOURCES = tests/examples/real_meshes.c
tests_examples_real_meshes_CPPFLAGS = $(TEST_CPPFLAGS)
tests_examples_real_meshes_CFLAGS = $(TEST_CFLAGS)
tests_examples_real_meshes_LDADD = $(PROGRAM_TEST_LIBS)
tests_examples_real_meshes_LDFLAGS = $(TEST_LINKING)

check_PROGRAMS += tests/examples/shapes
TESTS += tests/examples/shapes
tests_examples_shapes_SOURCES = tests/examples/shapes.c
tests_examples_shapes_CPPFLAGS = $(TEST_CPPFLAGS)
tests_examples_shapes_CFLAGS = $(TEST_CFLAGS)
tests_examples_shapes_LDADD = $(PROGRAM_TEST_LIBS)
tests_examples_shapes_LDFLAGS = $(TEST_LINKING)

check_PROGRAMS += tests/examples/validation
TESTS += tests/examples/validation
tests_examples_validation_SOURCES = tests/examples/validation.c
tests_examples_validation_CPPFLAGS = $(TEST_CPPFLAGS)
tests_examples_validation_CFLAGS = $(TEST_CFLAGS)
tests_examples_validation_LDADD = $(PROGRAM_TEST_LIBS)
tests_examples_validation_LDFLAGS = $(TEST_LINKING)

TESTS += tests/examples/plot.sh tests/examples/plot-trace.sh
EXTRA_DIST += tests/examples/plot.sh tests/examples/plot-trace.sh tests/examples/format-1.checkpoint

include tests/examples/elasticity.mk
include tests/examples/euler.mk
