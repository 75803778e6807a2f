/* What commands are called in statistics, traces and graphs. */
#ifndef ELSTAR_TRACE_LABEL_H
#define ELSTAR_TRACE_LABEL_H

#define FOR_EACH_FAMILY(X)                                                                         \
    X(FAMILY_RESTRICTION, "restriction")                                                           \
    X(FAMILY_BASIS, "basis")                                                                       \
    X(FAMILY_QFUNCTION, "qfunction")                                                               \
    X(FAMILY_MIRROR, "mirror")                                                                     \
    X(FAMILY_FUSED, "fused")                                                                       \
    X(FAMILY_GEOMETRY, "geometry")                                                                 \
    X(FAMILY_SPLIT_FORM, "split form")                                                             \
    X(FAMILY_SPARSE, "sparse")                                                                     \
    X(FAMILY_VECTOR, "vector")

#define FAMILY_CONSTANT(family, name) family,
enum family { FOR_EACH_FAMILY(FAMILY_CONSTANT) FAMILY_COUNT };

/* Another device or rank may wait for what is urgent. */
enum urgency { URGENCY_NORMAL, URGENCY_HIGH };

struct label {
    enum family family;
    const char *name; /* a literal */
    int batch;
    enum urgency urgency;
};

#endif
