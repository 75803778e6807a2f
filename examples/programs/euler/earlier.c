/* Reads a text file of an earlier run, which a restart continues. */
#include "euler/earlier.h"

#include "common/program.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

earlier_file earlier_open(const char *path)
{
    struct stat status;
    if (!ranks_is_first() || stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
        status.st_size == 0)
        return (earlier_file){0};
    const earlier_file file = {.stream = fopen(path, "r")};
    if (!file.stream)
        fail("cannot read %s: %s", path, strerror(errno));
    return file;
}

void earlier_close(earlier_file *file, const char *path)
{
    if (ferror(file->stream))
        fail("cannot read %s: %s", path, strerror(errno));
    fclose(file->stream);
    free(file->line);
}

bool earlier_next(earlier_file *file)
{
    static const char mark[] = "\xef\xbb\xbf";
    while (getline(&file->line, &file->capacity, file->stream) > 0) {
        char *line = file->line;
        if (strncmp(line, mark, strlen(mark)) == 0)
            memmove(line, line + strlen(mark), strlen(line) - strlen(mark) + 1);
        char *end = strstr(line, "\r\n");
        if (end)
            memcpy(end, "\n", 2);
        if (line[strspn(line, " \t\n")])
            return true;
    }
    return false;
}
