/* The host's C compiler. */
#include "jit/cc.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/process.h"
#include "base/text.h"
#include "runtime/cpu.h"

static const char standard_flags[] =
    "-std=gnu11 -O3 -march=native -ffp-contract=fast -fno-math-errno -fno-trapping-math "
#ifdef __x86_64__
    "-mprefer-vector-width=512 "
#endif
    "-fPIC -shared -pipe -Werror=implicit-function-declaration -Wno-psabi";

static const char *extra_flags(void)
{
    const char *flags = getenv("ELSTAR_CFLAGS");
    return flags ? flags : "";
}

elstar_status cc_find(char **compiler)
{
    const char *chosen = getenv("ELSTAR_CC"), *name = chosen && *chosen ? chosen : "cc";
    *compiler = NULL;
    if (strchr(name, '/'))
        return access(name, X_OK) == 0 ? text_format(compiler, "%s", name) : ELSTAR_OK;
    for (const char *folder = getenv("PATH"); folder && *folder && !*compiler;) {
        const int length = (int)strcspn(folder, ":");
        SCOPED char *path = NULL;
        TRY(text_format(&path, "%.*s/%s", length, folder, name));
        if (length > 0 && access(path, X_OK) == 0)
            *compiler = TAKE(path);
        folder += length + (folder[length] == ':');
    }
    return ELSTAR_OK;
}

struct hash cc_identity(const char *compiler)
{
    struct stat status = {0};
    stat(compiler, &status);
    const int64_t identity[] = {status.st_size, status.st_mtime};
    return hash_bytes(HASH_START, identity, sizeof identity);
}

struct hash cc_hash_target(struct hash hash)
{
    hash = hash_text(hash_text(hash, cpu_model()), cpu_features());
    return hash_text(hash_text(hash, standard_flags), extra_flags());
}

static elstar_status write_source(FILE *stream, void *source)
{
    fputs(source, stream);
    return ELSTAR_OK;
}

static elstar_status run(const char *compiler, const char *source_path, const char *library_path)
{
    const char *const rest[] = {"-o", library_path, source_path, "-lm", NULL};
    SCOPED char *flags = NULL, *output = NULL;
    SCOPED const char **arguments = NULL;
    TRY(text_format(&flags, "%s %s", standard_flags, extra_flags()));
    TRY(ALLOCATE(arguments, (int64_t)(1 + strlen(flags) + sizeof rest / sizeof *rest)));
    size_t count = 0;
    char *position = NULL;
    arguments[count++] = compiler;
    for (char *flag = strtok_r(flags, " ", &position); flag; flag = strtok_r(NULL, " ", &position))
        arguments[count++] = flag;
    memcpy(arguments + count, rest, sizeof rest);
    bool succeeded = false;
    TRY(process_run(arguments, &succeeded, &output));
    if (!succeeded || access(library_path, F_OK) != 0)
        return FAIL(ELSTAR_ERROR_COMPILE, "%s", *output ? output : "the compiler failed silently");
    return ELSTAR_OK;
}

elstar_status cc_compile(const char *compiler, const char *source,
                         elstar_status (*use)(const char *path, void *data), void *data)
{
    const char *temporary = getenv("TMPDIR");
    SCOPED char *folder = NULL, *source_path = NULL, *library_path = NULL;
    TRY(text_format(&folder, "%s/elstar-XXXXXX", temporary && *temporary ? temporary : "/tmp"));
    if (!mkdtemp(folder))
        return FAIL(ELSTAR_ERROR_FILE, "cannot make %s to compile in: %s; set TMPDIR", folder,
                    strerror(errno));
    elstar_status status = text_format(&source_path, "%s/kernel.c", folder);
    if (status == ELSTAR_OK)
        status = text_format(&library_path, "%s/kernel.so", folder);
    if (status == ELSTAR_OK) {
        status = file_write(source_path, write_source, (void *)source);
        if (status == ELSTAR_ERROR_FILE)
            error_set("%s; make room there, or set TMPDIR", elstar_error_message());
        if (status == ELSTAR_OK)
            status = run(compiler, source_path, library_path);
        if (status == ELSTAR_OK)
            status = use(library_path, data);
        unlink(source_path);
        unlink(library_path);
    }
    rmdir(folder);
    return status;
}
