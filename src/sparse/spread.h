/* How the rows of sparse matrices are spread over ranks. Every row has a global number, and each
 * rank owns a run of them. On a rank its own rows come first, and then "ghosts": the other ranks'
 * rows that it has heard of. All ranks make these calls together, unless a comment says otherwise.
 */
#ifndef ELSTAR_SPARSE_SPREAD_H
#define ELSTAR_SPARSE_SPREAD_H

#include "base/table.h"
#include "comm/team.h"
#include "sparse/sparse.h"

struct spread {
    elstar_team *team;
    int64_t *firsts; /* [rank + 1], global numbers */
    int32_t own_count;
    table ghosts; /* their global numbers as keys, in order */
};

void spread_clear(struct spread *spread);

static inline int64_t spread_total(const struct spread *spread)
{
    return spread->firsts[team_size(spread->team)];
}

/* Own rows and ghosts. */
static inline int32_t spread_count(const struct spread *spread)
{
    return spread->own_count + (int32_t)spread->ghosts.count;
}

static inline int64_t spread_number(const struct spread *spread, int32_t row)
{
    return row < spread->own_count ? spread->firsts[team_rank(spread->team)] + row
                                   : spread->ghosts.entries[row - spread->own_count].key;
}

/* Each rank brings `count` rows, whose global numbers begin at `*first`. It owns them, unless there
 * are at most `most_gathered` in all: then the first rank does. */
elstar_status spread_create(elstar_team *team, int64_t count, int64_t most_gathered,
                            struct spread *spread, int64_t *first);

/* The row with a global number, which may become a new ghost. A rank calls it alone. */
elstar_status spread_find(struct spread *spread, int64_t number, int32_t *row);

/* Gives values[row][width] of every owner and ghost the sum of all their values. */
elstar_status spread_sum(const struct spread *spread, int width, double *values);

/* Adds the rows of ghosts to their owners', and leaves only the own rows. */
elstar_status spread_collect(const struct spread *rows, struct spread *columns,
                             struct sparse *matrix);

/* Gives a matrix of the own rows those of the ghosts too. */
elstar_status spread_fetch(const struct spread *rows, struct spread *columns,
                           struct sparse *matrix);

#endif
