/* Elstar's use of StarPU-MPI. */
#include "runtime/post.h"

#include <starpu_mpi.h>
#include <string.h>

#include "base/wire_mpi.h"

elstar_status post_start(const elstar_team *team)
{
    const int result = starpu_mpi_init_comm(NULL, NULL, 0, wire_for_tasks(team->wire));
    if (result != 0)
        return FAIL(ELSTAR_ERROR_RUNTIME, "StarPU-MPI did not start: %s", strerror(-result));
    return ELSTAR_OK;
}

void post_stop(void)
{
    starpu_mpi_shutdown();
}

void post_submit(const elstar_team *team, bool sends, void *handle, int rank, int64_t tag,
                 void (*done)(void *data), void *data)
{
    (sends ? starpu_mpi_isend_detached
           : starpu_mpi_irecv_detached)(handle, rank, tag, wire_for_tasks(team->wire), done, data);
}
