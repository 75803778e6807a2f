libcore_la_SOURCES += \
    src/operator/apply.c \
    src/operator/basis.c src/operator/basis.h \
    src/operator/basis_apply.c \
    src/operator/cell_array.c src/operator/cell_array.h \
    src/operator/cell_geometry.c \
    src/operator/diagonal.c \
    src/operator/graph.c \
    src/operator/linearize.c \
    src/operator/matrix.c \
    src/operator/operator.c src/operator/operator.h \
    src/operator/points.c src/operator/points.h \
    src/operator/prepare.c \
    src/operator/qfunction.c src/operator/qfunction.h \
    src/operator/rebalance.c \
    src/operator/restriction.c src/operator/restriction.h \
    src/operator/restriction_table.c \
    src/operator/restriction_turns.c \
    src/operator/split_form.c \
    src/operator/staged.c src/operator/staged.h \
    src/operator/stopwatch.c src/operator/stopwatch.h \
    src/operator/term.c \
    src/operator/tune.c
libcore_la_SOURCES += src/operator/workspace.c src/operator/targets.c src/operator/diagonal_calls.c src/operator/diagonal.h
