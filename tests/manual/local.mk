TESTS += tests/manual/code.sh tests/manual/links.sh tests/manual/programs.sh
EXTRA_DIST += tests/manual/code.sh tests/manual/names.h tests/manual/programs.sh \
    tests/manual/installed.sh tests/manual/links.sh tests/manual/user.cc
AM_TESTS_ENVIRONMENT += export MANUAL_CC='$(CC) $(STARPU_CFLAGS) $(CUDA_CFLAGS) $(MPI_CFLAGS)';
if HAVE_MPI
AM_TESTS_ENVIRONMENT += export MANUAL_HAS_MPI=yes;
endif
if HAVE_PETSC
AM_TESTS_ENVIRONMENT += export MANUAL_HAS_PETSC=yes;
endif

installcheck-local: $(FORTRAN_INSTALLCHECK)
	srcdir='$(srcdir)' CC='$(CC)' CFLAGS='$(CFLAGS)' PKG_CONFIG='$(PKG_CONFIG)' \
	    $(srcdir)/tests/support/run-test bash $(srcdir)/tests/manual/installed.sh \
	    '$(pkgconfigdir)' '$(bindir)'
