/* Elstar's use of StarPU-MPI. */
#include "comm/transport.h"

#include <dlfcn.h>
#include <semaphore.h>
#include <starpu_mpi.h>
#include <string.h>

#include "comm/communicator_mpi.h"

/* StarPU 1.3's starpu_mpi_shutdown() begins with a barrier on MPI_COMM_WORLD, which ranks outside
 * the team would never reach. These are its other steps, which it exports but does not declare. */
struct shutdown_steps {
    void (*end_thread)(void **result);
    void (*free_statistics)(void), (*free_cache)(void), (*free_tables)(void);
};

static bool find_steps(struct shutdown_steps *steps)
{
    *(void **)&steps->end_thread = dlsym(RTLD_DEFAULT, "_starpu_mpi_progress_shutdown");
    *(void **)&steps->free_statistics = dlsym(RTLD_DEFAULT, "_starpu_mpi_comm_amounts_shutdown");
    *(void **)&steps->free_cache = dlsym(RTLD_DEFAULT, "_starpu_mpi_cache_shutdown");
    *(void **)&steps->free_tables = dlsym(RTLD_DEFAULT, "_starpu_mpi_mpi_backend_shutdown");
    return steps->end_thread && steps->free_statistics && steps->free_cache && steps->free_tables;
}

static bool shutdown_would_hang(const elstar_team *team)
{
    int world_size = 0;
    MPI_Comm_size(MPI_COMM_WORLD, &world_size);
    return STARPU_MAJOR_VERSION == 1 && STARPU_MINOR_VERSION < 4 && team->size != world_size;
}

elstar_status transport_start(const elstar_team *team)
{
    if (shutdown_would_hang(team) && !find_steps(&(struct shutdown_steps){0}))
        return FAIL(ELSTAR_ERROR_RUNTIME, "this StarPU can serve only a team of all the ranks of "
                                          "MPI_COMM_WORLD; build 1.4 with tools/build-starpu");
    const int result =
        starpu_mpi_init_comm(NULL, NULL, 0, communicator_for_tasks(team->communicator));
    if (result != 0)
        return FAIL(ELSTAR_ERROR_RUNTIME, "StarPU-MPI did not start: %s", strerror(-result));
    return ELSTAR_OK;
}

void transport_stop(const elstar_team *team)
{
    struct shutdown_steps steps;
    if (!shutdown_would_hang(team) || !find_steps(&steps)) {
        starpu_mpi_shutdown();
        return;
    }
    void *result = NULL;
    starpu_mpi_wait_for_all(communicator_for_tasks(team->communicator));
    steps.end_thread(&result);
    steps.free_statistics();
    steps.free_cache();
    steps.free_tables();
}

struct thread_call {
    void (*run)(void *unused);
    sem_t done;
};

static void run_call(void *data)
{
    struct thread_call *call = data;
    call->run(NULL);
    sem_post(&call->done);
}

/* That thread calls nothing of Elstar's but the callbacks of messages, so the rank sends itself
 * one. */
void transport_run_on_thread(const elstar_team *team, void (*run)(void *unused))
{
    struct thread_call call = {.run = run};
    starpu_data_handle_t handles[2];
    char bytes[2] = {0};
    sem_init(&call.done, 0, 0);
    for (int sends = 0; sends < 2; sends++) {
        starpu_variable_data_register(&handles[sends], STARPU_MAIN_RAM, (uintptr_t)&bytes[sends],
                                      1);
        transport_submit(team, sends, handles[sends], team->rank, 0, run_call, &call);
    }
    for (int ended = 0; ended < 2;)
        ended += sem_wait(&call.done) == 0;
    for (int i = 0; i < 2; i++)
        starpu_data_unregister(handles[i]);
    sem_destroy(&call.done);
}

void transport_submit(const elstar_team *team, bool sends, void *handle, int rank, int64_t tag,
                      void (*done)(void *data), void *data)
{
    (sends ? starpu_mpi_isend_detached : starpu_mpi_irecv_detached)(
        handle, rank, tag, communicator_for_tasks(team->communicator), done, data);
}
