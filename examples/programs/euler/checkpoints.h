/* The file of --checkpoint, which is never replaced by an earlier state. */
#ifndef EULER_CHECKPOINTS_H
#define EULER_CHECKPOINTS_H

#include "euler/model.h"

typedef struct checkpoints {
    const model *flow;
    double found_time; /**< of the checkpoint that was there before the run, or 0 */
    char *latest;      /**< the file from which this run could go on, or NULL */
    double latest_time;
} checkpoints;

/** Ends the program if the file holds a later state than the run's first checkpoint, which is due
 * at `first_time` or at the last step. */
checkpoints checkpoints_open(const model *flow, double first_time);
void checkpoints_close(checkpoints *saved);

/** A state that is still earlier than the one in the file goes into a new file beside it. */
void checkpoints_write(checkpoints *saved);

#endif
