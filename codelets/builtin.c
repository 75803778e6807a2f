/* Kernels that are not generated: compiled in for the CPU, and from embedded source for a GPU. */
#include "codelets/builtin.h"

#include "base/text.h"
#include "jit/jit.h"
#include "jit/lexer.h"
#include "plan/plan.h"

/* A qfunction's includes never match, as bundling has given them other names. */
static const struct kernel_file *included_by(const char *line)
{
    static const char start[] = "#include \"";
    if (strncmp(line, start, strlen(start)) != 0)
        return NULL;
    const char *name = line + strlen(start);
    for (const struct kernel_file *file = kernel_sources; file->name; file++)
        if (strncmp(name, file->name, strlen(file->name)) == 0 && name[strlen(file->name)] == '"')
            return file;
    return NULL;
}

static void write_file(FILE *stream, const struct kernel_file *file)
{
    fprintf(stream, "#line 1 \"%s\"\n", file->name);
    int number = 1;
    for (const char *line = file->text; *line; line = line_after(line), number++) {
        const struct kernel_file *included = included_by(line);
        if (included) {
            write_file(stream, included);
            fprintf(stream, "#line %d \"%s\"\n", number + 1, file->name);
        } else {
            fwrite(line, 1, (size_t)(line_after(line) - line), stream);
        }
    }
}

static elstar_status write_outline(FILE *stream, void *outline)
{
    write_file(stream, &(struct kernel_file){"generated", outline});
    return ELSTAR_OK;
}

elstar_status kernel_text(elstar_status (*write)(FILE *stream, void *data), void *data,
                          char **source)
{
    SCOPED char *outline = NULL;
    TRY(text_collect(&outline, write, data));
    return text_collect(source, write_outline, outline);
}

struct request {
    const struct builtin *builtin;
    elstar_precision precision;
};

static elstar_status write_builtin(FILE *stream, void *data)
{
    const struct request *request = data;
    plan_write_prelude(stream, request->precision);
    fprintf(stream, "%s#include \"%s\"\n", request->builtin->definitions, request->builtin->file);
    return ELSTAR_OK;
}

elstar_status builtin_cuda_source(const struct builtin *builtin, elstar_precision precision,
                                  char **source)
{
    return kernel_text(write_builtin, &(struct request){builtin, precision}, source);
}

static elstar_status find_kernel(elstar_runtime *runtime, const struct builtin *builtin,
                                 elstar_precision precision, struct kernel **kernel)
{
    const struct hash key = hash_text(hash_text(HASH_START, builtin->name), builtin->definitions);
    TRY(jit_memo(runtime->jit, hash_bytes(key, &precision, sizeof precision), sizeof **kernel,
                 (void **)kernel));
    (*kernel)->cpu = builtin->cpu[precision];
    return ELSTAR_OK;
}

static device_set gpus_without(const elstar_runtime *runtime, const struct kernel *kernel,
                               device_set devices)
{
    device_set lacking = 0;
    FOR_EACH_DEVICE(d, devices & runtime->machine.gpus)
        lacking |= kernel->cuda[d].function ? 0 : device_bit(d);
    return lacking;
}

elstar_status builtin_load(elstar_runtime *runtime, const struct builtin *builtin,
                           elstar_precision precision, device_set devices)
{
    struct kernel *kernel = NULL;
    TRY(find_kernel(runtime, builtin, precision, &kernel));
    const device_set lacking = gpus_without(runtime, kernel, devices);
    FOR_EACH_DEVICE(d, lacking) {
        struct cuda_launch launch = builtin->launch;
        launch.threads = launch.threads ? launch.threads : BUILTIN_THREADS;
        launch.items_per_block = launch.items_per_block ? launch.items_per_block : launch.threads;
        SCOPED char *source = NULL;
        TRY(builtin_cuda_source(builtin, precision, &source));
        TRY(jit_cuda(runtime->jit, d, 1, (const char *const[]){source}, builtin->name, &launch));
        kernel->cuda[d] = launch;
    }
    return ELSTAR_OK;
}

const struct common_file builtin_common_files[] = {
    {"codelets/vector/vector_cuda.cu", ELSTAR_DOUBLE, true},
    {"codelets/vector/sums_cuda.cu", ELSTAR_DOUBLE, true},
    {"codelets/restriction/restriction_cuda.cu", ELSTAR_DOUBLE, true},
    {"codelets/mirror/mirror_cuda.cu", ELSTAR_DOUBLE, true},
    {"codelets/vector/cg_cuda.cu", ELSTAR_DOUBLE, false},
    {"codelets/qfunction/context_cuda.cu", ELSTAR_DOUBLE, false},
    {"codelets/assembly/assembly_cuda.cu", ELSTAR_DOUBLE, false},
    {"codelets/basis/basis_cuda.cu", ELSTAR_DOUBLE, false},
    {"codelets/sparse/sparse_cuda.cu", ELSTAR_DOUBLE, false},
    {"codelets/vector/vector_cuda.cu", ELSTAR_SINGLE, false},
    {"codelets/vector/sums_cuda.cu", ELSTAR_SINGLE, false},
    {"codelets/restriction/restriction_cuda.cu", ELSTAR_SINGLE, false},
    {"codelets/mirror/mirror_cuda.cu", ELSTAR_SINGLE, false},
    {"codelets/vector/cg_cuda.cu", ELSTAR_SINGLE, false},
    {"codelets/assembly/assembly_cuda.cu", ELSTAR_SINGLE, false},
    {"codelets/basis/basis_cuda.cu", ELSTAR_SINGLE, false},
    {NULL}};

void builtins_foresee(elstar_runtime *runtime, device_set devices, bool only_early)
{
    const device_set gpus = devices & runtime->machine.gpus;
    for (const struct common_file *file = builtin_common_files;
         gpus && file->name && jit_spare_threads(runtime->jit) > 0; file++) {
        SCOPED char *source = NULL;
        if ((file->is_early || !only_early) &&
            builtin_cuda_source(&(struct builtin){.file = file->name}, file->precision, &source) ==
                ELSTAR_OK)
            jit_foresee_cuda(runtime->jit, device_set_first(gpus), source);
    }
}

static elstar_status load(elstar_runtime *runtime, const struct builtin *builtin,
                          elstar_precision precision, device_set devices, struct kernel **kernel)
{
    TRY(find_kernel(runtime, builtin, precision, kernel));
    if (!gpus_without(runtime, *kernel, devices))
        return ELSTAR_OK;
    jit_gather(runtime->jit);
    if (builtin_load(runtime, builtin, precision, devices) == ELSTAR_OK)
        builtins_foresee(runtime, devices, true);
    jit_compile_gathered(runtime->jit);
    return builtin_load(runtime, builtin, precision, devices);
}

void builtin_add(struct commands *commands, const struct builtin *builtin,
                 elstar_precision precision, int64_t items, struct cost cost, const void *arguments,
                 size_t argument_bytes)
{
    elstar_runtime *runtime = commands->submission->runtime;
    struct kernel *kernel = NULL;
    if (commands->status == ELSTAR_OK &&
        commands_try(commands, load(runtime, builtin, precision,
                                    runtime_reach(runtime, commands->site.home), &kernel)))
        commands_add(commands, kernel, items, cost, arguments, argument_bytes);
}
