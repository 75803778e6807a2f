/* Rows that are spread over ranks, and their exchange between owners and ghosts. */
#include "sparse/spread.h"

#include <inttypes.h>
#include <string.h>

void spread_clear(struct spread *spread)
{
    free(spread->firsts);
    table_clear(&spread->ghosts);
    *spread = (struct spread){0};
}

static elstar_status check_count(int64_t count)
{
    if (count >= INT32_MAX)
        return FAIL(ELSTAR_ERROR_MEMORY,
                    "a sparse matrix would have %" PRId64
                    " rows on one rank, and the limit is 2^31",
                    count);
    return ELSTAR_OK;
}

elstar_status spread_create(elstar_team *team, int64_t count, int64_t most_gathered,
                            struct spread *spread, int64_t *first)
{
    const int size = team_size(team), rank = team_rank(team);
    *spread = (struct spread){.team = team};
    TRY_TOGETHER(team, ALLOCATE(spread->firsts, size + 1));
    spread->firsts[rank + 1] = count;
    team_reduce_integers(team, ELSTAR_REDUCE_SUM, size + 1, spread->firsts);
    for (int r = 0; r < size; r++)
        spread->firsts[r + 1] += spread->firsts[r];
    *first = spread->firsts[rank];
    for (int r = 1; r < size && spread_total(spread) <= most_gathered; r++)
        spread->firsts[r] = spread_total(spread);
    TRY_TOGETHER(team, check_count(spread->firsts[rank + 1] - spread->firsts[rank]));
    spread->own_count = (int32_t)(spread->firsts[rank + 1] - spread->firsts[rank]);
    return ELSTAR_OK;
}

elstar_status spread_find(struct spread *spread, int64_t number, int32_t *row)
{
    const int64_t own = number - spread->firsts[team_rank(spread->team)];
    if (own >= 0 && own < spread->own_count) {
        *row = (int32_t)own;
        return ELSTAR_OK;
    }
    const table_entry *known = table_find(&spread->ghosts, number);
    *row = known ? (int32_t)known->value : spread_count(spread);
    TRY(check_count((int64_t)*row + 1));
    return known ? ELSTAR_OK : table_add(&spread->ghosts, number, *row);
}

static int owner_of(const struct spread *spread, int32_t row)
{
    const int64_t number = spread_number(spread, row);
    int first = 0;
    for (int end = team_size(spread->team); first + 1 < end;) {
        const int middle = (first + end) / 2;
        *(spread->firsts[middle] <= number ? &first : &end) = middle;
    }
    return first;
}

static int32_t own_row(const struct spread *spread, int64_t number)
{
    return (int32_t)(number - spread->firsts[team_rank(spread->team)]);
}

/* ---- Dense values ---- */

/* For each ghost, its number and its values go to its owner. */
static elstar_status write_ghosts(const struct spread *spread, int width, const double *values,
                                  struct payloads *payloads)
{
    TRY(payloads_create(spread->team, payloads));
    for (int32_t row = spread->own_count; row < spread_count(spread); row++) {
        struct payload *payload = &payloads->of_rank[owner_of(spread, row)];
        TRY(PAYLOAD_ADD_WORDS(payload, spread_number(spread, row)));
        if (width > 0)
            TRY(payload_add(payload, values + (int64_t)row * width,
                            (size_t)width * sizeof *values));
    }
    return ELSTAR_OK;
}

elstar_status spread_sum(const struct spread *spread, int width, double *values)
{
    const size_t bytes = (size_t)width * sizeof *values;
    SCOPED_PAYLOADS struct payloads payloads = {0};
    if (!spread->team)
        return ELSTAR_OK;
    TRY(team_exchange(spread->team, write_ghosts(spread, width, values, &payloads), &payloads));
    for (int pass = 0; pass < 2; pass++)
        for (int r = 0; r < payloads.count; r++)
            for (int64_t i = 0; i < payloads.of_rank[r].count; i += 1 + width) {
                int64_t *words = payloads.of_rank[r].words + i;
                double *own = values + (int64_t)own_row(spread, *words) * width, term = 0;
                for (int k = 0; pass == 0 && k < width; k++) {
                    memcpy(&term, words + 1 + k, sizeof term);
                    own[k] += term;
                }
                if (pass == 1)
                    memcpy(words + 1, own, bytes);
            }
    TRY(team_exchange(spread->team, ELSTAR_OK, &payloads));
    for (int r = 0; r < payloads.count; r++)
        for (int64_t i = 0; i < payloads.of_rank[r].count; i += 1 + width) {
            const int64_t *words = payloads.of_rank[r].words + i;
            memcpy(values + table_find(&spread->ghosts, *words)->value * width, words + 1, bytes);
        }
    return ELSTAR_OK;
}

/* ---- Sparse rows ---- */

/* A row travels as its number, its length, its columns' numbers and its values. */
static elstar_status write_row(const struct spread *rows, const struct spread *columns,
                               const struct sparse *matrix, int32_t row, struct payload *payload)
{
    const int64_t first = matrix->starts[row], count = matrix->starts[row + 1] - first;
    if (count == 0)
        return ELSTAR_OK;
    TRY(PAYLOAD_ADD_WORDS(payload, spread_number(rows, row), count));
    for (int64_t e = first; e < first + count; e++)
        TRY(PAYLOAD_ADD_WORDS(payload, spread_number(columns, matrix->columns[e])));
    return payload_add(payload, sparse_block(matrix, first),
                       (size_t)(count * matrix->height * matrix->width) * sizeof(double));
}

