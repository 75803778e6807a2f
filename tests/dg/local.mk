check_LTLIBRARIES += tests/dg/libproblem.la
tests_dg_libproblem_la_SOURCES = tests/dg/law.h tests/dg/lattice.c tests/dg/problem.c \
    tests/dg/problem.h tests/dg/reference.c tests/dg/reference_geometry.c
tests_dg_libproblem_la_CPPFLAGS = $(TEST_CPPFLAGS)
tests_dg_libproblem_la_CFLAGS = $(TEST_CFLAGS)
DG_TEST_LIBS = tests/dg/libproblem.la tests/mesh/libmeshes.la $(TEST_LIBS)

dg_tests = tests/dg/degrees tests/dg/faces tests/dg/vectors tests/dg/placement tests/dg/steps \
    tests/dg/breakdown tests/dg/files tests/dg/arguments tests/dg/inflow tests/dg/stability tests/dg/turns \
    tests/dg/viscous
check_PROGRAMS += $(dg_tests)
TESTS += $(dg_tests) tests/dg/two-nodes.sh
EXTRA_DIST += tests/dg/two-nodes.sh

tests_dg_degrees_SOURCES = tests/dg/degrees.c
tests_dg_degrees_CPPFLAGS = $(TEST_CPPFLAGS)
tests_dg_degrees_CFLAGS = $(TEST_CFLAGS)
tests_dg_degrees_LDADD = $(DG_TEST_LIBS)
tests_dg_degrees_LDFLAGS = $(TEST_LINKING)

tests_dg_faces_SOURCES = tests/dg/faces.c
tests_dg_faces_CPPFLAGS = $(TEST_CPPFLAGS)
tests_dg_faces_CFLAGS = $(TEST_CFLAGS)
tests_dg_faces_LDADD = $(DG_TEST_LIBS)
tests_dg_faces_LDFLAGS = $(TEST_LINKING)

tests_dg_vectors_SOURCES = tests/dg/vectors.c
tests_dg_vectors_CPPFLAGS = $(TEST_CPPFLAGS)
tests_dg_vectors_CFLAGS = $(TEST_CFLAGS)
tests_dg_vectors_LDADD = $(DG_TEST_LIBS)
tests_dg_vectors_LDFLAGS = $(TEST_LINKING)

tests_dg_placement_SOURCES = tests/dg/placement.c
tests_dg_placement_CPPFLAGS = $(TEST_CPPFLAGS)
tests_dg_placement_CFLAGS = $(TEST_CFLAGS)
tests_dg_placement_LDADD = $(DG_TEST_LIBS)
tests_dg_placement_LDFLAGS = $(TEST_LINKING)

tests_dg_steps_SOURCES = tests/dg/steps.c
tests_dg_steps_CPPFLAGS = $(TEST_CPPFLAGS)
tests_dg_steps_CFLAGS = $(TEST_CFLAGS)
tests_dg_steps_LDADD = $(DG_TEST_LIBS)
tests_dg_steps_LDFLAGS = $(TEST_LINKING)

tests_dg_breakdown_SOURCES = tests/dg/breakdown.c
tests_dg_breakdown_CPPFLAGS = $(TEST_CPPFLAGS)
tests_dg_breakdown_CFLAGS = $(TEST_CFLAGS)
tests_dg_breakdown_LDADD = $(DG_TEST_LIBS)
tests_dg_breakdown_LDFLAGS = $(TEST_LINKING)

tests_dg_files_SOURCES = tests/dg/files.c
tests_dg_files_CPPFLAGS = $(TEST_CPPFLAGS)
tests_dg_files_CFLAGS = $(TEST_CFLAGS)
tests_dg_files_LDADD = $(DG_TEST_LIBS)
tests_dg_files_LDFLAGS = $(TEST_LINKING)

tests_dg_arguments_SOURCES = tests/dg/arguments.c
tests_dg_arguments_CPPFLAGS = $(TEST_CPPFLAGS)
tests_dg_arguments_CFLAGS = $(TEST_CFLAGS)
tests_dg_arguments_LDADD = $(DG_TEST_LIBS)
tests_dg_arguments_LDFLAGS = $(TEST_LINKING)

tests_dg_inflow_SOURCES = tests/dg/inflow.c
tests_dg_inflow_CPPFLAGS = $(TEST_CPPFLAGS)
tests_dg_inflow_CFLAGS = $(TEST_CFLAGS)
tests_dg_inflow_LDADD = $(DG_TEST_LIBS)
tests_dg_inflow_LDFLAGS = $(TEST_LINKING)

tests_dg_stability_SOURCES = tests/dg/stability.c tests/dg/drift.h
tests_dg_stability_CPPFLAGS = $(TEST_CPPFLAGS)
tests_dg_stability_CFLAGS = $(TEST_CFLAGS)
tests_dg_stability_LDADD = $(DG_TEST_LIBS)
tests_dg_stability_LDFLAGS = $(TEST_LINKING)
$(tests_dg_stability_OBJECTS): tests/dg/drift.h

tests_dg_turns_SOURCES = tests/dg/turns.c
tests_dg_turns_CPPFLAGS = $(TEST_CPPFLAGS)
tests_dg_turns_CFLAGS = $(TEST_CFLAGS)
tests_dg_turns_LDADD = $(DG_TEST_LIBS)
tests_dg_turns_LDFLAGS = $(TEST_LINKING)

tests_dg_viscous_SOURCES = tests/dg/viscous.c tests/dg/diffusion.h
tests_dg_viscous_CPPFLAGS = $(TEST_CPPFLAGS)
tests_dg_viscous_CFLAGS = $(TEST_CFLAGS)
tests_dg_viscous_LDADD = $(DG_TEST_LIBS)
tests_dg_viscous_LDFLAGS = $(TEST_LINKING)
$(tests_dg_viscous_OBJECTS): tests/dg/diffusion.h

# tests/examples/euler_viscous runs it.
check_PROGRAMS += tests/dg/diffusion_run
tests_dg_diffusion_run_SOURCES = tests/dg/diffusion_run.c tests/dg/diffusion.h
tests_dg_diffusion_run_CPPFLAGS = $(TEST_CPPFLAGS) -I$(srcdir)/examples
tests_dg_diffusion_run_CFLAGS = $(TEST_CFLAGS)
tests_dg_diffusion_run_LDADD = libelstar.la -lm
tests_dg_diffusion_run_LDFLAGS = $(TEST_LINKING)
$(tests_dg_diffusion_run_OBJECTS): tests/dg/diffusion.h
