/* The benchmark's command line. */
#ifndef BENCH_OPTIONS_H
#define BENCH_OPTIONS_H

#include "common/run.h"

/** One of the CEED bake-off problems. */
typedef struct bake_off {
    const char *name;
    bool laplacian; /**< or mass */
    int components;
    bool collocated; /**< p + 1 Gauss-Lobatto points, or p + 2 Gauss points */
} bake_off;

/** Operators at points are on hexahedra, with a point wherever their quadrature has one. */
typedef enum element_kind { HEXAHEDRA, TETRAHEDRA, AT_POINTS } element_kind;

extern const char *const element_names[];

typedef struct bench_case {
    const bake_off *problem;
    element_kind elements;
    elstar_precision precision;
    int degree;
    int64_t dofs; /**< that the box should come near */
    bool recomputed;
} bench_case;

typedef struct numbers {
    int count;
    int64_t items[LIST_CAPACITY];
} numbers;

typedef struct options {
    run_flags run;
    numbers problems, elements, degrees, geometries, precisions;
    numbers sizes; /**< none: the default for the device */
    const char *mesh_path;
    int refinements;
    double seconds;
    int rounds;
    bool no_cg;
    list peers;
} options;

void options_from_flags(int argc, char *const *argv, options *chosen);

/** Every combination of the lists, for free(). */
bench_case *options_cases(const options *chosen, bool on_gpu, int *count);

#endif
