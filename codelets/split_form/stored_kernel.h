/* The split-form terms on stored fluxes: their arguments, and their work on one variable at a node.
 * That work is for a run of cells, from the node's lane on: one on a GPU, and on a CPU a group of
 * lanes, so that each of the many cache lines that a node reads is used up at once. */
#ifndef ELSTAR_CODELETS_STORED_KERNEL_H
#define ELSTAR_CODELETS_STORED_KERNEL_H

#include "codelets/geometry/cell_node.h"

#ifdef __CUDACC_RTC__
enum { STORED_LONGEST_RUN = 1 };
#else
enum { STORED_LONGEST_RUN = 16 };
#endif

enum stored_term { STORED_DIVERGENCE, STORED_MAPPED_DIVERGENCE, STORED_SURFACE, STORED_TERMS };

/* The arrays are those of elstar_split_form_divergence() and its two siblings. */
struct stored_arguments {
    void *result;
    const void *fluxes, *metrics, *inverse_jacobian; /* the last two may be NULL */
    const double *matrix;                            /* M[i][m] */
    double inverse_weight;                           /* 1 / w_0 */
    struct cell_extents shape;
    int32_t variables, add;
};

/* sums += 2 Σ_m M_im F^r(i, m) */
ELSTAR_STAGE void stored_add_line(const struct stored_arguments *a, const struct cell_node *node,
                                  int r, int32_t v, int32_t run, double *sums, bool single)
{
    const int32_t n = node->n, components = a->shape.dimension * n * a->variables;
    for (int32_t m = 0; m < n; m++) {
        const double factor = 2 * a->matrix[node->place[r] * n + m];
        const int64_t flux = node_entry(node, components, (r * n + m) * a->variables + v);
        for (int32_t k = 0; k < run; k++)
            sums[k] += factor * elstar_load(a->fluxes, flux + k, single);
    }
}

/* sums += Σ_m M_im f^r(i, m) · (Ja^r_i + Ja^r_m) */
ELSTAR_STAGE void stored_add_mapped_line(const struct stored_arguments *a,
                                         const struct cell_node *node, int r, int32_t v,
                                         int32_t run, double *sums, bool single)
{
    const int32_t n = node->n, d = a->shape.dimension, components = d * n * d * a->variables;
    for (int32_t c = 0; c < d; c++) {
        const int64_t own = node_entry(node, d * d, r * d + c);
        for (int32_t m = 0; m < n; m++) {
            const double factor = a->matrix[node->place[r] * n + m];
            const int64_t partner = own + (m - node->place[r]) * node_step(node, r);
            const int64_t flux =
                node_entry(node, components, ((r * n + m) * d + c) * a->variables + v);
            for (int32_t k = 0; k < run; k++)
                sums[k] += factor * elstar_load(a->fluxes, flux + k, single) *
                           (elstar_load(a->metrics, own + k, single) +
                            elstar_load(a->metrics, partner + k, single));
        }
    }
}

/* sums += ±F / w_0, at an end of direction r */
ELSTAR_STAGE void stored_add_side(const struct stored_arguments *a, const struct cell_node *node,
                                  int r, int32_t v, int32_t run, double *sums, bool single)
{
    const int32_t side = node_side(node, r), d = a->shape.dimension;
    if (side < 0)
        return;
    const double factor = side % 2 ? a->inverse_weight : -a->inverse_weight;
    const int64_t flux = side_entry(node, d, r, 2 * d * a->variables, side * a->variables + v);
    for (int32_t k = 0; k < run; k++)
        sums[k] += factor * elstar_load(a->fluxes, flux + k, single);
}

/* `term` is a constant. */
ELSTAR_STAGE void stored_term_run(const struct stored_arguments *a, enum stored_term term,
                                  const struct cell_node *node, int32_t v, int32_t run, bool single)
{
    double sums[STORED_LONGEST_RUN] = {0};
    ELSTAR_UNROLL
    for (int r = 0; r < 3; r++) {
        if (r >= a->shape.dimension)
            continue;
        if (term == STORED_DIVERGENCE)
            stored_add_line(a, node, r, v, run, sums, single);
        else if (term == STORED_MAPPED_DIVERGENCE)
            stored_add_mapped_line(a, node, r, v, run, sums, single);
        else
            stored_add_side(a, node, r, v, run, sums, single);
    }
    const int64_t scalar = node_entry(node, 1, 0), target = node_entry(node, a->variables, v);
    for (int32_t k = 0; k < run; k++) {
        double value = sums[k];
        if (a->inverse_jacobian)
            value *= elstar_load(a->inverse_jacobian, scalar + k, single);
        if (a->add)
            value += elstar_load(a->result, target + k, single);
        elstar_store(a->result, target + k, value, single);
    }
}

#endif
