/* Stands in for the MPI files in a build without MPI. Every team then has one rank and no wire, so
 * only the first two of these are ever reached. */
#include "comm/communicator.h"

const char *wire_version(void)
{
    return NULL;
}

elstar_status wire_join_job(bool launched, elstar_team **team)
{
    if (launched)
        return FAIL(ELSTAR_ERROR_RUNTIME,
                    "this is one of several ranks, but Elstar was built without MPI; install "
                    "libopenmpi-dev and build it again, or run a single process");
    return team_new(NULL, 0, 1, team);
}

#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters,readability-non-const-parameter)

void wire_close(struct wire *wire)
{
}

void wire_sum(struct wire *wire, int64_t count, double *values)
{
}

void wire_reduce(struct wire *wire, elstar_reduction reduction, int64_t count, int64_t *values)
{
}

void wire_broadcast(struct wire *wire, int root, void *data, size_t bytes)
{
}

void wire_swap_words(struct wire *wire, int64_t *words)
{
}

void wire_swap_letters(struct wire *wire, const struct letters *out, const struct letters *in)
{
}

void wire_send(struct wire *wire, int rank, const void *data, size_t bytes)
{
}

size_t wire_receive(struct wire *wire, int rank, void *data, size_t room)
{
    return 0;
}

void wire_count_neighbours(const struct wire *wire, int *count, int *place)
{
}

void wire_gather_neighbours(struct wire *wire, const void *own, size_t bytes, void *all)
{
}

void wire_abort(struct wire *wire, int exit_status, const char *text)
{
}

// NOLINTEND(misc-unused-parameters,readability-non-const-parameter)
