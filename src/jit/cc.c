/* The host's C compiler. */
#include "jit/cc.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/process.h"
#include "base/text.h"
#include "jit/cflags.h"
#include "jit/source.h"
#include "machine/cpu.h"

static const char standard_flags[] =
    "-std=gnu11 -O3 -ffp-contract=fast -fno-math-errno -fno-trapping-math -fPIC -shared -pipe "
    "-Werror=implicit-function-declaration -Wno-psabi";

/* The best first. GCC for POWER has only -mcpu, which on x86 would merely tune. */
static const char *const native_choices[] = {
#ifdef __x86_64__
    "-march=native -mprefer-vector-width=512",
#endif
    "-march=native", "-mcpu=native"};

elstar_status cc_find(struct cc *compiler)
{
    const char *chosen = getenv("ELSTAR_CC"), *name = chosen && *chosen ? chosen : "cc";
    *compiler = (struct cc){.lock = PTHREAD_MUTEX_INITIALIZER};
    if (strchr(name, '/'))
        return access(name, X_OK) == 0 ? text_format(&compiler->path, "%s", name) : ELSTAR_OK;
    for (const char *folder = getenv("PATH"); folder && *folder && !compiler->path;) {
        const int length = (int)strcspn(folder, ":");
        SCOPED char *path = NULL;
        TRY(text_format(&path, "%.*s/%s", length, folder, name));
        if (length > 0 && access(path, X_OK) == 0)
            compiler->path = TAKE(path);
        folder += length + (folder[length] == ':');
    }
    return ELSTAR_OK;
}

struct hash cc_identity(const struct cc *compiler)
{
    struct stat status = {0};
    stat(compiler->path, &status);
    const int64_t identity[] = {status.st_size, status.st_mtime};
    return hash_bytes(HASH_START, identity, sizeof identity);
}

/* The native flags are no part of it: they follow from the compiler, which a node may lack. */
struct hash cc_hash_target(struct hash hash)
{
    return hash_text(hash_text(hash_text(hash, cpu_identity()), standard_flags), cflags_given());
}

/* `flags` are separated by spaces, and `rest` ends with NULL. */
static elstar_status run(const struct cc *compiler, const char *flags, const char *const *rest,
                         bool *succeeded, char **output)
{
    SCOPED char *words = NULL;
    SCOPED const char **arguments = NULL;
    int64_t count = 0, rest_count = 0;
    while (rest[rest_count])
        rest_count++;
    TRY(text_format(&words, "%s", flags));
    TRY(ALLOCATE(arguments, (int64_t)strlen(flags) + rest_count + 2));
    char *position = NULL;
    arguments[count++] = compiler->path;
    for (char *flag = strtok_r(words, " ", &position); flag; flag = strtok_r(NULL, " ", &position))
        arguments[count++] = flag;
    memcpy(arguments + count, rest, (size_t)rest_count * sizeof *rest);
    return process_run(arguments, succeeded, output);
}

/* A refusal is told by its message too, since a host that ignores SIGCHLD loses the status. */
static elstar_status choose_native_flags(struct cc *compiler)
{
    const char *const rest[] = {"-Werror", "-fsyntax-only", "-x", "c", "/dev/null", NULL};
    const char *chosen = NULL;
    for (size_t i = 0; !chosen && i < sizeof native_choices / sizeof *native_choices; i++) {
        SCOPED char *output = NULL;
        bool succeeded = false;
        TRY(run(compiler, native_choices[i], rest, &succeeded, &output));
        chosen = succeeded && !strstr(output, "error") ? native_choices[i] : NULL;
    }
    compiler->native_flags = chosen ? chosen : "";
    return ELSTAR_OK;
}

/* What -include names is in the source already. */
static elstar_status write_flags(FILE *stream, void *data)
{
    const struct cc *compiler = data;
    struct cflag flag;
    fprintf(stream, "%s %s", standard_flags, compiler->native_flags);
    for (const char *rest = cflags_given(); cflags_next(&rest, &flag);)
        if (!cflag_includes_a_file(flag))
            fprintf(stream, " %s%.*s", flag.option, flag.value.length, flag.value.text);
    return ELSTAR_OK;
}

