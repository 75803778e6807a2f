libcore_la_SOURCES += \
    src/plan/clash.c \
    src/plan/generate.c \
    src/plan/plan.c src/plan/plan.h
