/* Limits on memory under which an allocation is refused. The room is worked out from what Linux
 * counts, since a trial allocation would take it from the other threads for a moment. */
#include "base/limit.h"

#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/memory.h"

/* Several times what StarPU allocates for all the tasks that may be in flight. */
enum { MARGIN_BYTES = 16 << 20 };

enum { TEXT_BYTES = 4096 };

/* The beginning of a file, without allocating. It is empty if the file cannot be read. */
static void read_text(const char *path, char text[TEXT_BYTES])
{
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    const ssize_t length = file < 0 ? 0 : read(file, text, TEXT_BYTES - 1);
    text[MAX(length, 0)] = '\0';
    if (file >= 0)
        close(file);
}

/* From a line such as "VmSize:  1024 kB", or 0. */
static int64_t bytes_after(const char *text, const char *key)
{
    const char *line = strstr(text, key);
    return line ? 1024 * strtoll(line + strlen(key), NULL, 10) : 0;
}

static bool overcommit_is_strict;

static void read_overcommit(void)
{
    char mode[TEXT_BYTES];
    read_text("/proc/sys/vm/overcommit_memory", mode);
    overcommit_is_strict = mode[0] == '2';
}

static int64_t limit_of(int resource)
{
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    getrlimit((unsigned)resource, &limit);
    return (int64_t)MIN(limit.rlim_cur, (rlim_t)INT64_MAX);
}

bool limit_is_set(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_overcommit);
    return overcommit_is_strict || limit_of(RLIMIT_AS) < INT64_MAX ||
           limit_of(RLIMIT_DATA) < INT64_MAX;
}

/* Beyond the margin, so it may be negative. */
static int64_t room_bytes(void)
{
    if (!limit_is_set())
        return INT64_MAX;
    char text[TEXT_BYTES];
    read_text("/proc/self/status", text);
    const int64_t space = limit_of(RLIMIT_AS) - bytes_after(text, "VmSize:");
    const int64_t data = limit_of(RLIMIT_DATA) - bytes_after(text, "VmData:");
    int64_t commit = INT64_MAX;
    if (overcommit_is_strict) {
        read_text("/proc/meminfo", text);
        if (*text)
            commit = bytes_after(text, "CommitLimit:") - bytes_after(text, "Committed_AS:");
    }
    return MIN(MIN(space, data), commit) - MARGIN_BYTES;
}

bool limit_has_room(int64_t bytes)
{
    return bytes <= room_bytes();
}

elstar_status limit_require_room(int64_t bytes, const char *purpose)
{
    const int64_t room = room_bytes();
    if (bytes <= room)
        return ELSTAR_OK;
    return FAIL(ELSTAR_ERROR_MEMORY,
                "out of host memory for %s: the limit is at least %lld MiB too low; see ulimit -v "
                "and ulimit -d",
                purpose, (long long)divide_up(bytes - room, 1 << 20));
}

elstar_status limit_require_fit(double bytes, const char *purpose)
{
    const double host = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    if (bytes > host)
        return FAIL(ELSTAR_ERROR_MEMORY,
                    "out of host memory for %s: it needs about %.3g GB, and the host has %.3g GB",
                    purpose, bytes / 1e9, host / 1e9);
    return limit_require_room((int64_t)bytes, purpose);
}

bool limit_allows(int64_t bytes)
{
    /* Each counts as more than its size, for what StarPU allocates along with it. */
    enum { LEAST_BYTES = 4096, UNCHECKED_BYTES = 1 << 20 };
    static _Thread_local int64_t credit;
    credit -= MAX(bytes, LEAST_BYTES);
    if (credit >= 0)
        return true;
    const bool allowed = limit_has_room(bytes);
    credit = allowed ? UNCHECKED_BYTES : 0;
    return allowed;
}

elstar_status limit_require_threads(int count)
{
    /* The C library sets this much aside for the heap of each thread, if it can. That could leave
     * nothing for the next thread's stack, so where room is short the threads share one heap. */
    const int64_t heap_bytes = 128 << 20;
    size_t stack_bytes = 0;
    pthread_attr_t defaults;
    if (pthread_getattr_default_np(&defaults) == 0) {
        pthread_attr_getstacksize(&defaults, &stack_bytes);
        pthread_attr_destroy(&defaults);
    }
    const int64_t bytes = count * (int64_t)stack_bytes;
    if (!limit_has_room(bytes + 2 * heap_bytes * count))
        mallopt(M_ARENA_MAX, 1);
    return limit_require_room(bytes, "the runtime's threads");
}
