solver_tests = tests/solver/cg
check_PROGRAMS += $(solver_tests)
TESTS += $(solver_tests)

tests_solver_cg_SOURCES = tests/solver/cg.c
tests_solver_cg_CPPFLAGS = $(TEST_CPPFLAGS)
tests_solver_cg_CFLAGS = $(TEST_CFLAGS)
tests_solver_cg_LDADD = $(TEST_LIBS)
tests_solver_cg_LDFLAGS = $(TEST_LINKING)
