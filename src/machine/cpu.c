/* The CPU's model and features, as /proc/cpuinfo has them. */
#include "machine/cpu.h"

#include <pthread.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/utsname.h>

#include "base/file.h"
#include "base/memory.h"

/* The value on the first line with this key, up to the end of the text, or NULL. */
static const char *find_value(const char *cpuinfo, const char *key)
{
    for (const char *at = cpuinfo; (at = strstr(at, key)); at++) {
        const char *end = at + strlen(key), *colon = end + strspn(end, " \t");
        if ((at == cpuinfo || at[-1] == '\n') && *colon == ':')
            return colon + 1 + strspn(colon + 1, " ");
    }
    return NULL;
}

static void append_line(char *text, size_t bytes, const char *line, const char *end)
{
    const size_t used = strlen(text);
    snprintf(text + used, bytes - used, "%.*s%s", (int)strcspn(line, "\n"), line, end);
}

void cpu_describe(const char *cpuinfo, struct cpu *cpu)
{
    static const char *const keys[] = {"vendor_id",
                                       "cpu family",
                                       "model name",
                                       "flags", /* x86 */
                                       "CPU implementer",
                                       "CPU part",
                                       "CPU variant",
                                       "Features", /* Arm */
                                       "cpu",      /* POWER */
                                       "isa",
                                       "uarch", /* RISC-V */
                                       "features",
                                       "facilities" /* IBM Z */};
    *cpu = (struct cpu){0};
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++) {
        const char *value = find_value(cpuinfo, keys[i]);
        append_line(cpu->identity, sizeof cpu->identity, value ? value : "", "\n");
    }
    const char *name = find_value(cpuinfo, "model name");
    name = name ? name : find_value(cpuinfo, "cpu");
    append_line(cpu->model, sizeof cpu->model, name ? name : "CPU", "");
    cpu->vector_bytes = strstr(cpu->identity, " avx512f") ? 64 : 32;
}

static struct cpu own;

/* The loader's bits tell CPUs apart also where /proc is hidden, or has other keys. */
static void describe_own(void)
{
    SCOPED char *cpuinfo = NULL;
    cpu_describe(file_read("/proc/cpuinfo", &cpuinfo, NULL) == ELSTAR_OK ? cpuinfo : "", &own);
    struct utsname system = {0};
    uname(&system);
    char line[sizeof system.machine + 20];
    snprintf(line, sizeof line, "%s %lx", system.machine, getauxval(AT_HWCAP));
    append_line(own.identity, sizeof own.identity, line, "\n");
}

static const struct cpu *own_cpu(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, describe_own);
    return &own;
}

const char *cpu_model(void)
{
    return own_cpu()->model;
}

const char *cpu_identity(void)
{
    return own_cpu()->identity;
}

int cpu_vector_bytes(void)
{
    return own_cpu()->vector_bytes;
}
