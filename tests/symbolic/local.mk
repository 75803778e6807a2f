symbolic_tests = tests/symbolic/agreement
check_PROGRAMS += $(symbolic_tests)
TESTS += $(symbolic_tests)

SYMBOLIC_CPPFLAGS = $(LIBRARY_CPPFLAGS) -I$(srcdir)/tests
SYMBOLIC_LIBS = tests/symbolic/libtracing.la tests/libsupport.la libcore.la $(CMOCKA_LIBS)

check_LTLIBRARIES += tests/symbolic/libtracing.la
tests_symbolic_libtracing_la_SOURCES = tests/symbolic/tracing.c tests/symbolic/tracing.h
tests_symbolic_libtracing_la_CPPFLAGS = $(SYMBOLIC_CPPFLAGS)
tests_symbolic_libtracing_la_CFLAGS = $(TEST_CFLAGS)

tests_symbolic_agreement_SOURCES = tests/symbolic/agreement.c tests/symbolic/samples.h
tests_symbolic_agreement_CPPFLAGS = $(SYMBOLIC_CPPFLAGS)
tests_symbolic_agreement_CFLAGS = $(TEST_CFLAGS) -ffp-contract=off
tests_symbolic_agreement_LDADD = $(SYMBOLIC_LIBS)
tests_symbolic_agreement_LDFLAGS = $(TEST_LINKING)
