/* Stands in for StarPU-MPI in a build without MPI. No team has several ranks then, so none of these
 * is reached. */
#include "comm/transport.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters)

elstar_status transport_start(const elstar_team *team)
{
    return FAIL(ELSTAR_ERROR_RUNTIME, "this Elstar was built without MPI; see elstar-info");
}

void transport_stop(const elstar_team *team)
{
}

void transport_run_on_thread(const elstar_team *team, void (*run)(void *unused))
{
}

void transport_submit(const elstar_team *team, bool sends, void *handle, int rank, int64_t tag,
                      void (*done)(void *data), void *data)
{
}

// NOLINTEND(misc-unused-parameters)
