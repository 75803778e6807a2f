bin_PROGRAMS += examples/elstar-info
examples_elstar_info_SOURCES = examples/info/main.c examples/info/physics.h \
    examples/info/checkup.c examples/info/checkup.h \
    examples/info/problems.c examples/info/problems.h
examples_elstar_info_CPPFLAGS = $(PROGRAM_CPPFLAGS)
examples_elstar_info_CFLAGS = $(SOURCE_CFLAGS)
examples_elstar_info_LDADD = $(PROGRAM_LIBS)
$(examples_elstar_info_OBJECTS): examples/info/physics.h
