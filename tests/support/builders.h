/* Operators with dense bases, signs or points, for the tests of applications and of assembly. */
#ifndef ELSTAR_TESTS_BUILDERS_H
#define ELSTAR_TESTS_BUILDERS_H

#include "support/model.h"

/* The last line of points is short, and two components have constraints of their own. */
const model *dense_helmholtz(const grid *cells);

/* Values, divergences and curls of an oriented field. */
const model *vector_elements(const grid *cells);

/* From a tensor field to a dense one in another layout, with stored and recomputed data. */
const model *tensor_beside_dense(const grid *cells);

const model *oriented_tensor_field(const grid *cells);

/* With tridiagonal matrices: H(curl) elements, a field without a basis, and one at points. */
const model *mixed_vector_elements(const grid *cells);
const model *mixed_without_a_basis(const grid *cells);
const model *mixed_at_points(const grid *cells);

/* Values and gradients in and out, at points, with data at the points and derived from them. */
const model *helmholtz_at_points(const grid *cells);
const model *nodes_to_points(const grid *cells);
const model *points_to_nodes(const grid *cells);
const model *points_to_points(const grid *cells);

/* A discontinuous field, whose restriction is strided. */
const model *strided_field_at_points(const grid *cells);

const model *quadrature_plus_points(const grid *cells);

#endif
