libcore_la_SOURCES += \
    src/hierarchy/cells.c src/hierarchy/cells.h \
    src/hierarchy/costs.c src/hierarchy/costs.h \
    src/hierarchy/hierarchy.c src/hierarchy/hierarchy.h \
    src/hierarchy/levels.c src/hierarchy/levels.h \
    src/hierarchy/rediscretize.c src/hierarchy/rediscretize.h \
    src/hierarchy/refined.c src/hierarchy/refined.h \
    src/hierarchy/rotations.c src/hierarchy/rotations.h \
    src/hierarchy/schwarz.c src/hierarchy/schwarz.h \
    src/hierarchy/schwarz_qfunction.h \
    src/hierarchy/solver.c src/hierarchy/solver.h \
    src/hierarchy/strategy.c src/hierarchy/strategy.h
