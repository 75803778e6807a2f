/* All that a team asks of MPI. communicator_mpi.c has it, and communicator_absent.c stands in for a
 * build without. MPI ends the job if it cannot deliver. */
#ifndef ELSTAR_COMM_COMMUNICATOR_H
#define ELSTAR_COMM_COMMUNICATOR_H

#include "comm/team.h"

/* NULL in a build without MPI. */
const char *communicator_version(void);

/* The team of the whole job, or of one rank unless it was `launched` or MPI has been started. */
elstar_status communicator_join_job(bool launched, elstar_team **team);
void communicator_close(struct communicator *communicator);

void communicator_sum(struct communicator *communicator, int64_t count, double *values);
void communicator_reduce(struct communicator *communicator, elstar_reduction reduction,
                         int64_t count, int64_t *values);
void communicator_broadcast(struct communicator *communicator, int root, void *data, size_t bytes);

/* All to all: words[rank] is sent to that rank, and replaced by the word that it sends. */
void communicator_swap_words(struct communicator *communicator, int64_t *words);

/* The same for payloads. Those of `in` must already have their counts and their memory. */
void communicator_swap_payloads(struct communicator *communicator, const struct payloads *out,
                                const struct payloads *in);

/* One piece, of at most 2 GiB. Receiving gives its length. */
void communicator_send(struct communicator *communicator, int rank, const void *data, size_t bytes);
size_t communicator_receive(struct communicator *communicator, int rank, void *data, size_t room);

/* The local ranks, which share this one's machine, and its own place among them. */
void communicator_count_local(const struct communicator *communicator, int *count, int *place);
void communicator_gather_local(struct communicator *communicator, const void *own, size_t bytes,
                               void *all);

/* As elstar_team_abort(). It returns if MPI has ended. */
void communicator_abort(struct communicator *communicator, int exit_status, const char *text);

static inline void team_clear(void *self)
{
    elstar_team *team = self;
    if (team->communicator)
        communicator_close(team->communicator);
}

/* Takes the communicator, also on failure. */
static inline elstar_status team_new(struct communicator *communicator, int rank, int size,
                                     elstar_team **team)
{
    const elstar_status status = OBJECT_CREATE(*team, team_clear);
    if (status != ELSTAR_OK) {
        team_clear(&(elstar_team){.communicator = communicator});
        return status;
    }
    (*team)->communicator = communicator;
    (*team)->rank = rank;
    (*team)->size = size;
    return ELSTAR_OK;
}

#endif
