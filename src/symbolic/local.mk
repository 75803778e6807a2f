libcore_la_SOURCES += \
    src/symbolic/algebra.c \
    src/symbolic/builtins.c \
    src/symbolic/cells.c \
    src/symbolic/condition.c src/symbolic/condition.h \
    src/symbolic/derivative.c \
    src/symbolic/evaluator.c \
    src/symbolic/expander.c src/symbolic/expander.h \
    src/symbolic/fingerprint.c \
    src/symbolic/graph.h \
    src/symbolic/initializer.c \
    src/symbolic/integers.c src/symbolic/integers.h \
    src/symbolic/listing.c src/symbolic/listing.h \
    src/symbolic/node.c src/symbolic/node.h \
    src/symbolic/numbers.c \
    src/symbolic/operation.c src/symbolic/operation.h \
    src/symbolic/parse_expression.c \
    src/symbolic/parse_statement.c \
    src/symbolic/parse_type.c \
    src/symbolic/parser.c src/symbolic/parser.h \
    src/symbolic/paths.c \
    src/symbolic/preprocessor.c src/symbolic/preprocessor.h \
    src/symbolic/script.c src/symbolic/script.h \
    src/symbolic/statements.c \
    src/symbolic/switches.c \
    src/symbolic/syntax.h \
    src/symbolic/trace_expression.c \
    src/symbolic/trace_statement.c \
    src/symbolic/tracer.h \
    src/symbolic/types.c \
    src/symbolic/typing.c \
    src/symbolic/values.c \
    src/symbolic/words.c src/symbolic/words.h
