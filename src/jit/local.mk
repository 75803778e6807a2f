# These use only the C library, since the libCEED backend has them too.
BUNDLER = \
    src/jit/bundle.c src/jit/bundle.h \
    src/jit/cflags.c src/jit/cflags.h \
    src/jit/headers.c src/jit/headers.h \
    src/jit/includes.c src/jit/includes.h \
    src/jit/lexer.c src/jit/lexer.h \
    src/jit/macros.c src/jit/macros.h

libcore_la_SOURCES += $(BUNDLER) \
    src/jit/cache.c src/jit/cache.h \
    src/jit/cc.c src/jit/cc.h \
    src/jit/jit.c src/jit/jit.h \
    src/jit/source.c src/jit/source.h

if HAVE_CUDA
libcore_la_SOURCES += src/jit/nvrtc.c
endif
