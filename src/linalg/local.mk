libcore_la_SOURCES += \
    src/linalg/arithmetic.c \
    src/linalg/conversion.c \
    src/linalg/embedding.c \
    src/linalg/loan.c src/linalg/loan.h \
    src/linalg/mirror.c \
    src/linalg/node_exchange.c src/linalg/node_exchange.h \
    src/linalg/node_exchange_plan.c \
    src/linalg/number.c src/linalg/number.h \
    src/linalg/reduction.c src/linalg/reduction.h \
    src/linalg/replicas.c src/linalg/replicas.h \
    src/linalg/sums.c src/linalg/sums.h \
    src/linalg/vector.c src/linalg/vector.h \
    src/linalg/vector_host.c
