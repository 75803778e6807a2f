/* Library objects, each beside a plain description from which the reference computes.
 *
 * The reference is dense and unfactorised, has its own rules and polynomials, and never calls the
 * library. Everything here ends with the case. */
#ifndef ELSTAR_TESTS_MODEL_H
#define ELSTAR_TESTS_MODEL_H

#include "support/mix.h"
#include "support/test.h"

/* ---- Elements -------------------------------------------------------------------------------- */

/* What the partition is told about the cells. */
typedef enum grid_cut { CUT_CURVE = 0, CUT_CONNECTIVITY, CUT_ORDER, CUT_SCATTERED } grid_cut;

/* A box of cells in shuffled order, or a subset of one. */
typedef struct grid {
    elstar_runtime *runtime;
    int dimension;
    int extent[3]; /* by default 37, 7 x 5 or 5 x 3 x 3: no multiple of a vector's lanes */
    int batch_count;
    grid_cut cut;
    elstar_precision precision; /* of all vectors on it */
    elstar_graph graph;         /* of all operators on it */

    /* Set by the functions below. */
    elstar_partition *partition;
    int64_t count;
    const int64_t *places;  /* [cell]: its number in the unshuffled box */
    const int64_t *parents; /* [element], in a subset */
    const int *faces;       /* [element], in a subset of faces: 2 * direction + end */
} grid;

const grid *grid_create(grid options);

/* Random cells, or random faces of random cells. Some parents repeat. */
const grid *grid_cells(const grid *whole, int64_t count);
const grid *grid_faces(const grid *whole, int64_t count);

/* [cell][nodes^dimension], continuous between cells unless `nodes` is 1. */
int64_t *grid_nodes(const grid *cells, int nodes, int64_t *node_count);

static inline int power(int base, int exponent)
{
    return exponent == 0 ? 1 : base * power(base, exponent - 1);
}

/* ---- Layouts, restrictions and vectors ------------------------------------------------------- */

/* Continuous nodes in shuffled order. */
typedef struct space {
    int nodes; /* per direction */
    int components;
    elstar_ordering ordering;
    bool keep_numbering;
    bool stacked;     /* the layout has one component, and restrictions a component stride */
    bool pinched;     /* every cell names some of its nodes twice */
    bool one_for_all; /* all cells share a single node */
    int spare_nodes;  /* that no cell touches */

    /* Set by space_create(). */
    const grid *cells;
    elstar_layout *layout;
    int64_t node_count, length;
    const int64_t *cell_nodes;
} space;

const space *space_create(const grid *cells, space options);

elstar_layout *plain_layout(elstar_runtime *runtime, int64_t length, elstar_precision precision);

/* About a quarter of the nodes with all their components, or of the entries. */
const uint8_t *constrain_nodes(const space *nodes);
const uint8_t *constrain_entries(const space *nodes);

typedef struct gather {
    const grid *elements;            /* by default the space's cells */
    int components, first_component; /* by default all */
    const uint8_t *constrained;
    bool oriented; /* with random signs */
    bool mixed;    /* with random tridiagonal matrices */

    /* Set by the functions below. */
    elstar_restriction *restriction;
    elstar_layout *layout;
    int64_t length;
    int nodes_per_element;
    const int64_t *entries;    /* [element][component][node] */
    const uint8_t *negated;    /* [element][node], or NULL */
    const int8_t *tridiagonal; /* [element][node][3], or NULL */
    int layout_components;
    int64_t component_stride; /* of the layout, in the caller's numbering */
    bool at_points;           /* each point counts as an element of one node */
} gather;

const gather *gather_create(const space *nodes, gather options);

/* All components of a new space. */
const gather *gather_nodes(const grid *cells, int nodes, int components);

/* `order` names the indices from the slowest to the fastest: "ecn" is [element][component][node].
 * With NULL the library is given no strides. */
const gather *gather_strided(const grid *elements, int nodes_per_element, int components,
                             const char *order);

/* Random places in a grid's cells, in shuffled order. */
typedef struct cloud {
    const grid *cells;
    elstar_points *points;
    int64_t count;
    int64_t *owners;     /* [point] */
    double *coordinates; /* [point][dimension] */
} cloud;

/* With `per_cell` in every cell, or with UNEVEN none in many cells and very many in one. */
enum { UNEVEN = -1 };
cloud *cloud_create(const grid *cells, int per_cell);
const gather *gather_points(const cloud *at, int components);

typedef struct data {
    elstar_vector *vector;
    int64_t length;
    double *values; /* as last written by the functions below */
} data;

data *data_random(elstar_layout *layout);
data *data_of_nans(elstar_layout *layout);
void data_renew(data *changed);
double *vector_values(elstar_vector *vector);

