/* Diffusion or plane strain on a rectangle, with a known solution. All ends with the case. Under
 * mpiexec all ranks share it, so a program that uses only these sheets also runs there. */
#ifndef ELSTAR_TESTS_SHEET_H
#define ELSTAR_TESTS_SHEET_H

#include "support/test.h"

typedef enum support { HELD_AROUND, HELD_LEFT, ON_ROLLERS, FLOATING, ON_A_TORUS } support;

/* How the qfunction gets its coefficient. */
typedef enum coefficient { BY_CELL, BY_CONTEXT, BY_FIELD, BY_POINT } coefficient;

typedef struct sheet {
    const char *devices;
    int cells, rows; /* along x and y; as many rows as cells by default */
    int degree, batch_count;
    double height;  /* 1 by default, like the width */
    double kershaw; /* the ε of his map, or 0 for none */
    elstar_shape shape;
    bool elastic, keep_numbering;
    elstar_ordering ordering;
    elstar_precision precision;
    support support;
    coefficient coefficient;
    double jump; /* BY_CELL: the coefficient of 2 x 2 square islands, where the rest has 1 */
    const char *prelude; /* goes before the qfunction's source */

    /* Set by sheet_create(). */
    elstar_team *team;
    elstar_runtime *runtime;
    elstar_mesh *mesh;
    elstar_space *space;
    elstar_layout *layout;
    int64_t length, node_count;
    double *coordinates;
    elstar_qfunction *qfunction;
    elstar_vector *passive;
    elstar_operator *op;
} sheet;

const sheet *sheet_create(sheet options);
#define SHEET(...) sheet_create((sheet){.devices = *state, __VA_ARGS__})

/* Makes the coefficient this value everywhere, unless it is BY_CELL. It is 1 at first. */
void sheet_set_coefficient(const sheet *self, double value);

int64_t sheet_entry(const sheet *self, int64_t node, int component);

elstar_vector *sheet_zeros(const sheet *self);
elstar_vector *sheet_noise(const sheet *self);
double *sheet_read(const sheet *self, elstar_vector *vector);
double dot(elstar_vector *x, elstar_vector *y);

/* A x for a smooth field with some noise on it, and a start from zero. */
typedef struct task {
    const sheet *sheet;
    elstar_vector *solution, *b, *x;
} task;

task sheet_task(const sheet *self);

/* x is the solution, but for what has no energy. */
void assert_solved(task solved, double tolerance);

/* Solves a task by conjugate gradients, and checks the answer. */
int64_t iterations_with(const sheet *self, elstar_multigrid *multigrid);

elstar_multigrid_info multigrid_info(const elstar_multigrid *multigrid);

/* The build says whether it has the sparse direct solver. */
#define NEEDS_CHOLMOD() (HAS_CHOLMOD ? (void)0 : test_skip("this build has no CHOLMOD"))

#endif
