/* Low-order refinement. Each node is coupled to its neighbours along the cell's lines, as by finite
 * differences. However stretched the cells are, that is close to the operator, and aggregation can
 * follow its strong lines. Lower degrees cannot, as they coarsen in all directions at once. */
#include "hierarchy/refined.h"

#include "solver/algebraic.h"
#include "solver/sparse_maps.h"

struct refinement {
    const elstar_space *space;
    const struct cell_survey *survey;
    const struct summed *summed;
    int width, per_cell; /* nodes */
    double points[ELSTAR_MAX_NODES], weights[ELSTAR_MAX_NODES];
    int64_t *nodes; /* [cell][node] */
    /* For each row, its places in `nodes`. */
    int64_t *starts, *places;
    double *sums; /* [node], of the operator's rows: its reaction and its terms on sides */
};

static void refinement_clear(struct refinement *r)
{
    free(r->nodes);
    free(r->starts);
    free(r->places);
    free(r->sums);
}

static elstar_status find_places(struct refinement *r)
{
    const int64_t count = r->space->domain->mesh->cell_count * r->per_cell;
    const int64_t row_count = spread_count(&r->summed->spread);
    const int32_t *rows = r->summed->rows;
    TRY(ALLOCATE(r->nodes, count));
    TRY(ALLOCATE(r->places, count));
    TRY(ALLOCATE(r->starts, row_count + 2));
    numbering_list(r->space->numbering, r->nodes);
    for (int64_t i = 0; i < count; i++)
        r->starts[rows[r->nodes[i]] + 2]++;
    for (int64_t row = 0; row < row_count; row++)
        r->starts[row + 2] += r->starts[row + 1];
    for (int64_t i = 0; i < count; i++)
        r->places[r->starts[rows[r->nodes[i]] + 1]++] = i;
    return ELSTAR_OK;
}

/* The edges of one cell that end at the row's node. */
static void add_edges(const struct refinement *r, int64_t place, struct sparse_row *row)
{
    const int dimension = r->survey->dimension;
    const double *coefficients =
        r->survey->coefficients + place / r->per_cell * (1 + dimension) + 1;
    int at[3] = {0};
    double volume = 1;
    for (int d = 0, rest = (int)(place % r->per_cell); d < dimension; d++, rest /= r->width) {
        at[d] = rest % r->width;
        volume *= r->weights[at[d]];
    }
    for (int d = 0, stride = 1; d < dimension; d++, stride *= r->width)
        for (int step = at[d] > 0 ? -1 : 1; step <= 1 && at[d] + step < r->width; step += 2) {
            const int64_t other = r->nodes[place + (int64_t)step * stride];
            const double stiffness = coefficients[d] * volume / r->weights[at[d]] /
                                     fabs(r->points[at[d] + step] - r->points[at[d]]);
            row_add(row, row->index, &stiffness);
            if (!space_is_constrained(r->space, other, 0))
                row_add(row, r->summed->rows[other], &(double){-stiffness});
        }
}

static void make_row(const void *data, struct sparse_row *row)
{
    const struct refinement *r = data;
    const int64_t first = r->starts[row->index], end = r->starts[row->index + 1];
    if (first == end)
        return;
    const int64_t node = r->nodes[r->places[first]];
    const bool constrained = space_is_constrained(r->space, node, 0);
    if (row->index < r->summed->spread.own_count)
        row_add(row, row->index, &(double){constrained ? 1 : MAX(r->sums[node], 0)});
    for (int64_t i = first; !constrained && i < end; i++)
        add_edges(r, r->places[i], row);
}

static elstar_status sum_rows(elstar_operator *op, struct refinement *r)
{
    elstar_layout *layout = r->space->layout;
    SCOPED_OBJECT elstar_vector *ones = NULL, *sums = NULL;
    TRY(vector_new(layout, &ones));
    TRY(vector_new(layout, &sums));
    TRY(elstar_vector_fill(ones, 1));
    TRY(elstar_operator_apply_unconstrained(op, ones, sums));
    TRY(ALLOCATE(r->sums, layout->length));
    return elstar_vector_read(sums, layout->length, r->sums);
}

/* The rank's own part of each row that it has. */
static elstar_status make_matrix(elstar_operator *op, const elstar_space *space,
                                 const struct cell_survey *survey, struct summed *summed)
{
    struct refinement r
        __attribute__((cleanup(refinement_clear))) = {.space = space,
                                                      .survey = survey,
                                                      .summed = summed,
                                                      .width = space->numbering->degree + 1,
                                                      .per_cell = space->numbering->nodes_per_cell};
    const int32_t count = spread_count(&summed->spread);
    TRY(sum_rows(op, &r));
    TRY(elstar_rule_evaluate(ELSTAR_GAUSS_LOBATTO, r.width, r.points, r.weights));
    TRY(find_places(&r));
    summed->matrix =
        (struct sparse){.row_count = count, .column_count = count, .height = 1, .width = 1};
    return sparse_build(&summed->matrix, 100.0 * count, make_row, &r);
}

elstar_status refined_add_levels(elstar_multigrid *multigrid, elstar_operator *op,
                                 const elstar_space *space, const struct cell_survey *survey,
                                 bool direct)
{
    struct cycle *cycle = &multigrid->cycle;
    SCOPED_SUMMED struct summed summed = {0};
    SCOPED_ROW_PLACES struct row_places places = {0};
    SCOPED_OBJECT elstar_map *map = NULL;
    cycle->levels[cycle->count - 1].next_is_refined = cycle->info.refined = true;
    cycle->info.algebraic_count++;
    TRY(summed_begin(op, &summed));
    TRY_TOGETHER(op->runtime->team, make_matrix(op, space, survey, &summed));
    TRY_TOGETHER(op->runtime->team,
                 row_places_find(summed.layout, summed.rows, summed.matrix.row_count, &places));
    if (!direct)
        TRY(map_from_sparse(&summed.matrix, &places, &cycle->info.sparse_bytes, &map));
    TRY(spread_collect(&summed.spread, &summed.spread, &summed.matrix));
    return direct ? algebraic_add_factor(multigrid, &summed)
                  : algebraic_add_levels(multigrid, map, &summed, (struct modes){0}, 0);
}
