/* The CSV file of --history: the integrals, forces and probes at each step. */
#ifndef EULER_HISTORY_H
#define EULER_HISTORY_H

#include "euler/lineage.h"

#include <stdio.h>

typedef struct history {
    const char *path;
    FILE *stream;      /**< only with --history, and on the first rank */
    int64_t last_step; /**< that has a row, or -1 */
    bool is_short;     /**< a file of release 0.1.0 is continued, whose rows end with the entropy */
    elstar_dg_measurements asked; /**< what a row needs */
} history;

/** After a restart, it keeps the rows up to the model's step, and refuses those of another run. It
 * adds the row of that step, unless it is there. */
history history_open(const lineage *run);
void history_close(history *rows);

/** Returns once the rows are on the disk. */
void history_sync(history *rows);

/** Adds the row of the model's step, which has taken the measurements. */
void history_write(history *rows, const model *flow);

#endif
