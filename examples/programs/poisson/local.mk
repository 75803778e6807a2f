bin_PROGRAMS += examples/elstar-poisson
examples_elstar_poisson_SOURCES = \
    examples/programs/poisson/datum.c examples/programs/poisson/datum.h \
    examples/programs/poisson/dirichlet.c examples/programs/poisson/dirichlet.h \
    examples/programs/poisson/floating.c examples/programs/poisson/floating.h \
    examples/programs/poisson/fluxes.c examples/programs/poisson/fluxes.h \
    examples/programs/poisson/general.c \
    examples/programs/poisson/hinges.c examples/programs/poisson/hinges.h \
    examples/programs/poisson/main.c \
    examples/programs/poisson/model.c examples/programs/poisson/model.h \
    examples/programs/poisson/physics.h \
    examples/programs/poisson/problem.c examples/programs/poisson/problem.h \
    examples/programs/poisson/simple.c \
    examples/programs/poisson/solution.h \
    examples/programs/poisson/survey.c examples/programs/poisson/survey.h
examples_elstar_poisson_CPPFLAGS = $(PROGRAM_CPPFLAGS)
examples_elstar_poisson_CFLAGS = $(SOURCE_CFLAGS)
examples_elstar_poisson_LDADD = $(PROGRAM_LIBS)
$(examples_elstar_poisson_OBJECTS): examples/programs/poisson/physics.h
