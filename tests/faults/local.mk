# Faults: damaged input, exhausted resources, and wrong arguments.
EXTRA_DIST += tests/faults/inputs

# tools/fuzz empties the first, and links libFuzzer with the second.
FUZZ_DRIVER = tests/faults/libreplay.la
FUZZ_LINKING =
check_LTLIBRARIES += tests/faults/libreplay.la
tests_faults_libreplay_la_SOURCES = tests/faults/replay.c tests/faults/fuzz.h
tests_faults_libreplay_la_CPPFLAGS = $(TEST_CPPFLAGS)
tests_faults_libreplay_la_CFLAGS = $(TEST_CFLAGS)

check_LTLIBRARIES += tests/faults/libchild.la
tests_faults_libchild_la_SOURCES = tests/faults/child.c tests/faults/child.h
tests_faults_libchild_la_CPPFLAGS = $(TEST_CPPFLAGS)
tests_faults_libchild_la_CFLAGS = $(TEST_CFLAGS)

fault_tests = tests/faults/cache tests/faults/fuzz_expression tests/faults/fuzz_gmsh
check_PROGRAMS += $(fault_tests)
TESTS += $(fault_tests)

tests_faults_cache_SOURCES = tests/faults/cache.c
tests_faults_cache_CPPFLAGS = $(LIBRARY_CPPFLAGS) -I$(srcdir)/tests
tests_faults_cache_CFLAGS = $(TEST_CFLAGS)
tests_faults_cache_LDADD = tests/faults/libchild.la tests/libsupport.la libcore.la $(CMOCKA_LIBS)
tests_faults_cache_LDFLAGS = $(TEST_LINKING) -Wl,--wrap=cuda_version -Wl,--wrap=cuda_compile \
    -Wl,--wrap=cuda_load -Wl,--wrap=cuda_find

tests_faults_fuzz_expression_SOURCES = tests/faults/fuzz_expression.c \
    examples/common/expression.c examples/common/expression_parse.c
tests_faults_fuzz_expression_CPPFLAGS = $(TEST_CPPFLAGS) -I$(srcdir)/examples
tests_faults_fuzz_expression_CFLAGS = $(TEST_CFLAGS)
tests_faults_fuzz_expression_LDADD = $(FUZZ_DRIVER) $(TEST_LIBS)
tests_faults_fuzz_expression_LDFLAGS = $(TEST_LINKING) $(FUZZ_LINKING)

tests_faults_fuzz_gmsh_SOURCES = tests/faults/fuzz_gmsh.c
tests_faults_fuzz_gmsh_CPPFLAGS = $(TEST_CPPFLAGS)
tests_faults_fuzz_gmsh_CFLAGS = $(TEST_CFLAGS)
tests_faults_fuzz_gmsh_LDADD = $(FUZZ_DRIVER) $(TEST_LIBS)
tests_faults_fuzz_gmsh_LDFLAGS = $(TEST_LINKING) $(FUZZ_LINKING)
