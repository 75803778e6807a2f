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
};

/* The kernels have these numbers too, in codelets/fused/fused_kernel.h. */
enum field_kind {
    FIELD_TENSOR = 0,   /* nodes, through a basis; without one, they are the points */
    FIELD_POINTS = 1,   /* strided, and at the points already */
    FIELD_CONSTANT = 2, /* strided, one value for all points of an element */
    FIELD_WEIGHT = 3
};

enum table_kind { TABLE_NONE = 0, TABLE_PER_NODE = 1, TABLE_PER_SCALAR = 2 };

enum { NO_SLOT = -1 };

/* A source or a sink: one gather or scatter and one basis, for the values, the gradient or both. */
struct plan_field {
    enum field_kind kind;
    enum table_kind table;
    int components;
    const struct tensor_basis *basis;
    int value_slot, gradient_slot;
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
    int dimension; /* 0 if no field has a basis and the points form no square or cube */
    int points;    /* per direction */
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
