/* Partitions, which cut cells into batches, and the layouts of vectors over them.
 * <elstar.h> includes this header and states the rules that hold for it. */
#ifndef ELSTAR_H
#include <elstar.h>
#elif !defined(ELSTAR_LAYOUT_H)
#define ELSTAR_LAYOUT_H

#ifdef __cplusplus
extern "C" {
#endif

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

#ifdef __cplusplus
}
#endif

#endif
