jit_tests = tests/jit/cache tests/jit/sources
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
