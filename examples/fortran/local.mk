# tests/fortran/module.sh runs it, and tests/fortran/installed.sh builds it as a user would.
if HAVE_FORTRAN_MPI
noinst_PROGRAMS += examples/fortran/spectral
examples_fortran_spectral_SOURCES = examples/fortran/spectral.f90
examples_fortran_spectral_FCFLAGS = $(AM_FCFLAGS) $(MPI_FCFLAGS)
examples_fortran_spectral_LDADD = $(FORTRAN_LIBS) $(MPI_FCLIBS)
examples_fortran_spectral_LDFLAGS = -no-install
$(examples_fortran_spectral_OBJECTS): elstar.lo
endif
