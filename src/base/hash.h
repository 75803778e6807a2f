/* A 128-bit FNV-1a hash, to name cache entries and to notice damage. It is no defence against
 * anyone, which is why the cache must be private. */
#ifndef ELSTAR_BASE_HASH_H
#define ELSTAR_BASE_HASH_H

#include <stdint.h>
#include <string.h>

struct hash {
    uint64_t high, low;
};

#define HASH_START ((struct hash){0x6c62272e07bb0142, 0x62b821756295c58d})

static inline struct hash hash_bytes(struct hash hash, const void *bytes, size_t count)
{
    __extension__ typedef unsigned __int128 wide;
    const wide prime = ((wide)1 << 88) + 0x13b;
    wide value = (wide)hash.high << 64 | hash.low;
    for (size_t i = 0; i < count; i++)
        value = (value ^ ((const unsigned char *)bytes)[i]) * prime;
    return (struct hash){(uint64_t)(value >> 64), (uint64_t)value};
}

static inline struct hash hash_text(struct hash hash, const char *text)
{
    return hash_bytes(hash, text, strlen(text) + 1);
}

/* SplitMix64's output number `word`, from a seed of 0. Each bit of it depends on all of `word`. */
static inline uint64_t hash_word(uint64_t word)
{
    uint64_t bits = (word + 1) * 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31;
}

static inline int hash_compare(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(struct hash));
}

#endif
