bin_PROGRAMS += examples/elstar-euler
EULER_EMBEDDED = examples/euler/field_qfunctions.h examples/euler/fluxes.h examples/euler/gas.h \
    examples/euler/given.h examples/euler/law_qfunctions.h examples/euler/names.h \
    examples/euler/states.h
examples_elstar_euler_SOURCES = $(EULER_EMBEDDED) examples/euler/main.c \
    examples/euler/box.c examples/euler/box.h \
    examples/euler/checkpoints.c examples/euler/checkpoints.h \
    examples/euler/errors.c examples/euler/errors.h \
    examples/euler/history.c examples/euler/history.h \
    examples/euler/integrals.c examples/euler/integrals.h \
    examples/euler/lineage.c examples/euler/lineage.h \
    examples/euler/march.c examples/euler/march.h \
    examples/euler/model.c examples/euler/model.h \
    examples/euler/output.c examples/euler/output.h \
    examples/euler/physics.c examples/euler/physics.h \
    examples/euler/problem.c examples/euler/problem.h \
    examples/euler/signals.c examples/euler/signals.h
examples_elstar_euler_CPPFLAGS = $(PROGRAM_CPPFLAGS)
examples_elstar_euler_CFLAGS = $(SOURCE_CFLAGS)
examples_elstar_euler_LDADD = $(PROGRAM_LIBS)
$(examples_elstar_euler_OBJECTS): $(EULER_EMBEDDED)
