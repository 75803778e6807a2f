bin_PROGRAMS += examples/elstar-euler
EULER_EMBEDDED = examples/programs/euler/field_qfunctions.h examples/programs/euler/fluxes.h examples/programs/euler/gas.h \
    examples/programs/euler/given.h examples/programs/euler/law_qfunctions.h examples/programs/euler/names.h \
    examples/programs/euler/states.h examples/programs/euler/boundary_qfunctions.h \
    examples/programs/euler/viscous_qfunctions.h examples/programs/euler/outer_qfunction.h
examples_elstar_euler_SOURCES = $(EULER_EMBEDDED) examples/programs/euler/main.c \
    examples/programs/euler/boundary.c examples/programs/euler/boundary.h \
    examples/programs/euler/box.c examples/programs/euler/box.h \
    examples/programs/euler/checkpoints.c examples/programs/euler/checkpoints.h \
    examples/programs/euler/earlier.c examples/programs/euler/earlier.h \
    examples/programs/euler/errors.c examples/programs/euler/errors.h \
    examples/programs/euler/history.c examples/programs/euler/history.h \
    examples/programs/euler/integrals.c examples/programs/euler/integrals.h \
    examples/programs/euler/lineage.c examples/programs/euler/lineage.h \
    examples/programs/euler/march.c examples/programs/euler/march.h \
    examples/programs/euler/model.c examples/programs/euler/model.h \
    examples/programs/euler/output.c examples/programs/euler/output.h \
    examples/programs/euler/physics.c examples/programs/euler/physics.h \
    examples/programs/euler/problem.c examples/programs/euler/problem.h \
    examples/programs/euler/readings.c examples/programs/euler/readings.h \
    examples/programs/euler/signals.c examples/programs/euler/signals.h
examples_elstar_euler_CPPFLAGS = $(PROGRAM_CPPFLAGS)
examples_elstar_euler_CFLAGS = $(SOURCE_CFLAGS)
examples_elstar_euler_LDADD = $(PROGRAM_LIBS)
$(examples_elstar_euler_OBJECTS): $(EULER_EMBEDDED)
