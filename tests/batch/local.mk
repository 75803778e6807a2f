batch_tests = tests/batch/partitions tests/batch/vectors \
    tests/batch/numbers
check_PROGRAMS += $(batch_tests)
TESTS += $(batch_tests)

tests_batch_partitions_SOURCES = tests/batch/partitions.c
tests_batch_partitions_CPPFLAGS = $(TEST_CPPFLAGS)
tests_batch_partitions_CFLAGS = $(TEST_CFLAGS)
tests_batch_partitions_LDADD = $(TEST_LIBS)
tests_batch_partitions_LDFLAGS = $(TEST_LINKING)

tests_batch_vectors_SOURCES = tests/batch/vectors.c
tests_batch_vectors_CPPFLAGS = $(TEST_CPPFLAGS)
tests_batch_vectors_CFLAGS = $(TEST_CFLAGS)
tests_batch_vectors_LDADD = $(TEST_LIBS)
tests_batch_vectors_LDFLAGS = $(TEST_LINKING)

tests_batch_numbers_SOURCES = tests/batch/numbers.c
tests_batch_numbers_CPPFLAGS = $(TEST_CPPFLAGS)
tests_batch_numbers_CFLAGS = $(TEST_CFLAGS)
tests_batch_numbers_LDADD = tests/solver/liblaplacian.la $(TEST_LIBS)
tests_batch_numbers_LDFLAGS = $(TEST_LINKING)
