/* The benchmark's command line. */
#ifndef BENCH_OPTIONS_H
#define BENCH_OPTIONS_H

#include "common/run.h"

/** What an operator does at a point. */
typedef struct point_physics {
    const char *name; /**< with which those of its qfunctions begin */
    const char *form; /**< the ready-made function that does the same */
    int factor_count; /**< stored at a point */
    bool gradient;    /**< it takes ∇u, and otherwise u */
    bool elastic;
    bool deformed; /**< it is linearised about a displacement */
} point_physics;

/** One of the CEED bake-off problems, or a solid in their manner. */
typedef struct bake_off {
    const char *name;
    const point_physics *physics;
    int components;
    bool collocated; /**< p + 1 Gauss-Lobatto points, or p + 2 Gauss points */
    bool solved;     /**< a whole solve on Kershaw's mesh, with u = 0 on the boundary */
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
    int64_t side; /**< or its cells in each direction, unless this is 0 */
    bool recomputed;
    double epsilon; /**< of Kershaw's map; this and the next are for solves */
    elstar_method preconditioner;
} bench_case;

typedef struct numbers {
    int count;
    int64_t items[LIST_CAPACITY];
} numbers;

typedef struct options {
    run_flags run;
    numbers problems, elements, degrees, geometries, precisions;
    numbers sizes;           /**< none: the default for the device */
    numbers sides;           /**< in place of sizes */
    bool solves;             /**< the problems are all solves; otherwise none is */
    numbers preconditioners; /**< as indices of their names; none: the solver chooses */
    int epsilon_count;
    double epsilons[LIST_CAPACITY];
    const char *mesh_path;
    int refinements;
    double seconds;
    int rounds;
    bool no_cg, form;
    list peers;
} options;

void options_from_flags(int argc, char *const *argv, options *chosen);

/** Every combination of the lists, for free(). */
bench_case *options_cases(const options *chosen, bool on_gpu, int *count);

#endif
