/* The geometry family's arguments, and its work on one node. */
#ifndef ELSTAR_CODELETS_GEOMETRY_KERNEL_H
#define ELSTAR_CODELETS_GEOMETRY_KERNEL_H

#include "codelets/geometry/cell_node.h"

/* As in elstar_geometry_options. */
enum geometry_result {
    GEOMETRY_DERIVATIVES,
    GEOMETRY_JACOBIAN,
    GEOMETRY_INVERSE_JACOBIAN,
    GEOMETRY_COFACTORS,
    GEOMETRY_FACTORS,
    GEOMETRY_MASS,
    /* In 3-D, the rest come from the curl. */
    GEOMETRY_METRICS,
    GEOMETRY_NORMALS,
    GEOMETRY_AREAS,
    GEOMETRY_RESULTS
};

struct geometry_arguments {
    void *results[GEOMETRY_RESULTS]; /* NULL if not wanted */
    const void *coordinates;
    const double *table; /* D[i][m], and then the weights */
    double *potential;   /* the V of which the metrics are the curl: [direction][axis], or NULL */
    int32_t *folded;     /* [cell], set to 1 where J is not positive and finite */
    struct cell_extents shape;
};

/* Along direction r, of the field whose value at the node is `entry`. The rows of D sum to zero, so
 * it may act on differences, whose round-off does not grow with the distance from the origin. */
ELSTAR_STAGE double geometry_derivative(const struct geometry_arguments *a,
                                        const struct cell_node *node, int r, const void *field,
                                        int64_t entry, bool single)
{
    const int32_t i = node->place[r], step = node_step(node, r);
    const double *row = a->table + i * node->n;
    const double own = elstar_load(field, entry, single);
    double sum = 0;
    for (int32_t m = 0; m < node->n; m++)
        sum += row[m] * (elstar_load(field, entry + (m - i) * step, single) - own);
    return sum;
}

/* A matrix is [direction][axis], in rows of 3 whatever the dimension. */
ELSTAR_STAGE void geometry_store_matrix(void *result, const struct cell_node *node,
                                        const double *matrix, int d, bool single)
{
    if (!result)
        return;
    ELSTAR_UNROLL
    for (int k = 0; k < d * d; k++)
        elstar_store(result, node_entry(node, d * d, k), matrix[k / d * 3 + k % d], single);
}

ELSTAR_STAGE void geometry_store_scalar(void *result, const struct cell_node *node, double value,
                                        bool single)
{
    if (result)
        elstar_store(result, node_entry(node, 1, 0), value, single);
}

ELSTAR_STAGE double geometry_dot(const double *u, const double *v, int d)
{
    return d == 2 ? u[0] * v[0] + u[1] * v[1] : u[0] * v[0] + u[1] * v[1] + u[2] * v[2];
}

ELSTAR_STAGE void geometry_cofactors(const double *dx, int d, double *ja)
{
    if (d == 2) {
        ja[0] = dx[4];
        ja[1] = -dx[3];
        ja[3] = -dx[1];
        ja[4] = dx[0];
        return;
    }
    ELSTAR_UNROLL
    for (int k = 0; k < 9; k++) {
        const int s = (k / 3 + 1) % 3, t = (k / 3 + 2) % 3, m = (k + 1) % 3, l = (k + 2) % 3;
        ja[k] = dx[3 * s + m] * dx[3 * t + l] - dx[3 * s + l] * dx[3 * t + m];
    }
}

ELSTAR_STAGE void geometry_store_factors(void *result, const struct cell_node *node,
                                         const double *ja, double scale, int d, bool single)
{
    if (!result)
        return;
    ELSTAR_UNROLL
    for (int k = 0; k < d * d; k++) {
        const int r = k / d, s = k % d;
        if (r <= s)
            elstar_store(result, node_entry(node, d * (d + 1) / 2, k - r * (r + 1) / 2),
                         scale * geometry_dot(&ja[3 * r], &ja[3 * s], d), single);
    }
}

