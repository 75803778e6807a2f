/* The memory that the process holds. */
#include "common/memory.h"

#include <malloc.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void memory_return_freed_arrays(void)
{
    mallopt(M_MMAP_THRESHOLD, 128 << 10);
}

/* A line of /proc/self/status, or 0. */
static int64_t status_bytes(const char *key)
{
    FILE *status = fopen("/proc/self/status", "r");
    if (!status)
        return 0;
    char line[256];
    int64_t kibibytes = 0;
    while (fgets(line, sizeof line, status))
        if (strncmp(line, key, strlen(key)) == 0)
            kibibytes = strtoll(line + strlen(key), NULL, 10);
    fclose(status);
    return 1024 * kibibytes;
}

memory_mark memory_mark_now(void)
{
    malloc_trim(0);
    /* This makes Linux forget the peak so far. */
    FILE *control = fopen("/proc/self/clear_refs", "w");
    if (control) {
        fputs("5", control);
        fclose(control);
    }
    return (memory_mark){.resident = status_bytes("VmRSS:"), .peak = status_bytes("VmHWM:")};
}

double memory_peak_since(memory_mark mark)
{
    const int64_t peak = status_bytes("VmHWM:");
    return peak > mark.peak ? (double)(peak - mark.resident) : NAN;
}
