/* Source in, loaded code out, through the cache. */
#include "jit/jit.h"

#include <dlfcn.h>
#include <pthread.h>
#include <search.h>
#include <stdarg.h>

#include "base/file.h"
#include "base/text.h"
#include "jit/cache.h"
#include "jit/cc.h"
#include "machine/cuda_target.h"
#include "machine/engine.h"

struct module {
    struct hash key; /* first, so that a module compares as its key */
    void *library, *cuda_module, *memo;
    int ordinal;
};

struct jit {
    object base;
    const struct machine *machine;
    bool is_open;
    int64_t compilations;
    struct cc compiler;
    char *cache;
    void *modules; /* a tree of search.h */
    atomic_bool warned;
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
    free(jit->compiler.path);
    free(jit->cache);
}

elstar_status jit_create(const struct machine *machine, struct jit **jit)
{
    TRY(OBJECT_CREATE(*jit, jit_clear));
    (*jit)->machine = machine;
    return ELSTAR_OK;
}

int64_t jit_compilations(const struct jit *jit)
{
    return jit->compilations;
}

/* On first use, so that a runtime that compiles nothing needs no cache. */
static elstar_status jit_open(struct jit *jit)
{
    if (jit->is_open)
        return ELSTAR_OK;
    free(TAKE(jit->compiler.path));
    TRY(cc_find(&jit->compiler));
    TRY(cache_open(&jit->cache));
    jit->is_open = true;
    return ELSTAR_OK;
}

elstar_status jit_describe(struct jit *jit, struct jit_setup *setup)
{
    TRY(jit_open(jit));
    *setup = (struct jit_setup){jit->compiler.path, jit->cache};
    return ELSTAR_OK;
}

static elstar_status find_module(struct jit *jit, struct hash key, struct module **module)
{
    TRY(jit_open(jit));
    struct module **found = tfind(&key, &jit->modules, hash_compare);
    if (found) {
        *module = *found;
        return ELSTAR_OK;
    }
    SCOPED struct module *added = NULL;
    TRY(ALLOCATE(added, 1));
    added->key = key;
    if (!tsearch(added, &jit->modules, hash_compare))
        return FAIL(ELSTAR_ERROR_MEMORY, "out of host memory for a kernel");
    *module = TAKE(added);
    return ELSTAR_OK;
}

elstar_status jit_memo(struct jit *jit, struct hash key, size_t bytes, void **memo)
{
    struct module *module = NULL;
    TRY(find_module(jit, key, &module));
    if (!module->memo)
        module->memo = memory_allocate(1, bytes);
    *memo = module->memo;
    return *memo ? ELSTAR_OK : ELSTAR_ERROR_MEMORY;
}

