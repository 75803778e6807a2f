/* What --force and --probe ask for. */
#ifndef EULER_READINGS_H
#define EULER_READINGS_H

#include "common/report.h"
#include "euler/model.h"

#include <stdio.h>

/** The components of each force, and then each probe's density, velocity and pressure. */
int readings_count(const model *flow);

/** Those of the model's present state, for free(). All ranks take them together. */
double *readings_take(const model *flow);

/** The same in two parts, around a call that takes the measurements. readings_release() frees their
 * arrays. */
elstar_dg_measurements readings_ask(const model *flow);
double *readings_from(const model *flow, const elstar_dg_measurements *taken);
void readings_release(const elstar_dg_measurements *asked);

/** Writes their names as columns of a CSV file, each after a comma. */
void readings_write_names(const model *flow, FILE *stream);

void readings_report(const model *flow, const double *readings, report *out);

#endif
