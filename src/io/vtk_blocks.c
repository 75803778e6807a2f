/* An array in the appended section of a VTK file, in blocks that all threads and ranks make.
 *
 * The format has a table of sizes, and then blocks that are compressed one by one, all but the last
 * from the same number of bytes. A block belongs to the rank that has its first item. Rank 0 writes
 * each of its blocks at once. The others keep theirs until they know where they go. */
#include "io/vtk_blocks.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#include "base/parallel.h"
#include "io/compression.h"

/* Blocks are few, because meshio copies all that it has read for each. They are small, because each
 * thread holds one, and a rank gives up to one to its neighbour. */
enum {
    FEWEST_BLOCK_BYTES = 1 << 16,
    MOST_BLOCK_BYTES = 1 << 23,
    BLOCKS_WANTED = 64,
    BLOCKS_WANTED_PER_RANK = 8
};

/* Before the sizes: the number of blocks, and the bytes that a full and a partial one stand for. */
enum { TABLE_HEAD = 3 };

struct writer {
    const struct team_file *file;
    const struct vtk_items *items;
    int rank;
    int64_t total, per_block;        /* items */
    int64_t block_count, first, end; /* of all ranks; this rank's are `first` to `end` - 1 */
    int64_t *table;                  /* [TABLE_HEAD + block] */
    int64_t blocks_place;            /* in the file */
    struct payloads completions;     /* what later ranks have of this one's last block */
    char *kept;                      /* the blocks, on all ranks but 0 */
    char *scratch[MOST_THREADS];     /* a block, and then its compressed form */
    atomic_int_fast64_t next_to_make;
    pthread_mutex_t lock; /* for the rest */
    pthread_cond_t placed;
    int64_t next_to_place, placed_bytes;
};

static void writer_clear(struct writer *self)
{
    free(self->table);
    payloads_clear(&self->completions);
    free(self->kept);
    for (int thread = 0; thread < MOST_THREADS; thread++)
        free(self->scratch[thread]);
}

static int64_t block_bytes(const struct writer *self)
{
    return self->per_block * self->items->item_bytes;
}

static elstar_status plan_blocks(struct writer *self)
{
    const int ranks = team_size(self->file->team);
    const int64_t *starts = self->items->starts, item_bytes = self->items->item_bytes;
    self->total = starts[ranks];
    const int64_t even =
        divide_up(self->total, MAX(BLOCKS_WANTED, (int64_t)ranks * BLOCKS_WANTED_PER_RANK));
    const int64_t bounded =
        MIN(MAX(even, FEWEST_BLOCK_BYTES / item_bytes), MOST_BLOCK_BYTES / item_bytes);
    self->per_block = MAX(1, MIN(bounded, self->total));
    self->block_count = divide_up(self->total, self->per_block);
    self->first = divide_up(starts[self->rank], self->per_block);
    self->end = divide_up(starts[self->rank + 1], self->per_block);
    self->next_to_make = self->next_to_place = self->first;
    TRY(ALLOCATE(self->table, TABLE_HEAD + self->block_count));
    if (self->rank > 0)
        TRY(ALLOCATE(self->kept, (self->end - self->first) * compression_bound(block_bytes(self))));
    return payloads_create(self->file->team, &self->completions);
}

/* The items before this rank's first block go to the rank whose block they complete. */
static elstar_status pack_completion(struct writer *self)
{
    const struct vtk_items *items = self->items;
    const int64_t *own = &items->starts[self->rank];
    const int64_t count = MIN(self->first * self->per_block, own[1]) - own[0];
    if (count == 0)
        return ELSTAR_OK;
    int owner = self->rank;
    while (items->starts[owner] > (self->first - 1) * self->per_block)
        owner--;
    struct payload *payload = &self->completions.of_rank[owner];
    const int64_t words = divide_up(count * items->item_bytes, sizeof *payload->words);
    TRY(ALLOCATE(payload->words, words));
    payload->count = payload->capacity = words;
    return items->fill(items->data, 0, count, payload->words);
}

