check_LTLIBRARIES += tests/mesh/libmeshes.la
tests_mesh_libmeshes_la_SOURCES = tests/mesh/meshes.c tests/mesh/meshes.h tests/mesh/vtk.c \
    tests/mesh/vtk.h tests/mesh/spread.c tests/mesh/spread.h
tests_mesh_libmeshes_la_CPPFLAGS = $(TEST_CPPFLAGS)
tests_mesh_libmeshes_la_CFLAGS = $(TEST_CFLAGS)
tests_mesh_libmeshes_la_LIBADD = $(LIBDEFLATE_LIBS)
EXTRA_DIST += tests/mesh/check_readers.py tests/mesh/check_vtu.py tests/mesh/files

MESH_TESTS = tests/mesh/contacts tests/mesh/periodic tests/mesh/programs \
    tests/mesh/cells tests/mesh/collection tests/mesh/gmsh tests/mesh/polynomials \
    tests/mesh/regions tests/mesh/shapes tests/mesh/spaces tests/mesh/vtu tests/mesh/groups
check_PROGRAMS += $(MESH_TESTS)
TESTS += $(MESH_TESTS)

tests_mesh_cells_SOURCES = tests/mesh/cells.c
tests_mesh_cells_CPPFLAGS = $(TEST_CPPFLAGS)
tests_mesh_cells_CFLAGS = $(TEST_CFLAGS)
tests_mesh_cells_LDADD = tests/mesh/libmeshes.la $(TEST_LIBS)
tests_mesh_cells_LDFLAGS = $(TEST_LINKING)

tests_mesh_collection_SOURCES = tests/mesh/collection.c
tests_mesh_collection_CPPFLAGS = $(TEST_CPPFLAGS)
tests_mesh_collection_CFLAGS = $(TEST_CFLAGS)
tests_mesh_collection_LDADD = tests/mesh/libmeshes.la $(TEST_LIBS)
tests_mesh_collection_LDFLAGS = $(TEST_LINKING)

tests_mesh_gmsh_SOURCES = tests/mesh/gmsh.c
tests_mesh_gmsh_CPPFLAGS = $(TEST_CPPFLAGS)
tests_mesh_gmsh_CFLAGS = $(TEST_CFLAGS)
tests_mesh_gmsh_LDADD = tests/mesh/libmeshes.la $(TEST_LIBS)
tests_mesh_gmsh_LDFLAGS = $(TEST_LINKING)

tests_mesh_polynomials_SOURCES = tests/mesh/polynomials.c
tests_mesh_polynomials_CPPFLAGS = $(LIBRARY_CPPFLAGS) -I$(srcdir)/tests
tests_mesh_polynomials_CFLAGS = $(TEST_CFLAGS)
tests_mesh_polynomials_LDADD = tests/libsupport.la libcore.la $(CMOCKA_LIBS)
tests_mesh_polynomials_LDFLAGS = $(TEST_LINKING)

EXTRA_DIST += tests/mesh/check_pyramids.py
check_PROGRAMS += tests/mesh/pyramids
TESTS += tests/mesh/pyramids
tests_mesh_pyramids_SOURCES = tests/mesh/pyramids.c
tests_mesh_pyramids_CPPFLAGS = $(LIBRARY_CPPFLAGS) -I$(srcdir)/tests
tests_mesh_pyramids_CFLAGS = $(TEST_CFLAGS)
tests_mesh_pyramids_LDADD = tests/mesh/libmeshes.la tests/libsupport.la libcore.la $(CMOCKA_LIBS)
tests_mesh_pyramids_LDFLAGS = $(TEST_LINKING)

check_PROGRAMS += tests/mesh/probes
TESTS += tests/mesh/probes
tests_mesh_probes_SOURCES = tests/mesh/probes.c
tests_mesh_probes_CPPFLAGS = $(LIBRARY_CPPFLAGS) -I$(srcdir)/tests
tests_mesh_probes_CFLAGS = $(TEST_CFLAGS)
tests_mesh_probes_LDADD = tests/mesh/libmeshes.la tests/libsupport.la libcore.la $(CMOCKA_LIBS)
tests_mesh_probes_LDFLAGS = $(TEST_LINKING)

