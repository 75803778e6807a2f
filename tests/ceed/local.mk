if HAVE_LIBCEED
check_PROGRAMS += tests/ceed/backend
TESTS += tests/ceed/backend
tests_ceed_backend_SOURCES = tests/ceed/application.c tests/ceed/assembly.c tests/ceed/context.h \
    tests/ceed/data.c tests/ceed/problem.c tests/ceed/problem.h tests/ceed/qfunctions.h \
    tests/ceed/root/coupling.h
tests_ceed_backend_CPPFLAGS = $(TEST_CPPFLAGS) -I$(srcdir)/tests/ceed/root $(LIBCEED_CFLAGS)
tests_ceed_backend_CFLAGS = $(TEST_CFLAGS)
tests_ceed_backend_LDADD = tests/faults/libchild.la libelstar-ceed.la $(TEST_LIBS) $(LIBCEED_LIBS)
tests_ceed_backend_LDFLAGS = $(TEST_LINKING)
endif
