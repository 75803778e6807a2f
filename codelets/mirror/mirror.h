/* The mirror family: packs entries of a vector into a buffer, and adds buffers into a vector. */
#ifndef ELSTAR_CODELETS_MIRROR_H
#define ELSTAR_CODELETS_MIRROR_H

#include "codelets/builtin.h"
#include "codelets/mirror/mirror_kernel.h"

void mirror_add_gather(struct commands *commands, elstar_precision precision,
                       const struct buffer *indices, int block, const struct buffer *vector,
                       struct span buffer);

/* The tables of mirror_scatter_arguments. Those that a scatter does without are no buffers. */
struct scatter_table {
    struct buffer targets, starts, positions, slots;
    int64_t rows;
};

/* The same on the host, where they are NULL. */
struct scatter_lists {
    const uint32_t *targets, *starts, *positions, *slots;
    int64_t rows, entries;
};

elstar_status scatter_table_upload(struct scatter_table *table, int host_node,
                                   struct scatter_lists lists);

/* From a target for each position of one source, below `length`. Targets may be flagged
 * ELSTAR_ENTRY_CONSTRAINED. If they leave much of the vector out, the table has `targets`. */
elstar_status scatter_table_invert(struct scatter_table *table, int host_node,
                                   const uint32_t *targets, int64_t count, int64_t length);

/* Turns `slots` from batches into places in `*sources`, the ascending list of those that occur. The
 * caller frees it. */
elstar_status scatter_number_sources(uint32_t *slots, int64_t count, int batch_count, int **sources,
                                     int *source_count);

void scatter_table_free(struct scatter_table *table);

struct scatter {
    const struct scatter_table *table;
    const struct span *sources;
    int source_count, block;
    struct span vector;
    double alpha;
    bool add, skip_constrained;
    elstar_precision precision;
};

void mirror_add_scatter(struct commands *commands, struct scatter scatter);

extern const cpu_kernel mirror_gather_cpu[2], mirror_scatter_cpu[2];

#endif
