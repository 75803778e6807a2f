/* Compiled kernels on disk. */
#include "jit/cache.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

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
static bool is_private(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && (status.st_uid == geteuid() || status.st_uid == 0) &&
           (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

char *cache_open(void)
{
    static const char *const places[][2] = {
        {"ELSTAR_CACHE_DIR", ""}, {"XDG_CACHE_HOME", "/elstar"}, {"HOME", "/.cache/elstar"}};
    SCOPED char *path = NULL;
    for (size_t i = 0; !path && i < sizeof places / sizeof *places; i++) {
        const char *value = getenv(places[i][0]);
        if (value && *value && text_format(&path, "%s%s", value, places[i][1]) != ELSTAR_OK)
            return NULL;
    }
    if (!path)
        warn_user("kernels will not be kept, as HOME is not set; set ELSTAR_CACHE_DIR");
    else if (!directory_create(path))
        warn_user("kernels will not be kept in %s: %s; set ELSTAR_CACHE_DIR", path,
                  strerror(errno));
    else if (!is_private(path))
        warn_user("the kernel cache %s is not used, as others can write to it; chmod go-w it",
                  path);
    else
        return realpath(path, NULL);
    return NULL;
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
    if (!is_private(path) || file_read(path, &contents, &bytes) != ELSTAR_OK ||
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
