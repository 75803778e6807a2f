check_PROGRAMS += tests/examples/euler_files
TESTS += tests/examples/euler_files
tests_examples_euler_files_SOURCES = tests/examples/euler_files.c
tests_examples_euler_files_CPPFLAGS = $(TEST_CPPFLAGS)
tests_examples_euler_files_CFLAGS = $(TEST_CFLAGS)
tests_examples_euler_files_LDADD = $(PROGRAM_TEST_LIBS)
tests_examples_euler_files_LDFLAGS = $(TEST_LINKING)

check_PROGRAMS += tests/examples/euler_flows
TESTS += tests/examples/euler_flows
tests_examples_euler_flows_SOURCES = tests/examples/euler_flows.c
tests_examples_euler_flows_CPPFLAGS = $(TEST_CPPFLAGS)
tests_examples_euler_flows_CFLAGS = $(TEST_CFLAGS)
tests_examples_euler_flows_LDADD = $(PROGRAM_TEST_LIBS)
tests_examples_euler_flows_LDFLAGS = $(TEST_LINKING)

check_PROGRAMS += tests/examples/euler_fluxes
TESTS += tests/examples/euler_fluxes
tests_examples_euler_fluxes_SOURCES = tests/examples/euler_fluxes.c
tests_examples_euler_fluxes_CPPFLAGS = $(TEST_CPPFLAGS) -I$(srcdir)/examples/programs
tests_examples_euler_fluxes_CFLAGS = $(TEST_CFLAGS)
tests_examples_euler_fluxes_LDADD = $(PROGRAM_TEST_LIBS)
tests_examples_euler_fluxes_LDFLAGS = $(TEST_LINKING)

check_PROGRAMS += tests/examples/euler_input
TESTS += tests/examples/euler_input
tests_examples_euler_input_SOURCES = tests/examples/euler_input.c
tests_examples_euler_input_CPPFLAGS = $(TEST_CPPFLAGS)
tests_examples_euler_input_CFLAGS = $(TEST_CFLAGS)
tests_examples_euler_input_LDADD = $(PROGRAM_TEST_LIBS)
tests_examples_euler_input_LDFLAGS = $(TEST_LINKING)

check_PROGRAMS += tests/examples/euler_reference
TESTS += tests/examples/euler_reference
tests_examples_euler_reference_SOURCES = tests/examples/euler_reference.c
tests_examples_euler_reference_CPPFLAGS = $(TEST_CPPFLAGS)
tests_examples_euler_reference_CFLAGS = $(TEST_CFLAGS)
tests_examples_euler_reference_LDADD = $(PROGRAM_TEST_LIBS)
tests_examples_euler_reference_LDFLAGS = $(TEST_LINKING)

check_PROGRAMS += tests/examples/euler_boundaries
TESTS += tests/examples/euler_boundaries
tests_examples_euler_boundaries_SOURCES = tests/examples/euler_boundaries.c
tests_examples_euler_boundaries_CPPFLAGS = $(TEST_CPPFLAGS)
tests_examples_euler_boundaries_CFLAGS = $(TEST_CFLAGS)
tests_examples_euler_boundaries_LDADD = $(PROGRAM_TEST_LIBS)
tests_examples_euler_boundaries_LDFLAGS = $(TEST_LINKING)

check_PROGRAMS += tests/examples/euler_safety
TESTS += tests/examples/euler_safety
tests_examples_euler_safety_SOURCES = tests/examples/euler_safety.c
tests_examples_euler_safety_CPPFLAGS = $(TEST_CPPFLAGS)
tests_examples_euler_safety_CFLAGS = $(TEST_CFLAGS)
tests_examples_euler_safety_LDADD = tests/mesh/libmeshes.la $(PROGRAM_TEST_LIBS)
tests_examples_euler_safety_LDFLAGS = $(TEST_LINKING)

check_PROGRAMS += tests/examples/euler_viscous
TESTS += tests/examples/euler_viscous
tests_examples_euler_viscous_SOURCES = tests/examples/euler_viscous.c tests/examples/patch.c \
    tests/examples/patch.h
tests_examples_euler_viscous_CPPFLAGS = $(TEST_CPPFLAGS)
tests_examples_euler_viscous_CFLAGS = $(TEST_CFLAGS)
tests_examples_euler_viscous_LDADD = $(PROGRAM_TEST_LIBS)
tests_examples_euler_viscous_LDFLAGS = $(TEST_LINKING)

check_PROGRAMS += tests/examples/euler_ends
TESTS += tests/examples/euler_ends
tests_examples_euler_ends_SOURCES = tests/examples/euler_ends.c tests/examples/patch.c \
    tests/examples/patch.h
tests_examples_euler_ends_CPPFLAGS = $(TEST_CPPFLAGS)
tests_examples_euler_ends_CFLAGS = $(TEST_CFLAGS)
tests_examples_euler_ends_LDADD = $(PROGRAM_TEST_LIBS)
tests_examples_euler_ends_LDFLAGS = $(TEST_LINKING)
