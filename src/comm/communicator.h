/* All that a team asks of MPI. wire_mpi.c has it, and wire_absent.c stands in for a build without.
 * MPI ends the job if it cannot deliver. */
#ifndef ELSTAR_COMM_COMMUNICATOR_H
#define ELSTAR_COMM_COMMUNICATOR_H

#include "comm/team.h"

/* NULL in a build without MPI. */
const char *wire_version(void);

/* The team of the whole job, or of one rank unless it was `launched` or MPI has been started. */
elstar_status wire_join_job(bool launched, elstar_team **team);
void wire_close(struct wire *wire);

void wire_sum(struct wire *wire, int64_t count, double *values);
void wire_reduce(struct wire *wire, elstar_reduction reduction, int64_t count, int64_t *values);
void wire_broadcast(struct wire *wire, int root, void *data, size_t bytes);

/* Replaces the word for each rank by the one from it. */
void wire_swap_words(struct wire *wire, int64_t *words);

/* `in` has the right counts, and room. */
void wire_swap_letters(struct wire *wire, const struct letters *out, const struct letters *in);

/* One piece, of at most 2 GiB. Receiving gives its length. */
void wire_send(struct wire *wire, int rank, const void *data, size_t bytes);
size_t wire_receive(struct wire *wire, int rank, void *data, size_t room);

/* The ranks that share this one's machine, and its own place among them. */
void wire_count_neighbours(const struct wire *wire, int *count, int *place);
void wire_gather_neighbours(struct wire *wire, const void *own, size_t bytes, void *all);

/* As elstar_team_abort(). It returns if MPI has ended. */
void wire_abort(struct wire *wire, int exit_status, const char *text);

static inline void team_clear(void *self)
{
    elstar_team *team = self;
    if (team->wire)
        wire_close(team->wire);
}

/* Takes the wire, also on failure. */
static inline elstar_status team_new(struct wire *wire, int rank, int size, elstar_team **team)
{
    const elstar_status status = OBJECT_CREATE(*team, team_clear);
    if (status != ELSTAR_OK) {
        team_clear(&(elstar_team){.wire = wire});
        return status;
    }
    (*team)->wire = wire;
    (*team)->rank = rank;
    (*team)->size = size;
    return ELSTAR_OK;
}

#endif
