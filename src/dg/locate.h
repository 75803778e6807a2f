/* Finds the cells in which points lie. */
#ifndef ELSTAR_DG_LOCATE_H
#define ELSTAR_DG_LOCATE_H

#include "dg/dg.h"

struct location {
    int batch; /* -1 if another rank has the point */
    struct dg_probe probe;
};

/* For points[point][axis], on all ranks together. It refuses a point that no rank has. */
elstar_status dg_locate(const elstar_dg *dg, int count, const double *points,
                        struct location *locations);

#endif
