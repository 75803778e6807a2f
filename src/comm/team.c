/* Teams, and what the host threads of their ranks do together. */
#include "comm/team.h"

#include <math.h>
#include <string.h>

#include "comm/communicator.h"

/* As one of several, by the launcher of Open MPI, of MPICH and its kin, or of Slurm. */
static bool was_launched(void)
{
    static const char *const sizes[] = {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        const char *size = getenv(sizes[i]);
        if (size)
            return strtol(size, NULL, 10) > 1;
    }
    return getenv("PMIX_RANK") || getenv("PMI_RANK");
}

elstar_status elstar_team_create(elstar_team **team)
{
    REQUIRE_GIVEN(team);
    *team = NULL;
    return communicator_join_job(was_launched(), team);
}

void elstar_team_destroy(elstar_team *team)
{
    object_release(team);
}

elstar_status elstar_team_describe(const elstar_team *team, elstar_team_info *info)
{
    REQUIRE_GIVEN(team);
    const elstar_team_info ours = {
        .rank = team->rank, .rank_count = team->size, .mpi_version = communicator_version()};
    return INFO_WRITE(ours, info);
}

void elstar_team_abort(elstar_team *team, int exit_status, const char *text)
{
    if (team_if_several(team))
        communicator_abort(team->communicator, exit_status, text ? text : "");
    fprintf(stderr, "%s\n", text ? text : "");
    _Exit(exit_status); /* exit() would unload libraries under the tasks in flight */
}

/* ---- Reductions ---- */

void team_reduce_integers(elstar_team *team, elstar_reduction reduction, int64_t count,
                          int64_t *values)
{
    if (team)
        communicator_reduce(team->communicator, reduction, count, values);
}

/* Between doubles and integers that are in the same order, in place and in either direction. */
static void reorder_bits(int64_t count, double *values)
{
    for (int64_t i = 0; i < count; i++) {
        int64_t bits = 0;
        memcpy(&bits, &values[i], sizeof bits);
        bits ^= bits < 0 ? INT64_MAX : 0;
        memcpy(&values[i], &bits, sizeof bits);
    }
}

/* MPI_MIN and MPI_MAX may drop a NaN, so the bits are compared as integers, where it lies beyond
 * infinity. */
void team_reduce(elstar_team *team, elstar_reduction reduction, int64_t count, double *values)
{
    if (!team)
        return;
    if (reduction == ELSTAR_REDUCE_SUM) {
        communicator_sum(team->communicator, count, values);
        return;
    }
    for (int64_t i = 0; i < count; i++)
        if (isnan(values[i]))
            values[i] = copysign(NAN, reduction == ELSTAR_REDUCE_MAX ? 1 : -1);
    reorder_bits(count, values);
    communicator_reduce(team->communicator, reduction, count, (void *)values);
    reorder_bits(count, values);
}

elstar_status elstar_team_reduce(elstar_team *team, elstar_reduction reduction, int64_t count,
                                 double *values)
{
    REQUIRE_GIVEN(team);
    REQUIRE((unsigned)reduction <= ELSTAR_REDUCE_MAX, "team: there is no reduction %d",
            (int)reduction);
    REQUIRE(count == 0 || (count > 0 && values),
            "%s: `count` is %lld, which needs to be that of `values`", __func__, (long long)count);
    team_reduce(team_if_several(team), reduction, count, values);
    return ELSTAR_OK;
}

void team_broadcast(elstar_team *team, void *data, size_t bytes)
{
    if (team)
        communicator_broadcast(team->communicator, 0, data, bytes);
}

elstar_status team_first_failure(elstar_team *team, elstar_status own)
{
    if (!team)
        return own;
    int64_t first = own != ELSTAR_OK ? team->rank : team->size;
    communicator_reduce(team->communicator, ELSTAR_REDUCE_MIN, 1, &first);
    if (first == team->size)
        return ELSTAR_OK;
    struct {
        elstar_status status;
        char message[MESSAGE_BYTES];
    } failure = {.status = own};
    snprintf(failure.message, sizeof failure.message, "%s", elstar_error_message());
    communicator_broadcast(team->communicator, (int)first, &failure, sizeof failure);
    return FAIL(failure.status, "%s", failure.message);
}

/* ---- Payloads ---- */

void payload_clear(struct payload *payload)
{
    free(payload->words);
}

void payload_take(const int64_t **next, void *data, size_t bytes)
{
    memcpy(data, *next, bytes);
    *next += divide_up((int64_t)bytes, sizeof **next);
}

elstar_status payload_add(struct payload *payload, const void *data, size_t bytes)
{
    const int64_t words = divide_up((int64_t)bytes, sizeof *payload->words);
    if (words == 0)
        return ELSTAR_OK;
    TRY(RESERVE(payload->words, payload->capacity, payload->count + words));
    payload->words[payload->count + words - 1] = 0;
    memcpy(payload->words + payload->count, data, bytes);
    payload->count += words;
    return ELSTAR_OK;
}

elstar_status payloads_create(const elstar_team *team, struct payloads *payloads)
{
    payloads_clear(payloads);
    TRY(ALLOCATE(payloads->of_rank, team_size(team)));
    payloads->count = team_size(team);
    return ELSTAR_OK;
}

void payloads_clear(struct payloads *payloads)
{
    for (int r = 0; r < payloads->count; r++)
        payload_clear(&payloads->of_rank[r]);
    free(payloads->of_rank);
    *payloads = (struct payloads){0};
}

static elstar_status make_room(const elstar_team *team, const int64_t *counts, struct payloads *in)
{
    TRY(payloads_create(team, in));
    for (int r = 0; r < team->size; r++) {
        struct payload *payload = &in->of_rank[r];
        if (counts[r] > 0)
            TRY(RESERVE(payload->words, payload->capacity, counts[r]));
        payload->count = counts[r];
    }
    return ELSTAR_OK;
}

elstar_status team_exchange(elstar_team *team, elstar_status written, struct payloads *payloads)
{
    if (!team)
        return written;
    SCOPED int64_t *counts = NULL;
    TRY_TOGETHER(team, written != ELSTAR_OK ? written : ALLOCATE(counts, team->size));
    SCOPED_PAYLOADS struct payloads out = *payloads;
    *payloads = (struct payloads){0};
    for (int r = 0; r < team->size; r++)
        counts[r] = out.of_rank[r].count;
    communicator_swap_words(team->communicator, counts);
    TRY_TOGETHER(team, make_room(team, counts, payloads));
    communicator_swap_payloads(team->communicator, &out, payloads);
    return ELSTAR_OK;
}

static elstar_status copy_to_all(elstar_team *team, const struct payload *payload,
                                 struct payloads *payloads)
{
    TRY(payloads_create(team, payloads));
    for (int r = 0; r < payloads->count; r++)
        TRY(payload_add(&payloads->of_rank[r], payload->words,
                        (size_t)payload->count * sizeof *payload->words));
    return ELSTAR_OK;
}

static elstar_status concatenate(const struct payloads *payloads, struct payload *payload)
{
    payload->count = 0;
    for (int r = 0; r < payloads->count; r++)
        TRY(payload_add(payload, payloads->of_rank[r].words,
                        (size_t)payloads->of_rank[r].count * sizeof *payload->words));
    return ELSTAR_OK;
}

elstar_status team_gather(elstar_team *team, elstar_status written, struct payload *payload)
{
    SCOPED_PAYLOADS struct payloads payloads = {0};
    TRY(team_exchange(team, written == ELSTAR_OK ? copy_to_all(team, payload, &payloads) : written,
                      &payloads));
    return team_agree(team, concatenate(&payloads, payload));
}