tests_mesh_groups_SOURCES = tests/mesh/groups.c
tests_mesh_groups_CPPFLAGS = $(TEST_CPPFLAGS)
tests_mesh_groups_CFLAGS = $(TEST_CFLAGS)
tests_mesh_groups_LDADD = tests/mesh/libmeshes.la $(TEST_LIBS)
tests_mesh_groups_LDFLAGS = $(TEST_LINKING)

check_PROGRAMS += tests/mesh/rollers
TESTS += tests/mesh/rollers
tests_mesh_rollers_SOURCES = tests/mesh/rollers.c
tests_mesh_rollers_CPPFLAGS = $(TEST_CPPFLAGS)
tests_mesh_rollers_CFLAGS = $(TEST_CFLAGS)
tests_mesh_rollers_LDADD = tests/mesh/libmeshes.la $(TEST_LIBS)
tests_mesh_rollers_LDFLAGS = $(TEST_LINKING)

tests_mesh_regions_SOURCES = tests/mesh/regions.c
tests_mesh_regions_CPPFLAGS = $(TEST_CPPFLAGS)
tests_mesh_regions_CFLAGS = $(TEST_CFLAGS)
tests_mesh_regions_LDADD = tests/mesh/libmeshes.la $(TEST_LIBS)
tests_mesh_regions_LDFLAGS = $(TEST_LINKING)

tests_mesh_shapes_SOURCES = tests/mesh/shapes.c
tests_mesh_shapes_CPPFLAGS = $(TEST_CPPFLAGS)
tests_mesh_shapes_CFLAGS = $(TEST_CFLAGS)
tests_mesh_shapes_LDADD = tests/mesh/libmeshes.la $(TEST_LIBS)
tests_mesh_shapes_LDFLAGS = $(TEST_LINKING)

check_PROGRAMS += tests/mesh/space_kinds
TESTS += tests/mesh/space_kinds
tests_mesh_space_kinds_SOURCES = tests/mesh/space_kinds.c
tests_mesh_space_kinds_CPPFLAGS = $(TEST_CPPFLAGS)
tests_mesh_space_kinds_CFLAGS = $(TEST_CFLAGS)
tests_mesh_space_kinds_LDADD = tests/mesh/libmeshes.la $(TEST_LIBS)
tests_mesh_space_kinds_LDFLAGS = $(TEST_LINKING)

tests_mesh_spaces_SOURCES = tests/mesh/spaces.c
tests_mesh_spaces_CPPFLAGS = $(TEST_CPPFLAGS)
tests_mesh_spaces_CFLAGS = $(TEST_CFLAGS)
tests_mesh_spaces_LDADD = tests/mesh/libmeshes.la $(TEST_LIBS)
tests_mesh_spaces_LDFLAGS = $(TEST_LINKING)

tests_mesh_vtu_SOURCES = tests/mesh/vtu.c
tests_mesh_vtu_CPPFLAGS = $(TEST_CPPFLAGS)
tests_mesh_vtu_CFLAGS = $(TEST_CFLAGS)
tests_mesh_vtu_LDADD = tests/mesh/libmeshes.la $(TEST_LIBS)
tests_mesh_vtu_LDFLAGS = $(TEST_LINKING)

tests_mesh_contacts_SOURCES = tests/mesh/contacts.c
tests_mesh_contacts_CPPFLAGS = $(TEST_CPPFLAGS)
tests_mesh_contacts_CFLAGS = $(TEST_CFLAGS)
tests_mesh_contacts_LDADD = tests/mesh/libmeshes.la $(TEST_LIBS)
tests_mesh_contacts_LDFLAGS = $(TEST_LINKING)

tests_mesh_periodic_SOURCES = tests/mesh/periodic.c
tests_mesh_periodic_CPPFLAGS = $(LIBRARY_CPPFLAGS) -I$(srcdir)/tests
tests_mesh_periodic_CFLAGS = $(TEST_CFLAGS)
tests_mesh_periodic_LDADD = tests/libsupport.la libcore.la $(CMOCKA_LIBS)
tests_mesh_periodic_LDFLAGS = $(TEST_LINKING)

tests_mesh_programs_SOURCES = tests/mesh/programs.c
tests_mesh_programs_CPPFLAGS = $(TEST_CPPFLAGS)
tests_mesh_programs_CFLAGS = $(TEST_CFLAGS)
tests_mesh_programs_LDADD = tests/mesh/libmeshes.la $(PROGRAM_TEST_LIBS)
tests_mesh_programs_LDFLAGS = $(TEST_LINKING)
