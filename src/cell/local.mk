libcore_la_SOURCES += \
    src/cell/basis.c src/cell/basis.h \
    src/cell/blend.c src/cell/blend.h \
    src/cell/cell.c src/cell/cell.h \
    src/cell/factor.h \
    src/cell/interpolation.c src/cell/interpolation.h \
    src/cell/node_order.c src/cell/node_order.h \
    src/cell/orientation.c src/cell/orientation.h \
    src/cell/pyramid.c src/cell/pyramid.h \
    src/cell/quadrature.c src/cell/quadrature.h \
    src/cell/simplex.c src/cell/simplex.h \
    src/cell/split.c src/cell/split.h \
    src/cell/symmetric_rules.c
