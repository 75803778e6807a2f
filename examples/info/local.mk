bin_PROGRAMS += examples/elstar-info
examples_elstar_info_SOURCES = examples/info/main.c
examples_elstar_info_CPPFLAGS = $(PROGRAM_CPPFLAGS)
examples_elstar_info_CFLAGS = $(SOURCE_CFLAGS)
examples_elstar_info_LDADD = $(PROGRAM_LIBS)