/* The metrics, and the normals and areas of the sides that the node is on. */
ELSTAR_STAGE void geometry_store_metrics(const struct geometry_arguments *a,
                                         const struct cell_node *node, const double *ja, int d,
                                         bool single)
{
    void *normals = a->results[GEOMETRY_NORMALS], *areas = a->results[GEOMETRY_AREAS];
    geometry_store_matrix(a->results[GEOMETRY_METRICS], node, ja, d, single);
    ELSTAR_UNROLL
    for (int r = 0; r < d; r++) {
        const int32_t side = node_side(node, r);
        if (side < 0 || !(normals || areas))
            continue;
        const double area = sqrt(geometry_dot(&ja[3 * r], &ja[3 * r], d));
        if (areas)
            elstar_store(areas, side_entry(node, d, r, 2 * d, side), area, single);
        if (!normals)
            continue;
        ELSTAR_UNROLL
        for (int c = 0; c < d; c++)
            elstar_store(normals, side_entry(node, d, r, 2 * d * d, side * d + c),
                         ja[3 * r + c] / (side % 2 ? area : -area), single);
    }
}

/* V = (x_m ∇x_l - x_l ∇x_m) / 2. A shift of x adds a gradient, which has no curl, so x is taken
 * from a node in the middle of the cell, and V is as small as the metrics are. */
ELSTAR_STAGE void geometry_store_potential(const struct geometry_arguments *a,
                                           const struct cell_node *node, const double *dx,
                                           bool single)
{
    struct cell_node middle = *node;
    middle.index = node->n / 2 * (1 + node->n + node->n * node->n);
    double x[3];
    ELSTAR_UNROLL
    for (int c = 0; c < 3; c++)
        x[c] = elstar_load(a->coordinates, node_entry(node, 3, c), single) -
               elstar_load(a->coordinates, node_entry(&middle, 3, c), single);
    ELSTAR_UNROLL
    for (int k = 0; k < 9; k++) {
        const int r = k / 3, m = (k + 1) % 3, l = (k + 2) % 3;
        a->potential[node_entry(node, 9, k)] = (x[m] * dx[3 * r + l] - x[l] * dx[3 * r + m]) / 2;
    }
}

ELSTAR_STAGE void geometry_mark_folded(const struct geometry_arguments *a,
                                       const struct cell_node *node)
{
#ifdef __CUDACC_RTC__
    atomicOr(&a->folded[node->start + node->lane], 1);
#else
    a->folded[node->start + node->lane] = 1;
#endif
}

/* All that follows from the derivatives at the node itself. `d` is a constant. */
ELSTAR_STAGE void geometry_map_one(const struct geometry_arguments *a, const struct cell_node *node,
                                   int d, bool single)
{
    const double *weights = a->table + node->n * node->n;
    double dx[9] = {0}, ja[9] = {0}, weight = 1;
    ELSTAR_UNROLL
    for (int r = 0; r < d; r++) {
        weight *= weights[node->place[r]];
        ELSTAR_UNROLL
        for (int c = 0; c < d; c++)
            dx[3 * r + c] =
                geometry_derivative(a, node, r, a->coordinates, node_entry(node, d, c), single);
    }
    geometry_cofactors(dx, d, ja);
    const double jacobian = geometry_dot(dx, ja, d);
    if (!(jacobian > 0 && jacobian <= DBL_MAX))
        geometry_mark_folded(a, node);

    geometry_store_matrix(a->results[GEOMETRY_DERIVATIVES], node, dx, d, single);
    geometry_store_scalar(a->results[GEOMETRY_JACOBIAN], node, jacobian, single);
    geometry_store_scalar(a->results[GEOMETRY_INVERSE_JACOBIAN], node, 1 / jacobian, single);
    geometry_store_matrix(a->results[GEOMETRY_COFACTORS], node, ja, d, single);
    geometry_store_factors(a->results[GEOMETRY_FACTORS], node, ja, weight / jacobian, d, single);
    geometry_store_scalar(a->results[GEOMETRY_MASS], node, weight * jacobian, single);
    if (d == 2) /* where the cofactors are the curl form */
        geometry_store_metrics(a, node, ja, d, single);
    else if (a->potential)
        geometry_store_potential(a, node, dx, single);
}

/* In 3-D, once the whole cell has its potential. */
ELSTAR_STAGE void geometry_curl_one(const struct geometry_arguments *a,
                                    const struct cell_node *node, bool single)
{
    double ja[9] = {0};
    ELSTAR_UNROLL
    for (int k = 0; k < 9; k++) {
        const int r = k / 3, c = k % 3, s = (r + 1) % 3, t = (r + 2) % 3;
        if (a->results[GEOMETRY_METRICS] || node_side(node, r) >= 0)
            ja[k] = geometry_derivative(a, node, s, a->potential, node_entry(node, 9, 3 * t + c),
                                        false) -
                    geometry_derivative(a, node, t, a->potential, node_entry(node, 9, 3 * s + c),
                                        false);
    }
    geometry_store_metrics(a, node, ja, 3, single);
}

#endif
