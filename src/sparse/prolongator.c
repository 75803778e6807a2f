/* The prolongator of smoothed aggregation.
 *
 * On each aggregate J the modes are B = T R_J, where T has orthogonal columns and R_J is triangular
 * with ones on its diagonal. The R_J are the coarse modes, and P = (1 - ω D⁻¹ A) T. A row of P
 * keeps only the aggregates that pull it strongly. Its other neighbours count as if they were in
 * its own, so P takes the coarse modes to the same fields as without that filter. */
#include "sparse/prolongator.h"

#include <math.h>
#include <string.h>

#include "base/hash.h"
#include "base/parallel.h"
#include "sparse/aggregates.h"

struct smoothing {
    const struct sparse_level *fine;
    struct aggregates aggregates;
    int height, width; /* components and modes */
    double *diagonal, weight;
    /* For the own rows and the ghosts. */
    int32_t *coarse_rows;
    double *modes;
    /* [coarse row][mode][mode]. A mode that an aggregate cannot tell from the others, such as a
     * turn about a line of nodes, has zeros in its row of R and its column of the inverse. */
    double *triangles, *inverses;
};

static void smoothing_clear(struct smoothing *s)
{
    aggregates_clear(&s->aggregates);
    free(s->diagonal);
    free(s->coarse_rows);
    free(s->modes);
    free(s->triangles);
    free(s->inverses);
}

/* ---- The aggregates of ghosts ---- */

static elstar_status list_numbers(struct smoothing *s, int64_t first, double **numbers)
{
    const struct spread *spread = &s->fine->spread;
    const int64_t size = (int64_t)s->height * s->width;
    TRY(ALLOCATE(*numbers, spread_count(spread)));
    TRY(ALLOCATE(s->coarse_rows, spread_count(spread)));
    TRY(ALLOCATE(s->modes, spread_count(spread) * size));
    memcpy(s->modes, s->fine->modes, (size_t)(spread->own_count * size) * sizeof *s->modes);
    for (int32_t row = 0; row < spread->own_count; row++)
        if (s->aggregates.of_row[row] != NO_AGGREGATE)
            (*numbers)[row] = (double)(first + s->aggregates.of_row[row] + 1);
    return ELSTAR_OK;
}

static elstar_status find_coarse_rows(struct smoothing *s, const double *numbers,
                                      struct spread *coarse)
{
    for (int32_t row = 0; row < spread_count(&s->fine->spread); row++) {
        s->coarse_rows[row] = NO_AGGREGATE;
        if (numbers[row] > 0)
            TRY(spread_find(coarse, (int64_t)numbers[row] - 1, &s->coarse_rows[row]));
    }
    TRY(ALLOCATE(s->triangles, (int64_t)spread_count(coarse) * s->width * s->width));
    return ALLOCATE(s->inverses, (int64_t)spread_count(coarse) * s->width * s->width);
}

static elstar_status number_aggregates(struct smoothing *s, int64_t most_gathered,
                                       struct spread *coarse)
{
    const struct spread *fine = &s->fine->spread;
    SCOPED double *numbers = NULL; /* from 1 */
    int64_t first = 0;
    TRY(spread_create(fine->team, s->aggregates.count, most_gathered, coarse, &first));
    TRY_TOGETHER(fine->team, list_numbers(s, first, &numbers));
    TRY(spread_sum(fine, 1, numbers));
    TRY(spread_sum(fine, s->height * s->width, s->modes));
    return team_agree(fine->team, find_coarse_rows(s, numbers, coarse));
}

/* ---- The coarse modes ---- */

/* The rows of each of this rank's aggregates. */
struct members {
    const struct smoothing *smoothing;
    int32_t *starts, *rows;
    int32_t most;
};

/* Gram and Schmidt's method, on columns[mode][length]. */
static void orthogonalize(double *columns, int64_t length, int width, double *triangle)
{
    const double negligible = 1e-20; /* of a squared norm */
    for (int64_t k = 0; k < width; k++) {
        double *own = columns + k * length, before = 0, after = 0;
        for (int64_t i = 0; i < length; i++)
            before += own[i] * own[i];
        for (int64_t j = 0; j < k; j++) {
            const double *earlier = columns + j * length;
            double product = 0, square = 0;
            for (int64_t i = 0; i < length; i++) {
                product += earlier[i] * own[i];
                square += earlier[i] * earlier[i];
            }
            triangle[j * width + k] = triangle[j * width + j] != 0 ? product / square : 0;
            for (int64_t i = 0; i < length; i++)
                own[i] -= triangle[j * width + k] * earlier[i];
        }
        for (int64_t i = 0; i < length; i++)
            after += own[i] * own[i];
        triangle[k * width + k] = after > negligible * before;
    }
}

