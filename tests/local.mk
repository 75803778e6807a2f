# Test programs and scripts print TAP, and run in the environment that support/run-test sets up.
TEST_CFLAGS = $(AM_CFLAGS) $(CMOCKA_CFLAGS) $(STRICT_CFLAGS:-Wconversion=) -Wno-missing-field-initializers
TEST_CPPFLAGS = $(AM_CPPFLAGS) -D_GNU_SOURCE -I$(srcdir)/tests
TEST_LIBS = tests/libsupport.la libelstar.la $(CMOCKA_LIBS)
# Real programs instead of Libtool's scripts, so that they can be debugged and copied.
TEST_LINKING = -no-install
# For the tests that need to know, so that a solver that is lost cannot pass for one that is left out.
if HAVE_CHOLMOD
TEST_CHOLMOD = -DHAS_CHOLMOD=1
else
TEST_CHOLMOD = -DHAS_CHOLMOD=0
endif

TEST_EXTENSIONS = .sh
AM_TESTS_ENVIRONMENT = export builddir='$(abs_builddir)';
LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(top_srcdir)/build-aux/tap-driver.sh
LOG_COMPILER = $(srcdir)/tests/support/run-test
SH_LOG_DRIVER = $(LOG_DRIVER)
SH_LOG_COMPILER = $(LOG_COMPILER) bash
EXTRA_DIST += tests/support/run-test tests/support/long-cases.txt tests/cases

clean-local:
	rm -rf tests/scratch tests/helpers.stamp tests/*/elstar-calibrate

if HAVE_CMOCKA
check_LTLIBRARIES += tests/libsupport.la
tests_libsupport_la_SOURCES = tests/support/test.h tests/support/cases.c tests/support/checks.c \
    tests/support/builders.c tests/support/builders.h \
    tests/support/files.c tests/support/random.c tests/support/runtimes.c \
    tests/support/model.h tests/support/mix.h tests/support/agreement.c tests/support/grid.c \
    tests/support/models.c tests/support/reference.c tests/support/shapes.c tests/support/spaces.c
tests_libsupport_la_CPPFLAGS = $(TEST_CPPFLAGS)
tests_libsupport_la_CFLAGS = $(TEST_CFLAGS)

# A test that holds the library's code looks for the helper beside itself, when it has to spare GPUs.
check_DATA = tests/helpers.stamp
tests/helpers.stamp: elstar-calibrate$(EXEEXT) Makefile
	$(AM_V_GEN)for folder in $$(dirname $(check_PROGRAMS) | sort -u); do \
	    $(MKDIR_P) $$folder && cp -f elstar-calibrate$(EXEEXT) $$folder || exit; \
	done; touch $@

include tests/base/local.mk
include tests/batch/local.mk
include tests/codelets/local.mk
include tests/operator/local.mk
include tests/jit/local.mk
include tests/symbolic/local.mk
include tests/cuda/local.mk
include tests/solver/local.mk
include tests/runtime/local.mk
include tests/mesh/local.mk
include tests/form/local.mk
include tests/dg/local.mk
include tests/examples/local.mk
include tests/ceed/local.mk
include tests/faults/local.mk
include tests/ranks/local.mk
else
check-local:
	@echo 'The tests need cmocka. Install the package libcmocka-dev and run configure again.' >&2
	@exit 1
endif
