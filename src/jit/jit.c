/* Source in, loaded code out, through the cache. */
#include "jit/jit.h"

#include <dlfcn.h>
#include <search.h>

#include "base/file.h"
#include "base/text.h"
#include "jit/cache.h"
#include "jit/cc.h"

const char jit_no_compiler[] = "there is no C compiler; install gcc, set ELSTAR_CC, or "
                                          "fill the kernel cache on a machine that has one";

struct module {
    struct hash key; /* first, so that a module compares as its key */
    void *library, *cuda_module, *memo;
    int ordinal;
};

struct jit {
    object base;
    char *compiler, *cache;
    void *modules; /* a tree of search.h */
    bool warned;
};

static void module_free(void *node)
{
    struct module *module = node;
    if (module->library)
        dlclose(module->library);
    if (module->cuda_module)
        cuda_unload(module->ordinal, module->cuda_module);
    free(module->memo);
    free(module);
}

static void jit_clear(void *self)
{
    struct jit *jit = self;
    tdestroy(jit->modules, module_free);
    free(jit->compiler);
    free(jit->cache);
}

static elstar_status jit_of(elstar_runtime *runtime, struct jit **jit)
{
    *jit = (struct jit *)runtime->compiler;
    if (*jit)
        return ELSTAR_OK;
    TRY(OBJECT_CREATE(*jit, jit_clear));
    (*jit)->compiler = cc_find();
    (*jit)->cache = cache_open();
    runtime->compiler = &(*jit)->base;
    return ELSTAR_OK;
}

elstar_status jit_describe(elstar_runtime *runtime, struct jit_setup *setup)
{
    struct jit *jit = NULL;
    TRY(jit_of(runtime, &jit));
    *setup = (struct jit_setup){jit->compiler, jit->cache};
    return ELSTAR_OK;
}

static elstar_status find_module(elstar_runtime *runtime, struct hash key, struct jit **jit,
                                 struct module **module)
{
    TRY(jit_of(runtime, jit));
    struct module **found = tfind(&key, &(*jit)->modules, hash_compare);
    if (found) {
        *module = *found;
        return ELSTAR_OK;
    }
    SCOPED struct module *added = NULL;
    TRY(ALLOCATE(added, 1));
    added->key = key;
    if (!tsearch(added, &(*jit)->modules, hash_compare))
        return FAIL(ELSTAR_ERROR_MEMORY, "out of host memory for a kernel");
    *module = TAKE(added);
    return ELSTAR_OK;
}

elstar_status jit_memo(elstar_runtime *runtime, struct hash key, size_t bytes, void **memo)
{
    struct jit *jit = NULL;
    struct module *module = NULL;
    TRY(find_module(runtime, key, &jit, &module));
    if (!module->memo)
        module->memo = memory_allocate(1, bytes);
    *memo = module->memo;
    return *memo ? ELSTAR_OK : ELSTAR_ERROR_MEMORY;
}

static bool keep(struct jit *jit, const char *path, const char *code, size_t bytes,
                 struct hash maker)
{
    if (!path)
        return false;
    const bool kept = cache_write(path, code, bytes, maker) == ELSTAR_OK;
    if (!kept && !jit->warned)
        warn_user("a kernel will be compiled again next time: %s", elstar_error_message());
    jit->warned = jit->warned || !kept;
    return kept;
}

struct cpu_job {
    struct jit *jit;
    struct module *module;
    const char *cache_path;
};

/* Either place may forbid execution, so both are tried. */
static elstar_status load_compiled(const char *path, void *data)
{
    const struct cpu_job *job = data;
    SCOPED char *code = NULL;
    size_t bytes = 0;
    TRY(file_read(path, &code, &bytes));
    if (keep(job->jit, job->cache_path, code, bytes, cc_identity(job->jit->compiler)))
        job->module->library = dlopen(job->cache_path, RTLD_NOW);
    if (!job->module->library)
        job->module->library = dlopen(path, RTLD_NOW);
    return job->module->library ? ELSTAR_OK : FAIL(ELSTAR_ERROR_COMPILE, "%s", dlerror());
}

/* The compiler is no part of the key, so that a machine without one finds what another compiled.
 * Where there is one, an entry that a different one made is replaced. */
static elstar_status load_cpu(elstar_runtime *runtime, struct jit *jit, struct module *module,
                              const char *source)
{
    SCOPED char *path = NULL;
    if (jit->cache) {
        TRY(cache_path(jit->cache, module->key, ".so", &path));
        const struct hash maker = jit->compiler ? cc_identity(jit->compiler) : HASH_START;
        SCOPED char *entry = cache_read(path, jit->compiler ? &maker : NULL);
        module->library = entry ? dlopen(path, RTLD_NOW) : NULL;
        if (module->library)
            return ELSTAR_OK;
    }
    if (!jit->compiler)
        return FAIL(ELSTAR_ERROR_COMPILE, "%s", jit_no_compiler);
    runtime->compilations++;
    return cc_compile(jit->compiler, source, load_compiled, &(struct cpu_job){jit, module, path});
}

elstar_status jit_cpu(elstar_runtime *runtime, const char *source, const char *name, void **symbol)
{
    struct jit *jit = NULL;
    struct module *module = NULL;
    TRY(find_module(runtime, cc_hash_target(hash_text(HASH_START, source)), &jit, &module));
    if (!module->library)
        TRY(load_cpu(runtime, jit, module, source));
    *symbol = dlsym(module->library, name);
    return *symbol ? ELSTAR_OK : FAIL(ELSTAR_ERROR_COMPILE, "%s", dlerror());
}

static elstar_status load_cuda(elstar_runtime *runtime, struct jit *jit, struct module *module,
                               const struct device *device, struct hash key, const char *source)
{
    SCOPED char *path = NULL, *image = NULL;
    if (jit->cache) {
        TRY(cache_path(jit->cache, key, ".cubin", &path));
        image = cache_read(path, NULL);
    }
    if (!image) {
        size_t bytes = 0;
        runtime->compilations++;
        TRY(cuda_compile(source, device->card.architecture, &image, &bytes));
        keep(jit, path, image, bytes, HASH_START);
    }
    module->ordinal = device->ordinal;
    return cuda_load(device->ordinal, image, &module->cuda_module);
}

elstar_status jit_cuda(elstar_runtime *runtime, int device, const char *source, const char *name,
                       struct cuda_launch *launch)
{
    const struct device *gpu = runtime_device(runtime, device);
    struct hash key = hash_text(hash_text(hash_text(HASH_START, source), cuda_version()), PACKAGE_VERSION);
    key = hash_bytes(key, &gpu->card.architecture, sizeof gpu->card.architecture);
    struct jit *jit = NULL;
    struct module *module = NULL;
    TRY(find_module(runtime, hash_bytes(key, &device, sizeof device), &jit, &module));
    if (!module->cuda_module)
        TRY(load_cuda(runtime, jit, module, gpu, key, source));
    return cuda_find(gpu->ordinal, module->cuda_module, name, launch);
}
