/* The basis family: values, derivatives and weights at points, and their transposes. */
#ifndef ELSTAR_CODELETS_BASIS_H
#define ELSTAR_CODELETS_BASIS_H

#include "codelets/basis/dense_kernel.h"
#include "codelets/basis/scattered_kernel.h"
#include "codelets/builtin.h"
#include "plan/plan.h"

/* A basis with its tables for the kernels. */
struct loaded_basis {
    struct basis_sizes sizes;
    struct tensor_basis *tensor; /* NULL if it is dense */
    double *matrices;            /* if it is dense: [row][point][node], and then the weights */
    struct buffer table;         /* if it is not: see enum basis_matrix */
    /* For each precision, once it is needed: by_points and by_nodes of dense_arguments, the
     * weights, and in double precision the tiles. */
    struct buffer dense[2];
    int host_node;
};

/* Makes what this family's commands need. */
elstar_status basis_upload(struct loaded_basis *basis);

/* For a tensor basis too. ELSTAR_ERROR_COMPILE says that its matrices would be too large. */
elstar_status basis_upload_dense(struct loaded_basis *basis, elstar_precision precision);
void basis_unload(struct loaded_basis *basis);

/* Where parts of the tables begin, in bytes. */
int64_t basis_coefficients_at(const struct loaded_basis *basis);
int64_t basis_by_nodes_at(const struct loaded_basis *basis);
int64_t basis_weights_at(const struct loaded_basis *basis);

/* The points of a scattered plan. All zero for a basis's own points. */
struct places {
    struct span span;
    int dimension, points;
};

struct basis_step {
    const struct loaded_basis *basis;
    struct elements elements;
    int components;
    struct span at_nodes, at_points;
    struct places places;
};

void basis_add_apply(struct commands *commands, const struct basis_step *step, elstar_mode mode);
void basis_add_transpose(struct commands *commands, const struct basis_step *step, elstar_mode mode,
                         bool add);

/* Adds to `count` components of the element matrices' diagonals, from `first` on. `at_points` is
 * the qfunction's output in `test_mode`, for a unit input in the basis's row `trial_row`. */
void basis_add_diagonal(struct commands *commands, const struct basis_step *step,
                        elstar_mode test_mode, int first, int count, int trial_row);

/* Clears `arrays` arrays wherever a point is padding. */
void basis_add_drop(struct commands *commands, struct elements elements, struct places places,
                    int arrays, struct span at_points);

/* The contraction for a basis of this shape. */
struct builtin basis_contraction(const struct tensor_basis *tensor, elstar_precision precision);

extern const cpu_kernel basis_contract_cpu[2], basis_weigh_cpu[2];
extern const cpu_kernel dense_apply_cpu[2], dense_transpose_cpu[2], dense_weigh_cpu[2];
extern const cpu_kernel scattered_apply_cpu[2], scattered_transpose_cpu[2], scattered_drop_cpu[2];

#endif
