operator_tests = tests/operator/degrees tests/operator/layouts tests/operator/fields \
    tests/operator/diagonal tests/operator/tasks tests/operator/arguments \
    tests/operator/schedulers tests/operator/rotations tests/operator/dense \
    tests/operator/points tests/operator/assembly tests/operator/fused_diagonal
check_PROGRAMS += $(operator_tests)
TESTS += $(operator_tests)

tests_operator_degrees_SOURCES = tests/operator/degrees.c
tests_operator_degrees_CPPFLAGS = $(TEST_CPPFLAGS)
tests_operator_degrees_CFLAGS = $(TEST_CFLAGS)
tests_operator_degrees_LDADD = $(TEST_LIBS)
tests_operator_degrees_LDFLAGS = $(TEST_LINKING)

tests_operator_layouts_SOURCES = tests/operator/layouts.c
tests_operator_layouts_CPPFLAGS = $(TEST_CPPFLAGS)
tests_operator_layouts_CFLAGS = $(TEST_CFLAGS)
tests_operator_layouts_LDADD = $(TEST_LIBS)
tests_operator_layouts_LDFLAGS = $(TEST_LINKING)

tests_operator_fields_SOURCES = tests/operator/fields.c
tests_operator_fields_CPPFLAGS = $(TEST_CPPFLAGS)
tests_operator_fields_CFLAGS = $(TEST_CFLAGS)
tests_operator_fields_LDADD = $(TEST_LIBS)
tests_operator_fields_LDFLAGS = $(TEST_LINKING)

tests_operator_diagonal_SOURCES = tests/operator/diagonal.c
tests_operator_diagonal_CPPFLAGS = $(TEST_CPPFLAGS)
tests_operator_diagonal_CFLAGS = $(TEST_CFLAGS)
tests_operator_diagonal_LDADD = $(TEST_LIBS)
tests_operator_diagonal_LDFLAGS = $(TEST_LINKING)

tests_operator_tasks_SOURCES = tests/operator/tasks.c
tests_operator_tasks_CPPFLAGS = $(TEST_CPPFLAGS)
tests_operator_tasks_CFLAGS = $(TEST_CFLAGS)
tests_operator_tasks_LDADD = $(TEST_LIBS)
tests_operator_tasks_LDFLAGS = $(TEST_LINKING)

tests_operator_arguments_SOURCES = tests/operator/arguments.c
tests_operator_arguments_CPPFLAGS = $(TEST_CPPFLAGS)
tests_operator_arguments_CFLAGS = $(TEST_CFLAGS)
tests_operator_arguments_LDADD = $(TEST_LIBS)
tests_operator_arguments_LDFLAGS = $(TEST_LINKING)

tests_operator_schedulers_SOURCES = tests/operator/schedulers.c
tests_operator_schedulers_CPPFLAGS = $(TEST_CPPFLAGS)
tests_operator_schedulers_CFLAGS = $(TEST_CFLAGS)
tests_operator_schedulers_LDADD = $(TEST_LIBS)
tests_operator_schedulers_LDFLAGS = $(TEST_LINKING)

TESTS += tests/operator/two-nodes.sh
EXTRA_DIST += tests/operator/two-nodes.sh

tests_operator_rotations_SOURCES = tests/operator/rotations.c
tests_operator_rotations_CPPFLAGS = $(TEST_CPPFLAGS)
tests_operator_rotations_CFLAGS = $(TEST_CFLAGS)
tests_operator_rotations_LDADD = $(TEST_LIBS)
tests_operator_rotations_LDFLAGS = $(TEST_LINKING)

tests_operator_dense_SOURCES = tests/operator/dense.c
tests_operator_dense_CPPFLAGS = $(TEST_CPPFLAGS)
tests_operator_dense_CFLAGS = $(TEST_CFLAGS)
tests_operator_dense_LDADD = $(TEST_LIBS)
tests_operator_dense_LDFLAGS = $(TEST_LINKING)

tests_operator_points_SOURCES = tests/operator/points.c
tests_operator_points_CPPFLAGS = $(TEST_CPPFLAGS)
tests_operator_points_CFLAGS = $(TEST_CFLAGS)
tests_operator_points_LDADD = $(TEST_LIBS)
tests_operator_points_LDFLAGS = $(TEST_LINKING)

tests_operator_assembly_SOURCES = tests/operator/assembly.c
tests_operator_assembly_CPPFLAGS = $(TEST_CPPFLAGS)
tests_operator_assembly_CFLAGS = $(TEST_CFLAGS)
tests_operator_assembly_LDADD = $(TEST_LIBS)
tests_operator_assembly_LDFLAGS = $(TEST_LINKING)

tests_operator_fused_diagonal_SOURCES = tests/operator/fused_diagonal.c
tests_operator_fused_diagonal_CPPFLAGS = $(LIBRARY_CPPFLAGS) -I$(srcdir)/tests
tests_operator_fused_diagonal_CFLAGS = $(TEST_CFLAGS)
tests_operator_fused_diagonal_LDADD = tests/libsupport.la libcore.la $(CMOCKA_LIBS)
tests_operator_fused_diagonal_LDFLAGS = $(TEST_LINKING)
