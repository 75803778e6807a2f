libcore_la_SOURCES += \
    src/form/advance.c \
    src/form/blocks.c src/form/blocks.h \
    src/form/constraints.c src/form/constraints.h \
    src/form/context.c src/form/context.h \
    src/form/correction.c src/form/correction.h \
    src/form/dirichlet.c src/form/dirichlet.h \
    src/form/eigenpairs.c \
    src/form/equations.c src/form/equations.h \
    src/form/fluxes.c \
    src/form/form.c src/form/form.h \
    src/form/geometry.c src/form/geometry.h \
    src/form/host.c src/form/host.h \
    src/form/integrals.c src/form/integrals.h \
    src/form/jacobian.c src/form/jacobian.h \
    src/form/kernel.c src/form/kernel.h \
    src/form/linear.c src/form/linear.h \
    src/form/models.c src/form/models.h \
    src/form/parameters.c src/form/parameters.h \
    src/form/peaks.c src/form/peaks.h \
    src/form/physics.c src/form/physics.h \
    src/form/pieces.c src/form/pieces.h \
    src/form/probes.c \
    src/form/pulses.c src/form/pulses.h \
    src/form/quantities.c \
    src/form/rates.c src/form/rates.h \
    src/form/reactions.c \
    src/form/ready_made.h \
    src/form/samples.c src/form/samples.h \
    src/form/settings.c \
    src/form/singular.c src/form/singular.h \
    src/form/solvers.c src/form/solvers.h \
    src/form/steady.c \
    src/form/supplies.c src/form/supplies.h \
    src/form/switches.c src/form/switches.h \
    src/form/symbols.c src/form/symbols.h \
    src/form/unknowns.c src/form/unknowns.h
