libcore_la_SOURCES += \
    src/mesh/domain.c \
    src/mesh/geometry.c \
    src/mesh/interpolation.c src/mesh/interpolation.h \
    src/mesh/numbering.c src/mesh/numbering.h \
    src/mesh/region.c \
    src/mesh/space.c src/mesh/space.h \
    src/mesh/space_bodies.c src/mesh/space_bodies.h \
    src/mesh/space_linkage.c src/mesh/space_linkage.h \
    src/mesh/space_nodes.c \
    src/mesh/space_pieces.c \
    src/mesh/space_rigid.c \
    src/mesh/space_turns.c src/mesh/space_turns.h \
    src/mesh/transfer.c \
    src/mesh/vtk.c src/mesh/vtk.h \
    src/mesh/vtu.c
