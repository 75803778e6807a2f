/* Operators: their qfunctions, application and assembly.
 * <elstar.h> includes this header and states the rules that hold for it. */
#ifndef ELSTAR_H
#include <elstar.h>
#elif !defined(ELSTAR_OPERATOR_H)
#define ELSTAR_OPERATOR_H

#ifdef __cplusplus
extern "C" {
#endif

/* ---- QFunctions ------------------------------------------------------------------------------ */

/** The physics at one point. <elstar/qfunction.h> says how to write one. */
typedef struct elstar_qfunction elstar_qfunction;

typedef int (*elstar_qfunction_pointer)(void *context, int n, const double *const *in,
                                        double *const *out);

typedef struct elstar_qfunction_options {
    size_t size;
    const char *name; /**< of the function in the source */
    /** The source as text, and for messages the file and line at which that text begins. */
    const char *source;
    const char *source_name;
    int source_line;
    /** Or a file to read it from. Either way, its headers are read at once. */
    const char *path;
    /** The same function, compiled in. Alone, it runs staged and on CPU workers. Beside a source,
     * it lets the program run on a machine without a C compiler. */
    elstar_qfunction_pointer function;
} elstar_qfunction_options;

elstar_status elstar_qfunction_create(elstar_runtime *runtime,
                                      const elstar_qfunction_options *options,
                                      elstar_qfunction **qfunction);
void elstar_qfunction_destroy(elstar_qfunction *qfunction);

/** Copies `bytes` bytes, which must hold no pointers, for the function to read. Work that is
 * already submitted keeps the values that it had. If the function changes them, its results fail
 * with ELSTAR_ERROR_QFUNCTION until they are set again. */
elstar_status elstar_qfunction_set_context(elstar_qfunction *qfunction, const void *context,
                                           size_t bytes);

/** Runs the function by itself, on vectors of strided restrictions that have the same elements and
 * number of points, and are not borrowed. */
elstar_status elstar_qfunction_apply(elstar_qfunction *qfunction, int input_count,
                                     elstar_vector *const *inputs, int output_count,
                                     elstar_vector *const *outputs);

/* ---- Operators ------------------------------------------------------------------------------- */

/** y = the sum over elements of Rᵀ Bᵀ D B R x. */
typedef struct elstar_operator elstar_operator;

/** Inputs and outputs of one operator, together. */
#define ELSTAR_MAX_FIELDS 256

/** One argument of the qfunction. It is active, which means that it is x or y of the application,
 * unless it has a `vector`, is `derived`, or is the weight. */
typedef struct elstar_field {
    size_t size;
    elstar_mode mode;
    elstar_restriction *restriction;
    elstar_basis *basis; /**< not needed in the mode ELSTAR_NONE */
    /** Makes the field passive. An input reads the vector's values at each application. */
    elstar_vector *vector;
    /** An input that is output number `derived_output` of this set-up operator, which has no
     * active input. It needs no other member but `recomputed`. */
    elstar_operator *derived;
    int derived_output;
    /** Evaluate the set-up operator inside the kernel. Otherwise its results are stored, and are
     * renewed when one of its vectors or contexts has changed. */
    bool recomputed;
    /** For an output of a set-up operator, which needs no other member: its values per point. */
    int components;
} elstar_field;

elstar_status elstar_operator_create(elstar_qfunction *qfunction, elstar_operator **op);

/** The sum of operators on the same vectors, such as a volume and a boundary term, with one mirror
 * exchange for all. A constrained row is the identity's once. Without terms it is zero, on vectors
 * of any length. */
elstar_status elstar_operator_create_sum(elstar_runtime *runtime, int count,
                                         elstar_operator *const *terms, elstar_operator **op);
void elstar_operator_destroy(elstar_operator *op);

/** Fields are added in the qfunction's order, until the operator is first used. */
elstar_status elstar_operator_add_input(elstar_operator *op, const elstar_field *field);
elstar_status elstar_operator_add_output(elstar_operator *op, const elstar_field *field);

/** Makes it an operator at these points, until it is first used. Its bases are then evaluated
 * there, and the weight is 1. A field with a basis has an ordinary restriction on the points'
 * cells, and one without has a restriction at the points. Its set-up operators need the same
 * points. */
elstar_status elstar_operator_set_points(elstar_operator *op, elstar_points *points);

/** Overrides the runtime's choice, until the operator is first used. */
elstar_status elstar_operator_set_graph(elstar_operator *op, elstar_graph graph);

/** Checks the fields, compiles the kernels and submits the stored derived fields. The first
 * application does the same. `graph` receives the graph that will run, and `reason`, which lives as
 * long as the operator, why it is staged, or "". Either may be NULL. */
elstar_status elstar_operator_prepare(elstar_operator *op, elstar_graph *graph,
                                      const char **reason);

/** The same for several operators of one runtime, whose kernels are compiled side by side. */
elstar_status elstar_operator_prepare_many(int count, elstar_operator *const *ops);

/** Prepares a large operator, and searches for its fastest kernel on each GPU unless the cache has
 * the result. The search waits for all tasks. Without this call, it takes place once the operator
 * has run for long enough to repay it. */
elstar_status elstar_operator_tune(elstar_operator *op);

/** y = A x, and y += A x. Passive outputs are set, or added to, in the same way. x or y is NULL for
 * an operator without an active input or output. No vector may be both read and written. */
elstar_status elstar_operator_apply(elstar_operator *op, elstar_vector *x, elstar_vector *y);
elstar_status elstar_operator_apply_add(elstar_operator *op, elstar_vector *x, elstar_vector *y);

/** y = A x as if nothing were constrained. */
elstar_status elstar_operator_apply_unconstrained(elstar_operator *op, elstar_vector *x,
                                                  elstar_vector *y);

/** Puts Dirichlet values into a right-hand side, so that the solution of A u = b takes them.
 * Constrained entries of b become those of `values`, whose other entries are ignored, and the rest
 * of b loses what those values contribute. */
elstar_status elstar_operator_lift(elstar_operator *op, elstar_vector *values, elstar_vector *b);

/** Times the operator on each device and moves whole batches of its partition, with everything
 * that is laid out on them, so that the devices finish together. It waits for all tasks, so call
 * it between solves, from one thread. `moved`, if not NULL, receives the number of batches. */
elstar_status elstar_operator_rebalance(elstar_operator *op, int *moved);

/* ---- Assembly, of operators that are linear in their active inputs --------------------------- */

/** The diagonal of an operator whose active fields are all in one layout. */
elstar_status elstar_operator_diagonal(elstar_operator *op, elstar_vector *diagonal);

/** One column of the blocks that couple the components of each node of that layout: the entry of
 * `result` for (node, component) is the matrix's for the row (node, component) and the column
 * (node, `column`). */
elstar_status elstar_operator_block_diagonal(elstar_operator *op, int column,
                                             elstar_vector *result);

/** The qfunction's matrix at each point, for an operator that is no sum. The values of all active
 * inputs are numbered through in order, and so are those of the active outputs; component
 * `input * outputs + output` is the derivative of the one by the other. `restriction` has that many
 * components, and is a strided one of the operator's elements and points, or one at its points. */
elstar_status elstar_operator_linearize(elstar_operator *op, elstar_restriction *restriction,
                                        elstar_vector *result);

/** The sparse matrix is a list of entries, of which those with the same row and column add up.
 * Entries in constrained rows and columns stay in the list as zeros. */
typedef struct elstar_matrix_info {
    size_t size;
    int64_t rows, columns; /**< the lengths of y and x */
    int64_t entry_count;
    /** For a vector of the values, to create or to borrow. It lives as long as the operator. */
    elstar_layout *layout;
} elstar_matrix_info;

elstar_status elstar_operator_describe_matrix(elstar_operator *op, elstar_matrix_info *info);

/** Fills each entry's row and column, in the caller's numbering. They never change. */
elstar_status elstar_operator_matrix_pattern(elstar_operator *op, int64_t entry_count,
                                             int64_t *rows, int64_t *columns);

/** The entries' values, for the present passive vectors and contexts. */
elstar_status elstar_operator_matrix_values(elstar_operator *op, elstar_vector *values);

/** The summed matrix of an operator whose x and y have one layout, as compressed rows on the host.
 * Each rank has a run of rows, with ascending columns in global numbers. */
typedef struct elstar_csr elstar_csr;

/** `index_bytes` is 4 or 8, such as sizeof(PetscInt). It waits, and all ranks call it together. */
elstar_status elstar_operator_assemble(elstar_operator *op, int index_bytes, elstar_csr **matrix);
void elstar_csr_destroy(elstar_csr *matrix);

/** The arrays live as long as the matrix. Those of void have indices of `index_bytes`. */
typedef struct elstar_csr_info {
    size_t size;
    int64_t total_rows, first_row, row_count, entry_count;
    const void *starts;   /**< [row_count + 1], from 0 */
    const void *columns;  /**< [entry_count] */
    const double *values; /**< [entry_count] */
    /** The global number of each entry of this rank's vectors. On one rank, with interlaced
     * components, it is the entry's own index. */
    const void *numbers;
} elstar_csr_info;

elstar_status elstar_csr_describe(const elstar_csr *matrix, elstar_csr_info *info);

#ifdef __cplusplus
}
#endif

#endif
