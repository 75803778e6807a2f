/* Compiled kernels on disk. */
#include "jit/cache.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"

struct entry {
    const char *contents;
    size_t bytes;
    struct trailer {
        struct hash contents, maker;
    } trailer;
};

/* What is in the cache gets run, so nobody else may be able to put it there. */
static bool is_private(const char *path, mode_t kind)
{
    struct stat status;
    return stat(path, &status) == 0 && (status.st_mode & S_IFMT) == kind &&
           (status.st_uid == geteuid() || status.st_uid == 0) &&
           (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

elstar_status cache_open(char **directory)
{
    static const char *const places[][2] = {
        {"ELSTAR_CACHE_DIR", ""}, {"XDG_CACHE_HOME", "/elstar"}, {"HOME", "/.cache/elstar"}};
    SCOPED char *path = NULL, *resolved = NULL;
    for (size_t i = 0; !path && i < sizeof places / sizeof *places; i++) {
        const char *value = getenv(places[i][0]);
        if (value && *value)
            TRY(text_format(&path, "%s%s", value, places[i][1]));
    }
    *directory = NULL;
    if (!path)
        warn_user("kernels will not be kept, as HOME is not set; set ELSTAR_CACHE_DIR");
    else if (!directory_create(path) || !(resolved = realpath(path, NULL)))
        warn_user("kernels will not be kept in %s: %s; set ELSTAR_CACHE_DIR", path,
                  strerror(errno));
    else if (!is_private(resolved, S_IFDIR))
        warn_user("the kernel cache %s is not used, as others can write to it; chmod go-w it, or "
                  "set ELSTAR_CACHE_DIR to a folder of your own",
                  path);
    else
        *directory = TAKE(resolved);
    return ELSTAR_OK;
}

elstar_status cache_path(const char *directory, struct hash key, const char *suffix, char **path)
{
    return text_format(path, "%s/%016" PRIx64 "%016" PRIx64 "%s", directory, key.high, key.low,
                       suffix);
}

char *cache_read(const char *path, const struct hash *maker, size_t *found_bytes)
{
    SCOPED char *contents = NULL;
    size_t bytes = 0;
    struct trailer trailer;
    if (!is_private(path, S_IFREG) || file_read(path, &contents, &bytes) != ELSTAR_OK ||
        bytes <= sizeof trailer)
        return NULL;
    bytes -= sizeof trailer;
    memcpy(&trailer, contents + bytes, sizeof trailer);
    const struct hash found = hash_bytes(HASH_START, contents, bytes);
    if (hash_compare(&found, &trailer.contents) != 0 ||
        (maker && hash_compare(maker, &trailer.maker) != 0))
        return NULL;
    if (found_bytes)
        *found_bytes = bytes;
    return TAKE(contents);
}

static elstar_status write_entry(FILE *stream, void *data)
{
    const struct entry *entry = data;
    fchmod(fileno(stream), S_IRUSR | S_IWUSR);
    fwrite(entry->contents, 1, entry->bytes, stream);
    fwrite(&entry->trailer, 1, sizeof entry->trailer, stream);
    return ELSTAR_OK;
}

elstar_status cache_write(const char *path, const char *contents, size_t bytes, struct hash maker)
{
    struct entry entry = {contents, bytes, {hash_bytes(HASH_START, contents, bytes), maker}};
    unlink(path); /* a replaced file would pass on its permissions */
    return file_write(path, write_entry, &entry);
}

/* The limit is for a holder that has been stopped. One that dies loses its lock at once. */
static void wait_for_holder(int lock)
{
    enum { MOST_SECONDS = 60, PAUSE_MICROSECONDS = 10000 };
    const double end = clock_seconds() + MOST_SECONDS;
    while (flock(lock, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK && clock_seconds() < end)
        usleep(PAUSE_MICROSECONDS);
}

/* Those who waited take no turn: if the entry cannot be compiled or kept, they would else find that
 * out one after the other. */
struct cache_claim cache_claim(const char *path)
{
    SCOPED char *lock_path = NULL;
    if (!path || text_format(&lock_path, "%s.lock", path) != ELSTAR_OK)
        return (struct cache_claim){0};
    const int lock = open(lock_path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (lock < 0)
        return (struct cache_claim){0};
    if (flock(lock, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
        return (struct cache_claim){TAKE(lock_path), lock};
    wait_for_holder(lock);
    close(lock);
    return (struct cache_claim){0};
}

/* Whoever locks the removed file, or a new one, finds the entry before compiling. */
void cache_unclaim(struct cache_claim *claim)
{
    if (!claim->lock_path)
        return;
    unlink(claim->lock_path);
    flock(claim->lock, LOCK_UN); /* a forked child may share the descriptor */
    close(claim->lock);
    free(TAKE(claim->lock_path));
}
