/* The files of --output, for ParaView: one state, or a series of them listed in a .pvd file. */
#ifndef EULER_OUTPUT_H
#define EULER_OUTPUT_H

#include "euler/lineage.h"

/** Density, velocity and pressure. */
void output_write_state(const model *flow, const char *path);

typedef struct series series;

/** After a restart, it keeps the frames up to the model's time, and refuses those of another run.
 */
series *series_open(const lineage *run);
void series_close(series *frames);

/** Adds the frame of the model's time, unless it is there, and writes the list. */
void series_write(series *frames);

#endif
