/* Aggregation, after Vaněk, Mandel and Brezina, along the couplings that are strong for both rows.
 */
#include "sparse/aggregates.h"

#include "base/parallel.h"

void aggregates_clear(struct aggregates *aggregates)
{
    free(aggregates->strengths);
    free(aggregates->of_row);
}

struct survey {
    const struct sparse *matrix;
    int translations;
    float *strengths;
    struct row_pulls {
        double hardest; /* 0 if nothing pulls */
        float least;    /* the share of it that counts as strong */
        bool coupled;
    } * rows;
};

/* For elasticity this trace is the entry of a Laplacian with the same coefficients. */
static double pull_of(const struct survey *survey, int64_t entry)
{
    const double *block = sparse_block(survey->matrix, entry);
    double pull = 0;
    for (int64_t c = 0; c < survey->translations; c++)
        pull -= block[c * survey->matrix->width + c];
    return pull;
}

/* In a stretched tensor cell, the couplings across the weak direction are not small: they are a
 * quarter of the hardest, or at a free side a half, and cancel against entries of the other sign.
 * Those then add up to half of the diagonal or more. The obtuse angles of simplices give far less.
 */
static double least_strength(double pushes, double diagonal)
{
    const double usual = 0.08, stretched = 0.55, from = 0.2, to = 0.45;
    const double way = diagonal > 0 ? (pushes / diagonal - from) / (to - from) : 0;
    return usual + (stretched - usual) * MAX(0, MIN(way, 1));
}

static elstar_status weigh_rows(void *data, struct stretch rows)
{
    const struct survey *survey = data;
    const struct sparse *matrix = survey->matrix;
    for (int64_t row = rows.begin; row < rows.end; row++) {
        double hardest = 0, pushes = 0, diagonal = 0;
        for (int64_t e = matrix->starts[row]; e < matrix->starts[row + 1]; e++) {
            const double pull = pull_of(survey, e);
            if (matrix->columns[e] == row) {
                diagonal = -pull;
                continue;
            }
            hardest = MAX(hardest, pull);
            pushes += MAX(-pull, 0);
        }
        const double share = least_strength(pushes, diagonal);
        survey->rows[row] = (struct row_pulls){hardest, (float)share, hardest + pushes > 0};
        for (int64_t e = matrix->starts[row]; hardest > 0 && e < matrix->starts[row + 1]; e++) {
            const double strength = matrix->columns[e] == row ? 0 : pull_of(survey, e) / hardest;
            survey->strengths[e] = strength >= share ? (float)strength : 0;
        }
    }
    return ELSTAR_OK;
}

/* So that no aggregate straddles a jump of the coefficients. */
static bool is_mutual(const struct survey *survey, int32_t row, int64_t entry)
{
    const int32_t column = survey->matrix->columns[entry];
    return survey->strengths[entry] > 0 && column < survey->matrix->row_count &&
           survey->strengths[entry] * survey->rows[row].hardest >=
               MAX(survey->rows[row].least, survey->rows[column].least) *
                   survey->rows[column].hardest;
}

/* Makes an aggregate of a row and its free neighbours. With `whole`, only if it has neighbours and
 * all are free. */
static void gather_around(const struct survey *survey, int32_t row, bool whole,
                          struct aggregates *found)
{
    const struct sparse *matrix = survey->matrix;
    bool has_neighbours = false;
    if (found->of_row[row] != NO_AGGREGATE || !survey->rows[row].coupled)
        return;
    for (int64_t e = matrix->starts[row]; whole && e < matrix->starts[row + 1]; e++) {
        if (!is_mutual(survey, row, e))
            continue;
        if (found->of_row[matrix->columns[e]] != NO_AGGREGATE)
            return;
        has_neighbours = true;
    }
    if (whole && !has_neighbours)
        return;
    found->of_row[row] = found->count++;
    for (int64_t e = matrix->starts[row]; e < matrix->starts[row + 1]; e++)
        if (is_mutual(survey, row, e) && found->of_row[matrix->columns[e]] == NO_AGGREGATE)
            found->of_row[matrix->columns[e]] = found->of_row[row];
}

struct joining {
    const struct survey *survey;
    const int32_t *before;
    int32_t *after;
};

/* A row that is left over joins the aggregate that pulls it hardest. */
static elstar_status join_rows(void *data, struct stretch rows)
{
    const struct joining *joining = data;
    const struct sparse *matrix = joining->survey->matrix;
    const float *strengths = joining->survey->strengths;
    for (int64_t row = rows.begin; row < rows.end; row++) {
        float hardest = 0;
        joining->after[row] = joining->before[row];
        for (int64_t e = matrix->starts[row];
             joining->before[row] == NO_AGGREGATE && e < matrix->starts[row + 1]; e++) {
            const int32_t column = matrix->columns[e];
            /* The margin keeps rounding from choosing among equals. */
            if (strengths[e] > 1.001F * hardest && column < matrix->row_count &&
                joining->before[column] != NO_AGGREGATE) {
                hardest = strengths[e];
                joining->after[row] = joining->before[column];
            }
        }
    }
    return ELSTAR_OK;
}

elstar_status aggregates_find(const struct sparse *matrix, int translations,
                              struct aggregates *aggregates)
{
    const int32_t count = matrix->row_count;
    const int64_t grain = sparse_grain(count, 2.0 * (double)sparse_entry_count(matrix));
    SCOPED struct row_pulls *rows = NULL;
    SCOPED int32_t *roots = NULL;
    TRY(ALLOCATE(rows, count));
    TRY(ALLOCATE(roots, count));
    TRY(ALLOCATE(aggregates->of_row, count));
    TRY(ALLOCATE(aggregates->strengths, sparse_entry_count(matrix)));
    struct survey survey = {matrix, translations, aggregates->strengths, rows};
    TRY(parallel_for(count, grain, weigh_rows, &survey));
    struct aggregates first = {.of_row = roots};
    for (int32_t row = 0; row < count; row++)
        roots[row] = NO_AGGREGATE;
    for (int32_t row = 0; row < count; row++)
        gather_around(&survey, row, true, &first);
    TRY(parallel_for(count, grain, join_rows,
                     &(struct joining){&survey, roots, aggregates->of_row}));
    aggregates->count = first.count;
    for (int32_t row = 0; row < count; row++)
        gather_around(&survey, row, false, aggregates);
    return ELSTAR_OK;
}
