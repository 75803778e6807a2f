/* The CPU's model and features, as /proc/cpuinfo has them. */
#include "runtime/cpu.h"

#include <pthread.h>
#include <string.h>

#include "base/file.h"
#include "base/memory.h"

static char model[256] = "CPU", features[4096];

static void copy_cpuinfo_field(const char *cpuinfo, const char *key, char *value, size_t bytes)
{
    const char *line = strstr(cpuinfo, key), *colon = line ? strstr(line, ": ") : NULL;
    if (colon)
        snprintf(value, bytes, "%.*s", (int)strcspn(colon + 2, "\n"), colon + 2);
}

static int vector_bytes = 32;

static void read_cpuinfo(void)
{
    SCOPED char *cpuinfo = NULL;
    if (file_read("/proc/cpuinfo", &cpuinfo, NULL) != ELSTAR_OK)
        return;
    copy_cpuinfo_field(cpuinfo, "\nmodel name", model, sizeof model);
    copy_cpuinfo_field(cpuinfo, "\nflags", features, sizeof features);    /* x86 */
    copy_cpuinfo_field(cpuinfo, "\nFeatures", features, sizeof features); /* Arm */
    if (strstr(features, " avx512f"))
        vector_bytes = 64;
}

const char *cpu_features(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_cpuinfo);
    return features;
}

const char *cpu_model(void)
{
    cpu_features();
    return model;
}

int cpu_vector_bytes(void)
{
    cpu_features();
    return vector_bytes;
}