#define assert_vector(vector, expected, tolerance)                                                 \
    check_vector(__FILE__, __LINE__, #vector, vector, expected, tolerance)
void check_vector(const char *file, int line, const char *what, elstar_vector *vector,
                  const double *expected, double tolerance);

/* Relative, in the maximum norm. */
static inline double tolerance_of(elstar_precision precision)
{
    return precision == ELSTAR_SINGLE ? 2e-5 : 1e-12;
}

/* ---- Bases ----------------------------------------------------------------------------------- */

typedef struct shape {
    int nodes, points; /* per direction */
    elstar_rule node_rule, quadrature;
    bool random; /* the caller's own matrices, without any symmetry */

    /* Set by shape_create(). */
    int dimension;
    elstar_basis *basis;
    double values[ELSTAR_MAX_POINTS * ELSTAR_MAX_NODES]; /* [point][node] */
    double derivatives[ELSTAR_MAX_POINTS * ELSTAR_MAX_NODES];
    double weights[ELSTAR_MAX_POINTS];
    long double node_places[ELSTAR_MAX_POINTS], abscissae[ELSTAR_MAX_POINTS];

    /* Set by shape_dense(), whose nodes and points are those of a whole element. */
    int value_size;
    const double *matrices[ELSTAR_CURL + 1]; /* [mode][row][point][node]; the weights are one row */
} shape;

const shape *shape_create(const grid *elements, shape options);
const shape *shape_gauss(const grid *elements, int nodes, int points);

void reference_rule(elstar_rule rule, int count, long double *points, long double *weights);

/* Random matrices for every mode. */
const shape *shape_dense(const grid *elements, int nodes, int points, int value_size);

int shape_point_count(const shape *basis);

/* The values that a mode has at a point, for each component. */
int shape_rows(const shape *basis, elstar_mode mode);

/* One row of the whole cell's matrix: the values at a point, or with a `direction` of 0 or more the
 * derivatives. */
void reference_row(const shape *basis, int point, int direction, double *row);

/* The same at any place, for a Lagrange basis. */
void reference_row_at(const shape *basis, const double *place, int direction, double *row);
double reference_weight(const shape *basis, int point);

/* ---- Operators ------------------------------------------------------------------------------- */

typedef struct model model;

/* As elstar_field. A list of them ends with one that is all zero. */
typedef struct field {
    elstar_mode mode;
    const gather *gather;
    const shape *shape;
    const data *passive;
    const model *derived;
    int derived_output;
    bool recomputed;
    int components;
} field;

#define FIELDS(...) ((const field[]){__VA_ARGS__, {0}})

/* An operator with the qfunction of mix.h, or a sum of such. */
struct model {
    elstar_operator *op;
    const grid *elements;
    const gather *input, *output; /* of the first active fields, if there are any */

    elstar_qfunction *qfunction;
    mix_context context;
    field inputs[MIX_FIELDS], outputs[MIX_FIELDS];
    int points_per_element;
    const cloud *at; /* or NULL */

    int term_count;
    const model *terms[4];
};

typedef enum qfunction_form { FROM_SOURCE = 0, FROM_POINTER, FROM_BOTH } qfunction_form;

model *model_create(const grid *elements, const field *inputs, const field *outputs);
model *model_create_from(qfunction_form form, const grid *elements, const field *inputs,
                         const field *outputs);
model *model_at_points(const cloud *at, const field *inputs, const field *outputs);
model *model_sum(int count, const model *const *terms);

/* The values and gradients of `u`, in and out, and the weight. Without coupling it is symmetric
 * and positive definite. */
model *model_helmholtz(const gather *u, const shape *basis);

void model_set_context(model *term, double scale, double coupling);

typedef enum constraints { CONSTRAINED, UNCONSTRAINED } constraints;

/* A x. With `passive` it returns what goes to that output in place of y. */
double *reference_apply(const model *op, const double *x, constraints use, const data *passive);
double *reference_diagonal(const model *op);

/* ---- Agreement of the library with the reference --------------------------------------------- */

/* Where an operator runs. As a case's parameter, it holds no pointers but to literals. */
typedef struct setting {
    const char *devices;
    elstar_graph graph;
    int dimension;
    int extent[3];
    elstar_precision precision;
    /* The operator. By default it is model_helmholtz() of one component, on `basis`. */
    const model *(*build)(const grid *cells);
    shape basis;
} setting;

/* Adds a case for each of the two graphs on the CPU and on CUDA, whose state is the setting. */
void test_add_settings(CMUnitTestFunction function, const char *name, setting common);
#define TEST_ON_GRAPHS(function) test_add_settings(function, #function, (setting){.dimension = 2})

const grid *setting_grid(const setting *where, int batch_count);

/* Builds the setting's operator on 1, 2, 3, 7 and more batches than cells, and checks apply and
 * apply-and-add, and that the graph asked for is the one that ran. */
void agrees_with_reference(void **state);

/* The same for the diagonal. */
void diagonal_agrees_with_reference(void **state);

/* TEST_OPERATOR(builder, .dimension = 3) */
#define TEST_OPERATOR(builder, ...)                                                                \
    test_add_settings(agrees_with_reference, #builder, (setting){.build = builder, __VA_ARGS__})

/* Apply and apply-and-add of one operator, on random values. */
void assert_applies(const model *op);

#endif
