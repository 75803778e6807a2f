/* Settings that a library takes only from the environment. */
#include "base/environment.h"

#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* A copy that lasts for ever, or NULL. Equal ones are shared, so that repeated starts add none. */
static void *keep(const void *contents, size_t bytes)
{
    static struct kept {
        struct kept *earlier;
        size_t bytes;
        void *contents[];
    } * latest;
    for (struct kept *kept = latest; kept; kept = kept->earlier)
        if (kept->bytes == bytes && memcmp(kept->contents, contents, bytes) == 0)
            return kept->contents;
    struct kept *added = memory_allocate(1, sizeof *added + bytes);
    if (!added)
        return NULL;
    added->earlier = latest;
    added->bytes = bytes;
    latest = added;
    return memcpy(added->contents, contents, bytes);
}

/* Replaces the environment by one that has the entry, or that lacks it. */
static elstar_status publish(const char *entry, bool present)
{
    SCOPED const char **entries = NULL;
    int64_t count = 0, used = 0;
    while (environ && environ[count])
        count++;
    TRY(ALLOCATE(entries, count + 2));
    for (int64_t i = 0; i < count; i++)
        if (environ[i] != entry)
            entries[used++] = environ[i];
    if (present)
        entries[used++] = entry;
    char **lasting = keep(entries, (size_t)(used + 1) * sizeof *entries);
    if (!lasting)
        return ELSTAR_ERROR_MEMORY;
    __atomic_store_n(&environ, lasting, __ATOMIC_RELEASE);
    return ELSTAR_OK;
}

elstar_status defaults_add(struct defaults *defaults, const char *name, const char *value)
{
    SCOPED char *text = NULL;
    if (getenv(name))
        return ELSTAR_OK;
    TRY(text_format(&text, "%s=%s", name, value));
    pthread_mutex_lock(&lock);
    const char *entry = keep(text, strlen(text) + 1);
    const elstar_status status = entry ? publish(entry, true) : ELSTAR_ERROR_MEMORY;
    pthread_mutex_unlock(&lock);
    if (status == ELSTAR_OK)
        defaults->added[defaults->count++] = entry;
    return status;
}

void defaults_remove(struct defaults *defaults)
{
    pthread_mutex_lock(&lock);
    while (defaults->count > 0)
        publish(defaults->added[--defaults->count], false);
    pthread_mutex_unlock(&lock);
}
