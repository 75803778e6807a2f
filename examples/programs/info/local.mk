bin_PROGRAMS += examples/elstar-info
examples_elstar_info_SOURCES = examples/programs/info/main.c examples/programs/info/physics.h \
    examples/programs/info/checkup.c examples/programs/info/checkup.h \
    examples/programs/info/problems.c examples/programs/info/problems.h
examples_elstar_info_CPPFLAGS = $(PROGRAM_CPPFLAGS)
examples_elstar_info_CFLAGS = $(SOURCE_CFLAGS)
examples_elstar_info_LDADD = $(PROGRAM_LIBS)
$(examples_elstar_info_OBJECTS): examples/programs/info/physics.h
