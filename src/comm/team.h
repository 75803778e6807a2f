/* What the host threads of a team's ranks do together. Everywhere, NULL is a team of one. */
#ifndef ELSTAR_COMM_TEAM_H
#define ELSTAR_COMM_TEAM_H

#include <stdio.h>

#include "base/object.h"

struct elstar_team {
    object base;
    int rank, size;
    int64_t channels;                  /* that have been given out */
    struct communicator *communicator; /* NULL for a single rank */
};

/* The team if it has several ranks, and else NULL. */
static inline elstar_team *team_if_several(elstar_team *team)
{
    return team && team->size > 1 ? team : NULL;
}

static inline int team_rank(const elstar_team *team)
{
    return team ? team->rank : 0;
}

static inline int team_size(const elstar_team *team)
{
    return team ? team->size : 1;
}

/* The status and the message of the first rank that has failed, if any. */
elstar_status team_first_failure(elstar_team *team, elstar_status own);

/* The same, in a form from which an analyser can tell that an own failure is never dropped. */
static inline elstar_status team_agree(elstar_team *team, elstar_status own)
{
    const elstar_status first = team_first_failure(team, own);
    return first != ELSTAR_OK ? first : own;
}

/* Returns on all ranks if the call fails on any. */
#define TRY_TOGETHER(team, call) TRY(team_agree((team), (call)))

/* In place. A sum of integers wraps round. */
void team_reduce(elstar_team *team, elstar_reduction reduction, int64_t count, double *values);
void team_reduce_integers(elstar_team *team, elstar_reduction reduction, int64_t count,
                          int64_t *values);

static inline int64_t team_sum(elstar_team *team, int64_t own)
{
    team_reduce_integers(team, ELSTAR_REDUCE_SUM, 1, &own);
    return own;
}

/* From rank 0. */
void team_broadcast(elstar_team *team, void *data, size_t bytes);

/* The contents of a message, in words of 64 bits. */
struct payload {
    int64_t count, capacity;
    int64_t *words;
};

void payload_clear(struct payload *payload);
#define SCOPED_PAYLOAD __attribute__((cleanup(payload_clear)))

/* Appends bytes, and zeros up to a whole word. */
elstar_status payload_add(struct payload *payload, const void *data, size_t bytes);

/* Copies out what payload_add() appended, and moves `*next` past it. */
void payload_take(const int64_t **next, void *data, size_t bytes);

#define PAYLOAD_ADD_WORDS(payload, ...)                                                            \
    payload_add((payload), (const int64_t[]){__VA_ARGS__}, sizeof((const int64_t[]){__VA_ARGS__}))

/* A payload for, or from, each rank. */
struct payloads {
    int count;
    struct payload *of_rank;
};

elstar_status payloads_create(const elstar_team *team, struct payloads *payloads);
void payloads_clear(struct payloads *payloads);
#define SCOPED_PAYLOADS __attribute__((cleanup(payloads_clear)))

/* All to all: sends each rank its payload, and replaces that by the one which the rank sends.
 * `written` is the status of filling them; if it is a failure on any rank, all return it. */
elstar_status team_exchange(elstar_team *team, elstar_status written, struct payloads *payloads);

/* All-gather: replaces the payload of each rank by those of all, one after another. */
elstar_status team_gather(elstar_team *team, elstar_status written, struct payload *payload);

#endif
