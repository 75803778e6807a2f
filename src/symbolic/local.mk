libcore_la_SOURCES += \
    src/symbolic/graph.h \
    src/symbolic/script.h
