jit_tests = tests/jit/cache tests/jit/compilers tests/jit/includes tests/jit/sources
check_PROGRAMS += $(jit_tests)
TESTS += $(jit_tests)

tests_jit_cache_SOURCES = tests/jit/cache.c
tests_jit_cache_CPPFLAGS = $(TEST_CPPFLAGS)
tests_jit_cache_CFLAGS = $(TEST_CFLAGS)
tests_jit_cache_LDADD = $(TEST_LIBS)
tests_jit_cache_LDFLAGS = $(TEST_LINKING)

tests_jit_sources_SOURCES = tests/jit/sources.c
tests_jit_sources_CPPFLAGS = $(TEST_CPPFLAGS)
tests_jit_sources_CFLAGS = $(TEST_CFLAGS)
tests_jit_sources_LDADD = $(TEST_LIBS)
tests_jit_sources_LDFLAGS = $(TEST_LINKING)

tests_jit_compilers_SOURCES = tests/jit/compilers.c
tests_jit_compilers_CPPFLAGS = $(LIBRARY_CPPFLAGS) -I$(srcdir)/tests
tests_jit_compilers_CFLAGS = $(TEST_CFLAGS)
tests_jit_compilers_LDADD = tests/libsupport.la libcore.la $(CMOCKA_LIBS)
tests_jit_compilers_LDFLAGS = $(TEST_LINKING)

tests_jit_includes_SOURCES = tests/jit/includes.c
tests_jit_includes_CPPFLAGS = $(LIBRARY_CPPFLAGS) -I$(srcdir)/tests
tests_jit_includes_CFLAGS = $(TEST_CFLAGS)
tests_jit_includes_LDADD = tests/libsupport.la libcore.la $(CMOCKA_LIBS)
tests_jit_includes_LDFLAGS = $(TEST_LINKING)
