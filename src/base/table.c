/* Finds items by an integer key. */
#include "base/table.h"

void table_clear(table *self)
{
    free(self->entries);
    free(self->buckets);
    *self = (table){0};
}

/* Only the bits above the bucket's own are scrambled, so that runs of keys stay together. */
static int64_t *bucket(const table *self, int64_t key)
{
    const uint64_t high = (uint64_t)key >> self->bucket_bits;
    const uint64_t shift = high * UINT64_C(0x9e3779b97f4a7c15) >> (64 - self->bucket_bits);
    return &self->buckets[((uint64_t)key + shift) & ((UINT64_C(1) << self->bucket_bits) - 1)];
}

static void chain(table *self, int64_t entry)
{
    int64_t *newest = bucket(self, self->entries[entry].key);
    self->entries[entry].previous = *newest;
    *newest = entry + 1;
}

elstar_status table_add(table *self, int64_t key, int64_t value)
{
    TRY(RESERVE(self->entries, self->capacity, self->count + 1));
    if (!self->buckets || self->count >> self->bucket_bits) {
        int64_t *buckets = NULL;
        TRY(ALLOCATE(buckets, INT64_C(2) << self->bucket_bits));
        free(self->buckets);
        self->buckets = buckets;
        self->bucket_bits++;
        for (int64_t entry = 0; entry < self->count; entry++)
            chain(self, entry);
    }
    self->entries[self->count] = (table_entry){.key = key, .value = value};
    chain(self, self->count++);
    return ELSTAR_OK;
}

static const table_entry *search(const table *self, int64_t next, int64_t key)
{
    for (; next; next = self->entries[next - 1].previous)
        if (self->entries[next - 1].key == key)
            return &self->entries[next - 1];
    return NULL;
}

const table_entry *table_find(const table *self, int64_t key)
{
    return self->buckets ? search(self, *bucket(self, key), key) : NULL;
}

const table_entry *table_next(const table *self, const table_entry *entry)
{
    return search(self, entry->previous, entry->key);
}

bool table_has(const table *self, int64_t key, int64_t value)
{
    const table_entry *entry = table_find(self, key);
    while (entry && entry->value != value)
        entry = table_next(self, entry);
    return entry != NULL;
}

/* The hash FNV-1a. */
int64_t table_key_of_text(const char *text)
{
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    for (; *text; text++)
        hash = (hash ^ (unsigned char)*text) * UINT64_C(0x100000001b3);
    return (int64_t)(hash >> 1);
}
