libcore_la_SOURCES += \
    src/batch/arithmetic.c \
    src/batch/conversion.c \
    src/batch/embedding.c \
    src/batch/exchange.c src/batch/exchange.h \
    src/batch/homes.c \
    src/batch/layout.c src/batch/layout.h \
    src/batch/loan.c src/batch/loan.h \
    src/batch/mirror.c \
    src/batch/node_exchange.c src/batch/node_exchange.h src/batch/node_exchange_plan.c \
    src/batch/number.c src/batch/number.h \
    src/batch/numbering.c \
    src/batch/order.c src/batch/order.h \
    src/batch/partition.c src/batch/partition.h \
    src/batch/reduction.c src/batch/reduction.h \
    src/batch/replicas.c src/batch/replicas.h \
    src/batch/residents.c \
    src/batch/sharing.c src/batch/sharing.h \
    src/batch/sums.c src/batch/sums.h \
    src/batch/vector.c src/batch/vector.h
libcore_la_SOURCES += src/batch/vector_host.c
