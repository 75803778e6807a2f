runtime_tests = tests/runtime/environment tests/runtime/guest tests/runtime/life_cycle \
    tests/runtime/memory tests/runtime/record tests/runtime/sending tests/runtime/shares \
    tests/runtime/node_check tests/runtime/traffic \
    tests/runtime/sequences
check_PROGRAMS += $(runtime_tests)
TESTS += $(runtime_tests) tests/runtime/examples.sh tests/runtime/two-nodes.sh
EXTRA_DIST += tests/runtime/density.h tests/runtime/examples.sh tests/runtime/several-gpus.sh \
    tests/runtime/mock-node.sh tests/runtime/present-gpus.sh tests/runtime/tap.bash \
    tests/runtime/two-nodes.sh

RUNTIME_TEST_LIBS = tests/runtime/libfixtures.la $(TEST_LIBS)
check_LTLIBRARIES += tests/runtime/libfixtures.la
tests_runtime_libfixtures_la_SOURCES = tests/runtime/fixtures.c tests/runtime/fixtures.h
tests_runtime_libfixtures_la_CPPFLAGS = $(TEST_CPPFLAGS)
tests_runtime_libfixtures_la_CFLAGS = $(TEST_CFLAGS)

tests_runtime_environment_SOURCES = tests/runtime/environment.c
tests_runtime_environment_CPPFLAGS = $(LIBRARY_CPPFLAGS) -I$(srcdir)/tests
tests_runtime_environment_CFLAGS = $(TEST_CFLAGS)
tests_runtime_environment_LDADD = tests/libsupport.la libcore.la $(CMOCKA_LIBS)
tests_runtime_environment_LDFLAGS = $(TEST_LINKING) -Wl,--wrap=setenv -Wl,--wrap=unsetenv

tests_runtime_guest_SOURCES = tests/runtime/guest.c
tests_runtime_guest_CPPFLAGS = $(TEST_CPPFLAGS)
tests_runtime_guest_CFLAGS = $(TEST_CFLAGS)
tests_runtime_guest_LDADD = $(RUNTIME_TEST_LIBS)
tests_runtime_guest_LDFLAGS = $(TEST_LINKING)

tests_runtime_life_cycle_SOURCES = tests/runtime/life_cycle.c
tests_runtime_life_cycle_CPPFLAGS = $(TEST_CPPFLAGS) $(STARPU_CFLAGS) $(CUDA_CFLAGS)
tests_runtime_life_cycle_CFLAGS = $(TEST_CFLAGS)
tests_runtime_life_cycle_LDADD = $(RUNTIME_TEST_LIBS) $(STARPU_LIBS)
tests_runtime_life_cycle_LDFLAGS = $(TEST_LINKING)

tests_runtime_memory_SOURCES = tests/runtime/memory.c
tests_runtime_memory_CPPFLAGS = $(TEST_CPPFLAGS) $(STARPU_CFLAGS)
tests_runtime_memory_CFLAGS = $(TEST_CFLAGS)
tests_runtime_memory_LDADD = $(RUNTIME_TEST_LIBS)
tests_runtime_memory_LDFLAGS = $(TEST_LINKING)

tests_runtime_node_check_SOURCES = tests/runtime/node_check.c
tests_runtime_node_check_CPPFLAGS = $(TEST_CPPFLAGS)
tests_runtime_node_check_CFLAGS = $(TEST_CFLAGS)
tests_runtime_node_check_LDADD = $(PROGRAM_TEST_LIBS)
tests_runtime_node_check_LDFLAGS = $(TEST_LINKING)

tests_runtime_record_SOURCES = tests/runtime/record.c tests/examples/json.c
tests_runtime_record_CPPFLAGS = $(TEST_CPPFLAGS)
tests_runtime_record_CFLAGS = $(TEST_CFLAGS)
tests_runtime_record_LDADD = $(RUNTIME_TEST_LIBS)
tests_runtime_record_LDFLAGS = $(TEST_LINKING)

