libcore_la_SOURCES += \
    src/batch/arithmetic.c \
    src/batch/conversion.c \
    src/batch/embedding.c \
    src/batch/exchange.c src/batch/exchange.h \
    src/batch/exchange_plan.c src/batch/exchange_plan.h \
    src/batch/homes.c \
    src/batch/layout.c src/batch/layout.h \
    src/batch/loan.c src/batch/loan.h \
    src/batch/mirror.c \
    src/batch/numbering.c \
    src/batch/order.c src/batch/order.h \
    src/batch/partition.c src/batch/partition.h \
    src/batch/residents.c \
    src/batch/sharing.c src/batch/sharing.h \
    src/batch/vector.c src/batch/vector.h
