/* Source in, loaded code out, through the cache. */
#include "jit/jit.h"

#include <dlfcn.h>
#include <search.h>
#include <stdarg.h>

#include "base/file.h"
#include "base/limit.h"
#include "base/parallel.h"
#include "base/text.h"
#include "jit/cache.h"
#include "jit/cc.h"
#include "machine/cuda_target.h"
#include "machine/engine.h"

struct module {
    struct hash key; /* first, so that a module compares as its key */
    void *library, *cuda_module, *memo;
    int ordinal;
    char *image; /* NVRTC's output, for all GPUs of one architecture */
    bool has_job;
    /* Of its compilation, until a call that needs the kernel has reported it. */
    elstar_status failure;
    char *message;
};

/* A kernel to compile. Its thread writes only to it and to its module. */
struct job {
    struct jit *jit;
    struct module *module;
    char *source, *path; /* the latter in the cache, or NULL */
    bool is_cuda;
    int architecture;
    bool compiled;
    char *foreign_header;
};

struct jit {
    object base;
    const struct machine *machine;
    bool is_open, is_gathering;
    int64_t compilations;
    struct cc compiler;
    char *cache;
    void *modules; /* a tree of search.h */
    atomic_bool warned;
    struct job *jobs;
    int64_t job_count, job_capacity;
};

static void module_free(void *node)
{
    struct module *module = node;
    if (module->library)
        dlclose(module->library);
    if (module->cuda_module)
        cuda_unload(module->ordinal, module->cuda_module);
    free(module->memo);
    free(module->image);
    free(module->message);
    free(module);
}

