form_tests = tests/form/changes tests/form/jacobians tests/form/names tests/form/results \
    tests/form/solves tests/form/steps tests/form/systems
check_PROGRAMS += $(form_tests)
TESTS += $(form_tests)

check_LTLIBRARIES += tests/form/libforms.la
tests_form_libforms_la_SOURCES = tests/form/forms.c tests/form/forms.h
tests_form_libforms_la_CPPFLAGS = $(TEST_CPPFLAGS)
tests_form_libforms_la_CFLAGS = $(TEST_CFLAGS)
FORM_TEST_LIBS = tests/form/libforms.la tests/mesh/libmeshes.la $(TEST_LIBS)

tests_form_changes_SOURCES = tests/form/changes.c
tests_form_changes_CPPFLAGS = $(TEST_CPPFLAGS) $(TEST_CHOLMOD)
tests_form_changes_CFLAGS = $(TEST_CFLAGS)
tests_form_changes_LDADD = $(FORM_TEST_LIBS)
tests_form_changes_LDFLAGS = $(TEST_LINKING)

tests_form_jacobians_SOURCES = tests/form/jacobians.c
tests_form_jacobians_CPPFLAGS = $(TEST_CPPFLAGS) $(TEST_CHOLMOD)
tests_form_jacobians_CFLAGS = $(TEST_CFLAGS)
tests_form_jacobians_LDADD = $(FORM_TEST_LIBS)
tests_form_jacobians_LDFLAGS = $(TEST_LINKING)

tests_form_names_SOURCES = tests/form/names.c
tests_form_names_CPPFLAGS = $(TEST_CPPFLAGS) $(TEST_CHOLMOD)
tests_form_names_CFLAGS = $(TEST_CFLAGS)
tests_form_names_LDADD = $(FORM_TEST_LIBS)
tests_form_names_LDFLAGS = $(TEST_LINKING)

tests_form_results_SOURCES = tests/form/results.c
tests_form_results_CPPFLAGS = $(TEST_CPPFLAGS) $(TEST_CHOLMOD)
tests_form_results_CFLAGS = $(TEST_CFLAGS)
tests_form_results_LDADD = $(FORM_TEST_LIBS)
tests_form_results_LDFLAGS = $(TEST_LINKING)

tests_form_solves_SOURCES = tests/form/solves.c
tests_form_solves_CPPFLAGS = $(TEST_CPPFLAGS) $(TEST_CHOLMOD)
tests_form_solves_CFLAGS = $(TEST_CFLAGS)
tests_form_solves_LDADD = $(FORM_TEST_LIBS)
tests_form_solves_LDFLAGS = $(TEST_LINKING)

tests_form_steps_SOURCES = tests/form/steps.c
tests_form_steps_CPPFLAGS = $(TEST_CPPFLAGS) $(TEST_CHOLMOD)
tests_form_steps_CFLAGS = $(TEST_CFLAGS)
tests_form_steps_LDADD = $(FORM_TEST_LIBS)
tests_form_steps_LDFLAGS = $(TEST_LINKING)

tests_form_systems_SOURCES = tests/form/systems.c
tests_form_systems_CPPFLAGS = $(TEST_CPPFLAGS) $(TEST_CHOLMOD)
tests_form_systems_CFLAGS = $(TEST_CFLAGS)
tests_form_systems_LDADD = $(FORM_TEST_LIBS)
tests_form_systems_LDFLAGS = $(TEST_LINKING)
