libcore_la_SOURCES += \
    src/dg/advance.c \
    src/dg/checkpoint.c \
    src/dg/dg.c src/dg/dg.h \
    src/dg/faces.c src/dg/faces.h \
    src/dg/graph.c \
    src/dg/halo.c src/dg/halo.h \
    src/dg/integrals.c \
    src/dg/law.c \
    src/dg/locate.c src/dg/locate.h \
    src/dg/measure.c src/dg/measure.h \
    src/dg/nodes.c \
    src/dg/outflow.c \
    src/dg/output.c \
    src/dg/probes.c \
    src/dg/turns.c src/dg/turns.h
