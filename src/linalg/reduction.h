/* Sums and maxima over all batches, devices and ranks, whose results stay on the devices.
 *
 * Each batch writes a part. The parts of one device, and of one rank, are joined where that saves
 * transfers. What is left are a few terms, which every device that needs the result joins for
 * itself, in the same order. So the devices wait for each other once, and get the same bits. */
#ifndef ELSTAR_LINALG_REDUCTION_H
#define ELSTAR_LINALG_REDUCTION_H

#include "batch/layout.h"
#include "codelets/vector/vector.h"

/* A runtime has one at a time, from its beginning to the last use of its terms. All of that lies
 * within one submission, and all ranks do it together. */
struct reduction {
    struct submission *submission;
    struct reducer *reducer;
    struct terms terms; /* the parts, until it is finished */
    bool crosses;       /* the parts are on several devices */
};

/* For `words` results, up to PART_WORDS. The parts come from the batches of the layout. */
elstar_status reduction_begin(struct reduction *reduction, struct submission *submission, int words,
                              bool largest, const elstar_layout *layout);

/* A new part, whose first words the task must write. It is NULL if the task has failed. Give the
 * task URGENCY_HIGH. */
const struct buffer *reduction_add_part(struct reduction *reduction, struct commands *commands);

/* Leaves no more than MOST_TERMS terms, which are the same on all ranks. */
elstar_status reduction_finish(struct reduction *reduction);

#endif
