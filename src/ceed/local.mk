# libelstar-ceed calls only the public functions of libelstar.
if HAVE_LIBCEED
lib_LTLIBRARIES += libelstar-ceed.la
pkginclude_HEADERS += include/elstar/ceed.h
pkgconfig_DATA += elstar-ceed.pc
libelstar_ceed_la_SOURCES = src/ceed/apply.c src/ceed/basis.c src/ceed/basis.h \
    src/ceed/diagonal.c src/ceed/guard.h src/ceed/indices.c src/ceed/indices.h \
    src/ceed/layouts.c src/ceed/linearize.c src/ceed/loan.c src/ceed/loan.h src/ceed/matrix.c \
    src/ceed/operator.c src/ceed/operator.h src/ceed/plugin.c src/ceed/plugin.h \
    src/ceed/prelude.h src/ceed/qfunction.c src/ceed/qfunction.h src/ceed/result.c \
    src/ceed/result.h src/ceed/source.c src/ceed/source.h src/ceed/translation.c \
    src/ceed/translation.h src/ceed/version.c src/ceed/version.h $(BUNDLER)
libelstar_ceed_la_CPPFLAGS = $(AM_CPPFLAGS) -D_GNU_SOURCE -I$(srcdir)/src/ceed $(LIBCEED_CFLAGS)
libelstar_ceed_la_CFLAGS = $(SOURCE_CFLAGS)
libelstar_ceed_la_LIBADD = libelstar.la $(LIBCEED_LIBS)
libelstar_ceed_la_LDFLAGS = -version-info 0:1:0 -export-symbols-regex '^elstar_'
src/ceed/libelstar_ceed_la-qfunction.lo: src/ceed/prelude.h
endif
