libcore_la_SOURCES += \
    src/batch/element_arrays.c \
    src/batch/exchange.c src/batch/exchange.h \
    src/batch/homes.c \
    src/batch/layout.c src/batch/layout.h \
    src/batch/node_lists.h \
    src/batch/numbering.c \
    src/batch/order.c src/batch/order.h \
    src/batch/partition.c src/batch/partition.h \
    src/batch/segments.c src/batch/segments.h \
    src/batch/segments_of_layouts.c \
    src/batch/sharing.c src/batch/sharing.h
