libcore_la_SOURCES += \
    src/base/clock.h \
    src/base/cores.c src/base/cores.h \
    src/base/environment.c src/base/environment.h \
    src/base/error.c src/base/error.h \
    src/base/file.c src/base/file.h \
    src/base/hash.h \
    src/base/index_list.h \
    src/base/lagrange.c src/base/lagrange.h \
    src/base/lapack.h \
    src/base/limit.c src/base/limit.h \
    src/base/memory.c src/base/memory.h \
    src/base/object.c src/base/object.h \
    src/base/parallel.c src/base/parallel.h \
    src/base/process.c src/base/process.h \
    src/base/quadrature.c \
    src/base/table.c src/base/table.h \
    src/base/text.c src/base/text.h
