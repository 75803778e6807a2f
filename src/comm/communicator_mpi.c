/* A team's use of MPI. */
#include "comm/communicator_mpi.h"

#include <elstar/mpi.h>
#include <pthread.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/environment.h"

enum { TAG_LETTER, TAG_PIECE, TAG_ALARM };

/* MPI counts in int. */
enum { MOST_WORDS = 1 << 27 };

struct wire {
    MPI_Comm hosts, tasks, machine;
    int rank, size;
    int key; /* of an attribute of MPI_COMM_SELF, which MPI deletes before it ends */
    atomic_bool closed;
    bool watched;
    pthread_t watchman;
};

/* ---- Ending the job ---- */

struct alarm {
    int exit_status;
    char text[MESSAGE_BYTES];
};

static void raise_alarm(const struct wire *wire, const struct alarm *alarm)
{
    static pthread_mutex_t first = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&first); /* for good */
    fprintf(stderr, "%s\n", alarm->text);
    MPI_Abort(wire->hosts, alarm->exit_status);
}

/* Rank 0 speaks for all that fail, so there is one message. Its own thread may be waiting for them.
 */
static void *watch(void *data)
{
    const struct timespec interval = {.tv_nsec = 20000000};
    const struct wire *wire = data;
    for (int found = 0; !wire->closed; nanosleep(&interval, NULL)) {
        MPI_Iprobe(MPI_ANY_SOURCE, TAG_ALARM, wire->hosts, &found, MPI_STATUS_IGNORE);
        if (!found)
            continue;
        struct alarm alarm;
        MPI_Recv(&alarm, sizeof alarm, MPI_BYTE, MPI_ANY_SOURCE, TAG_ALARM, wire->hosts,
                 MPI_STATUS_IGNORE);
        raise_alarm(wire, &alarm);
    }
    return NULL;
}

void wire_abort(struct wire *wire, int exit_status, const char *text)
{
    const time_t patience = 10; /* rank 0 may have left the team already */
    struct alarm alarm = {.exit_status = exit_status};
    snprintf(alarm.text, sizeof alarm.text, "%s", text);
    if (wire->closed)
        return;
    if (wire->rank > 0) {
        MPI_Request request = MPI_REQUEST_NULL;
        // NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): waiting could last for ever
        MPI_Isend(&alarm, sizeof alarm, MPI_BYTE, 0, TAG_ALARM, wire->hosts, &request);
        int sent = 0;
        for (const time_t end = time(NULL) + patience; time(NULL) < end; usleep(1000))
            MPI_Test(&request, &sent, MPI_STATUS_IGNORE);
    }
    raise_alarm(wire, &alarm);
    // NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)
}

/* ---- Opening and closing ---- */

static int let_go(MPI_Comm self, int key, void *data, void *unused)
{
    (void)self, (void)key, (void)unused;
    struct wire *wire = data;
    wire->closed = true;
    if (wire->watched)
        pthread_join(wire->watchman, NULL);
    MPI_Comm_free(&wire->machine);
    MPI_Comm_free(&wire->tasks);
    return MPI_Comm_free(&wire->hosts);
}

void wire_close(struct wire *wire)
{
    if (!wire->closed) {
        MPI_Comm_delete_attr(MPI_COMM_SELF, wire->key);
        MPI_Comm_free_keyval(&wire->key);
    }
    free(wire);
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
    struct wire *wire = NULL;
    TRY(ALLOCATE(wire, 1));
    wire->size = size;
    MPI_Comm_dup(communicator, &wire->hosts);
    MPI_Comm_set_errhandler(wire->hosts, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_rank(wire->hosts, &wire->rank);
    MPI_Comm_dup(wire->hosts, &wire->tasks);
    MPI_Comm_split_type(wire->hosts, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &wire->machine);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, let_go, &wire->key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, wire->key, wire);
    wire->watched = wire->rank == 0 && pthread_create(&wire->watchman, NULL, watch, wire) == 0;
    return team_new(wire, wire->rank, size, team);
}

