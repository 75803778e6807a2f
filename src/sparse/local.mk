libcore_la_SOURCES += \
    src/sparse/aggregates.c src/sparse/aggregates.h \
    src/sparse/balance.c src/sparse/balance.h \
    src/sparse/coarsen.c src/sparse/coarsen.h \
    src/sparse/inverse.c src/sparse/inverse.h \
    src/sparse/level.c src/sparse/level.h \
    src/sparse/ordering.c src/sparse/ordering.h \
    src/sparse/places.c src/sparse/places.h \
    src/sparse/prolongator.c src/sparse/prolongator.h \
    src/sparse/sparse.c src/sparse/sparse.h \
    src/sparse/spread.c src/sparse/spread.h \
    src/sparse/tiles.c src/sparse/tiles.h \
    src/sparse/factor.h

if HAVE_CHOLMOD
libcore_la_SOURCES += src/sparse/factor_cholmod.c src/sparse/factor_umfpack.c
else
libcore_la_SOURCES += src/sparse/factor_absent.c
endif