static elstar_status factor_aggregates(void *data, struct stretch aggregates)
{
    const struct members *members = data;
    const struct smoothing *s = members->smoothing;
    SCOPED double *columns = NULL;
    TRY(ALLOCATE(columns, (int64_t)members->most * s->height * s->width));
    for (int64_t a = aggregates.begin; a < aggregates.end; a++) {
        const int32_t *rows = members->rows + members->starts[a];
        const int64_t length = (int64_t)(members->starts[a + 1] - members->starts[a]) * s->height;
        for (int64_t i = 0; i < length; i++)
            for (int k = 0; k < s->width; k++)
                columns[k * length + i] =
                    s->modes[((int64_t)rows[i / s->height] * s->height + i % s->height) * s->width +
                             k];
        orthogonalize(columns, length, s->width,
                      s->triangles + (int64_t)s->coarse_rows[*rows] * s->width * s->width);
    }
    return ELSTAR_OK;
}

static elstar_status find_triangles(const struct smoothing *s)
{
    const int32_t count = s->aggregates.count, row_count = s->fine->spread.own_count;
    const int32_t *of_row = s->aggregates.of_row;
    SCOPED int32_t *starts = NULL, *rows = NULL;
    TRY(ALLOCATE(starts, (int64_t)count + 2));
    TRY(ALLOCATE(rows, row_count));
    struct members members = {s, starts, rows, 0};
    for (int32_t row = 0; row < row_count; row++)
        if (of_row[row] != NO_AGGREGATE)
            starts[of_row[row] + 2]++;
    for (int32_t a = 0; a < count; a++) {
        members.most = MAX(members.most, starts[a + 2]);
        starts[a + 2] += starts[a + 1];
    }
    for (int32_t row = 0; row < row_count; row++)
        if (of_row[row] != NO_AGGREGATE)
            rows[starts[of_row[row] + 1]++] = row;
    return parallel_for(count,
                        sparse_grain(count, 4.0 * row_count * s->height * s->width * s->width),
                        factor_aggregates, &members);
}

static void invert_triangle(const double *triangle, int width, double *inverse)
{
    for (int k = 0; k < width; k++) {
        inverse[k * width + k] = triangle[k * width + k];
        for (int i = k - 1; i >= 0; i--)
            for (int j = i + 1; j <= k; j++)
                inverse[i * width + k] -= triangle[i * width + j] * inverse[j * width + k];
    }
}

/* ---- The weight ---- */

/* A step of the power method on D^(-1/2) A D^(-1/2), with the strong couplings of one rank. */
struct power_step {
    const struct smoothing *smoothing;
    const double *x; /* times D^(-1/2) */
    double *y;       /* likewise */
};

static inline __attribute__((always_inline)) void
take_power_step_of(const struct power_step *step, struct stretch rows, int height)
{
    const struct smoothing *s = step->smoothing;
    const struct sparse *matrix = &s->fine->matrix;
    for (int64_t row = rows.begin; row < rows.end; row++) {
        double scalar = 0, *y = height == 1 ? &scalar : step->y + row * height;
        memset(y, 0, (size_t)height * sizeof *y);
        for (int64_t e = matrix->starts[row]; e < matrix->starts[row + 1]; e++) {
            const int64_t column = matrix->columns[e];
            if (column == row || (column < matrix->row_count && s->aggregates.strengths[e] > 0))
                block_add_product(y, matrix->values + e * height * height,
                                  step->x + column * height, height, height, 1);
        }
        for (int c = 0; c < height; c++)
            step->y[row * height + c] =
                s->diagonal[row * height + c] > 0 ? y[c] / s->diagonal[row * height + c] : 0;
    }
}

static elstar_status take_power_step(void *data, struct stretch rows)
{
    const struct power_step *step = data;
    if (step->smoothing->height == 1)
        take_power_step_of(step, rows, 1);
    else
        take_power_step_of(step, rows, step->smoothing->height);
    return ELSTAR_OK;
}

static double energy_norm(const struct smoothing *s, const double *x)
{
    double sum = 0;
    for (int64_t i = 0; i < (int64_t)s->fine->matrix.row_count * s->height; i++)
        sum += s->diagonal[i] * x[i] * x[i];
    return sqrt(sum);
}