/* After a failure the other ranks may never come to join in. */
static void end_mpi(int exit_status, void *unused)
{
    (void)unused;
    int ended = 0;
    MPI_Finalized(&ended);
    if (!ended && exit_status == 0)
        MPI_Finalize();
}

elstar_status wire_join_job(bool launched, elstar_team **team)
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

const char *wire_version(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_version);
    return version;
}

MPI_Comm wire_for_tasks(const struct wire *wire)
{
    return wire->tasks;
}

/* ---- Talking ---- */

void wire_sum(struct wire *wire, int64_t count, double *values)
{
    for (int64_t first = 0; first < count; first += MOST_WORDS)
        MPI_Allreduce(MPI_IN_PLACE, values + first, (int)MIN(count - first, MOST_WORDS), MPI_DOUBLE,
                      MPI_SUM, wire->hosts);
}

void wire_reduce(struct wire *wire, elstar_reduction reduction, int64_t count, int64_t *values)
{
    MPI_Op operations[] = {[ELSTAR_REDUCE_SUM] = MPI_SUM,
                           [ELSTAR_REDUCE_MIN] = MPI_MIN,
                           [ELSTAR_REDUCE_MAX] = MPI_MAX};
    for (int64_t first = 0; first < count; first += MOST_WORDS)
        MPI_Allreduce(MPI_IN_PLACE, values + first, (int)MIN(count - first, MOST_WORDS),
                      reduction == ELSTAR_REDUCE_SUM ? MPI_UINT64_T : MPI_INT64_T,
                      operations[reduction], wire->hosts);
}

void wire_broadcast(struct wire *wire, int root, void *data, size_t bytes)
{
    MPI_Bcast(data, (int)bytes, MPI_BYTE, root, wire->hosts);
}

void wire_swap_words(struct wire *wire, int64_t *words)
{
    MPI_Alltoall(MPI_IN_PLACE, 1, MPI_INT64_T, words, 1, MPI_INT64_T, wire->hosts);
}

/* In round k, each rank writes to the one k after it. Rounds with nothing to say cost nothing. */
void wire_swap_letters(struct wire *wire, const struct letters *out, const struct letters *in)
{
    for (int k = 0; k < wire->size; k++) {
        const int to = (wire->rank + k) % wire->size;
        const int from = (wire->rank + wire->size - k) % wire->size;
        const struct letter *sent = &out->of_rank[to], *got = &in->of_rank[from];
        for (int64_t first = 0; first < MAX(sent->count, got->count); first += MOST_WORDS) {
            const int sends = (int)MAX(0, MIN(sent->count - first, MOST_WORDS));
            const int gets = (int)MAX(0, MIN(got->count - first, MOST_WORDS));
            MPI_Sendrecv(sends ? sent->words + first : NULL, sends, MPI_INT64_T,
                         sends ? to : MPI_PROC_NULL, TAG_LETTER, gets ? got->words + first : NULL,
                         gets, MPI_INT64_T, gets ? from : MPI_PROC_NULL, TAG_LETTER, wire->hosts,
                         MPI_STATUS_IGNORE);
        }
    }
}

void wire_send(struct wire *wire, int rank, const void *data, size_t bytes)
{
    MPI_Ssend(data, (int)bytes, MPI_BYTE, rank, TAG_PIECE, wire->hosts);
}

size_t wire_receive(struct wire *wire, int rank, void *data, size_t room)
{
    MPI_Status status;
    int bytes = 0;
    MPI_Recv(data, (int)room, MPI_BYTE, rank, TAG_PIECE, wire->hosts, &status);
    MPI_Get_count(&status, MPI_BYTE, &bytes);
    return (size_t)bytes;
}

void wire_count_neighbours(const struct wire *wire, int *count, int *place)
{
    MPI_Comm_size(wire->machine, count);
    MPI_Comm_rank(wire->machine, place);
}

void wire_gather_neighbours(struct wire *wire, const void *own, size_t bytes, void *all)
{
    MPI_Allgather(own, (int)bytes, MPI_BYTE, all, (int)bytes, MPI_BYTE, wire->machine);
}