void jit_warn_once(struct jit *jit, const char *topic, const char *format, ...)
{
    bool *said = NULL;
    if (jit_memo(jit, hash_text(hash_text(HASH_START, "warning"), topic), sizeof *said,
                 (void **)&said) != ELSTAR_OK ||
        *said)
        return;
    *said = true;
    char line[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    warn_user("%s", line);
}

static bool keep(struct jit *jit, const char *path, const char *code, size_t bytes,
                 struct hash maker)
{
    if (!path)
        return false;
    const bool kept = cache_write(path, code, bytes, maker) == ELSTAR_OK;
    if (!kept && !atomic_exchange(&jit->warned, true))
        warn_user("a kernel will be compiled again next time: %s", elstar_error_message());
    return kept;
}

struct cpu_job {
    struct jit *jit;
    struct module *module;
    const char *cache_path;
};

/* Either place may forbid execution, so both are tried. */
static elstar_status load_compiled(struct cc_result result, void *data)
{
    const struct cpu_job *job = data;
    SCOPED char *code = NULL;
    size_t bytes = 0;
    TRY(file_read(result.path, &code, &bytes));
    if (result.foreign_header)
        jit_warn_once(job->jit, "foreign header",
                      "a kernel will be compiled again next time, as only the compiler knows where "
                      "to find %s; name its folder in CPATH",
                      result.foreign_header);
    else if (keep(job->jit, job->cache_path, code, bytes, cc_identity(&job->jit->compiler)))
        job->module->library = dlopen(job->cache_path, RTLD_NOW);
    if (!job->module->library)
        job->module->library = dlopen(result.path, RTLD_NOW);
    return job->module->library ? ELSTAR_OK : FAIL(ELSTAR_ERROR_COMPILE, "%s", dlerror());
}

/* The compiler is no part of the key, so that a machine without one finds what another compiled.
 * Where there is one, an entry that a different one made is replaced. */
static bool load_kept(const struct cpu_job *job)
{
    if (!job->cache_path)
        return false;
    const struct cc *compiler = job->jit->compiler.path ? &job->jit->compiler : NULL;
    const struct hash maker = compiler ? cc_identity(compiler) : HASH_START;
    SCOPED char *entry = cache_read(job->cache_path, compiler ? &maker : NULL, NULL);
    job->module->library = entry ? dlopen(job->cache_path, RTLD_NOW) : NULL;
    return job->module->library != NULL;
}

static elstar_status compile_cpu(struct cpu_job *job, const char *source)
{
    SCOPED_CLAIM struct cache_claim claim = cache_claim(job->cache_path);
    if (load_kept(job))
        return ELSTAR_OK;
    job->jit->compilations++;
    return cc_compile(&job->jit->compiler, source, load_compiled, job);
}

static elstar_status load_cpu(struct jit *jit, struct module *module, const char *source)
{
    SCOPED char *path = NULL;
    if (jit->cache)
        TRY(cache_path(jit->cache, module->key, ".so", &path));
    struct cpu_job job = {jit, module, path};
    if (load_kept(&job))
        return ELSTAR_OK;
    if (!jit->compiler.path)
        return FAIL(ELSTAR_ERROR_COMPILE, "there is no C compiler; install gcc, set ELSTAR_CC, or "
                                          "fill the kernel cache on a machine that has one");
    engine_step_out();
    const elstar_status status = compile_cpu(&job, source);
    engine_step_in();
    return status;
}

elstar_status jit_cpu(struct jit *jit, const char *source, const char *name, void **symbol)
{
    struct module *module = NULL;
    TRY(find_module(jit, cc_hash_target(hash_text(HASH_START, source)), &module));
    if (!module->library)
        TRY(load_cpu(jit, module, source));
    *symbol = dlsym(module->library, name);
    return *symbol ? ELSTAR_OK : FAIL(ELSTAR_ERROR_COMPILE, "%s", dlerror());
}

struct cuda_job {
    const char *source;
    int architecture;
    struct jit *jit;
    struct module *module;
    char *path, *image, *error;
    bool missing, compiled, threaded;
    pthread_t thread;
};

static void *compile_cuda(void *data)
{
    struct cuda_job *job = data;
    SCOPED_CLAIM struct cache_claim claim = cache_claim(job->path);
    job->image = job->path ? cache_read(job->path, NULL, NULL) : NULL;
    if (job->image)
        return NULL;
    size_t bytes = 0;
    job->compiled = true;
    if (cuda_compile(job->source, job->architecture, &job->image, &bytes) == ELSTAR_OK)
        keep(job->jit, job->path, job->image, bytes, HASH_START);
    else
        job->error = strdup(elstar_error_message());
    return NULL;
}

static elstar_status look_up_cuda(struct jit *jit, int device, struct cuda_job *jobs, int i)
{
    struct cuda_job *job = &jobs[i];
    struct hash key =
        hash_text(hash_text(hash_text(HASH_START, job->source), cuda_version()), PACKAGE_VERSION);
    const struct cuda_target target = cuda_target(job->architecture);
    key = hash_bytes(key, (const int[]){target.architecture, target.is_ptx}, 2 * sizeof(int));
    TRY(find_module(jit, hash_bytes(key, &device, sizeof device), &job->module));
    bool taken_care_of = job->module->cuda_module != NULL;
    for (int earlier = 0; earlier < i; earlier++)
        taken_care_of = taken_care_of || jobs[earlier].module == job->module;
    if (!taken_care_of && job->jit->cache) {
        TRY(cache_path(job->jit->cache, key, target.is_ptx ? ".ptx" : ".cubin", &job->path));
        job->image = cache_read(job->path, NULL, NULL);
    }
    job->missing = !taken_care_of && !job->image;
    return ELSTAR_OK;
}

static elstar_status load_cuda(struct jit *jit, int device, int count, struct cuda_job *jobs,
                               const char *name, struct cuda_launch *launches)
{
    const int ordinal = jit->machine->devices[device].ordinal;
    for (int i = 0; i < count; i++)
        TRY(look_up_cuda(jit, device, jobs, i));
    engine_step_out();
    for (int i = count - 1; i >= 0; i--) {
        jobs[i].threaded = jobs[i].missing && i > 0 &&
                           pthread_create(&jobs[i].thread, NULL, compile_cuda, &jobs[i]) == 0;
        if (jobs[i].missing && !jobs[i].threaded)
            compile_cuda(&jobs[i]);
    }
    for (int i = 0; i < count; i++) {
        if (jobs[i].threaded)
            pthread_join(jobs[i].thread, NULL);
        jit->compilations += jobs[i].compiled;
    }
    engine_step_in();
    for (int i = 0; i < count; i++) {
        const struct cuda_job *job = &jobs[i];
        if (job->missing && !job->image)
            return FAIL(ELSTAR_ERROR_COMPILE, "%s", job->error ? job->error : "out of host memory");
        job->module->ordinal = ordinal;
        if (job->image)
            TRY(cuda_load(ordinal, job->image, &job->module->cuda_module));
        TRY(cuda_find(ordinal, job->module->cuda_module, name, &launches[i]));
    }
    return ELSTAR_OK;
}

static void report_slower_target(struct jit *jit, const struct cuda_card *card)
{
    const struct cuda_target target = cuda_target(card->architecture);
    if (target.is_ptx)
        jit_warn_once(jit, card->name,
                      "the %s runs from PTX for compute capability %d.%d, made by NVRTC %s, which "
                      "may be slower than code for its own %d.%d",
                      card->name, target.architecture / 10, target.architecture % 10,
                      cuda_version(), card->architecture / 10, card->architecture % 10);
    else if (card->architecture >= 90 && !target.has_bulk_copies)
        jit_warn_once(jit, card->name,
                      "NVRTC %s cannot use the bulk copies of the %s, so some operators are "
                      "slower; build with CUDA 12 or later",
                      cuda_version(), card->name);
}

elstar_status jit_cuda(struct jit *jit, int device, int count, const char *const *sources,
                       const char *name, struct cuda_launch *launches)
{
    const struct cuda_card *card = &jit->machine->devices[device].card;
    for (int i = 0; i < count; i++)
        if (launches[i].shared_bytes > card->shared_bytes_per_block)
            return FAIL(ELSTAR_ERROR_COMPILE,
                        "%s needs %d bytes of shared memory, and a block of the %s has %d", name,
                        (int)launches[i].shared_bytes, card->name, card->shared_bytes_per_block);
    report_slower_target(jit, card);
    SCOPED struct cuda_job *jobs = NULL;
    TRY(ALLOCATE(jobs, count));
    for (int i = 0; i < count; i++)
        jobs[i] =
            (struct cuda_job){.jit = jit, .source = sources[i], .architecture = card->architecture};
    const elstar_status status = load_cuda(jit, device, count, jobs, name, launches);
    for (int i = 0; i < count; i++) {
        free(jobs[i].path);
        free(jobs[i].image);
        free(jobs[i].error);
    }
    return status;
}

static char *note_path(struct jit *jit, struct hash key)
{
    char *path = NULL;
    if (jit_open(jit) == ELSTAR_OK && jit->cache)
        cache_path(jit->cache, key, ".note", &path);
    return path;
}

bool jit_recall(struct jit *jit, struct hash key, void *note, size_t bytes)
{
    size_t found = 0;
    SCOPED char *path = note_path(jit, key);
    SCOPED char *entry = path ? cache_read(path, NULL, &found) : NULL;
    if (entry && found == bytes)
        memcpy(note, entry, bytes);
    return entry && found == bytes;
}

void jit_remember(struct jit *jit, struct hash key, const void *note, size_t bytes)
{
    SCOPED char *path = note_path(jit, key);
    keep(jit, path, note, bytes, HASH_START);
}
