/* Elstar: matrix-free, high-order element operators on CPUs and GPUs.
 *
 * This header holds the lower level, for codes with their own mesh, and includes the rest:
 * <elstar/geometry.h>, <elstar/mesh.h>, <elstar/multigrid.h>, <elstar/team.h> and <elstar/dg.h>.
 * These rules hold for all:
 *
 * - Every call that can fail returns a status; elstar_error_message() then says why.
 * - Objects are counted, so they may be destroyed in any order, also with tasks in flight.
 *   Destroying NULL does nothing.
 * - Arrays and strings are copied, unless a call says that it borrows them.
 * - Calls submit work and return. Reading a result waits for that result only, and reports the
 *   failure of any task that the result depends on.
 * - Two threads may use different objects at once, also objects that share others.
 * - A struct whose first member is `size` may grow in later versions. Set `size` to its sizeof and
 *   what you do not need to zero, which selects the default. In C, ELSTAR_OPTIONS() does both. */
#ifndef ELSTAR_H
#define ELSTAR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <elstar/qfunction.h>

#ifdef __cplusplus
extern "C" {
#endif

/** A pointer to a struct with its `size` set: ELSTAR_OPTIONS(elstar_field, .mode = ...). */
#define ELSTAR_OPTIONS(type, ...) (&(type){.size = sizeof(type), __VA_ARGS__})

/* ---- Errors ---------------------------------------------------------------------------------- */

typedef enum elstar_status {
    ELSTAR_OK = 0,
    ELSTAR_ERROR_ARGUMENT,    /**< a wrong argument, or objects that do not fit together */
    ELSTAR_ERROR_MEMORY,      /**< host or device memory is too small */
    ELSTAR_ERROR_FILE,        /**< a file cannot be read or written */
    ELSTAR_ERROR_MESH,        /**< a mesh is damaged, folded or of a kind that is not supported */
    ELSTAR_ERROR_COMPILE,     /**< a kernel could not be compiled or loaded */
    ELSTAR_ERROR_RUNTIME,     /**< StarPU or CUDA refused */
    ELSTAR_ERROR_QFUNCTION,   /**< a qfunction returned a value other than 0 */
    ELSTAR_ERROR_CONVERGENCE, /**< a solver ran out of iterations */
    ELSTAR_ERROR_BREAKDOWN    /**< a NaN, an unphysical state, or an indefinite operator */
} elstar_status;

/** The message of this thread's latest failed call. It is valid until the next one fails. */
const char *elstar_error_message(void);

/** The library's version, as "MAJOR.MINOR.PATCH". */
const char *elstar_version(void);

/* ---- Runtime --------------------------------------------------------------------------------- */

typedef struct elstar_runtime elstar_runtime;
typedef struct elstar_team elstar_team;

typedef enum elstar_precision { ELSTAR_DOUBLE = 0, ELSTAR_SINGLE } elstar_precision;

typedef enum elstar_graph {
    ELSTAR_GRAPH_DEFAULT = 0, /**< for an operator, the runtime's choice; for a runtime, fused */
    ELSTAR_GRAPH_FUSED,       /**< one kernel for all stages, if the operator can be fused */
    ELSTAR_GRAPH_STAGED       /**< one task for each stage */
} elstar_graph;

typedef enum elstar_placement {
    ELSTAR_PLACEMENT_HOME = 0, /**< a batch's tasks run on the workers of its home device */
    ELSTAR_PLACEMENT_FREE      /**< the scheduler may put any task anywhere */
} elstar_placement;

typedef struct elstar_runtime_options {
    size_t size;
    elstar_graph graph;
    elstar_placement placement;
    /** The same bits on every run, for the same devices and batch count. Implies home placement
     * and shares that do not depend on timings. */
    bool reproducible;
    /** The devices that get batches, with optional relative shares: "cuda", "cuda0=3,cpu=1".
     * `cpu` and `cuda` name all of a kind. By default $ELSTAR_DEVICES, or else all that help. */
    const char *devices;
    /** Optional: the ranks that share its problems. Those on one machine share out its cores and
     * GPUs. A process's runtimes can have only one team of several ranks at a time. */
    elstar_team *team;
} elstar_runtime_options;

/** Starts StarPU, or joins it if the program already has. `options` may be NULL. */
elstar_status elstar_runtime_create(const elstar_runtime_options *options,
                                    elstar_runtime **runtime);
void elstar_runtime_destroy(elstar_runtime *runtime);

/** Waits for all the runtime's tasks, for timing. Failures stay with the results they spoil. */
elstar_status elstar_runtime_wait(elstar_runtime *runtime);

/** The strings live as long as the runtime. */
typedef struct elstar_runtime_info {
    size_t size;
    const char *starpu_version;
    const char *scheduler;
    const char *cuda_version;    /**< of NVRTC, or NULL in a build without CUDA */
    const char *compiler;        /**< the C compiler for CPU kernels, or NULL if there is none */
    const char *cache_directory; /**< NULL if kernels are not being kept */
    int cpu_workers, cuda_workers;
    int device_count;
    int vector_bytes;     /**< the width of the CPU kernels' vectors */
    int cores;            /**< that this process may run on */
    int cpu_worker_limit; /**< that this build of StarPU has */
    int gpus;             /**< that the NVIDIA driver reports, used or not */
} elstar_runtime_info;

elstar_status elstar_runtime_describe(elstar_runtime *runtime, elstar_runtime_info *info);

/** A device is one GPU, or the cores of one NUMA node. Several of the latter may share one of
 * StarPU's memory nodes. */
typedef struct elstar_device_info {
    size_t size;
    const char *name;  /**< "cpu0", "cuda1" */
    const char *model; /**< the processor's own name */
    int cuda_ordinal;  /**< -1 for a CPU */
    int memory_node;   /**< StarPU's number */
    int workers;
    int64_t memory_bytes;
    double share; /**< of the cells, for a problem that fits; the shares sum to 1 */
} elstar_device_info;

elstar_status elstar_runtime_describe_device(elstar_runtime *runtime, int device,
                                             elstar_device_info *info);

/** Counts since the runtime was created. Tasks count when they are submitted. */
typedef struct elstar_statistics {
    size_t size;
    int64_t restriction_tasks, basis_tasks, qfunction_tasks, mirror_tasks, fused_tasks;
    int64_t geometry_tasks, split_form_tasks, vector_tasks;
    int64_t conversions;  /**< of a whole vector from one layout to another */
    int64_t bytes_moved;  /**< between memory nodes and to other ranks, by the whole process */
    int64_t compilations; /**< kernels that the cache did not have */
} elstar_statistics;

elstar_status elstar_runtime_statistics(elstar_runtime *runtime, elstar_statistics *statistics);

/** Starts to record tasks and transfers, and forgets any earlier record. */
elstar_status elstar_runtime_record(elstar_runtime *runtime);

/** Waits for all tasks, ends the recording, and writes a timeline for Perfetto (JSON) and the task
 * graph for Graphviz (DOT). Either path may be NULL. The timeline has all ranks, and the graph the
 * first. */
elstar_status elstar_runtime_write_record(elstar_runtime *runtime, const char *timeline_path,
                                          const char *graph_path);

/* ---- Partitions and layouts ------------------------------------------------------------------ */

/** Gives each cell a batch, the unit of data and of scheduling, and each batch a home device. */
typedef struct elstar_partition elstar_partition;

typedef struct elstar_partition_options {
    size_t size;
    int64_t cell_count;
    /** Any nodes by which cells touch, such as their vertices: [cell][nodes_per_cell], counted
     * from 0. Optional; with them, transfers overlap the work on cells inside a batch. */
    const int64_t *nodes;
    int nodes_per_cell;
    /** Optional: [cell][dimension]. Batches are cut from a space-filling curve through these, or
     * else follow `nodes`, or else the cells' order. */
    const double *centroids;
    int dimension;
    /** By default chosen from the machine and the problem. May exceed the number of cells. */
    int batch_count;
    /** Optional: the caller's own batch for each cell, below `batch_count`. */
    const int32_t *batches;
    /** Memory that a cell will need, vectors and stored data together. It sizes the batches and
     * keeps a GPU's share within its memory. The default is 8 KiB. */
    int64_t bytes_per_cell;
    /** Optional, with a team: for `nodes`, as in elstar_layout_options. Messages to other ranks
     * then overlap the work too. */
    const int64_t *global_nodes;
    /** Optional: [cell], the numbers by which error messages name the cells. */
    const int64_t *global_cells;
} elstar_partition_options;

elstar_status elstar_partition_create(elstar_runtime *runtime,
                                      const elstar_partition_options *options,
                                      elstar_partition **partition);

/** The elements of a boundary or material term. Element i goes with cell `parents[i]` of `whole`,
 * and may touch only nodes of that cell. A cell may be the parent of any number of elements. */
elstar_status elstar_partition_create_subset(elstar_partition *whole, int64_t element_count,
                                             const int64_t *parents, elstar_partition **subset);
void elstar_partition_destroy(elstar_partition *partition);

typedef struct elstar_partition_info {
    size_t size;
    int64_t cell_count;
    int batch_count;
} elstar_partition_info;

elstar_status elstar_partition_describe(const elstar_partition *partition,
                                        elstar_partition_info *info);

/** A batch's number of cells and its home, as an index for elstar_runtime_describe_device().
 * Either result may be NULL. */
elstar_status elstar_partition_describe_batch(const elstar_partition *partition, int batch,
                                              int64_t *cell_count, int *device);

/** Says which batches hold each entry of a vector. Callers always see their own numbering. */
typedef struct elstar_layout elstar_layout;

typedef enum elstar_ordering {
    ELSTAR_INTERLACED = 0, /**< entry = node * components + component */
    ELSTAR_BLOCKED         /**< entry = component * node_count + node */
} elstar_ordering;

typedef struct elstar_layout_options {
    size_t size;
    int64_t node_count;
    int components; /**< 1 by default */
    elstar_ordering ordering;
    elstar_precision precision;
    /** Every node that each cell of the partition touches: [cell][nodes_per_cell]. */
    const int64_t *nodes;
    int nodes_per_cell;
    /** With a single batch and rank, store vectors in the caller's order, so that lent arrays are
     * used in place. Otherwise nodes are renumbered for speed. */
    bool keep_numbering;
    /** With a team: [node], a number of any size by which all ranks that have the node know it. A
     * negative one says that no other rank has it, which saves set-up time. The first rank that has
     * a node owns it. Without this array no node is shared. */
    const int64_t *global_nodes;
} elstar_layout_options;

elstar_status elstar_layout_create(elstar_partition *partition,
                                   const elstar_layout_options *options, elstar_layout **layout);

/** A layout of `length` entries that belong to no mesh: one batch, in the caller's order. */
elstar_status elstar_layout_create_plain(elstar_runtime *runtime, int64_t length,
                                         elstar_precision precision, elstar_layout **layout);
void elstar_layout_destroy(elstar_layout *layout);

typedef struct elstar_layout_info {
    size_t size;
    int64_t length; /**< entries of a vector */
    elstar_precision precision;
    int batch_count;
    int64_t exchange_bytes; /**< that one mirror exchange sends to other devices and ranks */
} elstar_layout_info;

elstar_status elstar_layout_describe(elstar_layout *layout, elstar_layout_info *info);

/** How a batch stores a vector: `length` entries, of which the first `owned` are its own and the
 * rest are copies, of another batch's or rank's. `entries`, if not NULL, receives the caller's
 * index of each. */
elstar_status elstar_layout_describe_batch(const elstar_layout *layout, int batch, int64_t *length,
                                           int64_t *owned, int64_t *entries);

/* ---- Vectors --------------------------------------------------------------------------------- */

/** Wherever vectors meet, one of the same length but another layout or precision is converted: to
 * that of the operator, or else of the result, or else of the first. */
typedef struct elstar_vector elstar_vector;

/** A vector of zeros. */
elstar_status elstar_vector_create(elstar_layout *layout, elstar_vector **vector);

/** A vector that borrows the caller's host array, of the layout's length and precision, in the
 * caller's numbering. Do not touch the array until elstar_vector_give_back() has returned. Ranks
 * that share a node must lend the same values for it.
 * <elstar/cuda.h> does the same for device arrays. */
elstar_status elstar_vector_borrow(elstar_layout *layout, void *array, elstar_vector **vector);

/** Waits until a borrowed array is no longer in use and holds the vector's values, and destroys
 * the vector, also on failure. */
elstar_status elstar_vector_give_back(elstar_vector *vector);
void elstar_vector_destroy(elstar_vector *vector);

/** The vector's layout, which lives as long as the vector and must not be destroyed. */
elstar_status elstar_vector_layout(const elstar_vector *vector, elstar_layout **layout);

/** Copy all `length` values in or out, in the caller's numbering. A node that ranks share gets its
 * owner's values. */
elstar_status elstar_vector_write(elstar_vector *vector, int64_t length, const double *values);
elstar_status elstar_vector_read(elstar_vector *vector, int64_t length, double *values);

/** Waits for the vector's values, wherever they are, and reports any failure behind them. */
elstar_status elstar_vector_wait(elstar_vector *vector);

elstar_status elstar_vector_fill(elstar_vector *y, double value);
elstar_status elstar_vector_copy(elstar_vector *x, elstar_vector *y);

/** y = alpha x + beta y. With beta = 0, y is not read. */
elstar_status elstar_vector_axpby(double alpha, elstar_vector *x, double beta, elstar_vector *y);

/** y = a b, entry by entry. y may be a or b. */
elstar_status elstar_vector_multiply(elstar_vector *a, elstar_vector *b, elstar_vector *y);

/** y = 1 / y, entry by entry; zeros stay zero. */
elstar_status elstar_vector_invert(elstar_vector *y);

elstar_status elstar_vector_dot(elstar_vector *x, elstar_vector *y, double *result);
elstar_status elstar_vector_sum(elstar_vector *x, double *result);

typedef enum elstar_norm { ELSTAR_NORM_2 = 0, ELSTAR_NORM_1, ELSTAR_NORM_MAX } elstar_norm;

/** Every norm of a vector that holds a NaN is NaN. */
elstar_status elstar_vector_norm(elstar_vector *x, elstar_norm norm, double *result);

/* ---- Mirrors --------------------------------------------------------------------------------- */

/** A list of blocks of a vector. Operators make their own; this one serves the caller's buffers.
 * With several ranks it may read a vector of nodes, but not write to one. */
typedef struct elstar_mirror elstar_mirror;

typedef struct elstar_mirror_options {
    size_t size;
    int64_t count;            /**< may be 0 */
    const int32_t *indices32; /**< give one of the two; an index may repeat */
    const int64_t *indices64;
    int block_size; /**< 1 by default */
} elstar_mirror_options;

elstar_status elstar_mirror_create(elstar_runtime *runtime, const elstar_mirror_options *options,
                                   elstar_mirror **mirror);
void elstar_mirror_destroy(elstar_mirror *mirror);

/** buffer[offset + i * block_size + k] = vector[index[i] * block_size + k] */
elstar_status elstar_mirror_gather(elstar_mirror *mirror, elstar_vector *vector,
                                   elstar_vector *buffer, int64_t offset);

/** vector[index[i] * block_size + k] += alpha * buffer[offset + i * block_size + k] */
elstar_status elstar_mirror_scatter(elstar_mirror *mirror, double alpha, elstar_vector *buffer,
                                    int64_t offset, elstar_vector *vector);

/* ---- Restrictions ---------------------------------------------------------------------------- */

/** Gathers a vector's entries into elements.
 *
 * An "element vector" holds values[element][component][node or point]. Make one from the layout of
 * a strided restriction with the default strides. */
typedef struct elstar_restriction elstar_restriction;

typedef struct elstar_restriction_options {
    size_t size;
    /** The elements: a subset of the layout's partition, or by default that partition. */
    elstar_partition *elements;
    /** [element][nodes_per_element], in the basis's order: the first direction runs fastest. */
    const int64_t *nodes;
    int nodes_per_element;
    /** By default the layout's. With fewer, they begin at `first_component`. */
    int components, first_component;
    /** For several components in a layout that has one: component c of node i is the layout's node
     * i + c * component_stride. */
    int64_t component_stride;
    /** Optional, one for each entry of a vector: not 0 for a Dirichlet constraint. Such an entry
     * reads as zero and is not added to, and an operator's row for it is the identity's. */
    const uint8_t *constrained;
    /** Optional, [element][nodes_per_element]: not 0 where the element sees a node with the
     * opposite sign, as edge and face elements do whose edge or face runs the other way. */
    const uint8_t *negated;
} elstar_restriction_options;

elstar_status elstar_restriction_create(elstar_layout *layout,
                                        const elstar_restriction_options *options,
                                        elstar_restriction **restriction);

typedef struct elstar_strided_options {
    size_t size;
    int nodes_per_element; /**< or quadrature points */
    int components;        /**< 1 by default */
    /** Between nodes, components and elements in the caller's numbering, which must have neither
     * gaps nor overlaps. All 0 gives an element vector. */
    int64_t node_stride, component_stride, element_stride;
    elstar_precision precision;
} elstar_strided_options;

/** For data that elements do not share, such as values at quadrature points. It makes a layout of
 * its own, in which the data lie as the kernels want them. */
elstar_status elstar_restriction_create_strided(elstar_partition *elements,
                                                const elstar_strided_options *options,
                                                elstar_restriction **restriction);
void elstar_restriction_destroy(elstar_restriction *restriction);

/** The layout that it gathers from, which lives as long as it does and must not be destroyed. */
elstar_status elstar_restriction_layout(const elstar_restriction *restriction,
                                        elstar_layout **layout);

/** elements = R x, and y = Rᵀ elements, for an element vector. */
elstar_status elstar_restriction_apply(elstar_restriction *restriction, elstar_vector *x,
                                       elstar_vector *elements);
elstar_status elstar_restriction_apply_transpose(elstar_restriction *restriction,
                                                 elstar_vector *elements, elstar_vector *y);

/* ---- Bases ----------------------------------------------------------------------------------- */

/** Takes nodal values to quadrature points, for any number of components. */
typedef struct elstar_basis elstar_basis;

/** Per direction, of a tensor basis. */
#define ELSTAR_MAX_NODES 17
#define ELSTAR_MAX_POINTS 20

/** Per element, of a dense basis. */
#define ELSTAR_MAX_DENSE_NODES 1024
#define ELSTAR_MAX_DENSE_POINTS 4096

typedef enum elstar_rule {
    ELSTAR_RULE_DEFAULT = 0, /**< Gauss-Lobatto for nodes, Gauss for quadrature */
    ELSTAR_GAUSS,
    ELSTAR_GAUSS_LOBATTO, /**< a single point is the midpoint */
    ELSTAR_UNIFORM        /**< equally spaced, with both ends; not for quadrature */
} elstar_rule;

/** The rule's points on [-1, 1], ascending, and its weights if `weights` is not NULL. */
elstar_status elstar_rule_evaluate(elstar_rule rule, int count, double *points, double *weights);

typedef struct elstar_basis_options {
    size_t size;
    int dimension; /**< 1, 2 or 3 */
    int nodes;     /**< per direction: the degree plus 1 */
    int points;    /**< per direction; may be fewer than the nodes */
    /** Lagrange polynomials on these nodes, with this quadrature. */
    elstar_rule node_rule, quadrature;
    /** Or the caller's own 1-D basis, all three: [point][node], [point][node] and [point]. */
    const double *values, *derivatives, *weights;
    /** Optional with those, for operators at points: where the quadrature points are. There must be
     * at least as many as nodes, and the basis must be polynomials of a degree below `nodes`. */
    const double *abscissae;
} elstar_basis_options;

/** A tensor product on [-1, 1]^dimension. */
elstar_status elstar_basis_create(elstar_runtime *runtime, const elstar_basis_options *options,
                                  elstar_basis **basis);

/** Any basis, such as a simplex's, as whole matrices. A mode needs only its own. */
typedef struct elstar_dense_basis_options {
    size_t size;
    int dimension;     /**< of the reference cell: 1, 2 or 3 */
    int nodes, points; /**< of a whole element */
    /** The length of a basis function's value: 1 by default, and 2 or 3 for H(div) and H(curl). */
    int value_size;
    const double *values;      /**< [value_size][point][node] */
    const double *gradients;   /**< [direction][value_size][point][node] */
    const double *divergences; /**< [point][node] */
    const double *curls;       /**< [3][point][node] in 3-D, and [point][node] in 2-D */
    const double *weights;     /**< [point] */
} elstar_dense_basis_options;

elstar_status elstar_basis_create_dense(elstar_runtime *runtime,
                                        const elstar_dense_basis_options *options,
                                        elstar_basis **basis);
void elstar_basis_destroy(elstar_basis *basis);

/** What a field has at each point, on the reference cell. The component runs fastest. */
typedef enum elstar_mode {
    ELSTAR_NONE = 0,   /**< the data are at the points already */
    ELSTAR_VALUE,      /**< [value_size][component] */
    ELSTAR_GRADIENT,   /**< [direction][value_size][component] */
    ELSTAR_WEIGHT,     /**< the quadrature weight; an input without restriction or vector */
    ELSTAR_DIVERGENCE, /**< [component] */
    ELSTAR_CURL        /**< [3][component] in 3-D, and [component] in 2-D */
} elstar_mode;

/** at_points = B at_nodes, and at_nodes = Bᵀ at_points, for vectors of two strided restrictions on
 * the same elements, which give the number of components. They may not be borrowed. For weights,
 * `at_nodes` is NULL. */
elstar_status elstar_basis_apply(elstar_basis *basis, elstar_mode mode, elstar_vector *at_nodes,
                                 elstar_vector *at_points);
elstar_status elstar_basis_apply_transpose(elstar_basis *basis, elstar_mode mode,
                                           elstar_vector *at_points, elstar_vector *at_nodes);

/* ---- Points ---------------------------------------------------------------------------------- */

/** Places inside tensor cells, any number in each, that an operator uses in place of a quadrature.
 * Time and memory follow the number of points, however unevenly they are spread. */
typedef struct elstar_points elstar_points;

typedef struct elstar_points_options {
    size_t size;
    int64_t count;
    const int64_t *cells; /**< [point], in any order */
    int dimension;
    const double *coordinates; /**< [point][dimension], on the reference cell [-1, 1]^dimension */
    elstar_precision precision;
} elstar_points_options;

elstar_status elstar_points_create(elstar_partition *cells, const elstar_points_options *options,
                                   elstar_points **points);
void elstar_points_destroy(elstar_points *points);

/** Gives the points new coordinates in the same cells, for the work that is submitted later. */
elstar_status elstar_points_move(elstar_points *points, const double *coordinates);

/** For data at the points, in the mode ELSTAR_NONE. Its vectors are [point][component]. */
elstar_status elstar_restriction_create_at_points(elstar_points *points, int components,
                                                  elstar_restriction **restriction);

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
    /** Or a file to read it from. What it includes with quotes is read with it. */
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
 * already submitted keeps the values that it had. */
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
    elstar_vector
        *vector; /**< passive: an input reads the values that it has at each application */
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

/* ---- Conjugate gradients --------------------------------------------------------------------- */

/** The caller's own y = A x. It may submit work and return. */
typedef elstar_status (*elstar_apply_callback)(void *data, elstar_vector *x, elstar_vector *y);

typedef struct elstar_cg_options {
    size_t size;
    /** The symmetric, positive operator: one of the two. */
    elstar_operator *op;
    elstar_apply_callback apply;
    /** The preconditioner: at most one of the three. */
    bool jacobi;                     /**< the inverse of the diagonal of `op` */
    elstar_vector *inverse_diagonal; /**< the same, kept by the caller from solve to solve */
    elstar_apply_callback precondition;
    /** Called now and then, a few iterations behind the devices, with the relative residual. */
    void (*monitor)(void *data, int64_t iteration, double residual);
    void *data; /**< for the callbacks */
    /** Stop when |b - A x| <= tolerance |b|, by the recurrence. The default is 1e-8. A negative
     * one runs exactly `max_iterations`, which is then no failure. */
    double tolerance;
    int64_t max_iterations; /**< 10000 by default */
} elstar_cg_options;

typedef struct elstar_cg_result {
    size_t size;
    int64_t iterations;
    double residual; /**< relative to |b| */
} elstar_cg_result;

/** Solves A x = b, starting from the x given. `result`, which may be NULL, is also set when the
 * solver does not converge or breaks down. */
elstar_status elstar_cg_solve(const elstar_cg_options *options, elstar_vector *b, elstar_vector *x,
                              elstar_cg_result *result);

#ifdef __cplusplus
}
#endif

#include <elstar/geometry.h>
#include <elstar/mesh.h>
#include <elstar/multigrid.h>
#include <elstar/team.h>

#include <elstar/dg.h>

#endif
