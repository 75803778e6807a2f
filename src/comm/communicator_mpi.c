/* A team's use of MPI. */
#include "comm/communicator_mpi.h"

#include <elstar/mpi.h>
#include <pthread.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/cores.h"
#include "base/environment.h"

enum { TAG_PAYLOAD, TAG_PIECE, TAG_ABORT };

/* MPI counts in int. */
enum { MOST_WORDS = 1 << 27 };

struct communicator {
    MPI_Comm hosts, tasks, machine; /* for host threads, for StarPU-MPI, and of the local ranks */
    int rank, size;
    int key; /* of an attribute of MPI_COMM_SELF, which MPI deletes before it ends */
    atomic_bool closed;
    bool has_listener;
    pthread_t listener;
};

/* ---- Ending the job ---- */

struct abort_message {
    int exit_status;
    char text[MESSAGE_BYTES];
};

static void abort_job(const struct communicator *communicator, const struct abort_message *message)
{
    static pthread_mutex_t first = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&first); /* never unlocked: later callers wait for the end */
    fprintf(stderr, "%s\n", message->text);
    MPI_Abort(communicator->hosts, message->exit_status);
}

/* Rank 0 prints for all ranks that fail, so that there is one message. It listens on a thread of
 * its own, since its main thread may be waiting for those ranks. */
static void *listen_for_aborts(void *data)
{
    const struct timespec interval = {.tv_nsec = 20000000};
    const struct communicator *communicator = data;
    for (int found = 0; !communicator->closed; nanosleep(&interval, NULL)) {
        MPI_Iprobe(MPI_ANY_SOURCE, TAG_ABORT, communicator->hosts, &found, MPI_STATUS_IGNORE);
        if (!found)
            continue;
        struct abort_message message;
        MPI_Recv(&message, sizeof message, MPI_BYTE, MPI_ANY_SOURCE, TAG_ABORT, communicator->hosts,
                 MPI_STATUS_IGNORE);
        abort_job(communicator, &message);
    }
    return NULL;
}

void communicator_abort(struct communicator *communicator, int exit_status, const char *text)
{
    const time_t patience = 10; /* rank 0 may have left the team already */
    struct abort_message message = {.exit_status = exit_status};
    snprintf(message.text, sizeof message.text, "%s", text);
    if (communicator->closed)
        return;
    if (communicator->rank > 0) {
        MPI_Request request = MPI_REQUEST_NULL;
        // NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): waiting could last for ever
        MPI_Isend(&message, sizeof message, MPI_BYTE, 0, TAG_ABORT, communicator->hosts, &request);
        int sent = 0;
        for (const time_t end = time(NULL) + patience; time(NULL) < end; usleep(1000))
            MPI_Test(&request, &sent, MPI_STATUS_IGNORE);
    }
    abort_job(communicator, &message);
    // NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)
}

/* ---- Opening and closing ---- */

static int free_communicators(MPI_Comm self, int key, void *data, void *unused)
{
    (void)self, (void)key, (void)unused;
    struct communicator *communicator = data;
    communicator->closed = true;
    if (communicator->has_listener)
        pthread_join(communicator->listener, NULL);
    MPI_Comm_free(&communicator->machine);
    MPI_Comm_free(&communicator->tasks);
    return MPI_Comm_free(&communicator->hosts);
}

void communicator_close(struct communicator *communicator)
{
    if (!communicator->closed) {
        MPI_Comm_delete_attr(MPI_COMM_SELF, communicator->key);
        MPI_Comm_free_keyval(&communicator->key);
    }
    free(communicator);
}

/* A launcher that binds ranks gives each its own CPUs, or those of a socket. Else all have all. */
static void share_cores(const struct communicator *self)
{
    cpu_set_t own;
    int users[CPU_SETSIZE], most = 1;
    if (sched_getaffinity(0, sizeof own, &own) != 0)
        CPU_ZERO(&own);
    for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++)
        users[cpu] = CPU_ISSET(cpu, &own) != 0;
    MPI_Allreduce(MPI_IN_PLACE, users, CPU_SETSIZE, MPI_INT, MPI_SUM, self->machine);
    for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, &own))
            most = MAX(most, users[cpu]);
    cores_share(most);
}

elstar_status elstar_team_create_mpi(MPI_Comm communicator, elstar_team **team)
{
    REQUIRE_GIVEN(team);
    *team = NULL;
    int started = 0, ended = 0, threading = 0, size = 0;
    MPI_Initialized(&started);
    MPI_Finalized(&ended);
    REQUIRE(started && !ended, "team: MPI has %s", ended ? "ended" : "not been started");
    REQUIRE(communicator != MPI_COMM_NULL, "team: the communicator is MPI_COMM_NULL");
    MPI_Comm_size(communicator, &size);
    if (size == 1)
        return team_new(NULL, 0, 1, team);
    MPI_Query_thread(&threading);
    REQUIRE(threading == MPI_THREAD_MULTIPLE,
            "team: StarPU calls MPI from a thread of its own; start MPI with MPI_Init_thread() and "
            "MPI_THREAD_MULTIPLE");
    struct communicator *self = NULL;
    TRY(ALLOCATE(self, 1));
    self->size = size;
    MPI_Comm_dup(communicator, &self->hosts);
    MPI_Comm_set_errhandler(self->hosts, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_rank(self->hosts, &self->rank);
    MPI_Comm_dup(self->hosts, &self->tasks);
    MPI_Comm_split_type(self->hosts, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &self->machine);
    share_cores(self);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, free_communicators, &self->key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, self->key, self);
    self->has_listener =
        self->rank == 0 && pthread_create(&self->listener, NULL, listen_for_aborts, self) == 0;
    return team_new(self, self->rank, size, team);
}

