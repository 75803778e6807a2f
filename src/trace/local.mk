libcore_la_SOURCES += \
    src/trace/label.h \
    src/trace/record.c src/trace/record.h \
    src/trace/record_write.c
