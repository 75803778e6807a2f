/* A law on a mesh, as a plain description for the reference and as the library's objects.
 *
 * The reference has its own nodes, metric terms and neighbours, evaluates every flux from both of
 * its sides, and never calls the library. Everything here ends with the case. */
#ifndef ELSTAR_TESTS_DG_PROBLEM_H
#define ELSTAR_TESTS_DG_PROBLEM_H

#include "dg/law.h"
#include "mesh/meshes.h"
#include "support/model.h"

/* ---- Meshes ---------------------------------------------------------------------------------- */

/* A box of cells, which the discretisation's map curves. */
typedef struct lattice {
    int dimension;
    int extent[3]; /* by default 7 x 5 or 5 x 3 x 3: no multiple of a vector's lanes */
    bool periodic[3];
    /* The cells come in shuffled order, each in a random rotation, or with `turns` in order and in
     * those rotations. A periodic direction then needs three cells. */
    bool turned;
    const int *turns;
    double nudge; /* moves one inner vertex of a turned lattice along x */

    /* Set by lattice_create(). */
    elstar_mesh *mesh;
    int64_t cell_count;
    double lower[3], length[3];
    const double *corners; /* [cell][corner][3], before the map */
    int boundary_count;
    const char *boundaries[4];
    int boundary_numbers[6]; /* for the boundary flux at xmin, xmax … zmax */
} lattice;

const lattice *lattice_create(lattice options);
#define LATTICE(...) lattice_create((lattice){__VA_ARGS__})

static inline int rotation_count(int dimension)
{
    return dimension == 2 ? 4 : 24;
}

/* The map, whose data is the lattice. It has the lattice's periods. */
void lattice_bend(void *cells, double *point);

/* ---- Laws ------------------------------------------------------------------------------------ */

typedef enum law_part {
    VOLUME_FLUX,
    SURFACE_FLUX,
    PREPARE,
    BOUNDARY_FLUX,
    SOURCE,
    WAVE_SPEED,
    SENSOR,
    POSITIVE,
    PART_COUNT
} law_part;

enum { POSITIVE_COUNT = 2, MOST_VALUES = 64 };

/* Some of the functions of law.h. Each kind compiles to kernels of its own. */
typedef struct law_kind {
    const char *name;
    int variables, fields;
    bool two_sided;
    bool lacks[PART_COUNT];
} law_kind;

extern const law_kind FULL_LAW;      /* every part, with fields and two sides */
extern const law_kind WIDE_LAW;      /* the same with 12 variables */
extern const law_kind SMOOTH_LAW;    /* conservative, without fields or sensor */
extern const law_kind SHOCK_LAW;     /* conservative, with a sensor and an unprepared field */
extern const law_kind TWO_SIDED_LAW; /* whose volume flux serves between cells too */
extern const law_kind BARE_LAW;      /* one variable and a volume flux */

/* ---- The reference --------------------------------------------------------------------------- */

/* Nodes are numbered through all cells, and arrays of states are [cell][component][node]. */
typedef struct problem {
    const lattice *cells;
    const law_kind *law;
    int degree;
    elstar_precision precision;

    /* Set by problem_pose(). A test may change these three. */
    law_context contexts[PART_COUNT];
    double *u, *fields;

    int dimension, nodes_per_cell;
    int64_t node_count, length;
    double weights[16];
    long double derivative[16][16];
    double to_modes[16][16]; /* [mode][node] */
    double *places;          /* [node][3] */
    double *metrics;         /* [node][direction][3] */
    double *jacobians;       /* [node] */
    /* [node][side], for the sides that it lies on: the node across, or on the boundary -1 minus the
     * lattice's side. */
    int64_t *across;
} problem;

/* With a random state, of a roughness that blends some cells fully, some partly and some not. */
problem *problem_pose(problem options);
#define PROBLEM(lattice, kind, ...)                                                                \
    problem_pose((problem){.cells = lattice, .law = &(kind), __VA_ARGS__})

/* Other random values for `u` and `fields`. */
void problem_renew(problem *p);

static inline int64_t entry_of(const problem *p, int components, int64_t node, int component)
{
    const int64_t cell = node / p->nodes_per_cell;
    return (cell * components + component) * p->nodes_per_cell + node % p->nodes_per_cell;
}

/* The distance between neighbours along a direction, and a node's place along it. */
static inline int stride_of(const problem *p, int direction)
{
    return power(p->degree + 1, direction);
}

static inline int index_along(const problem *p, int64_t node, int direction)
{
    return (int)(node % p->nodes_per_cell) / stride_of(p, direction) % (p->degree + 1);
}

void reference_geometry(problem *p);

/* w J */
double reference_mass(const problem *p, int64_t node);

/* e / T of a cell: 1 where the blending reaches its half. */
double reference_roughness(const problem *p, const double *u, int64_t cell);

/* [cell]: α, after the neighbours have raised it. */
double *reference_blending(const problem *p, const double *u);

double *reference_rate(const problem *p, const double *u, double time);
double reference_cfl_step(const problem *p, const double *u, double cfl);

/* The least of a positive value over all nodes. */
double reference_least(const problem *p, const double *u, int which);

/* Returns the new state. */
double *reference_advance(const problem *p, const elstar_advance_options *options, const double *u,
                          elstar_clock *clock);

/* ---- The library's side ---------------------------------------------------------------------- */

typedef struct scheme {
    const problem *problem;
    elstar_law law;
    elstar_qfunction *parts[PART_COUNT];
    elstar_dg_options options;

    /* Set by scheme_create() only. */
    elstar_dg *dg;
    elstar_dg_info info;
    elstar_vector *u, *fields;
} scheme;

/* What elstar_dg_create() takes. */
scheme *scheme_describe(const problem *p, elstar_runtime *runtime);

/* The discretisation, with the problem's state and fields. */
scheme *scheme_create(const problem *p, elstar_runtime *runtime, int batch_count);

/* Hands over the problem's present state, fields and contexts. */
void scheme_load(const scheme *s);

/* Applies it to its state, into a vector of NaNs. */
void assert_rate(const scheme *s, double time, const double *expected);

/* The rate on 1, 2, 7 and more batches than cells. */
void assert_rates_agree(const problem *p, elstar_runtime *runtime);

#define ADVANCE(...) ELSTAR_OPTIONS(elstar_advance_options, __VA_ARGS__)
#define CLOCK(...) ((elstar_clock){.size = sizeof(elstar_clock), __VA_ARGS__})

/* Advances it from the problem's state, and compares state and clock with the reference's. Returns
 * the clock. */
elstar_clock assert_advances(const scheme *s, const elstar_advance_options *options,
                             elstar_clock start);

#endif
