# Programs on several ranks. The Euler reference cases are in tests/examples.
rank_tests = tests/ranks/failures tests/ranks/files tests/ranks/plans tests/ranks/solvers
rank_tests += tests/ranks/multigrid
check_PROGRAMS += $(rank_tests)
TESTS += $(rank_tests)

if HAVE_MPI
AM_TESTS_ENVIRONMENT += export MPIEXEC='$(MPIEXEC)';
check_PROGRAMS += tests/ranks/device_messages tests/ranks/host tests/ranks/pair
tests_ranks_device_messages_SOURCES = tests/ranks/device_messages.c
tests_ranks_device_messages_CPPFLAGS = $(LIBRARY_CPPFLAGS)
tests_ranks_device_messages_CFLAGS = $(TEST_CFLAGS)
tests_ranks_device_messages_LDADD = libcore.la
tests_ranks_device_messages_LDFLAGS = $(TEST_LINKING)

tests_ranks_host_SOURCES = tests/ranks/host.c tests/ranks/ring.h
tests_ranks_host_CPPFLAGS = $(TEST_CPPFLAGS) -I$(srcdir)/examples $(MPI_CFLAGS)
tests_ranks_host_CFLAGS = $(TEST_CFLAGS)
tests_ranks_host_LDADD = libelstar.la $(MPI_LIBS) -lm
tests_ranks_host_LDFLAGS = $(TEST_LINKING)
$(tests_ranks_host_OBJECTS): tests/ranks/ring.h

tests_ranks_pair_SOURCES = tests/ranks/pair.c
tests_ranks_pair_CPPFLAGS = $(TEST_CPPFLAGS) -I$(srcdir)/examples
tests_ranks_pair_CFLAGS = $(TEST_CFLAGS)
tests_ranks_pair_LDADD = libelstar.la -lm
tests_ranks_pair_LDFLAGS = $(TEST_LINKING)
else
AM_TESTS_ENVIRONMENT += unset MPIEXEC;
endif

tests_ranks_failures_SOURCES = tests/ranks/failures.c
tests_ranks_failures_CPPFLAGS = $(TEST_CPPFLAGS)
tests_ranks_failures_CFLAGS = $(TEST_CFLAGS)
tests_ranks_failures_LDADD = $(PROGRAM_TEST_LIBS)
tests_ranks_failures_LDFLAGS = $(TEST_LINKING)

tests_ranks_files_SOURCES = tests/ranks/files.c tests/mesh/vtk.c
tests_ranks_files_CPPFLAGS = $(TEST_CPPFLAGS)
tests_ranks_files_CFLAGS = $(TEST_CFLAGS)
tests_ranks_files_LDADD = $(PROGRAM_TEST_LIBS) $(LIBDEFLATE_LIBS)
tests_ranks_files_LDFLAGS = $(TEST_LINKING)
EXTRA_DIST += tests/ranks/check_pieces.py

tests_ranks_plans_SOURCES = tests/ranks/plans.c
tests_ranks_plans_CPPFLAGS = $(LIBRARY_CPPFLAGS) -I$(srcdir)/tests
tests_ranks_plans_CFLAGS = $(TEST_CFLAGS)
tests_ranks_plans_LDADD = tests/libsupport.la libcore.la $(CMOCKA_LIBS)
tests_ranks_plans_LDFLAGS = $(TEST_LINKING)

tests_ranks_solvers_SOURCES = tests/ranks/solvers.c
tests_ranks_solvers_CPPFLAGS = $(TEST_CPPFLAGS)
tests_ranks_solvers_CFLAGS = $(TEST_CFLAGS)
tests_ranks_solvers_LDADD = $(PROGRAM_TEST_LIBS)
tests_ranks_solvers_LDFLAGS = $(TEST_LINKING)

tests_ranks_multigrid_SOURCES = tests/ranks/multigrid.c
tests_ranks_multigrid_CPPFLAGS = $(TEST_CPPFLAGS)
tests_ranks_multigrid_CFLAGS = $(TEST_CFLAGS)
tests_ranks_multigrid_LDADD = $(PROGRAM_TEST_LIBS)
tests_ranks_multigrid_LDFLAGS = $(TEST_LINKING)

check_PROGRAMS += tests/ranks/spaces
TESTS += tests/ranks/spaces
tests_ranks_spaces_SOURCES = tests/ranks/spaces.c
tests_ranks_spaces_CPPFLAGS = $(TEST_CPPFLAGS)
tests_ranks_spaces_CFLAGS = $(TEST_CFLAGS)
tests_ranks_spaces_LDADD = $(PROGRAM_TEST_LIBS)
tests_ranks_spaces_LDFLAGS = $(TEST_LINKING)