/* A matrix's own rows, and those that have arrived, each as a list from the latest back. */
struct merger {
    const struct sparse *matrix;
    int32_t own_count;
    int64_t *latest; /* [row], counted from 1 */
    int64_t count, capacity;
    struct arrival {
        const int64_t *words; /* from its length on, with this rank's columns */
        int64_t earlier;
    } * arrivals;
};

static void merger_clear(struct merger *merger)
{
    free(merger->latest);
    free(merger->arrivals);
}

static void merge_row(const void *data, struct sparse_row *row)
{
    const struct merger *merger = data;
    const struct sparse *matrix = merger->matrix;
    if (row->index < merger->own_count)
        for (int64_t e = matrix->starts[row->index]; e < matrix->starts[row->index + 1]; e++)
            row_add(row, matrix->columns[e], sparse_block(matrix, e));
    for (int64_t a = merger->latest[row->index]; a; a = merger->arrivals[a - 1].earlier) {
        const int64_t count = *merger->arrivals[a - 1].words;
        const int64_t *columns = merger->arrivals[a - 1].words + 1;
        for (int64_t k = 0; k < count; k++) {
            double *sum = row_block(row, (int32_t)columns[k]), term = 0;
            for (int i = 0; sum && i < row->size; i++) {
                memcpy(&term, columns + count + k * row->size + i, sizeof term);
                sum[i] += term;
            }
        }
    }
}

static elstar_status note_arrivals(const struct spread *rows, struct spread *columns,
                                   const struct payload *payload, struct merger *merger)
{
    const int size = merger->matrix->height * merger->matrix->width;
    for (int64_t i = 0; i < payload->count; i += 2 + payload->words[i + 1] * (1 + size)) {
        int64_t *words = payload->words + i;
        const table_entry *ghost = table_find(&rows->ghosts, words[0]);
        int64_t *latest = &merger->latest[ghost ? ghost->value : own_row(rows, words[0])];
        for (int64_t k = 2; k < 2 + words[1]; k++) {
            int32_t column = 0;
            TRY(spread_find(columns, words[k], &column));
            words[k] = column;
        }
        TRY(RESERVE(merger->arrivals, merger->capacity, merger->count + 1));
        merger->arrivals[merger->count++] = (struct arrival){words + 1, *latest};
        *latest = merger->count;
    }
    return ELSTAR_OK;
}

static elstar_status merge(const struct spread *rows, struct spread *columns, int32_t row_count,
                           const struct payloads *payloads, struct sparse *matrix)
{
    struct merger merger
        __attribute__((cleanup(merger_clear))) = {.matrix = matrix, .own_count = rows->own_count};
    TRY(ALLOCATE(merger.latest, row_count));
    for (int r = 0; r < payloads->count; r++)
        TRY(note_arrivals(rows, columns, &payloads->of_rank[r], &merger));
    SCOPED_SPARSE struct sparse merged = {.row_count = row_count,
                                          .column_count = spread_count(columns),
                                          .height = matrix->height,
                                          .width = matrix->width};
    TRY(sparse_build(&merged, (double)sparse_entry_count(matrix) * matrix->height * matrix->width,
                     merge_row, &merger));
    sparse_replace(matrix, &merged);
    return ELSTAR_OK;
}

static elstar_status write_ghost_rows(const struct spread *rows, const struct spread *columns,
                                      const struct sparse *matrix, struct payloads *payloads)
{
    TRY(payloads_create(rows->team, payloads));
    for (int32_t row = rows->own_count; row < matrix->row_count; row++)
        TRY(write_row(rows, columns, matrix, row, &payloads->of_rank[owner_of(rows, row)]));
    return ELSTAR_OK;
}

elstar_status spread_collect(const struct spread *rows, struct spread *columns,
                             struct sparse *matrix)
{
    elstar_team *team = rows->team;
    SCOPED_PAYLOADS struct payloads payloads = {0};
    if (!team)
        return ELSTAR_OK;
    TRY(team_exchange(team, write_ghost_rows(rows, columns, matrix, &payloads), &payloads));
    return team_agree(team, merge(rows, columns, rows->own_count, &payloads, matrix));
}

static elstar_status answer(const struct spread *rows, const struct spread *columns,
                            const struct sparse *matrix, const struct payloads *requests,
                            struct payloads *answers)
{
    TRY(payloads_create(rows->team, answers));
    for (int r = 0; r < requests->count; r++)
        for (int64_t i = 0; i < requests->of_rank[r].count; i++)
            TRY(write_row(rows, columns, matrix, own_row(rows, requests->of_rank[r].words[i]),
                          &answers->of_rank[r]));
    return ELSTAR_OK;
}

elstar_status spread_fetch(const struct spread *rows, struct spread *columns, struct sparse *matrix)
{
    elstar_team *team = rows->team;
    SCOPED_PAYLOADS struct payloads requests = {0}, answers = {0};
    if (!team)
        return ELSTAR_OK;
    TRY(team_exchange(team, write_ghosts(rows, 0, NULL, &requests), &requests));
    TRY(team_exchange(team, answer(rows, columns, matrix, &requests, &answers), &answers));
    return team_agree(team, merge(rows, columns, spread_count(rows), &answers, matrix));
}
