/* An operator's matrix in hypre, and conjugate gradients on it with BoomerAMG. */
#ifndef BENCHMARKS_BOOMER_H
#define BENCHMARKS_BOOMER_H

#include <elstar.h>

/** These enclose the program's use of hypre and of Elstar. They start and end MPI too, which hypre
 * needs even without a launcher. */
void boomer_begin(void);
void boomer_end(void);

typedef struct boomer boomer;

/** For an operator on a space with interlaced components. Its ranks are those of the whole job. */
boomer *boomer_create(elstar_operator *op, const elstar_space *space);
void boomer_destroy(boomer *self);

/** Gives each entry a value in [0, 1) that looks random, and that its ranks agree on. */
void boomer_fill_roughly(const boomer *self, elstar_vector *x);

/** The largest difference between y and hypre's A x, in units of each row's sum of magnitudes. */
double boomer_product_error(const boomer *self, elstar_vector *x, elstar_vector *y);

typedef struct boomer_options {
    double threshold; /**< of strong connections; 0 leaves hypre's default */
    double tolerance; /**< of the relative residual, in the 2-norm */
    int max_iterations;
} boomer_options;

/** The iterations from zero, or -1 if they do not reach the tolerance. */
int boomer_count_iterations(const boomer *self, boomer_options options, elstar_vector *b);

#endif
