/* The basis family: values, gradients and weights at quadrature points, and their transposes. */
#ifndef ELSTAR_CODELETS_BASIS_H
#define ELSTAR_CODELETS_BASIS_H

#include "codelets/basis/basis_kernel.h"
#include "codelets/builtin.h"
#include "plan/plan.h"

/* A basis with its table for the kernels. */
struct loaded_basis {
    struct tensor_basis tensor;
    struct buffer table;
};

elstar_status basis_upload(struct loaded_basis *basis, int host_node);

struct basis_step {
    const struct loaded_basis *basis;
    struct elements elements;
    int components;
    struct span at_nodes, at_points;
};

void basis_add_apply(struct task *task, const struct basis_step *step, elstar_mode mode);
void basis_add_transpose(struct task *task, const struct basis_step *step, elstar_mode mode,
                         bool add);

/* A derivative's direction, or this. */
enum { NO_DERIVATIVE = -1 };

/* Adds to one component of the element matrices' diagonals. `at_points` is the qfunction's output
 * in `test_mode`, for a unit input in that component and `trial_direction`. */
void basis_add_diagonal(struct task *task, const struct basis_step *step, elstar_mode test_mode,
                        int component, int trial_direction);

/* The lists of basis_pairs_arguments. */
struct basis_pairs {
    struct buffer starts, rows, columns;
};

/* Everything in `arguments` but the pointers is set. The bases may be NULL. */
void basis_add_pairs(struct task *task, elstar_precision precision,
                     struct basis_pairs_arguments arguments, const struct basis_pairs *pairs,
                     int32_t first_element, const struct loaded_basis *test,
                     const struct loaded_basis *trial, struct span response, struct span diagonal);

void basis_add_unit(struct task *task, struct elements elements, int points, int arrays, int chosen,
                    const struct buffer *at_points);

/* The contraction for a basis of this shape. */
struct builtin basis_contraction(const struct tensor_basis *tensor, elstar_precision precision);

extern const cpu_kernel basis_contract_cpu[2], basis_weigh_cpu[2], basis_pairs_cpu[2],
    basis_unit_cpu[2];

#endif
