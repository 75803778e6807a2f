/* The state's formula less the solution, at 2N + 1 Gauss-Lobatto points per direction. It is found
 * on the host, cell by cell, since there are five to eight times as many points as nodes. */
#include "euler/errors.h"

#include "common/nodes.h"
#include "common/program.h"

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

/* Threads take whole pieces of the mesh, so the sums do not depend on their number. */
enum { MAX_POINTS = 2 * ELSTAR_MAX_NODES - 1, PIECES = 256 };

typedef struct sums {
    double volume;
    errors of; /* not yet divided by the volume */
} sums;

typedef struct comparison {
    const model *flow;
    const double *u, *coordinates, *jacobian;
    int nodes, points, points_per_cell;
    double matrix[ELSTAR_MAX_NODES][MAX_POINTS]; /* [node][point] */
    double *weights;                             /* [point of a cell] */
    atomic_int next_piece;
    sums pieces[PIECES];
} comparison;

/* Where a point is a node, the products are exactly 0 and 1, as a jump at a vertex needs. */
static void tabulate(comparison *all)
{
    double nodes[ELSTAR_MAX_NODES], points[MAX_POINTS], weights[MAX_POINTS];
    check(elstar_rule_evaluate(ELSTAR_GAUSS_LOBATTO, all->nodes, nodes, NULL));
    check(elstar_rule_evaluate(ELSTAR_GAUSS_LOBATTO, all->points, points, weights));
    for (int node = 0; node < all->nodes; node++)
        for (int point = 0; point < all->points; point++)
            all->matrix[node][point] = nodes_lagrange(all->nodes, nodes, node, points[point], NULL);
    all->weights = allocate(all->points_per_cell, sizeof(double));
    for (int i = 0; i < all->points_per_cell; i++) {
        all->weights[i] = 1;
        for (int axis = 0, rest = i; axis < all->flow->info.dimension; axis++, rest /= all->points)
            all->weights[i] *= weights[rest % all->points];
    }
}

/* [node][line] → [line][point], so that after a pass for each direction they are back in order. */
static void interpolate_slowest(const comparison *all, int lines, const double *from, double *to)
{
    for (int line = 0; line < lines; line++) {
        for (int point = 0; point < all->points; point++) {
            double sum = 0;
            for (int node = 0; node < all->nodes; node++)
                sum += all->matrix[node][point] * from[node * lines + line];
            to[line * all->points + point] = sum;
        }
    }
}

/* From a cell of `values` to to[component][point]. `spare` holds one component. */
static void interpolate(const comparison *all, const double *values, int components, int64_t cell,
                        double *to, double *spare)
{
    const elstar_dg_info *info = &all->flow->info;
    for (int k = 0; k < components; k++, to += all->points_per_cell) {
        const double *from = &values[(cell * components + k) * info->nodes_per_cell];
        int lines = info->nodes_per_cell / all->nodes;
        for (int left = info->dimension; left > 0; left--) {
            double *target = left % 2 ? to : spare;
            interpolate_slowest(all, lines, from, target);
            from = target;
            lines = lines / all->nodes * all->points;
        }
    }
}

/* Unlike fmax, it keeps a NaN. */
static double worse(double a, double b)
{
    return a > b || isnan(a) ? a : b;
}

/* `room` has space for this many components at a cell's points. */
enum { ROOM = 2 * MAX_VARIABLES + 3 + 2 };

static void compare_cell(const comparison *all, int64_t cell, double *room, sums *piece)
{
    const model *flow = all->flow;
    const int count = all->points_per_cell, variables = flow->info.variables;
    double *u = room, *exact = u + MAX_VARIABLES * count, *x = exact + MAX_VARIABLES * count;
    double *weights = x + 3 * count, *spare = weights + count;
    interpolate(all, all->u, variables, cell, u, spare);
    interpolate(all, all->coordinates, flow->info.dimension, cell, x, spare);
    interpolate(all, all->jacobian, 1, cell, weights, spare);
    physics_evaluate_state(flow->posed, flow->info.dimension, flow->clock.time, count, x, exact);
    for (int i = 0; i < count; i++) {
        const double weight = all->weights[i] * fabs(weights[i]);
        piece->volume += weight;
        for (int k = 0; k < variables; k++) {
            const double error = fabs(exact[k * count + i] - u[k * count + i]);
            piece->of.l1[k] += weight * error;
            piece->of.l2[k] += weight * error * error;
            piece->of.linf[k] = worse(piece->of.linf[k], error);
        }
    }
}

static void *compare_pieces(void *data)
{
    comparison *all = data;
    const int64_t cells = all->flow->info.cell_count;
    double *room = allocate(ROOM * all->points_per_cell, sizeof *room);
    for (int p = all->next_piece++; p < PIECES; p = all->next_piece++) {
        sums piece = {0};
        for (int64_t cell = cells * p / PIECES; cell < cells * (p + 1) / PIECES; cell++)
            compare_cell(all, cell, room, &piece);
        all->pieces[p] = piece;
    }
    free(room);
    return NULL;
}

/* On as many threads as there are CPU workers, which are idle now. */
static void compare_all(comparison *all)
{
    elstar_runtime_info runtime = {.size = sizeof runtime};
    check(elstar_runtime_describe(all->flow->runtime, &runtime));
    pthread_t helpers[PIECES];
    int started = 0;
    while (started + 1 < runtime.cpu_workers && started < PIECES &&
           pthread_create(&helpers[started], NULL, compare_pieces, all) == 0)
        started++;
    compare_pieces(all);
    for (int i = 0; i < started; i++)
        pthread_join(helpers[i], NULL);
}

static errors add_up(const comparison *all)
{
    double volume = 0;
    for (int p = 0; p < PIECES; p++)
        volume += all->pieces[p].volume;
    volume = ranks_sum(volume);
    errors found = {0};
    for (int k = 0; k < MAX_VARIABLES; k++) {
        for (int p = 0; p < PIECES; p++) {
            found.l1[k] += all->pieces[p].of.l1[k] / volume;
            found.l2[k] += all->pieces[p].of.l2[k] / volume;
            found.linf[k] = worse(found.linf[k], all->pieces[p].of.linf[k]);
        }
        found.l1[k] = ranks_sum(found.l1[k]);
        found.l2[k] = sqrt(ranks_sum(found.l2[k]));
        found.linf[k] = ranks_max(found.linf[k]);
    }
    return found;
}

errors errors_measure(const model *flow, const double *u)
{
    const elstar_dg_info *info = &flow->info;
    double *coordinates = nodes_read(info->precise_coordinates);
    double *jacobian = nodes_read(info->inverse_jacobian);
    for (int64_t node = 0; node < flow->node_count; node++)
        jacobian[node] = 1 / jacobian[node];
    const int points = 2 * info->degree + 1;
    comparison all = {.flow = flow,
                      .u = u,
                      .coordinates = coordinates,
                      .jacobian = jacobian,
                      .nodes = info->degree + 1,
                      .points = points,
                      .points_per_cell = (int)tensor_size(points, info->dimension)};
    tabulate(&all);
    compare_all(&all);
    free(all.weights);
    free(jacobian);
    free(coordinates);
    return add_up(&all);
}
