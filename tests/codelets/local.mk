codelets_tests = tests/codelets/families tests/codelets/geometry tests/codelets/mirrors \
    tests/codelets/split_form
check_PROGRAMS += $(codelets_tests)
TESTS += $(codelets_tests)

tests_codelets_families_SOURCES = tests/codelets/families.c
tests_codelets_families_CPPFLAGS = $(TEST_CPPFLAGS)
tests_codelets_families_CFLAGS = $(TEST_CFLAGS)
tests_codelets_families_LDADD = $(TEST_LIBS)
tests_codelets_families_LDFLAGS = $(TEST_LINKING)

tests_codelets_geometry_SOURCES = tests/codelets/geometry.c tests/codelets/cell_arrays.c \
    tests/codelets/cell_arrays.h
tests_codelets_geometry_CPPFLAGS = $(TEST_CPPFLAGS)
tests_codelets_geometry_CFLAGS = $(TEST_CFLAGS)
tests_codelets_geometry_LDADD = $(TEST_LIBS)
tests_codelets_geometry_LDFLAGS = $(TEST_LINKING)

tests_codelets_mirrors_SOURCES = tests/codelets/mirrors.c
tests_codelets_mirrors_CPPFLAGS = $(TEST_CPPFLAGS)
tests_codelets_mirrors_CFLAGS = $(TEST_CFLAGS)
tests_codelets_mirrors_LDADD = $(TEST_LIBS)
tests_codelets_mirrors_LDFLAGS = $(TEST_LINKING)

tests_codelets_split_form_SOURCES = tests/codelets/split_form.c tests/codelets/cell_arrays.c \
    tests/codelets/cell_arrays.h
tests_codelets_split_form_CPPFLAGS = $(TEST_CPPFLAGS)
tests_codelets_split_form_CFLAGS = $(TEST_CFLAGS)
tests_codelets_split_form_LDADD = $(TEST_LIBS)
tests_codelets_split_form_LDFLAGS = $(TEST_LINKING)