/* The file is temporary, so it needs none of file_write()'s care. */
static elstar_status write_source(const char *folder, const char *name, const char *text)
{
    SCOPED char *path = NULL;
    TRY(text_format(&path, "%s/%s", folder, name));
    FILE *stream = fopen(path, "wxe");
    const bool written = stream && fputs(text, stream) >= 0;
    if ((stream && fclose(stream) != 0) || !written)
        return FAIL(ELSTAR_ERROR_FILE, "cannot write %s: %s; make room there, or set TMPDIR", path,
                    strerror(errno));
    return ELSTAR_OK;
}

/* Looks for a file outside `folder` in a rule for make, whose words it unescapes in place. */
static const char *find_foreign_header(char *rule, const char *folder)
{
    const char *own = strrchr(folder, '/');
    for (char *read = rule; *read;) {
        char *word = read, *written = read;
        for (; *read && *read != ' ' && *read != '\n'; read++) {
            read += (*read == '\\' && (read[1] == ' ' || read[1] == '#')) ||
                    (*read == '$' && read[1] == '$');
            *written++ = *read;
        }
        read += *read != '\0';
        *written = '\0';
        struct stat status;
        if (!strstr(word, own) && stat(word, &status) == 0 && S_ISREG(status.st_mode))
            return word;
    }
    return NULL;
}

static elstar_status compile_in(const char *folder, const struct cc *compiler, const char *source,
                                elstar_status (*use)(struct cc_result result, void *data),
                                void *data)
{
    SCOPED_FILES struct source_files files = {0};
    TRY(source_split(source, 0, &files));
    TRY(write_source(folder, "kernel.c", files.main));
    for (int i = 0; i < files.count; i++)
        TRY(write_source(folder, files.names[i], files.texts[i]));

    SCOPED char *source_path = NULL, *library_path = NULL, *rule_path = NULL;
    SCOPED char *flags = NULL, *output = NULL, *rule = NULL;
    TRY(text_format(&source_path, "%s/kernel.c", folder));
    TRY(text_format(&library_path, "%s/kernel.so", folder));
    TRY(text_format(&rule_path, "%s/kernel.d", folder));
    TRY(text_collect(&flags, write_flags, (void *)compiler));
    const char *const rest[] = {"-MMD",       "-MF",       rule_path, "-o",
                                library_path, source_path, "-lm",     NULL};
    bool succeeded = false;
    TRY(run(compiler, flags, rest, &succeeded, &output));
    if (!succeeded || access(library_path, F_OK) != 0)
        return FAIL(ELSTAR_ERROR_COMPILE, "%s", *output ? output : "the compiler failed silently");
    if (access(rule_path, F_OK) == 0)
        TRY(file_read(rule_path, &rule, NULL));
    return use((struct cc_result){library_path, rule ? find_foreign_header(rule, folder) : NULL},
               data);
}

static void remove_folder(const char *folder)
{
    DIR *listing = opendir(folder);
    for (const struct dirent *entry = NULL; listing && (entry = readdir(listing));)
        unlinkat(dirfd(listing), entry->d_name, 0);
    if (listing)
        closedir(listing);
    rmdir(folder);
}

elstar_status cc_compile(struct cc *compiler, const char *source,
                         elstar_status (*use)(struct cc_result result, void *data), void *data)
{
    pthread_mutex_lock(&compiler->lock);
    const bool is_first = !compiler->native_flags;
    const elstar_status asked = is_first ? choose_native_flags(compiler) : ELSTAR_OK;
    pthread_mutex_unlock(&compiler->lock);
    TRY(asked);
    const char *temporary = getenv("TMPDIR");
    SCOPED char *folder = NULL;
    TRY(text_format(&folder, "%s/elstar-XXXXXX", temporary && *temporary ? temporary : "/tmp"));
    if (!mkdtemp(folder))
        return FAIL(ELSTAR_ERROR_FILE, "cannot make %s to compile in: %s; set TMPDIR", folder,
                    strerror(errno));
    const elstar_status status = compile_in(folder, compiler, source, use, data);
    remove_folder(folder);
    if (status == ELSTAR_OK && is_first && !*compiler->native_flags &&
        !strstr(cflags_given(), "-m"))
        warn_user(
            "%s takes neither -march=native nor -mcpu=native, so CPU kernels are slower; name "
            "the CPU in ELSTAR_CFLAGS",
            compiler->path);
    return status;
}
