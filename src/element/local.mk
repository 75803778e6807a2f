libcore_la_SOURCES += \
    src/element/basis.c src/element/basis.h \
    src/element/basis_apply.c \
    src/element/cell_array.c src/element/cell_array.h \
    src/element/cell_geometry.c \
    src/element/points.c src/element/points.h \
    src/element/qfunction.c src/element/qfunction.h \
    src/element/restriction.c src/element/restriction.h \
    src/element/restriction_entries.c \
    src/element/restriction_table.c \
    src/element/restriction_turns.c \
    src/element/split_form.c
