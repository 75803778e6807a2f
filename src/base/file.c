/* Whole files in, and files out that appear only when they are complete. */
#include "base/file.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"

elstar_status stream_read(FILE *stream, const char *path, char **contents, size_t *bytes)
{
    struct stat status;
    SCOPED char *data = NULL;
    int64_t capacity = 0, used = 0;
    TRY(RESERVE(data, capacity, fstat(fileno(stream), &status) == 0 ? status.st_size + 2 : 2));
    while (!feof(stream)) {
        TRY(RESERVE(data, capacity, used + 2));
        used += (int64_t)fread(data + used, 1, (size_t)(capacity - used - 1), stream);
        if (ferror(stream) && errno == EINTR)
            clearerr(stream);
        if (ferror(stream))
            return FAIL(ELSTAR_ERROR_FILE, "cannot read %s: %s", path, strerror(errno));
    }
    data[used] = '\0';
    *contents = TAKE(data);
    if (bytes)
        *bytes = (size_t)used;
    return ELSTAR_OK;
}

elstar_status file_read(const char *path, char **contents, size_t *bytes)
{
    FILE *stream = fopen(path, "rbe");
    if (!stream)
        return FAIL(ELSTAR_ERROR_FILE, "cannot read %s: %s", path, strerror(errno));
    const elstar_status status = stream_read(stream, path, contents, bytes);
    fclose(stream);
    return status;
}

static elstar_status cannot_write(const char *path)
{
    return FAIL(ELSTAR_ERROR_FILE, "cannot write %s: %s", path, strerror(errno));
}

static elstar_status write_and_close(FILE *stream, const char *path,
                                     elstar_status (*write)(FILE *stream, void *data), void *data)
{
    if (!stream)
        return cannot_write(path);
    const locale_t previous = locale_enter_c();
    elstar_status status = write(stream, data);
    locale_leave(previous);
    if (status == ELSTAR_OK &&
        (fflush(stream) != 0 || ferror(stream) || (fsync(fileno(stream)) != 0 && errno != EINVAL)))
        status = cannot_write(path);
    if (fclose(stream) != 0 && status == ELSTAR_OK)
        status = cannot_write(path);
    return status;
}

elstar_status file_write(const char *path, elstar_status (*write)(FILE *stream, void *data),
                         void *data)
{
    struct stat existing;
    const bool exists = stat(path, &existing) == 0;
    if (exists && !S_ISREG(existing.st_mode))
        return write_and_close(fopen(path, "wbe"), path, write, data);

    SCOPED char *resolved = realpath(path, NULL); /* so that a link stays a link */
    const char *target = resolved ? resolved : path;
    SCOPED char *temporary = NULL;
    unsigned long long unique = 0;
    if (getentropy(&unique, sizeof unique) != 0)
        return cannot_write(path);
    TRY(text_format(&temporary, "%s.%llx.part", target, unique));
    elstar_status status = write_and_close(fopen(temporary, "wbxe"), path, write, data);
    if (status == ELSTAR_OK && exists)
        chmod(temporary, existing.st_mode & 0777);
    if (status == ELSTAR_OK && rename(temporary, target) != 0)
        status = cannot_write(path);
    if (status != ELSTAR_OK)
        unlink(temporary);
    return status;
}

bool directory_create(const char *path)
{
    SCOPED char *partial = strdup(path);
    for (char *slash = partial; slash && *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(partial, S_IRWXU);
        *slash = '/';
    }
    if (mkdir(path, S_IRWXU) == 0)
        return true;
    const int error = errno;
    struct stat status;
    const bool exists = stat(path, &status) == 0;
    errno = exists ? ENOTDIR : error;
    return exists && S_ISDIR(status.st_mode);
}
