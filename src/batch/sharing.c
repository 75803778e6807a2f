/* Finds the ranks that share each node. Every global number has a rank that looks after it, by its
 * hash. All that have the node write there, and hear back of each other. */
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
                              const int64_t *global_nodes, struct letters *letters)
{
    TRY(letters_create(team, letters));
    for (int64_t node = 0; global_nodes && node < node_count; node++) {
        if (global_nodes[node] < 0)
            continue;
        const uint64_t keeper = hash_word((uint64_t)global_nodes[node]) % (uint64_t)team->size;
        TRY(LETTER_ADD_WORDS(&letters->of_rank[keeper], global_nodes[node], node));
    }
    return ELSTAR_OK;
}

/* `claims` are the announcements of one number, as node * ranks + rank, in the ranks' order. */
static elstar_status introduce(int64_t number, int64_t count, const int64_t *claims,
                               struct letters *answers)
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
                TRY(LETTER_ADD_WORDS(&answers->of_rank[claims[i] % size], claims[i] / size,
                                     claims[j] % size, claims[j] / size));
    return ELSTAR_OK;
}

static int64_t count_words(const struct letters *letters)
{
    int64_t count = 0;
    for (int r = 0; r < letters->count; r++)
        count += letters->of_rank[r].count;
    return count;
}

static elstar_status answer(const elstar_team *team, struct letters *letters)
{
    const int64_t count = count_words(letters) / 2;
    SCOPED uint64_t *numbers = NULL;
    SCOPED int64_t *claims = NULL;
    TRY(ALLOCATE(numbers, count));
    TRY(ALLOCATE(claims, count));
    for (int64_t r = 0, next = 0; r < team->size; r++)
        for (int64_t i = 0; i < letters->of_rank[r].count; i += 2, next++) {
            numbers[next] = (uint64_t)letters->of_rank[r].words[i];
            claims[next] = letters->of_rank[r].words[i + 1] * team->size + r;
        }
    TRY(letters_create(team, letters));
    TRY(sort_by_key(count, numbers, claims));
    for (int64_t first = 0, end = 0; first < count; first = end) {
        while (end < count && numbers[end] == numbers[first])
            end++;
        TRY(introduce((int64_t)numbers[first], end - first, claims + first, letters));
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
    SCOPED_LETTERS struct letters letters = {0};
    TRY(team_exchange(team, announce(team, node_count, global_nodes, &letters), &letters));
    TRY(team_exchange(team, answer(team, &letters), &letters));
    TRY(ALLOCATE(sharers->items, count_words(&letters) / 3));
    for (int r = 0; r < team->size; r++)
        for (int64_t i = 0; i < letters.of_rank[r].count; i += 3) {
            const int64_t *words = &letters.of_rank[r].words[i];
            sharers->items[sharers->count++] = (struct sharer){words[0], words[1], words[2]};
        }
    qsort(sharers->items, (size_t)sharers->count, sizeof *sharers->items, compare_sharers);
    return ELSTAR_OK;
}

/* ---- Parcels ---- */

static elstar_status parcels_add(struct parcels *parcels, int64_t channel, int rank, int batch,
                                 int64_t count, struct parcel **added)
{
    TRY(RESERVE(parcels->items, parcels->capacity, parcels->count + 1));
    *added = &parcels->items[parcels->count++];
    **added = (struct parcel){line_open(channel, rank, batch), batch, count, NULL};
    return ALLOCATE((*added)->items, count);
}

/* A letter has each parcel's batch and count, and then its items. */
elstar_status parcels_announce(struct parcels *out, int64_t channel, int batch,
                               struct letters *lists, struct letters *letters)
{
    for (int r = 0; r < lists->count; r++) {
        struct letter *list = &lists->of_rank[r];
        struct parcel *parcel = NULL;
        if (list->count == 0)
            continue;
        TRY(parcels_add(out, channel, r, batch, list->count / 2, &parcel));
        TRY(LETTER_ADD_WORDS(&letters->of_rank[r], batch, parcel->count));
        for (int64_t i = 0; i < parcel->count; i++) {
            parcel->items[i] = list->words[2 * i];
            TRY(LETTER_ADD_WORDS(&letters->of_rank[r], list->words[2 * i + 1]));
        }
        list->count = 0;
    }
    return ELSTAR_OK;
}

elstar_status parcels_expect(struct parcels *in, int64_t channel, const struct letters *letters)
{
    for (int r = 0; r < letters->count; r++) {
        const struct letter *letter = &letters->of_rank[r];
        for (int64_t i = 0; i < letter->count; i += 2 + letter->words[i + 1]) {
            const int64_t *words = &letter->words[i];
            struct parcel *parcel = NULL;
            TRY(parcels_add(in, channel, r, (int)words[0], words[1], &parcel));
            memcpy(parcel->items, words + 2, (size_t)parcel->count * sizeof *words);
        }
    }
    return ELSTAR_OK;
}

void parcels_clear(struct parcels *parcels)
{
    for (int64_t i = 0; i < parcels->count; i++)
        free(parcels->items[i].items);
    free(parcels->items);
}

int64_t parcels_first_of(const struct parcels *parcels, int batch)
{
    int64_t first = 0;
    for (int64_t end = parcels->count; first < end;) {
        const int64_t middle = (first + end) / 2;
        if (parcels->items[middle].batch < batch)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

static void sharing_clear(void *self)
{
    struct sharing *sharing = self;
    parcels_clear(&sharing->out);
    parcels_clear(&sharing->in);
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
                                   struct letters *lists)
{
    for (int32_t i = batch->first_shared; i < batch->node_count; i++) {
        const int64_t node = index_list_get(&batch->nodes, i);
        for (int64_t s = first_sharer_of(sharers, node);
             s < sharers->count && sharers->items[s].node == node; s++)
            TRY(LETTER_ADD_WORDS(&lists->of_rank[sharers->items[s].rank], i,
                                 sharers->items[s].node_there));
    }
    return ELSTAR_OK;
}

static elstar_status pack(const elstar_layout *layout, int64_t channel,
                          const struct sharers *sharers, struct parcels *out,
                          struct letters *letters)
{
    SCOPED_LETTERS struct letters lists = {0};
    TRY(letters_create(layout->runtime->team, &lists));
    TRY(letters_create(layout->runtime->team, letters));
    for (int b = 0; b < layout->batch_count; b++) {
        TRY(list_outgoing(&layout->batches[b], sharers, &lists));
        TRY(parcels_announce(out, channel, b, &lists, letters));
    }
    return ELSTAR_OK;
}

elstar_status sharing_create(const elstar_layout *layout, const struct sharers *sharers,
                             struct sharing **sharing)
{
    elstar_team *team = layout->runtime->team;
    const int64_t channel = channel_open(team);
    SCOPED_LETTERS struct letters letters = {0};
    TRY_TOGETHER(team, OBJECT_CREATE(*sharing, sharing_clear));
    TRY(team_exchange(team, pack(layout, channel, sharers, &(*sharing)->out, &letters), &letters));
    TRY(parcels_expect(&(*sharing)->in, channel, &letters));
    for (int64_t p = 0; p < (*sharing)->in.count; p++)
        (*sharing)->lower_count += (*sharing)->in.items[p].line.rank < team->rank;
    return ELSTAR_OK;
}
