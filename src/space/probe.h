/* What an expression at a probe's points needs beside its fields. All ranks make the calls that
 * return a status together, and get the same answers for all points. */
#ifndef ELSTAR_SPACE_PROBE_H
#define ELSTAR_SPACE_PROBE_H

#include "base/error.h"

const elstar_mesh *probe_mesh(const elstar_probe *probe);
int probe_axes(const elstar_probe *probe);
int64_t probe_count(const elstar_probe *probe);

/* [point][axis], as they were given. */
const double *probe_points(const elstar_probe *probe);

/* Fills indices[point] with the index of the last of these groups of cells that has the point's
 * cell, or with -1. A group that is NULL stands for all cells. */
elstar_status probe_groups(const elstar_probe *probe, int group_count, const char *const *groups,
                           int *indices);

/* Fills sizes[point] with the measure of the point's cell, to the power 1 / dimension. */
elstar_status probe_cell_sizes(const elstar_probe *probe, double *sizes);

#endif
