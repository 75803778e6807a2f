/* Measurements of a state: integrals, fluxes through the boundary, and values at points. */
#ifndef ELSTAR_DG_MEASURE_H
#define ELSTAR_DG_MEASURE_H

#include "dg/dg.h"

/* Checks the caller's request, and copies it. Then it makes the kernels and buffers. */
elstar_status measurements_take(elstar_dg *dg, const elstar_dg_measurements *given,
                                elstar_dg_measurements *asked);

/* The pass has the state, the fields and the time. */
elstar_status measurements_submit(const struct pass *pass, const elstar_dg_measurements *asked);

/* Waits, and fills the caller's arrays. `history` is that of the submission. */
elstar_status measurements_collect(const elstar_dg *dg, const elstar_dg_measurements *asked,
                                   const struct history *history);

/* The three parts. Each collects by adding this rank's share to the array. */

elstar_status dg_prepare_integrals(elstar_dg *dg, elstar_qfunction *function, int count);
elstar_status dg_submit_integrals(const struct pass *pass);
elstar_status dg_collect_integrals(const elstar_dg *dg, double *integrals);

elstar_status dg_prepare_fluxes(elstar_dg *dg);
elstar_status dg_submit_fluxes(const struct pass *pass);
elstar_status dg_collect_fluxes(const elstar_dg *dg, double *fluxes);

struct elstar_dg_probes {
    object base;
    elstar_dg *dg;
    int count;
    struct batch_probes *batches;
};

elstar_status dg_submit_probes(const struct pass *pass, const elstar_dg_probes *probes);
elstar_status dg_collect_probes(const elstar_dg_probes *probes, double *values);

#endif
