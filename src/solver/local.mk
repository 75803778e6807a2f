libcore_la_SOURCES += \
    src/solver/cg.c src/solver/cg.h \
    src/solver/cg_run.c src/solver/cg_run.h \
    src/solver/cg_steps.c src/solver/cg_steps.h \
    src/solver/chebyshev.c src/solver/chebyshev.h \
    src/solver/gmres.c \
    src/solver/krylov.c src/solver/krylov.h src/solver/krylov_run.c \
    src/solver/lu.c src/solver/lu.h \
    src/solver/map.c src/solver/map.h \
    src/solver/minres.c \
    src/solver/gauge.c src/solver/gauge.h src/solver/newton.c src/solver/newton.h \
    src/solver/stepper.c src/solver/stepper.h \
    src/solver/eigen.c src/solver/pencil.c src/solver/pencil.h src/solver/ritz.c src/solver/ritz.h \
    src/solver/algebraic.c src/solver/algebraic.h \
    src/solver/multigrid.c src/solver/multigrid.h src/solver/multigrid_given.c \
    src/solver/relaxation.c src/solver/relaxation.h \
    src/solver/sparse_maps.c src/solver/sparse_maps.h \
    src/solver/probe.c src/solver/probe.h \
    src/solver/spectrum.c src/solver/spectrum.h \
    src/solver/transfer.c src/solver/transfer.h \
    src/solver/transfer_qfunction.h
