EXTRA_DIST += tests/fortran/module.sh tests/fortran/installed.sh
TESTS += tests/fortran/module.sh
FORTRAN_INSTALLCHECK =
if HAVE_FORTRAN
AM_TESTS_ENVIRONMENT += export FORTRAN_FC='$(FC)';
check_PROGRAMS += tests/fortran/calls
tests_fortran_calls_SOURCES = tests/fortran/calls.f90
tests_fortran_calls_LDADD = $(FORTRAN_LIBS)
tests_fortran_calls_LDFLAGS = -no-install
$(tests_fortran_calls_OBJECTS): elstar.lo
FORTRAN_INSTALLCHECK += installcheck-fortran
endif
if HAVE_FORTRAN_MPI
FORTRAN_RANKS = MPI_FCFLAGS='$(MPI_FCFLAGS)' MPI_FCLIBS='$(MPI_FCLIBS)' MPIEXEC='$(MPIEXEC)'
else
FORTRAN_RANKS = MPIEXEC=
endif

.PHONY: installcheck-fortran
installcheck-fortran:
	srcdir='$(srcdir)' FC='$(FC) $(FCFLAGS)' PKG_CONFIG='$(PKG_CONFIG)' $(FORTRAN_RANKS) \
	    $(srcdir)/tests/support/run-test bash $(srcdir)/tests/fortran/installed.sh \
	    '$(DESTDIR)' '$(pkgconfigdir)' '$(libdir)'
