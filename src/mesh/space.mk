libcore_la_SOURCES += \
    src/mesh/domain.c \
    src/mesh/geometry.c \
    src/mesh/interpolation.c src/mesh/interpolation.h \
    src/mesh/numbering.c src/mesh/numbering.h \
    src/mesh/region.c \
    src/mesh/space.c src/mesh/space.h \
    src/mesh/transfer.c \
    src/mesh/vtk.c src/mesh/vtk.h \
    src/mesh/vtu.c
