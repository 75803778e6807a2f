/* The CPUs that the host's set-up may use, and how many threads it runs on them. */
#include "base/cores.h"

#include <pthread.h>

#include "base/memory.h"

static struct {
    pthread_mutex_t lock;
    cpu_set_t assigned; /* empty without a runtime */
    int sharers;
} cores = {.lock = PTHREAD_MUTEX_INITIALIZER, .sharers = 1};

void cores_assign(const cpu_set_t *cpus)
{
    pthread_mutex_lock(&cores.lock);
    if (cpus)
        cores.assigned = *cpus;
    else
        CPU_ZERO(&cores.assigned);
    pthread_mutex_unlock(&cores.lock);
}

void cores_share(int rank_count)
{
    pthread_mutex_lock(&cores.lock);
    cores.sharers = MAX(cores.sharers, rank_count); /* the ranks outside a smaller team still run */
    pthread_mutex_unlock(&cores.lock);
}

/* 0 if it is not set, and -1 if it is wrong. */
static int read_setting(void)
{
    const char *text = getenv("ELSTAR_THREADS");
    if (!text || !*text)
        return 0;
    char *end = NULL;
    const long count = strtol(text, &end, 10);
    return *end == '\0' && count >= 1 ? (int)MIN(count, CPU_SETSIZE) : -1;
}

elstar_status cores_check_setting(void)
{
    if (read_setting() < 0)
        return FAIL(ELSTAR_ERROR_RUNTIME,
                    "ELSTAR_THREADS is \"%s\"; it must be a positive whole number",
                    getenv("ELSTAR_THREADS"));
    return ELSTAR_OK;
}

int cores_find(cpu_set_t *cpus)
{
    pthread_mutex_lock(&cores.lock);
    *cpus = cores.assigned;
    const int sharers = cores.sharers;
    pthread_mutex_unlock(&cores.lock);
    int count = CPU_COUNT(cpus);
    if (count == 0 && sched_getaffinity(0, sizeof *cpus, cpus) == 0)
        count = CPU_COUNT(cpus) / sharers;
    const int setting = read_setting();
    return setting > 0 ? setting : MAX(count, 1);
}
