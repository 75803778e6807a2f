libcore_la_SOURCES += \
    src/symbolic/algebra.c \
    src/symbolic/derivative.c \
    src/symbolic/evaluator.c \
    src/symbolic/fingerprint.c \
    src/symbolic/graph.h \
    src/symbolic/listing.c src/symbolic/listing.h \
    src/symbolic/node.c src/symbolic/node.h \
    src/symbolic/operation.c src/symbolic/operation.h \
    src/symbolic/script.h \
    src/symbolic/statements.c
