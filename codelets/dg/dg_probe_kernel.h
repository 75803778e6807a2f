/* The kernel that reads a state at points. */
#ifndef ELSTAR_CODELETS_DG_PROBE_KERNEL_H
#define ELSTAR_CODELETS_DG_PROBE_KERNEL_H

#include "codelets/kernel.h"

enum { DG_MOST_NODES = 16 }; /* along a line */

struct dg_probe {
    double factors[3][DG_MOST_NODES]; /* each direction's Lagrange polynomials at the point */
    int64_t cell;                     /* of the batch */
};

struct dg_probe_arguments {
    int32_t count, lanes;                     /* of the batch's element arrays */
    int32_t probe_count, variables, n, nodes; /* along a line, and of a cell */
    const void *u;
    const struct dg_probe *probes;
    double *values; /* [probe][variable] */
};

/* A value's terms from every `step`th node, from `first` on. */
ELSTAR_STAGE double dg_probe_sum(const struct dg_probe_arguments *a, int64_t value, int first,
                                 int step, bool single)
{
    const struct dg_probe *probe = &a->probes[value / a->variables];
    const struct elstar_element_view view =
        elstar_element((int32_t)probe->cell, a->variables * a->nodes, a->count, a->lanes);
    const int64_t start = value % a->variables * a->nodes;
    double sum = 0;
    for (int node = first; node < a->nodes; node += step)
        sum += probe->factors[0][node % a->n] * probe->factors[1][node / a->n % a->n] *
               probe->factors[2][node / a->n / a->n] *
               elstar_load(a->u, view.first + (start + node) * view.stride, single);
    return sum;
}

#endif
