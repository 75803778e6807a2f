# Faults: damaged input, exhausted resources, and wrong arguments.
EXTRA_DIST += tests/faults/inputs

# tools/fuzz empties the first, and links libFuzzer with the second.
FUZZ_DRIVER = tests/faults/libreplay.la
FUZZ_LINKING =
check_LTLIBRARIES += tests/faults/libreplay.la
tests_faults_libreplay_la_SOURCES = tests/faults/replay.c tests/faults/fuzz.h
tests_faults_libreplay_la_CPPFLAGS = $(TEST_CPPFLAGS)
tests_faults_libreplay_la_CFLAGS = $(TEST_CFLAGS)

check_LTLIBRARIES += tests/faults/libchild.la
tests_faults_libchild_la_SOURCES = tests/faults/child.c tests/faults/child.h
tests_faults_libchild_la_CPPFLAGS = $(TEST_CPPFLAGS)
tests_faults_libchild_la_CFLAGS = $(TEST_CFLAGS)

check_LTLIBRARIES += tests/faults/libadvection.la
tests_faults_libadvection_la_SOURCES = tests/faults/advection.c tests/faults/advection.h \
    tests/faults/physics.h
tests_faults_libadvection_la_CPPFLAGS = $(TEST_CPPFLAGS)
tests_faults_libadvection_la_CFLAGS = $(TEST_CFLAGS)
$(tests_faults_libadvection_la_OBJECTS): tests/faults/physics.h

fault_tests = tests/faults/cache tests/faults/calls tests/faults/files tests/faults/limits \
    tests/faults/meshes tests/faults/properties tests/faults/fuzz_checkpoint tests/faults/fuzz_expression \
    tests/faults/fuzz_gmsh tests/faults/fuzz_physics
check_PROGRAMS += $(fault_tests)
TESTS += $(fault_tests)

tests_faults_cache_SOURCES = tests/faults/cache.c
tests_faults_cache_CPPFLAGS = $(LIBRARY_CPPFLAGS) -I$(srcdir)/tests
tests_faults_cache_CFLAGS = $(TEST_CFLAGS)
tests_faults_cache_LDADD = tests/faults/libchild.la tests/libsupport.la libcore.la $(CMOCKA_LIBS)
tests_faults_cache_LDFLAGS = $(TEST_LINKING) -Wl,--wrap=cuda_version -Wl,--wrap=cuda_compile \
    -Wl,--wrap=cuda_load -Wl,--wrap=cuda_find

tests_faults_calls_SOURCES = tests/faults/calls.c tests/faults/tour.c tests/faults/tour_mesh.c \
    tests/faults/tour_forms.c \
    tests/faults/tour_maps.c tests/faults/tour_nonlinear.c tests/faults/tour_solvers.c tests/faults/tour.h
tests_faults_calls_CPPFLAGS = $(TEST_CPPFLAGS) $(TEST_CHOLMOD)
tests_faults_calls_CFLAGS = $(TEST_CFLAGS)
tests_faults_calls_LDADD = tests/faults/libadvection.la tests/libsupport.la libcore.la $(CMOCKA_LIBS)
tests_faults_calls_LDFLAGS = $(TEST_LINKING) -Wl,--wrap=calloc -Wl,--wrap=realloc \
    -Wl,--wrap=aligned_alloc -Wl,--wrap=open_memstream -Wl,--wrap=vasprintf \
    -Wl,--wrap=backing_is_pinned

tests_faults_files_SOURCES = tests/faults/files.c
tests_faults_files_CPPFLAGS = $(TEST_CPPFLAGS)
tests_faults_files_CFLAGS = $(TEST_CFLAGS)
tests_faults_files_LDADD = tests/faults/libadvection.la tests/faults/libchild.la $(TEST_LIBS)
tests_faults_files_LDFLAGS = $(TEST_LINKING)

tests_faults_limits_SOURCES = tests/faults/limits.c
tests_faults_limits_CPPFLAGS = $(TEST_CPPFLAGS)
tests_faults_limits_CFLAGS = $(TEST_CFLAGS)
tests_faults_limits_LDADD = tests/faults/libchild.la $(TEST_LIBS)
tests_faults_limits_LDFLAGS = $(TEST_LINKING)

tests_faults_meshes_SOURCES = tests/faults/meshes.c
tests_faults_meshes_CPPFLAGS = $(TEST_CPPFLAGS)
tests_faults_meshes_CFLAGS = $(TEST_CFLAGS)
tests_faults_meshes_LDADD = tests/faults/libchild.la tests/libsupport.la libcore.la $(CMOCKA_LIBS)
tests_faults_meshes_LDFLAGS = $(TEST_LINKING) -Wl,--wrap=calloc -Wl,--wrap=realloc

tests_faults_properties_SOURCES = tests/faults/properties.c
tests_faults_properties_CPPFLAGS = $(TEST_CPPFLAGS)
tests_faults_properties_CFLAGS = $(TEST_CFLAGS)
tests_faults_properties_LDADD = $(TEST_LIBS)
tests_faults_properties_LDFLAGS = $(TEST_LINKING)

tests_faults_fuzz_checkpoint_SOURCES = tests/faults/fuzz_checkpoint.c
tests_faults_fuzz_checkpoint_CPPFLAGS = $(TEST_CPPFLAGS) -I$(srcdir)/src
tests_faults_fuzz_checkpoint_CFLAGS = $(TEST_CFLAGS)
tests_faults_fuzz_checkpoint_LDADD = $(FUZZ_DRIVER) tests/faults/libadvection.la $(TEST_LIBS)
tests_faults_fuzz_checkpoint_LDFLAGS = $(TEST_LINKING) $(FUZZ_LINKING)

tests_faults_fuzz_expression_SOURCES = tests/faults/fuzz_expression.c \
    examples/programs/common/expression.c examples/programs/common/expression_parse.c
tests_faults_fuzz_expression_CPPFLAGS = $(TEST_CPPFLAGS) -I$(srcdir)/examples/programs
tests_faults_fuzz_expression_CFLAGS = $(TEST_CFLAGS)
tests_faults_fuzz_expression_LDADD = $(FUZZ_DRIVER) $(TEST_LIBS)
tests_faults_fuzz_expression_LDFLAGS = $(TEST_LINKING) $(FUZZ_LINKING)

tests_faults_fuzz_gmsh_SOURCES = tests/faults/fuzz_gmsh.c
tests_faults_fuzz_gmsh_CPPFLAGS = $(TEST_CPPFLAGS)
tests_faults_fuzz_gmsh_CFLAGS = $(TEST_CFLAGS)
tests_faults_fuzz_gmsh_LDADD = $(FUZZ_DRIVER) $(TEST_LIBS)
tests_faults_fuzz_gmsh_LDFLAGS = $(TEST_LINKING) $(FUZZ_LINKING)

tests_faults_fuzz_physics_SOURCES = tests/faults/fuzz_physics.c
tests_faults_fuzz_physics_CPPFLAGS = $(LIBRARY_CPPFLAGS) -I$(srcdir)/tests
tests_faults_fuzz_physics_CFLAGS = $(TEST_CFLAGS)
tests_faults_fuzz_physics_LDADD = $(FUZZ_DRIVER) tests/libsupport.la libcore.la $(CMOCKA_LIBS)
tests_faults_fuzz_physics_LDFLAGS = $(TEST_LINKING) $(FUZZ_LINKING)
