bin_PROGRAMS += examples/elstar-elasticity
examples_elstar_elasticity_SOURCES = examples/elasticity/main.c examples/elasticity/qfunctions.h \
    examples/elasticity/body.c examples/elasticity/body.h \
    examples/elasticity/materials.c examples/elasticity/materials.h \
    examples/elasticity/problem.c examples/elasticity/problem.h \
    examples/elasticity/supports.c examples/elasticity/supports.h
examples_elstar_elasticity_CPPFLAGS = $(PROGRAM_CPPFLAGS)
examples_elstar_elasticity_CFLAGS = $(SOURCE_CFLAGS)
examples_elstar_elasticity_LDADD = $(PROGRAM_LIBS)
$(examples_elstar_elasticity_OBJECTS): examples/elasticity/qfunctions.h
