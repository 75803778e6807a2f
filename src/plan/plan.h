/* The plain description of an operator. It knows nothing of vectors or tasks, and drives the CPU
 * and the CUDA generator, both graphs, and the diagonal.
 *
 * At each point there is a row of slots. Sources fill some, the calls run in order, each from slots
 * to slots, and sinks take some. A recomputed field is a slot between two calls. */
#ifndef ELSTAR_PLAN_PLAN_H
#define ELSTAR_PLAN_PLAN_H

#include <stdio.h>

#include "base/error.h"

struct tensor_basis {
    int dimension, nodes, points;
    double values[ELSTAR_MAX_POINTS * ELSTAR_MAX_NODES];      /* [point][node] */
    double derivatives[ELSTAR_MAX_POINTS * ELSTAR_MAX_NODES]; /* [point][node] */
    double weights[ELSTAR_MAX_POINTS];
    bool symmetric;  /* values are even and derivatives odd under a flip of both indices */
    bool collocated; /* values are the identity */
    bool linear;     /* two nodes, whose values sum to 1 and whose derivatives are constant */
    /* For any point, if `polynomial`: the Chebyshev coefficients of each function and then of each
     * derivative, as [2][node][degree]. */
    bool polynomial, mirrored; /* the latter if function i at x is function nodes - 1 - i at -x */
    double coefficients[2 * ELSTAR_MAX_NODES * ELSTAR_MAX_NODES];
};

enum { MODE_COUNT = ELSTAR_CURL + 1 };

/* Any basis, seen as one matrix of points by nodes for each value that a mode has at a point. These
 * "rows" are numbered through the modes in order. */
struct basis_sizes {
    int dimension, nodes, points; /* the latter two of a whole element */
    int rows[MODE_COUNT];
};

/* With MODE_COUNT, the number of all. */
int basis_first_row(const struct basis_sizes *sizes, int mode);

/* Kernels take the points of a dense basis in lines of this length. Its matrices are padded with
 * zeros to whole lines. */
int dense_line_length(int points);
int dense_padded_points(int points);

/* The kernels have these numbers too, in codelets/fused/fused_kernel.h. */
enum plan_form {
    FORM_TENSOR = 0,   /* all bases are tensor products, and are contracted axis by axis */
    FORM_DENSE = 1,    /* all bases count as whole matrices */
    FORM_SCATTERED = 2 /* each point has its own place, which the first source gives */
};

/* Likewise. */
enum field_kind {
    FIELD_TENSOR = 0,   /* nodes, through a basis; without one, they are the points */
    FIELD_POINTS = 1,   /* strided, and at the points already */
    FIELD_CONSTANT = 2, /* strided, one value for all points of an element */
    FIELD_WEIGHT = 3,
    /* In place of FIELD_TENSOR in the other forms: */
    FIELD_DENSE = 4,
    FIELD_SCATTERED = 5,
    FIELD_LISTED = 6 /* without a basis: the table lists an entry for each point */
};

enum table_kind { TABLE_NONE = 0, TABLE_PER_NODE = 1, TABLE_PER_SCALAR = 2 };

enum { NO_SLOT = -1 };

/* A source or a sink: one gather or scatter and one basis, for the values, one kind of derivative
 * or both. */
struct plan_field {
    enum field_kind kind;
    enum table_kind table;
    bool oriented; /* some of the table's entries are negated */
    int components;
    const struct basis_sizes *sizes;  /* NULL without a basis */
    const struct tensor_basis *basis; /* NULL also for a dense one */
    elstar_mode derivative;
    int value_slot, derivative_slot;
    int table_source; /* for a sink: a source with the same table, or -1 */
};

struct plan_call {
    const char *name;
    const char *source; /* NULL if there is only a function pointer */
    int input_count, output_count;
    int *slots; /* the inputs', then the outputs' */
};

struct plan {
    elstar_precision precision;
    enum plan_form form;
    int dimension; /* 1 in the dense form, which has no use for it */
    int points;    /* per direction in the tensor form, and else in a line */
    int points_per_element;
    int source_count, field_count, call_count, slot_count;
    struct plan_field *fields; /* the sources, then the sinks */
    struct plan_call *calls;
    int *slot_sizes; /* in scalars */
};

void plan_clear(struct plan *plan);

/* Per direction, and in all. */
int plan_nodes(const struct plan *plan, const struct plan_field *field);
int plan_nodes_per_element(const struct plan *plan, const struct plan_field *field);

/* Values at a point for each component, in the field's value slot and in its derivative slot. */
int plan_value_rows(const struct plan_field *field);
int plan_derivative_rows(const struct plan_field *field);

/* Whether a sink must lose what the padding of a scattered plan gives it. Stored fields keep it,
 * since their readers expect real data at every point. */
bool plan_drops_padding(const struct plan *plan, const struct plan_field *sink);

/* What one element costs a fused kernel. */
double plan_bytes(const struct plan *plan);
double plan_flops(const struct plan *plan);

/* Fails, with ELSTAR_ERROR_COMPILE, unless the calls' sources can stand in one kernel. */
elstar_status plan_check_sources(const struct plan *plan);

/* A generated kernel is these three parts in order, with the hand-written kernel before the last,
 * so that no macro of a user's can reach it. The middle one only defines macros. */
void plan_write_prelude(FILE *stream, elstar_precision precision);
void plan_write_fields(FILE *stream, const struct plan *plan);
void plan_write_qfunctions(FILE *stream, const struct plan_call *calls, int count);

/* In place of the fields, for one call by itself. */
void plan_write_arguments(FILE *stream, const struct plan *plan, const struct plan_call *call);

#endif
