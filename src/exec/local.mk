libcore_la_SOURCES += \
    src/exec/backing.c src/exec/backing.h \
    src/exec/buffer.c src/exec/buffer.h \
    src/exec/buffer_access.c \
    src/exec/codelet.c src/exec/codelet.h \
    src/exec/commands.c src/exec/commands.h \
    src/exec/describe.c \
    src/exec/flight.c src/exec/flight.h \
    src/exec/group.c src/exec/group.h \
    src/exec/history.c src/exec/history.h \
    src/exec/message.c src/exec/message.h \
    src/exec/outcome.c src/exec/outcome.h \
    src/exec/queue.c src/exec/queue.h \
    src/exec/runtime.c src/exec/runtime.h \
    src/exec/sending.c src/exec/sending.h \
    src/exec/tree.c src/exec/tree.h \
    src/exec/work.c src/exec/work.h

if HAVE_CUDA
libcore_la_SOURCES += src/exec/cuda_copy.c
endif
