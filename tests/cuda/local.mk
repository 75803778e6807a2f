check_PROGRAMS += tests/cuda/compile
TESTS += tests/cuda/compile

tests_cuda_compile_SOURCES = tests/cuda/compile.c
tests_cuda_compile_CPPFLAGS = $(LIBRARY_CPPFLAGS) -I$(srcdir)/tests
tests_cuda_compile_CFLAGS = $(TEST_CFLAGS) -Wno-missing-field-initializers
tests_cuda_compile_LDADD = tests/libsupport.la libcore.la $(CMOCKA_LIBS)
tests_cuda_compile_LDFLAGS = $(TEST_LINKING)
