# The Fortran module is written from the public headers. Compilers put elstar.mod into the folder in
# which they run, and programs wait for it by waiting for the library.
FORTRAN_WRITER = bindings/fortran/elstar.f90.in bindings/fortran/headers.awk \
    bindings/fortran/module.awk
EXTRA_DIST += $(FORTRAN_WRITER)
AM_FCFLAGS = $(STRICT_FCFLAGS)
FORTRAN_LIBS = libelstar-fortran.la libelstar.la

if HAVE_FORTRAN
lib_LTLIBRARIES += libelstar-fortran.la
nodist_libelstar_fortran_la_SOURCES = elstar.f90
libelstar_fortran_la_LIBADD = libelstar.la
# Its types grow without a `size`, so each release has a library of its own.
libelstar_fortran_la_LDFLAGS = -release $(VERSION)
fmoddir = $(pkglibdir)/fortran
fmod_DATA = elstar.mod elstar.f90
pkgconfig_DATA += elstar-fortran.pc
CLEANFILES += elstar.f90 *.mod

elstar.f90: $(FORTRAN_WRITER) $(include_HEADERS) $(pkginclude_HEADERS) Makefile
	$(AM_V_GEN)(cd $(srcdir) && LC_ALL=C $(AWK) -v template=bindings/fortran/elstar.f90.in \
	    -f bindings/fortran/headers.awk -f bindings/fortran/module.awk \
	    $(include_HEADERS) $(pkginclude_HEADERS)) >$@.new && mv $@.new $@

elstar.mod: elstar.lo ;
endif
