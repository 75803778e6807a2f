/* Stands in for the MPI files in a build without MPI. Every team then has one rank and no
 * communicator, so only the first two of these are ever reached. */
#include "comm/communicator.h"

const char *communicator_version(void)
{
    return NULL;
}

elstar_status communicator_join_job(bool launched, elstar_team **team)
{
    if (launched)
        return FAIL(ELSTAR_ERROR_RUNTIME,
                    "this is one of several ranks, but Elstar was built without MPI; install "
                    "libopenmpi-dev and build it again, or run a single process");
    return team_new(NULL, 0, 1, team);
}

#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters,readability-non-const-parameter)

void communicator_close(struct communicator *communicator)
{
}

void communicator_sum(struct communicator *communicator, int64_t count, double *values)
{
}

void communicator_reduce(struct communicator *communicator, elstar_reduction reduction,
                         int64_t count, int64_t *values)
{
}

void communicator_broadcast(struct communicator *communicator, int root, void *data, size_t bytes)
{
}

void communicator_swap_words(struct communicator *communicator, int64_t *words)
{
}

void communicator_swap_payloads(struct communicator *communicator, const struct payloads *out,
                                const struct payloads *in)
{
}

void communicator_send(struct communicator *communicator, int rank, const void *data, size_t bytes)
{
}

size_t communicator_receive(struct communicator *communicator, int rank, void *data, size_t room)
{
    return 0;
}

void communicator_count_local(const struct communicator *communicator, int *count, int *place)
{
}

void communicator_gather_local(struct communicator *communicator, const void *own, size_t bytes,
                               void *all)
{
}

void communicator_abort(struct communicator *communicator, int exit_status, const char *text)
{
}

// NOLINTEND(misc-unused-parameters,readability-non-const-parameter)
