libcore_la_SOURCES += \
    src/io/compression.c src/io/compression.h \
    src/io/gmsh.c \
    src/io/gmsh_element.c src/io/gmsh_element.h \
    src/io/gmsh_file.c src/io/gmsh_file.h \
    src/io/gmsh_foreign.c \
    src/io/gmsh_format2.c \
    src/io/gmsh_format4.c \
    src/io/gmsh_groups.c \
    src/io/gmsh_links.c \
    src/io/gmsh_periodic.c \
    src/io/gmsh_scanner.c src/io/gmsh_scanner.h \
    src/io/gmsh_sections.c \
    src/io/vtk.c src/io/vtk.h \
    src/io/vtk_blocks.c src/io/vtk_blocks.h \
    src/io/vtk_grid.c src/io/vtk_grid.h \
    src/io/vtu.c
libcore_la_LIBADD += $(LIBDEFLATE_LIBS)
