/* Partitions: cells in batches, and batches at home on devices. */
#ifndef ELSTAR_BATCH_PARTITION_H
#define ELSTAR_BATCH_PARTITION_H

#include <sys/queue.h>

#include "codelets/builtin.h"

/* The widest group of lanes. Work is split at multiples of it, which suits every home. */
enum { MOST_LANES = 16 };

struct batch {
    int64_t first; /* its first place in `cells` */
    int32_t count;
    int home; /* kept by the root */
};

/* An element array for each batch. The root knows them all, to lay them out anew for a new home. */
struct element_array {
    LIST_ENTRY(element_array) link;
    const elstar_partition *elements;
    const struct buffer *buffers;
    elstar_precision precision; /* which sets the lanes */
    size_t item_bytes;
};

struct elstar_partition {
    object base;
    elstar_runtime *runtime;
    elstar_partition *root;  /* itself, or for a subset the partition of the whole mesh */
    elstar_partition *whole; /* that a subset was taken from */
    int64_t cell_count;
    int64_t *cells;         /* batch after batch; in each, those on its rim come first */
    int64_t *places;        /* the inverse, once a subset has needed it */
    int64_t *parent_places; /* of a subset: for each place, its parent's in `whole` */
    int64_t *numbers;       /* [cell], on all ranks together; NULL if they are the same */
    int batch_count;
    struct batch *batches;
    int64_t bytes_per_cell;
    int64_t generation;                  /* rises when homes change */
    double grouped_seconds[MAX_DEVICES]; /* of the sites; kept by the root */
    LIST_HEAD(, element_array) element_arrays;
};

static inline int partition_home(const elstar_partition *partition, int batch)
{
    return partition->root->batches[batch].home;
}

static inline int64_t partition_cell_number(const elstar_partition *partition, int64_t cell)
{
    return partition->numbers ? partition->numbers[cell] : cell;
}

struct site partition_site(const elstar_partition *partition, int batch);

int device_lanes(const elstar_runtime *runtime, int device, elstar_precision precision);

/* Where tasks on its cells may run. */
device_set partition_reach(const elstar_partition *partition);

/* All of a batch. */
struct elements partition_elements(const elstar_partition *partition, int batch,
                                   elstar_precision precision);

/* Unregistering an array that is not registered does nothing. */
void element_array_register(struct element_array *element_array);
void element_array_unregister(struct element_array *element_array);

/* Gives a batch of a root another home. */
elstar_status partition_move(elstar_partition *root, int batch, int home);

/* Sets the batches' counts and homes, for cells that will be dealt out in order. A `wanted` count
 * of 0 leaves it to the machine and the problem. */
elstar_status homes_cut(elstar_partition *partition, int wanted);

/* Sets the homes of batches whose counts are given. */
void homes_assign(elstar_partition *partition);

/* Sets `grouped_seconds`, after the homes have changed. */
void homes_survey(elstar_partition *root);

/* The cells that a device has room for. */
int64_t homes_capacity(const elstar_partition *partition, int device);

#endif
