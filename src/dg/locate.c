/* Finds the cells in which points lie, by Newton's method on each cell that comes near. */
#include "dg/locate.h"

#include <math.h>

#include "base/lagrange.h"
#include "linalg/vector.h"
#include "mesh/point.h"

/* On the reference cell, which is 2 wide: how far outside is only rounding, and how far a curved
 * boundary may lie from the cell's. */
static const double rounding = 1e-5, tolerance = 0.02;

struct shape {
    int dimension, n, nodes;
    double abscissae[DG_MOST_NODES];
    const double *coordinates; /* of one cell: [axis][node] */
};

/* A direction that the cell lacks has only the factor 1, and maps to the same axis. */
static void tabulate(const struct shape *shape, vec3 reference, double values[3][DG_MOST_NODES],
                     double slopes[3][DG_MOST_NODES])
{
    for (int r = 0; r < 3; r++) {
        values[r][0] = 1;
        slopes[r][0] = 0;
        if (r < shape->dimension)
            lagrange_evaluate(shape->n, shape->abscissae, 1, &reference.x[r], values[r], slopes[r]);
    }
}

static vec3 newton_step(const struct shape *shape, const double *point, vec3 reference)
{
    double values[3][DG_MOST_NODES], slopes[3][DG_MOST_NODES];
    vec3 miss = {{0}}, tangents[3] = {{{0}}}, step;
    tabulate(shape, reference, values, slopes);
    for (int node = 0; node < shape->nodes; node++) {
        const int i = node % shape->n, j = node / shape->n % shape->n,
                  k = node / shape->n / shape->n;
        for (int axis = 0; axis < shape->dimension; axis++) {
            const double x = shape->coordinates[axis * shape->nodes + node] - point[axis];
            miss.x[axis] += values[0][i] * values[1][j] * values[2][k] * x;
            tangents[0].x[axis] += slopes[0][i] * values[1][j] * values[2][k] * x;
            tangents[1].x[axis] += values[0][i] * slopes[1][j] * values[2][k] * x;
            tangents[2].x[axis] += values[0][i] * values[1][j] * slopes[2][k] * x;
        }
    }
    for (int r = shape->dimension; r < 3; r++)
        tangents[r].x[r] = 1;
    for (int r = 0; r < 3; r++) {
        const vec3 normal = vec3_cross(tangents[(r + 1) % 3], tangents[(r + 2) % 3]);
        step.x[r] = -vec3_dot(normal, miss) / vec3_dot(normal, tangents[r]);
    }
    return step;
}

/* How far outside the reference cell the point lies, or infinity. The iterates stay close to the
 * cell, since its map may fold further out. */
static double invert(const struct shape *shape, const double *point, vec3 *reference)
{
    enum { MOST_STEPS = 40 };
    const double bound = 1 + 2 * tolerance, longest = 0.5;
    *reference = (vec3){{0}};
    for (int i = 0; i < MOST_STEPS; i++) {
        const vec3 step = newton_step(shape, point, *reference);
        const double length = vec3_length(step);
        double outside = 0;
        for (int r = 0; r < 3; r++) {
            const double moved = reference->x[r] + fmin(1, longest / length) * step.x[r];
            reference->x[r] = fmax(-bound, fmin(bound, moved));
            outside = fmax(outside, fabs(reference->x[r]) - 1);
        }
        if (length < 1e-9)
            return outside < rounding ? 0 : outside;
    }
    return INFINITY;
}

/* Around the cell's nodes, with room for it to bulge between them. */
static void find_box(const struct shape *shape, double box[3][2])
{
    double width = 0;
    for (int axis = 0; axis < shape->dimension; axis++) {
        const double *x = &shape->coordinates[(int64_t)axis * shape->nodes];
        box[axis][0] = box[axis][1] = x[0];
        for (int node = 1; node < shape->nodes; node++) {
            box[axis][0] = MIN(box[axis][0], x[node]);
            box[axis][1] = MAX(box[axis][1], x[node]);
        }
        width = MAX(width, box[axis][1] - box[axis][0]);
    }
    for (int axis = 0; axis < shape->dimension; axis++) {
        box[axis][0] -= width / 4;
        box[axis][1] += width / 4;
    }
}

