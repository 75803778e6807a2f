/* Finds the ranks that share each node. Every global number has a rank that looks after it, by its
 * hash. All ranks that have the node tell that one, which answers with the others. */
#include "batch/sharing.h"

#include <inttypes.h>
#include <string.h>

#include "base/hash.h"
#include "batch/order.h"

void sharers_clear(struct sharers *sharers)
{
    free(sharers->items);
}

static elstar_status announce(const elstar_team *team, int64_t node_count,
                              const int64_t *global_nodes, struct payloads *payloads)
{
    TRY(payloads_create(team, payloads));
    for (int64_t node = 0; global_nodes && node < node_count; node++) {
        if (global_nodes[node] < 0)
            continue;
        const uint64_t keeper = hash_word((uint64_t)global_nodes[node]) % (uint64_t)team->size;
        TRY(PAYLOAD_ADD_WORDS(&payloads->of_rank[keeper], global_nodes[node], node));
    }
    return ELSTAR_OK;
}

/* `claims` are the announcements of one number, as node * ranks + rank, in the ranks' order. */
static elstar_status introduce(int64_t number, int64_t count, const int64_t *claims,
                               struct payloads *answers)
{
    const int64_t size = answers->count;
    for (int64_t i = 1; i < count; i++)
        REQUIRE(claims[i] % size != claims[i - 1] % size,
                "layout: rank %" PRId64 " gives its nodes %" PRId64 " and %" PRId64
                " the same global number, %" PRId64 "; make them one node",
                claims[i] % size, claims[i - 1] / size, claims[i] / size, number);
    for (int64_t i = 0; i < count; i++)
        for (int64_t j = 0; j < count; j++)
            if (i != j)
                TRY(PAYLOAD_ADD_WORDS(&answers->of_rank[claims[i] % size], claims[i] / size,
                                      claims[j] % size, claims[j] / size));
    return ELSTAR_OK;
}

static int64_t count_words(const struct payloads *payloads)
{
    int64_t count = 0;
    for (int r = 0; r < payloads->count; r++)
        count += payloads->of_rank[r].count;
    return count;
}

static elstar_status answer(const elstar_team *team, struct payloads *payloads)
{
    const int64_t count = count_words(payloads) / 2;
    SCOPED uint64_t *numbers = NULL;
    SCOPED int64_t *claims = NULL;
    TRY(ALLOCATE(numbers, count));
    TRY(ALLOCATE(claims, count));
    for (int64_t r = 0, next = 0; r < team->size; r++)
        for (int64_t i = 0; i < payloads->of_rank[r].count; i += 2, next++) {
            numbers[next] = (uint64_t)payloads->of_rank[r].words[i];
            claims[next] = payloads->of_rank[r].words[i + 1] * team->size + r;
        }
    TRY(payloads_create(team, payloads));
    TRY(sort_by_key(count, numbers, claims));
    for (int64_t first = 0, end = 0; first < count; first = end) {
        while (end < count && numbers[end] == numbers[first])
            end++;
        TRY(introduce((int64_t)numbers[first], end - first, claims + first, payloads));
    }
    return ELSTAR_OK;
}

static int compare_sharers(const void *left, const void *right)
{
    const struct sharer *a = left, *b = right;
    return a->node != b->node ? (a->node > b->node) - (a->node < b->node)
                              : (int)(a->rank - b->rank);
}

elstar_status sharers_find(elstar_team *team, int64_t node_count, const int64_t *global_nodes,
                           struct sharers *sharers)
{
    SCOPED_PAYLOADS struct payloads payloads = {0};
    TRY(team_exchange(team, announce(team, node_count, global_nodes, &payloads), &payloads));
    TRY(team_exchange(team, answer(team, &payloads), &payloads));
    TRY(ALLOCATE(sharers->items, count_words(&payloads) / 3));
    for (int r = 0; r < team->size; r++)
        for (int64_t i = 0; i < payloads.of_rank[r].count; i += 3) {
            const int64_t *words = &payloads.of_rank[r].words[i];
            sharers->items[sharers->count++] = (struct sharer){words[0], words[1], words[2]};
        }
    qsort(sharers->items, (size_t)sharers->count, sizeof *sharers->items, compare_sharers);
    return ELSTAR_OK;
}

/* ---- Messages ---- */

