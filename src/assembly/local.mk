libcore_la_SOURCES += \
    src/assembly/diagonal.c \
    src/assembly/element_diagonal.c src/assembly/element_diagonal.h \
    src/assembly/linearize.c \
    src/assembly/matrix.c