elstar_status elstar_team_create_fortran(int communicator, elstar_team **team)
{
    int started = 0, ended = 0;
    MPI_Initialized(&started);
    MPI_Finalized(&ended);
    return elstar_team_create_mpi(started && !ended ? MPI_Comm_f2c(communicator) : MPI_COMM_NULL,
                                  team);
}

/* MPI_Finalize() is collective, and after a failure the other ranks may never call it. */
static void end_mpi(int exit_status, void *unused)
{
    (void)unused;
    int ended = 0;
    MPI_Finalized(&ended);
    if (!ended && exit_status == 0)
        MPI_Finalize();
}

elstar_status communicator_join_job(bool launched, elstar_team **team)
{
    int started = 0, threading = 0;
    MPI_Initialized(&started);
    if (!started && !launched)
        return team_new(NULL, 0, 1, team);
    if (!started) {
        /* StarPU's thread polls all the time, on a core that it shares with others. */
        SCOPED_DEFAULTS struct defaults defaults = {0};
        TRY(defaults_add(&defaults, "OMPI_MCA_mpi_yield_when_idle", "1"));
        MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &threading);
        on_exit(end_mpi, NULL);
    }
    return elstar_team_create_mpi(MPI_COMM_WORLD, team);
}

static char version[MPI_MAX_LIBRARY_VERSION_STRING];

static void read_version(void)
{
    int length = 0;
    MPI_Get_library_version(version, &length);
    version[strcspn(version, ",\n")] = '\0';
}

const char *communicator_version(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_version);
    return version;
}

MPI_Comm communicator_for_tasks(const struct communicator *communicator)
{
    return communicator->tasks;
}

/* ---- Communication ---- */

void communicator_sum(struct communicator *communicator, int64_t count, double *values)
{
    for (int64_t first = 0; first < count; first += MOST_WORDS)
        MPI_Allreduce(MPI_IN_PLACE, values + first, (int)MIN(count - first, MOST_WORDS), MPI_DOUBLE,
                      MPI_SUM, communicator->hosts);
}

void communicator_reduce(struct communicator *communicator, elstar_reduction reduction,
                         int64_t count, int64_t *values)
{
    MPI_Op operations[] = {[ELSTAR_REDUCE_SUM] = MPI_SUM,
                           [ELSTAR_REDUCE_MIN] = MPI_MIN,
                           [ELSTAR_REDUCE_MAX] = MPI_MAX};
    for (int64_t first = 0; first < count; first += MOST_WORDS)
        MPI_Allreduce(MPI_IN_PLACE, values + first, (int)MIN(count - first, MOST_WORDS),
                      reduction == ELSTAR_REDUCE_SUM ? MPI_UINT64_T : MPI_INT64_T,
                      operations[reduction], communicator->hosts);
}

void communicator_broadcast(struct communicator *communicator, int root, void *data, size_t bytes)
{
    MPI_Bcast(data, (int)bytes, MPI_BYTE, root, communicator->hosts);
}

void communicator_swap_words(struct communicator *communicator, int64_t *words)
{
    MPI_Alltoall(MPI_IN_PLACE, 1, MPI_INT64_T, words, 1, MPI_INT64_T, communicator->hosts);
}

/* In round k, each rank writes to the one k after it. A round without data costs nothing. */
void communicator_swap_payloads(struct communicator *communicator, const struct payloads *out,
                                const struct payloads *in)
{
    for (int k = 0; k < communicator->size; k++) {
        const int to = (communicator->rank + k) % communicator->size;
        const int from = (communicator->rank + communicator->size - k) % communicator->size;
        const struct payload *sent = &out->of_rank[to], *got = &in->of_rank[from];
        for (int64_t first = 0; first < MAX(sent->count, got->count); first += MOST_WORDS) {
            const int sends = (int)MAX(0, MIN(sent->count - first, MOST_WORDS));
            const int gets = (int)MAX(0, MIN(got->count - first, MOST_WORDS));
            MPI_Sendrecv(sends ? sent->words + first : NULL, sends, MPI_INT64_T,
                         sends ? to : MPI_PROC_NULL, TAG_PAYLOAD, gets ? got->words + first : NULL,
                         gets, MPI_INT64_T, gets ? from : MPI_PROC_NULL, TAG_PAYLOAD,
                         communicator->hosts, MPI_STATUS_IGNORE);
        }
    }
}

void communicator_send(struct communicator *communicator, int rank, const void *data, size_t bytes)
{
    MPI_Ssend(data, (int)bytes, MPI_BYTE, rank, TAG_PIECE, communicator->hosts);
}

size_t communicator_receive(struct communicator *communicator, int rank, void *data, size_t room)
{
    MPI_Status status;
    int bytes = 0;
    MPI_Recv(data, (int)room, MPI_BYTE, rank, TAG_PIECE, communicator->hosts, &status);
    MPI_Get_count(&status, MPI_BYTE, &bytes);
    return (size_t)bytes;
}

void communicator_count_local(const struct communicator *communicator, int *count, int *place)
{
    MPI_Comm_size(communicator->machine, count);
    MPI_Comm_rank(communicator->machine, place);
}

void communicator_gather_local(struct communicator *communicator, const void *own, size_t bytes,
                               void *all)
{
    MPI_Allgather(own, (int)bytes, MPI_BYTE, all, (int)bytes, MPI_BYTE, communicator->machine);
}
