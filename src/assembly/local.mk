libcore_la_SOURCES += \
    src/assembly/diagonal.c \
    src/assembly/element_diagonal.c src/assembly/element_diagonal.h \
    src/assembly/linearize.c \
    src/assembly/matrix.c src/assembly/matrix.h \
    src/assembly/summed.c src/assembly/summed.h src/assembly/csr.c
