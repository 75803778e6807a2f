libcore_la_SOURCES += \
    src/mesh/arrays.c \
    src/mesh/box.c \
    src/mesh/cell_function.c src/mesh/cell_function.h \
    src/mesh/cell_inverse.c src/mesh/cell_inverse.h \
    src/mesh/cell_map.c src/mesh/cell_map.h \
    src/mesh/cell_reach.c src/mesh/cell_reach.h \
    src/mesh/contact.c \
    src/mesh/conversion.c src/mesh/conversion.h \
    src/mesh/cut.c \
    src/mesh/distribute.c \
    src/mesh/entities.c src/mesh/entities.h \
    src/mesh/facets.c src/mesh/facets.h \
    src/mesh/finish.c \
    src/mesh/fold.c src/mesh/fold.h \
    src/mesh/glue.c \
    src/mesh/groups.c \
    src/mesh/locate.c src/mesh/locate.h \
    src/mesh/mesh.c src/mesh/mesh.h \
    src/mesh/motion.c src/mesh/motion.h \
    src/mesh/numbering.c src/mesh/numbering.h \
    src/mesh/orient.c \
    src/mesh/outline.c src/mesh/outline.h \
    src/mesh/parts.c \
    src/mesh/periodic.c \
    src/mesh/periodic_groups.c \
    src/mesh/placer.c src/mesh/placer.h \
    src/mesh/point.c src/mesh/point.h \
    src/mesh/point_tree.c src/mesh/point_tree.h \
    src/mesh/refine.c \
    src/mesh/room.c src/mesh/room.h \
    src/mesh/select.c \
    src/mesh/side_finder.c src/mesh/side_finder.h \
    src/mesh/split_relations.c src/mesh/split_relations.h \
    src/mesh/subdomain.c src/mesh/subdomain.h \
    src/mesh/topology.c src/mesh/topology.h

EXTRA_DIST += meshes/elbow.geo meshes/elbow.msh
