check_PROGRAMS += tests/examples/elasticity
TESTS += tests/examples/elasticity
tests_examples_elasticity_SOURCES = tests/examples/elasticity.c
tests_examples_elasticity_CPPFLAGS = $(TEST_CPPFLAGS)
tests_examples_elasticity_CFLAGS = $(TEST_CFLAGS)
tests_examples_elasticity_LDADD = tests/mesh/libmeshes.la $(PROGRAM_TEST_LIBS)
tests_examples_elasticity_LDFLAGS = $(TEST_LINKING)

check_PROGRAMS += tests/examples/elasticity_models
TESTS += tests/examples/elasticity_models
tests_examples_elasticity_models_SOURCES = tests/examples/elasticity_models.c
tests_examples_elasticity_models_CPPFLAGS = $(TEST_CPPFLAGS) $(TEST_CHOLMOD)
tests_examples_elasticity_models_CFLAGS = $(TEST_CFLAGS)
tests_examples_elasticity_models_LDADD = tests/mesh/libmeshes.la $(PROGRAM_TEST_LIBS)
tests_examples_elasticity_models_LDFLAGS = $(TEST_LINKING)
