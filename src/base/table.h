/* Finds items by an integer key. Consecutive keys use consecutive memory, and keys may repeat. */
#ifndef ELSTAR_BASE_TABLE_H
#define ELSTAR_BASE_TABLE_H

#include "base/memory.h"

typedef struct table_entry {
    int64_t key, value;
    int64_t previous; /* the entry before it in its bucket plus 1, or 0 */
} table_entry;

/* All zeros is an empty table. */
typedef struct table {
    int64_t count, capacity;
    table_entry *entries; /* in the order of adding */
    int bucket_bits;
    int64_t *buckets; /* the newest entry plus 1, or 0 */
} table;

void table_clear(table *self);
#define SCOPED_TABLE __attribute__((cleanup(table_clear)))

elstar_status table_add(table *self, int64_t key, int64_t value);

/* The entries with a key, newest first, and then NULL. They are valid until the next is added. */
const table_entry *table_find(const table *self, int64_t key);
const table_entry *table_next(const table *self, const table_entry *entry);

bool table_has(const table *self, int64_t key, int64_t value);

/* A key for a text. It is not negative, and texts that differ seldom share it. */
int64_t table_key_of_text(const char *text);

#endif
