bin_PROGRAMS += examples/elstar-elasticity
examples_elstar_elasticity_SOURCES = \
    examples/programs/elasticity/body.c examples/programs/elasticity/body.h \
    examples/programs/elasticity/main.c \
    examples/programs/elasticity/path.c examples/programs/elasticity/path.h \
    examples/programs/elasticity/physics.h \
    examples/programs/elasticity/problem.c examples/programs/elasticity/problem.h \
    examples/programs/elasticity/solution.c examples/programs/elasticity/solution.h \
    examples/programs/elasticity/spectrum.c examples/programs/elasticity/spectrum.h \
    examples/programs/elasticity/supports.c examples/programs/elasticity/supports.h \
    examples/programs/elasticity/tangent.c examples/programs/elasticity/tangent.h \
    examples/programs/elasticity/vibrations.c examples/programs/elasticity/vibrations.h
examples_elstar_elasticity_CPPFLAGS = $(PROGRAM_CPPFLAGS)
examples_elstar_elasticity_CFLAGS = $(SOURCE_CFLAGS)
examples_elstar_elasticity_LDADD = $(PROGRAM_LIBS)
$(examples_elstar_elasticity_OBJECTS): examples/programs/elasticity/physics.h
