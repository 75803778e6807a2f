/* Tells whether the entries of a history or a series are those of the run that a restart continues.
 */
#ifndef EULER_LINEAGE_H
#define EULER_LINEAGE_H

#include "euler/integrals.h"

/** What is known of that run. */
typedef struct lineage {
    const model *flow; /**< at the checkpoint */
    integrals now;
    const integrals *initial; /**< at t = 0; NULL if no state was given */
} lineage;

/** What one file has shown so far. All but the first two members start as zeros. */
typedef struct inquiry {
    const lineage *run;
    const char *path;
    bool has_checkpoint_step, has_later_step, starts_otherwise;
} inquiry;

/** Ends the program if the entry is another run's, or lies beyond the end of this one. Returns
 * whether it stays, as those up to the checkpoint do. `sums` may be NULL, and a NaN in it stands
 * for an integral that the file lacks. */
bool inquiry_admit(inquiry *file, int64_t step, double time, const integrals *sums);

/** After the last entry. `has_every_step` says that a file with later entries must also have one
 * for the checkpoint. */
void inquiry_finish(const inquiry *file, bool has_every_step);

#endif