static elstar_status make_block(struct writer *self, int64_t block, char **scratch, int64_t *bytes)
{
    const struct vtk_items *items = self->items;
    const int64_t *starts = items->starts;
    const int64_t first = block * self->per_block, end = MIN(first + self->per_block, self->total);
    if (!*scratch)
        TRY(ALLOCATE(*scratch, block_bytes(self) + compression_bound(block_bytes(self))));
    TRY(items->fill(items->data, first - starts[self->rank],
                    MIN(end, starts[self->rank + 1]) - first, *scratch));
    for (int rank = self->rank + 1; starts[rank] < end; rank++)
        if (starts[rank + 1] > starts[rank])
            memcpy(*scratch + (starts[rank] - first) * items->item_bytes,
                   self->completions.of_rank[rank].words,
                   (size_t)((MIN(end, starts[rank + 1]) - starts[rank]) * items->item_bytes));
    return compression_deflate(*scratch, (end - first) * items->item_bytes,
                               *scratch + block_bytes(self), bytes);
}

/* The bytes of this rank's earlier blocks. It waits for their sizes, but not for their writing. */
static int64_t place_block(struct writer *self, int64_t block, int64_t bytes)
{
    pthread_mutex_lock(&self->lock);
    while (self->next_to_place != block)
        pthread_cond_wait(&self->placed, &self->lock);
    const int64_t before = self->placed_bytes;
    self->table[TABLE_HEAD + block] = bytes;
    self->placed_bytes += bytes;
    self->next_to_place++;
    pthread_cond_broadcast(&self->placed);
    pthread_mutex_unlock(&self->lock);
    return before;
}

/* Blocks are taken in order, and placed even if they fail, so no thread waits in vain. */
static elstar_status write_next_block(void *data, struct stretch stretch)
{
    struct writer *self = data;
    const int64_t block = atomic_fetch_add(&self->next_to_make, 1);
    int64_t bytes = 0;
    const elstar_status status = make_block(self, block, &self->scratch[stretch.thread], &bytes);
    const int64_t before = place_block(self, block, bytes);
    TRY(status);
    const char *compressed = self->scratch[stretch.thread] + block_bytes(self);
    if (self->rank == 0)
        return team_file_write(self->file, self->blocks_place + before, compressed, bytes);
    memcpy(self->kept + before, compressed, (size_t)bytes);
    return ELSTAR_OK;
}

static int64_t bytes_before(const struct writer *self, int64_t block)
{
    int64_t bytes = 0;
    for (int64_t earlier = 0; earlier < block; earlier++)
        bytes += self->table[TABLE_HEAD + earlier];
    return bytes;
}

/* Data that is not compressed has only its length before it. */
static int64_t table_bytes(const struct writer *self)
{
    return (compression_is_available() ? TABLE_HEAD + self->block_count : 1) *
           (int64_t)sizeof *self->table;
}

/* Rank 0 still has to write the table, and each other rank its blocks. */
static elstar_status write_rest(struct writer *self, int64_t table_place)
{
    if (self->rank > 0)
        return team_file_write_parts(self->file,
                                     self->blocks_place + bytes_before(self, self->first),
                                     self->kept, self->placed_bytes);
    const int64_t bytes = self->total * self->items->item_bytes;
    self->table[0] = compression_is_available() ? self->block_count : bytes;
    self->table[1] = block_bytes(self);
    self->table[2] = bytes % block_bytes(self);
    return team_file_write_parts(self->file, table_place, self->table, table_bytes(self));
}

elstar_status vtk_blocks_write(const struct team_file *file, const struct vtk_items *items,
                               int64_t *place)
{
    elstar_team *team = file->team;
    __attribute__((cleanup(writer_clear))) struct writer self = {.file = file,
                                                                 .items = items,
                                                                 .rank = team_rank(team),
                                                                 .lock = PTHREAD_MUTEX_INITIALIZER,
                                                                 .placed =
                                                                     PTHREAD_COND_INITIALIZER};
    TRY_TOGETHER(team, plan_blocks(&self));
    TRY(team_exchange(team, pack_completion(&self), &self.completions));
    self.blocks_place = *place + table_bytes(&self);
    TRY_TOGETHER(team, parallel_for(self.end - self.first, 1, write_next_block, &self));
    team_reduce_integers(team, ELSTAR_REDUCE_SUM, self.block_count, &self.table[TABLE_HEAD]);
    TRY(write_rest(&self, *place));
    *place = self.blocks_place + bytes_before(&self, self.block_count);
    return ELSTAR_OK;
}
