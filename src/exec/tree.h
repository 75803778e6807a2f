/* Joins a small struct from every rank, inside the task graph; StarPU-MPI has no all-reduce.
 *
 * The ranks are cut into up to eight parts, and those again, down to single ranks. From the bottom
 * up, a rank puts what it has joined so far into its part of a level, and gets each other part
 * from one of that part's ranks. All join the same parts in the same order, and get the same bits.
 */
#ifndef ELSTAR_EXEC_TREE_H
#define ELSTAR_EXEC_TREE_H

#include "exec/message.h"

enum { TREE_BRANCHES = 8 };

struct tree_level {
    int part_count, own;
    struct buffer parts[TREE_BRANCHES];
    struct route from[TREE_BRANCHES];
    int send_count;
    struct route to[2 * TREE_BRANCHES]; /* parts differ in size by one rank at most */
};

/* A single rank has no levels. */
struct tree {
    elstar_runtime *runtime;
    int level_count;
    struct tree_level *levels; /* from the bottom */
};

/* Plans the levels of one rank, without their buffers. */
elstar_status tree_plan(struct tree *tree, int rank, int size, int64_t channel);

/* All ranks call it together. */
elstar_status tree_create(struct tree *tree, elstar_runtime *runtime, size_t bytes);
void tree_clear(struct tree *tree);

/* Sends the level's own part, and receives the others. */
elstar_status tree_submit(const struct tree *tree, struct tree_level *level);

#endif