static elstar_status messages_add(struct messages *messages, int64_t channel, int rank, int batch,
                                  int64_t count, struct message **added)
{
    TRY(RESERVE(messages->items, messages->capacity, messages->count + 1));
    *added = &messages->items[messages->count++];
    **added = (struct message){route_open(channel, rank, batch), batch, count, NULL};
    return ALLOCATE((*added)->items, count);
}

/* A payload has each message's batch and count, and then its items. */
elstar_status messages_announce(struct messages *out, int64_t channel, int batch,
                                struct payloads *lists, struct payloads *payloads)
{
    for (int r = 0; r < lists->count; r++) {
        struct payload *list = &lists->of_rank[r];
        struct message *message = NULL;
        if (list->count == 0)
            continue;
        TRY(messages_add(out, channel, r, batch, list->count / 2, &message));
        TRY(PAYLOAD_ADD_WORDS(&payloads->of_rank[r], batch, message->count));
        for (int64_t i = 0; i < message->count; i++) {
            message->items[i] = list->words[2 * i];
            TRY(PAYLOAD_ADD_WORDS(&payloads->of_rank[r], list->words[2 * i + 1]));
        }
        list->count = 0;
    }
    return ELSTAR_OK;
}

elstar_status messages_expect(struct messages *in, int64_t channel, const struct payloads *payloads)
{
    for (int r = 0; r < payloads->count; r++) {
        const struct payload *payload = &payloads->of_rank[r];
        for (int64_t i = 0; i < payload->count; i += 2 + payload->words[i + 1]) {
            const int64_t *words = &payload->words[i];
            struct message *message = NULL;
            TRY(messages_add(in, channel, r, (int)words[0], words[1], &message));
            memcpy(message->items, words + 2, (size_t)message->count * sizeof *words);
        }
    }
    return ELSTAR_OK;
}

void messages_clear(struct messages *messages)
{
    for (int64_t i = 0; i < messages->count; i++)
        free(messages->items[i].items);
    free(messages->items);
}

int64_t messages_first_of(const struct messages *messages, int batch)
{
    int64_t first = 0;
    for (int64_t end = messages->count; first < end;) {
        const int64_t middle = (first + end) / 2;
        if (messages->items[middle].batch < batch)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

static void sharing_clear(void *self)
{
    struct sharing *sharing = self;
    messages_clear(&sharing->out);
    messages_clear(&sharing->in);
}

static int64_t first_sharer_of(const struct sharers *sharers, int64_t node)
{
    int64_t first = 0;
    for (int64_t end = sharers->count; first < end;) {
        const int64_t middle = (first + end) / 2;
        if (sharers->items[middle].node < node)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

static elstar_status list_outgoing(const struct layout_batch *batch, const struct sharers *sharers,
                                   struct payloads *lists)
{
    for (int32_t i = batch->first_shared; i < batch->node_count; i++) {
        const int64_t node = index_list_get(&batch->nodes, i);
        for (int64_t s = first_sharer_of(sharers, node);
             s < sharers->count && sharers->items[s].node == node; s++)
            TRY(PAYLOAD_ADD_WORDS(&lists->of_rank[sharers->items[s].rank], i,
                                  sharers->items[s].node_there));
    }
    return ELSTAR_OK;
}

static elstar_status pack(const elstar_layout *layout, int64_t channel,
                          const struct sharers *sharers, struct messages *out,
                          struct payloads *payloads)
{
    SCOPED_PAYLOADS struct payloads lists = {0};
    TRY(payloads_create(layout->runtime->team, &lists));
    TRY(payloads_create(layout->runtime->team, payloads));
    for (int b = 0; b < layout->batch_count; b++) {
        TRY(list_outgoing(&layout->batches[b], sharers, &lists));
        TRY(messages_announce(out, channel, b, &lists, payloads));
    }
    return ELSTAR_OK;
}

elstar_status sharing_create(const elstar_layout *layout, const struct sharers *sharers,
                             struct sharing **sharing)
{
    elstar_team *team = layout->runtime->team;
    const int64_t channel = channel_open(team);
    SCOPED_PAYLOADS struct payloads payloads = {0};
    TRY_TOGETHER(team, OBJECT_CREATE(*sharing, sharing_clear));
    TRY(team_exchange(team, pack(layout, channel, sharers, &(*sharing)->out, &payloads),
                      &payloads));
    TRY(messages_expect(&(*sharing)->in, channel, &payloads));
    for (int64_t p = 0; p < (*sharing)->in.count; p++)
        (*sharing)->lower_count += (*sharing)->in.items[p].route.rank < team->rank;
    return ELSTAR_OK;
}
