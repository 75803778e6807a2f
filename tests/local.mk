TEST_CFLAGS = $(AM_CFLAGS) $(CMOCKA_CFLAGS)
TEST_CPPFLAGS = $(AM_CPPFLAGS) -D_GNU_SOURCE -I$(srcdir)/tests
TEST_LIBS = libelstar.la $(CMOCKA_LIBS)

if HAVE_CMOCKA
include tests/mesh/local.mk
include tests/examples/local.mk
endif
