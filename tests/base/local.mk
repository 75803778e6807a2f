base_tests = tests/base/indices tests/base/rules tests/base/threads
check_PROGRAMS += $(base_tests)
TESTS += $(base_tests)

tests_base_indices_SOURCES = tests/base/indices.c
tests_base_indices_CPPFLAGS = $(LIBRARY_CPPFLAGS) -I$(srcdir)/tests
tests_base_indices_CFLAGS = $(TEST_CFLAGS)
tests_base_indices_LDADD = tests/libsupport.la libcore.la $(CMOCKA_LIBS)
tests_base_indices_LDFLAGS = $(TEST_LINKING)

tests_base_rules_SOURCES = tests/base/rules.c
tests_base_rules_CPPFLAGS = $(TEST_CPPFLAGS)
tests_base_rules_CFLAGS = $(TEST_CFLAGS)
tests_base_rules_LDADD = $(TEST_LIBS)
tests_base_rules_LDFLAGS = $(TEST_LINKING)

tests_base_threads_SOURCES = tests/base/threads.c
tests_base_threads_CPPFLAGS = $(LIBRARY_CPPFLAGS) -I$(srcdir)/tests
tests_base_threads_CFLAGS = $(TEST_CFLAGS)
tests_base_threads_LDADD = tests/libsupport.la libcore.la $(CMOCKA_LIBS)
tests_base_threads_LDFLAGS = $(TEST_LINKING)

check_PROGRAMS += tests/base/outcomes
tests_base_outcomes_CPPFLAGS = $(TEST_CPPFLAGS)
tests_base_outcomes_CFLAGS = $(TEST_CFLAGS)
tests_base_outcomes_LDADD = $(TEST_LIBS)
tests_base_outcomes_LDFLAGS = $(TEST_LINKING)
tests_base_outcomes_SOURCES = tests/base/outcomes.c
TESTS += tests/base/harness.sh
EXTRA_DIST += tests/base/harness.sh