static elstar_status estimate_largest(struct smoothing *s, double *largest)
{
    enum { STEPS = 6 };
    const struct sparse *matrix = &s->fine->matrix;
    const int64_t length = (int64_t)matrix->row_count * s->height;
    const int64_t grain =
        sparse_grain(matrix->row_count, (double)sparse_entry_count(matrix) * s->height * s->height);
    SCOPED double *vectors = NULL;
    TRY(sparse_diagonal(matrix, &s->diagonal));
    TRY(ALLOCATE_IN_PARALLEL(vectors, 2 * length));
    for (int64_t i = 0; i < length; i++)
        vectors[i] =
            s->diagonal[i] > 0 ? (hash_word((uint64_t)i) & 1 ? 1 : -1) / sqrt(s->diagonal[i]) : 0;
    for (int k = 0; k < STEPS; k++)
        TRY(parallel_for(
            matrix->row_count, grain, take_power_step,
            &(struct power_step){s, vectors + k % 2 * length, vectors + (k + 1) % 2 * length}));
    const double before = energy_norm(s, vectors + (STEPS - 1) % 2 * length);
    *largest = before > 0 ? energy_norm(s, vectors + STEPS % 2 * length) / before : 1;
    return ELSTAR_OK;
}

/* ---- The rows ---- */

/* block = (own - ω D⁻¹ block) R⁻¹, where `own` may be NULL. */
static void finish_block(const struct smoothing *s, int64_t row, const double *own,
                         const double *inverse, double *block)
{
    const int width = s->width;
    for (int64_t i = 0; i < s->height; i++, block += width) {
        const double diagonal = s->diagonal[row * s->height + i];
        for (int k = 0; k < width; k++)
            block[k] = (own ? own[i * width + k] : 0) -
                       (diagonal > 0 ? s->weight * block[k] / diagonal : 0);
        for (int k = width - 1; k >= 0; k--) {
            double sum = 0;
            for (int j = 0; j <= k; j++)
                sum += block[j] * inverse[j * width + k];
            block[k] = sum;
        }
    }
}

static void make_row(const void *data, struct sparse_row *row)
{
    const struct smoothing *s = data;
    const struct sparse *matrix = &s->fine->matrix;
    const int64_t first = matrix->starts[row->index], end = matrix->starts[row->index + 1];
    const int32_t own = s->coarse_rows[row->index];
    if (own == NO_AGGREGATE)
        return;
    row_block(row, own);
    for (int64_t e = first; e < end; e++)
        if (s->aggregates.strengths[e] > 0 && s->coarse_rows[matrix->columns[e]] != NO_AGGREGATE)
            row_block(row, s->coarse_rows[matrix->columns[e]]);
    if (!row->values)
        return;
    for (int64_t e = first; e < end; e++) {
        const int32_t theirs = s->coarse_rows[matrix->columns[e]];
        const bool kept = theirs != NO_AGGREGATE && row->places[theirs];
        block_add_product(row_block(row, kept ? theirs : own), sparse_block(matrix, e),
                          s->modes + (int64_t)matrix->columns[e] * row->size, s->height, s->height,
                          s->width);
    }
    for (int64_t k = 0; k < row->count; k++)
        finish_block(s, row->index, k == 0 ? s->modes + (int64_t)row->index * row->size : NULL,
                     s->inverses + (int64_t)row->columns[k] * s->width * s->width,
                     row->values + k * row->size);
}

elstar_status prolongator_create(const struct sparse_level *fine, int64_t most_gathered,
                                 struct sparse *up, struct sparse_level *coarse)
{
    elstar_team *team = fine->spread.team;
    const int64_t size = (int64_t)fine->mode_count * fine->mode_count;
    struct smoothing s __attribute__((cleanup(smoothing_clear))) = {
        .fine = fine, .height = fine->matrix.height, .width = fine->mode_count};
    double largest = 1;
    TRY_TOGETHER(team, aggregates_find(&fine->matrix, fine->translations, &s.aggregates));
    TRY(number_aggregates(&s, most_gathered, &coarse->spread));
    TRY_TOGETHER(team, find_triangles(&s));
    TRY(spread_sum(&coarse->spread, (int)size, s.triangles));
    for (int64_t row = 0; row < spread_count(&coarse->spread); row++)
        invert_triangle(s.triangles + row * size, s.width, s.inverses + row * size);
    TRY_TOGETHER(team, estimate_largest(&s, &largest));
    team_reduce(team, ELSTAR_REDUCE_MAX, 1, &largest);
    s.weight = 4.0 / 3 / largest;
    coarse->mode_count = fine->mode_count;
    coarse->translations = fine->translations;
    coarse->modes = TAKE(s.triangles);
    *up = (struct sparse){.row_count = fine->spread.own_count,
                          .column_count = spread_count(&coarse->spread),
                          .height = s.height,
                          .width = s.width};
    return team_agree(
        team, sparse_build(up, (double)sparse_entry_count(&fine->matrix) * s.height * s.width,
                           make_row, &s));
}