struct search {
    struct shape shape;
    int count;
    const double *points;
    struct location *locations;
    struct candidate {
        double outside;
        int64_t number; /* of the cell in the whole mesh */
    } * best;           /* [point] */
};

static void try_cell(const struct search *search, int batch, int32_t index, int64_t number)
{
    const struct shape *shape = &search->shape;
    double box[3][2], slopes[3][DG_MOST_NODES];
    find_box(shape, box);
    for (int64_t p = 0; p < search->count; p++) {
        const double *point = &search->points[p * shape->dimension];
        struct candidate *best = &search->best[p];
        bool is_near = true;
        for (int axis = 0; axis < shape->dimension; axis++)
            is_near = is_near && point[axis] >= box[axis][0] && point[axis] <= box[axis][1];
        vec3 reference = {{0}};
        const double outside = is_near ? invert(shape, point, &reference) : INFINITY;
        if (outside > best->outside || (outside == best->outside && number > best->number))
            continue;
        *best = (struct candidate){outside, number};
        search->locations[p] = (struct location){.batch = batch, .probe.cell = index};
        tabulate(shape, reference, search->locations[p].probe.factors, slopes);
    }
}

static elstar_status try_cells(const elstar_dg *dg, struct search *search)
{
    const elstar_partition *cells = dg->cells;
    const int64_t length = dg->precise_coordinates->layout->length;
    SCOPED double *coordinates = NULL;
    TRY(ALLOCATE(coordinates, length));
    TRY(ALLOCATE(search->best, search->count));
    TRY(elstar_vector_read(dg->precise_coordinates, length, coordinates));
    TRY(elstar_rule_evaluate(ELSTAR_GAUSS_LOBATTO, search->shape.n, search->shape.abscissae, NULL));
    for (int p = 0; p < search->count; p++)
        search->best[p] = (struct candidate){tolerance, INT64_MAX};
    for (int b = 0; b < cells->batch_count; b++)
        for (int32_t i = 0; i < cells->batches[b].count; i++) {
            const int64_t cell = cells->cells[cells->batches[b].first + i];
            search->shape.coordinates =
                &coordinates[cell * search->shape.dimension * search->shape.nodes];
            try_cell(search, b, i, partition_cell_number(cells, cell));
        }
    return ELSTAR_OK;
}

/* Leaves the point to the rank with the best cell. */
static elstar_status settle_point(elstar_team *team, const struct search *search, int64_t p)
{
    const struct candidate own = search->best[p];
    double nearness = -own.outside;
    team_reduce(team, ELSTAR_REDUCE_MAX, 1, &nearness);
    int64_t earliness = own.outside == -nearness ? -own.number : -INT64_MAX;
    team_reduce_integers(team, ELSTAR_REDUCE_MAX, 1, &earliness);
    if (own.number != -earliness)
        search->locations[p].batch = -1;
    char place[PLACE_BYTES];
    dg_write_place(search->shape.dimension, &search->points[p * search->shape.dimension], place);
    REQUIRE(earliness != -INT64_MAX, "DG: the probe at %s lies outside the mesh", place);
    return ELSTAR_OK;
}

static void search_clear(struct search *search)
{
    free(search->best);
}

elstar_status dg_locate(const elstar_dg *dg, int count, const double *points,
                        struct location *locations)
{
    const struct dg_plan *plan = &dg->law.plan;
    struct search search __attribute__((cleanup(search_clear))) = {
        .shape = {.dimension = plan->dimension, .n = plan->nodes, .nodes = dg->nodes_per_cell},
        .count = count,
        .points = points,
        .locations = locations};
    TRY_TOGETHER(dg->runtime->team, try_cells(dg, &search));
    for (int p = 0; p < count; p++)
        TRY(settle_point(dg->runtime->team, &search, p));
    return ELSTAR_OK;
}
