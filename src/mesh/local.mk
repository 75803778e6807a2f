libcore_la_SOURCES += \
    src/mesh/arrays.c \
    src/mesh/box.c \
    src/mesh/cell.c src/mesh/cell.h \
    src/mesh/cell_basis.c src/mesh/cell_basis.h \
    src/mesh/cell_map.c src/mesh/cell_map.h \
    src/mesh/contact.c \
    src/mesh/distribute.c \
    src/mesh/fold.c src/mesh/fold.h \
    src/mesh/glue.c \
    src/mesh/gmsh.c \
    src/mesh/gmsh_element.c src/mesh/gmsh_element.h \
    src/mesh/gmsh_file.c src/mesh/gmsh_file.h \
    src/mesh/gmsh_foreign.c \
    src/mesh/gmsh_format2.c \
    src/mesh/gmsh_format4.c \
    src/mesh/gmsh_groups.c \
    src/mesh/gmsh_links.c \
    src/mesh/gmsh_periodic.c \
    src/mesh/gmsh_scanner.c src/mesh/gmsh_scanner.h \
    src/mesh/mesh.c src/mesh/mesh.h \
    src/mesh/motion.c src/mesh/motion.h \
    src/mesh/node_order.c src/mesh/node_order.h \
    src/mesh/orient.c \
    src/mesh/orientation.c src/mesh/orientation.h \
    src/mesh/periodic.c \
    src/mesh/periodic_groups.c \
    src/mesh/point.c src/mesh/point.h \
    src/mesh/point_tree.c src/mesh/point_tree.h \
    src/mesh/quadrature.c src/mesh/quadrature.h \
    src/mesh/refine.c \
    src/mesh/room.c src/mesh/room.h \
    src/mesh/select.c \
    src/mesh/side_finder.c src/mesh/side_finder.h \
    src/mesh/simplex.c src/mesh/simplex.h \
    src/mesh/split.c src/mesh/split.h \
    src/mesh/subdomain.c src/mesh/subdomain.h \
    src/mesh/symmetric_rules.c \
    src/mesh/table.c src/mesh/table.h \
    src/mesh/topology.c src/mesh/topology.h

EXTRA_DIST += meshes/elbow.geo meshes/elbow.msh
libcore_la_SOURCES += src/mesh/finish.c src/mesh/split_relations.c src/mesh/split_relations.h src/mesh/gmsh_sections.c
