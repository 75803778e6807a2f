libcore_la_SOURCES += \
    src/jit/cache.c src/jit/cache.h \
    src/jit/cc.c src/jit/cc.h \
    src/jit/describe.c \
    src/jit/hash.h \
    src/jit/includes.c src/jit/includes.h \
    src/jit/jit.c src/jit/jit.h \
    src/jit/source.c src/jit/source.h
