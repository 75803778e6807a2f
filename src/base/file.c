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

elstar_status file_cannot_write(const char *path)
{
    return FAIL(ELSTAR_ERROR_FILE, "cannot write %s: %s", path, strerror(errno));
}

void new_file_clear(struct new_file *self)
{
    if (self->stream)
        fclose(self->stream);
    if (self->temporary)
        unlink(self->temporary);
    free(self->temporary);
    free(self->resolved);
}

elstar_status new_file_open(const char *path, struct new_file *self)
{
    *self = (struct new_file){.path = path};
    struct stat existing;
    if (stat(path, &existing) == 0 && !S_ISREG(existing.st_mode)) {
        self->stream = fopen(path, "wbe");
        return self->stream ? ELSTAR_OK : file_cannot_write(path);
    }
    self->resolved = realpath(path, NULL);
    SCOPED char *temporary = NULL;
    unsigned long long unique = 0;
    if (getentropy(&unique, sizeof unique) != 0)
        return file_cannot_write(path);
    TRY(text_format(&temporary, "%s.%llx.part", self->resolved ? self->resolved : path, unique));
    self->stream = fopen(temporary, "wbxe");
    if (!self->stream)
        return file_cannot_write(path);
    self->temporary = TAKE(temporary);
    return ELSTAR_OK;
}

elstar_status new_file_close(struct new_file *self)
{
    if (fflush(self->stream) != 0 || ferror(self->stream) ||
        (fsync(fileno(self->stream)) != 0 && errno != EINVAL))
        return file_cannot_write(self->path);
    return fclose(TAKE(self->stream)) == 0 ? ELSTAR_OK : file_cannot_write(self->path);
}

elstar_status new_file_publish(struct new_file *self)
{
    if (!self->temporary)
        return ELSTAR_OK;
    struct stat existing;
    if (stat(self->path, &existing) == 0)
        chmod(self->temporary, existing.st_mode & 0777);
    if (rename(self->temporary, self->resolved ? self->resolved : self->path) != 0)
        return file_cannot_write(self->path);
    free(TAKE(self->temporary));
    return ELSTAR_OK;
}

elstar_status file_write(const char *path, elstar_status (*write)(FILE *stream, void *data),
                         void *data)
{
    __attribute__((cleanup(new_file_clear))) struct new_file file = {0};
    TRY(new_file_open(path, &file));
    const locale_t previous = locale_enter_c();
    const elstar_status status = write(file.stream, data);
    locale_leave(previous);
    TRY(status);
    TRY(new_file_close(&file));
    return new_file_publish(&file);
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