tests_runtime_shares_SOURCES = tests/runtime/shares.c
tests_runtime_shares_CPPFLAGS = $(TEST_CPPFLAGS)
tests_runtime_shares_CFLAGS = $(TEST_CFLAGS)
tests_runtime_shares_LDADD = $(RUNTIME_TEST_LIBS)
tests_runtime_shares_LDFLAGS = $(TEST_LINKING)

tests_runtime_sending_SOURCES = tests/runtime/sending.c
tests_runtime_sending_CPPFLAGS = $(LIBRARY_CPPFLAGS) -I$(srcdir)/tests
tests_runtime_sending_CFLAGS = $(TEST_CFLAGS)
tests_runtime_sending_LDADD = tests/runtime/libfixtures.la tests/libsupport.la libcore.la \
    $(CMOCKA_LIBS)
tests_runtime_sending_LDFLAGS = $(TEST_LINKING)

tests_runtime_traffic_SOURCES = tests/runtime/traffic.c
tests_runtime_traffic_CPPFLAGS = $(TEST_CPPFLAGS)
tests_runtime_traffic_CFLAGS = $(TEST_CFLAGS)
tests_runtime_traffic_LDADD = $(RUNTIME_TEST_LIBS)
tests_runtime_traffic_LDFLAGS = $(TEST_LINKING)

if HAVE_CUDA
check_PROGRAMS += tests/runtime/device_arrays tests/runtime/wrong_device
TESTS += tests/runtime/device_arrays tests/runtime/mock-node.sh tests/runtime/several-gpus.sh
tests_runtime_device_arrays_SOURCES = tests/runtime/device_arrays.c
tests_runtime_device_arrays_CPPFLAGS = $(TEST_CPPFLAGS) $(CUDA_CFLAGS)
tests_runtime_device_arrays_CFLAGS = $(TEST_CFLAGS)
tests_runtime_device_arrays_LDADD = $(RUNTIME_TEST_LIBS) $(CUDA_LIBS)
tests_runtime_device_arrays_LDFLAGS = $(TEST_LINKING)

tests_runtime_wrong_device_SOURCES = tests/runtime/wrong_device.c
tests_runtime_wrong_device_CPPFLAGS = $(TEST_CPPFLAGS) $(CUDA_CFLAGS)
tests_runtime_wrong_device_CFLAGS = $(TEST_CFLAGS)
tests_runtime_wrong_device_LDADD = $(RUNTIME_TEST_LIBS) $(CUDA_LIBS)
tests_runtime_wrong_device_LDFLAGS = $(TEST_LINKING)

# Libtool makes a shared object only of what has a place to be installed in, as -rpath pretends.
check_LTLIBRARIES += tests/runtime/mock_cuda.la tests/runtime/several_gpus.la
tests_runtime_several_gpus_la_SOURCES = tests/runtime/several_gpus.c
tests_runtime_several_gpus_la_CPPFLAGS = $(TEST_CPPFLAGS) $(CUDA_CFLAGS)
tests_runtime_several_gpus_la_CFLAGS = $(TEST_CFLAGS)
tests_runtime_several_gpus_la_LIBADD = $(CUDA_LIBS)
tests_runtime_several_gpus_la_LDFLAGS = -module -avoid-version -rpath $(pkglibdir)

tests_runtime_mock_cuda_la_SOURCES = tests/runtime/mock_cuda.c
tests_runtime_mock_cuda_la_CPPFLAGS = $(TEST_CPPFLAGS) $(CUDA_CFLAGS)
tests_runtime_mock_cuda_la_CFLAGS = $(TEST_CFLAGS)
tests_runtime_mock_cuda_la_LDFLAGS = -module -avoid-version -rpath $(pkglibdir)
endif

tests_runtime_sequences_SOURCES = tests/runtime/sequences.c
tests_runtime_sequences_CPPFLAGS = $(TEST_CPPFLAGS)
tests_runtime_sequences_CFLAGS = $(TEST_CFLAGS)
tests_runtime_sequences_LDADD = $(RUNTIME_TEST_LIBS)
tests_runtime_sequences_LDFLAGS = $(TEST_LINKING)
