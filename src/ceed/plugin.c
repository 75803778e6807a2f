/* Registers the two resources with libCEED, and sets up a Ceed on them. */
#include "plugin.h"

#include <dlfcn.h>
#include <elstar/ceed.h>
#include <string.h>

#include "operator.h"

_Static_assert(sizeof(CeedScalar) == sizeof(double), "libCEED in double precision");

struct resource {
    const char *name, *delegate, *fallback, *devices;
    CeedMemType memory;
};

static const struct resource cpu = {"/cpu/self/elstar", "/cpu/self", "/cpu/self", "cpu",
                                    CEED_MEM_HOST};
static const struct resource cuda = {"/gpu/cuda/elstar", "/gpu/cuda/shared", "/gpu/cuda/ref",
                                     "cuda", CEED_MEM_DEVICE};

int plugin_start(struct plugin *plugin)
{
    const char *chosen = getenv("ELSTAR_DEVICES");
    if (plugin->runtime)
        return 0;
    FAIL_UNLESS(
        elstar_runtime_create(ELSTAR_OPTIONS(elstar_runtime_options,
                                             .devices = chosen && *chosen ? NULL : plugin->devices),
                              &plugin->runtime) == ELSTAR_OK,
        "%s", elstar_error_message());
    return 0;
}

int plugin_raise(Ceed ceed, const char *operator_name, int result)
{
    return result < DECLINED ? result
                             : CeedError(ceed, CEED_ERROR_BACKEND, "Elstar: operator %s: %s",
                                         operator_name, result_reason());
}

int elstar_ceed_runtime(Ceed ceed, elstar_runtime **runtime)
{
    const char *name = NULL;
    struct plugin *plugin = NULL;
    CeedCheck(ceed && runtime, ceed, CEED_ERROR_MINOR, "%s: an argument is NULL", __func__);
    TRY(CeedGetResource(ceed, &name));
    CeedCheck(strcmp(name, cpu.name) == 0 || strcmp(name, cuda.name) == 0, ceed,
              CEED_ERROR_INCOMPATIBLE, "%s is not one of Elstar's resources; use %s or %s", name,
              cpu.name, cuda.name);
    TRY(CeedGetData(ceed, &plugin));
    CeedCheck(plugin_start(plugin) == 0, ceed, CEED_ERROR_BACKEND, "Elstar: %s", result_reason());
    *runtime = plugin->runtime;
    return 0;
}

static int destroy(Ceed ceed)
{
    struct plugin *plugin = NULL;
    TRY(CeedGetData(ceed, &plugin));
    elstar_runtime_destroy(plugin->runtime);
    free(plugin);
    return 0;
}

/* libCEED looks for its headers where it was built to be, which a wheel is not. */
static int add_header_folder(Ceed ceed)
{
    Dl_info library;
    char folder[PATH_MAX];
    if (!dladdr((void *)CeedInit, &library))
        return 0;
    const char *slash = strrchr(library.dli_fname, '/');
    snprintf(folder, sizeof folder, "%.*s../include/",
             slash ? (int)(slash + 1 - library.dli_fname) : 0, library.dli_fname);
    return CeedAddJitSourceRoot(ceed, folder);
}

static int initialise(const struct resource *resource, const char *given, Ceed ceed)
{
    static const char device_option[] = ":device_id=";
    const char *strict = getenv("ELSTAR_CEED_STRICT");
    const char *option = resource->memory == CEED_MEM_DEVICE ? strstr(given, device_option) : NULL;
    const char *ordinal = option ? option + strlen(device_option) : "";
    const int digits = (int)strspn(ordinal, "0123456789");
    const int option_length = option ? (int)strlen(device_option) + digits : 0;

    struct plugin *plugin = calloc(1, sizeof *plugin);
    CeedCheck(plugin, ceed, CEED_ERROR_MAJOR, "Elstar: there is no memory");
    *plugin = (struct plugin){.ceed = ceed,
                              .memory = resource->memory,
                              .strict = strict && *strict && strcmp(strict, "0") != 0};
    snprintf(plugin->devices, sizeof plugin->devices, "%s%.*s", resource->devices, digits, ordinal);
    TRY(CeedSetData(ceed, plugin));
    TRY(SET_FUNCTION(ceed, "Ceed", ceed, "Destroy", destroy));

    char delegate[CEED_MAX_RESOURCE_LEN], fallback[CEED_MAX_RESOURCE_LEN];
    option = option ? option : "";
    snprintf(delegate, sizeof delegate, "%s%.*s", resource->delegate, option_length, option);
    snprintf(fallback, sizeof fallback, "%s%.*s", resource->fallback, option_length, option);
    TRY(attach_resources(ceed, delegate, fallback));
    TRY(add_header_folder(ceed));
    return set_operator_creators(ceed, operator_create);
}

static int initialise_cpu(const char *given, Ceed ceed)
{
    const char *chosen = getenv("ELSTAR_CEED_CPU_DELEGATE");
    struct resource resource = cpu;
    if (chosen && *chosen) {
        /* libCEED completes a name, so the first letter of ours is enough to come back here. */
        CeedCheck(strncmp(chosen, cpu.name, strlen("/cpu/")) == 0 &&
                      strncmp(chosen, cpu.name, strlen("/cpu/self/e")) != 0,
                  ceed, CEED_ERROR_INCOMPATIBLE,
                  "Elstar: ELSTAR_CEED_CPU_DELEGATE is %s, but must be one of libCEED's own CPU "
                  "resources, such as /cpu/self/opt/blocked",
                  chosen);
        resource.delegate = resource.fallback = chosen;
    }
    return initialise(&resource, given, ceed);
}

static int initialise_cuda(const char *given, Ceed ceed)
{
    return initialise(&cuda, given, ceed);
}

__attribute__((constructor)) static void register_resources(void)
{
    /* The lowest number wins, so "/cpu/self" and "/gpu/cuda" stay libCEED's. */
    enum { PRIORITY = 10000 };
    CeedRegister(cpu.name, initialise_cpu, PRIORITY);
    CeedRegister(cuda.name, initialise_cuda, PRIORITY);
}