static void jit_clear(void *self)
{
    struct jit *jit = self;
    tdestroy(jit->modules, module_free);
    free(jit->compiler.path);
    free(jit->cache);
    free(jit->jobs);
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

/* ---- Compiling, on any thread ---- */

/* Either place may forbid execution, so both are tried. */
static elstar_status load_compiled(struct cc_result result, void *data)
{
    struct job *job = data;
    SCOPED char *code = NULL;
    size_t bytes = 0;
    TRY(file_read(result.path, &code, &bytes));
    if (result.foreign_header)
        TRY(text_format(&job->foreign_header, "%s", result.foreign_header));
    else if (keep(job->jit, job->path, code, bytes, cc_identity(&job->jit->compiler)))
        job->module->library = dlopen(job->path, RTLD_NOW);
    if (!job->module->library)
        job->module->library = dlopen(result.path, RTLD_NOW);
    return job->module->library ? ELSTAR_OK : FAIL(ELSTAR_ERROR_COMPILE, "%s", dlerror());
}

/* The compiler is no part of the key, so that a machine without one finds what another compiled.
 * Where there is one, an entry that a different one made is replaced. */
static bool load_kept(const struct job *job)
{
    if (!job->path)
        return false;
    if (job->is_cuda) {
        job->module->image = cache_read(job->path, NULL, NULL);
        return job->module->image != NULL;
    }
    const struct cc *compiler = job->jit->compiler.path ? &job->jit->compiler : NULL;
    const struct hash maker = compiler ? cc_identity(compiler) : HASH_START;
    SCOPED char *entry = cache_read(job->path, compiler ? &maker : NULL, NULL);
    job->module->library = entry ? dlopen(job->path, RTLD_NOW) : NULL;
    return job->module->library != NULL;
}

static elstar_status compile(struct job *job)
{
    SCOPED_CLAIM struct cache_claim claim = cache_claim(job->path);
    if (load_kept(job))
        return ELSTAR_OK;
    job->compiled = true;
    if (!job->is_cuda)
        return cc_compile(&job->jit->compiler, job->source, load_compiled, job);
    size_t bytes = 0;
    if (cuda_compile(job->source, job->architecture, &job->module->image, &bytes) != ELSTAR_OK)
        return ELSTAR_ERROR_COMPILE;
    keep(job->jit, job->path, job->module->image, bytes, HASH_START);
    return ELSTAR_OK;
}

static elstar_status compile_one(void *jobs, struct stretch stretch)
{
    struct job *job = (struct job *)jobs + stretch.begin;
    job->module->failure = compile(job);
    if (job->module->failure != ELSTAR_OK)
        job->module->message = strdup(elstar_error_message());
    return ELSTAR_OK;
}

/* ---- The list of jobs ---- */

static bool is_missing(const struct module *module)
{
    return !module->library && !module->image;
}

/* Takes a kernel from the cache, or else lists it to be compiled. */
static elstar_status request(struct job job, const char *source, const char *suffix)
{
    struct jit *jit = job.jit;
    if (!is_missing(job.module) || job.module->has_job || job.module->failure != ELSTAR_OK)
        return ELSTAR_OK;
    SCOPED char *path = NULL;
    if (jit->cache)
        TRY(cache_path(jit->cache, job.module->key, suffix, &path));
    job.path = path;
    if (load_kept(&job))
        return ELSTAR_OK;
    if (!job.is_cuda && !jit->compiler.path)
        return FAIL(ELSTAR_ERROR_COMPILE, "there is no C compiler; install gcc, set ELSTAR_CC, or "
                                          "fill the kernel cache on a machine that has one");
    TRY(RESERVE(jit->jobs, jit->job_capacity, jit->job_count + 1));
    TRY(text_format(&job.source, "%s", source));
    job.path = TAKE(path);
    job.module->has_job = true;
    jit->jobs[jit->job_count++] = job;
    return ELSTAR_OK;
}

/* The next call that needs the kernel tries again. */
static elstar_status take_failure(struct module *module)
{
    SCOPED char *message = TAKE(module->message);
    const elstar_status failure = module->failure;
    module->failure = ELSTAR_OK;
    return failure == ELSTAR_OK ? failure
                                : FAIL(failure, "%s", message ? message : "out of host memory");
}

/* No thread outlives the call: one that was inside NVRTC when the program exits would crash it. */
static void run_jobs(struct jit *jit)
{
    if (jit->job_count == 0)
        return;
    engine_step_out();
    parallel_for(jit->job_count, 1, compile_one, jit->jobs);
    engine_step_in();
    for (struct job *job = jit->jobs; job < jit->jobs + jit->job_count; job++) {
        jit->compilations += job->compiled;
        job->module->has_job = false;
        /* A lack of room may have passed by the time that a gathered kernel is needed. */
        if (jit->is_gathering && job->module->failure != ELSTAR_ERROR_COMPILE)
            take_failure(job->module);
        if (job->foreign_header)
            jit_warn_once(jit, "foreign header",
                          "a kernel will be compiled again next time, as only the compiler knows "
                          "where to find %s; name its folder in CPATH",
                          job->foreign_header);
        free(job->foreign_header);
        free(job->source);
        free(job->path);
    }
    jit->job_count = 0;
}

void jit_gather(struct jit *jit)
{
    jit->is_gathering = true;
}

int jit_spare_threads(const struct jit *jit)
{
    if (jit->job_count == 0 || limit_is_set())
        return 0;
    return (int)MAX(0, parallel_threads() - jit->job_count);
}

void jit_compile_gathered(struct jit *jit)
{
    run_jobs(jit);
    jit->is_gathering = false;
}

/* ---- Loading ---- */

elstar_status jit_cpu(struct jit *jit, const char *source, const char *name, void **symbol)
{
    struct module *module = NULL;
    TRY(find_module(jit, cc_hash_target(hash_text(HASH_START, source)), &module));
    TRY(request((struct job){.jit = jit, .module = module}, source, ".so"));
    *symbol = NULL;
    if (jit->is_gathering && is_missing(module))
        return ELSTAR_OK;
    if (!jit->is_gathering)
        run_jobs(jit);
    TRY(take_failure(module));
    *symbol = dlsym(module->library, name);
    return *symbol ? ELSTAR_OK : FAIL(ELSTAR_ERROR_COMPILE, "%s", dlerror());
}

static elstar_status request_cuda(struct jit *jit, int device, const char *source,
                                  struct module **module)
{
    const int architecture = jit->machine->devices[device].card.architecture;
    const struct cuda_target target = cuda_target(architecture);
    struct hash key =
        hash_text(hash_text(hash_text(HASH_START, source), cuda_version()), PACKAGE_VERSION);
    key = hash_bytes(key, (const int[]){target.architecture, target.is_ptx}, 2 * sizeof(int));
    TRY(find_module(jit, key, module));
    return request(
        (struct job){.jit = jit, .module = *module, .is_cuda = true, .architecture = architecture},
        source, target.is_ptx ? ".ptx" : ".cubin");
}

elstar_status jit_foresee_cuda(struct jit *jit, int device, const char *source)
{
    struct module *module = NULL;
    return request_cuda(jit, device, source, &module);
}

static elstar_status load_cuda(struct jit *jit, int device, struct module *compiled,
                               const char *name, struct cuda_launch *launch)
{
    if (jit->is_gathering && is_missing(compiled))
        return ELSTAR_OK;
    TRY(take_failure(compiled));
    struct module *loaded = NULL;
    TRY(find_module(jit, hash_bytes(compiled->key, &device, sizeof device), &loaded));
    loaded->ordinal = jit->machine->devices[device].ordinal;
    if (!loaded->cuda_module)
        TRY(cuda_load(loaded->ordinal, compiled->image, &loaded->cuda_module));
    return cuda_find(loaded->ordinal, loaded->cuda_module, name, launch);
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
    SCOPED struct module **modules = NULL;
    TRY(ALLOCATE(modules, count));
    elstar_status status = ELSTAR_OK;
    for (int i = 0; status == ELSTAR_OK && i < count; i++)
        status = request_cuda(jit, device, sources[i], &modules[i]);
    if (!jit->is_gathering)
        run_jobs(jit); /* also after a failure, so that none is left */
    for (int i = 0; status == ELSTAR_OK && i < count; i++)
        status = load_cuda(jit, device, modules[i], name, &launches[i]);
    return status;
}

/* ---- Notes ---- */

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
