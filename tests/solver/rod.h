/* Difference equations on the host, behind vectors of three batches. All ends with the case. */
#ifndef ELSTAR_TESTS_ROD_H
#define ELSTAR_TESTS_ROD_H

#include "support/model.h"

enum { ROD_LONGEST = 201 };

/* Row i of a tridiagonal matrix, and of the residual whose Jacobian that is. */
typedef struct rod_row {
    double residual, left, middle, right;
} rod_row;

typedef struct rod {
    elstar_layout *layout;
    int length;
} rod;

rod rod_create(int length, elstar_precision precision);

/* A new vector, with value(i, length) at entry i, or with NULL zeros. */
elstar_vector *rod_vector(const rod *self, double (*value)(int i, int length));

void rod_write_residual(const rod *self, const rod_row *rows, elstar_vector *r);

/* x = (1 - error) A⁻¹ b */
void rod_solve(const rod *self, const rod_row *rows, double error, elstar_vector *b,
               elstar_vector *x);

/* A, or its inverse. The map borrows the rows, and does not know its diagonal. */
elstar_map *rod_map(const rod *self, const rod_row *rows, bool inverse);

#endif
