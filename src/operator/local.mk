libcore_la_SOURCES += \
    src/operator/apply.c \
    src/operator/fused_diagonal.c src/operator/fused_diagonal.h \
    src/operator/graph.c \
    src/operator/operator.c src/operator/operator.h \
    src/operator/prepare.c \
    src/operator/rebalance.c \
    src/operator/staged.c src/operator/staged.h \
    src/operator/stopwatch.c src/operator/stopwatch.h \
    src/operator/targets.c \
    src/operator/term.c \
    src/operator/tune.c \
    src/operator/workspace.c
