symbolic_tests = tests/symbolic/agreement tests/symbolic/graph tests/symbolic/refusals \
    tests/symbolic/script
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

tests_symbolic_graph_SOURCES = tests/symbolic/graph.c
tests_symbolic_graph_CPPFLAGS = $(SYMBOLIC_CPPFLAGS)
tests_symbolic_graph_CFLAGS = $(TEST_CFLAGS)
tests_symbolic_graph_LDADD = $(SYMBOLIC_LIBS)
tests_symbolic_graph_LDFLAGS = $(TEST_LINKING)

tests_symbolic_refusals_SOURCES = tests/symbolic/refusals.c
tests_symbolic_refusals_CPPFLAGS = $(SYMBOLIC_CPPFLAGS)
tests_symbolic_refusals_CFLAGS = $(TEST_CFLAGS)
tests_symbolic_refusals_LDADD = $(SYMBOLIC_LIBS)
tests_symbolic_refusals_LDFLAGS = $(TEST_LINKING) -Wl,--wrap=malloc -Wl,--wrap=calloc \
    -Wl,--wrap=realloc -Wl,--wrap=open_memstream

tests_symbolic_script_SOURCES = tests/symbolic/script.c
tests_symbolic_script_CPPFLAGS = $(SYMBOLIC_CPPFLAGS)
tests_symbolic_script_CFLAGS = $(TEST_CFLAGS)
tests_symbolic_script_LDADD = $(SYMBOLIC_LIBS)
tests_symbolic_script_LDFLAGS = $(TEST_LINKING)
