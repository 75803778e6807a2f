libcore_la_SOURCES += \
    src/space/bodies.c src/space/bodies.h \
    src/space/domain.c src/space/domain.h \
    src/space/geometry.c \
    src/space/linkage.c src/space/linkage.h \
    src/space/mat3.c src/space/mat3.h \
    src/space/nodes.c \
    src/space/normals.c src/space/normals.h \
    src/space/origin.c src/space/origin.h \
    src/space/probe.c src/space/probe.h \
    src/space/quadric.c src/space/quadric.h \
    src/space/region.c src/space/region.h \
    src/space/restrictions.c \
    src/space/rigid.c \
    src/space/rollers.c src/space/rollers.h \
    src/space/side_basis.c src/space/side_basis.h \
    src/space/space.c src/space/space.h \
    src/space/transfer.c \
    src/space/turns.c src/space/turns.h
