/* The .pvd file that lists the frames of a series for ParaView. */
#include "common/collection.h"

#include "common/program.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char collection_begin[] = "<VTKFile type=\"Collection\" version=\"0.1\">\n";
const char collection_entry_begin[] = "    <DataSet timestep=\"";

void collection_write_entry(FILE *entries, double time, const char *frame_path)
{
    fprintf(entries, "%s%.17g\" file=\"", collection_entry_begin, time);
    const char *folder_end = strrchr(frame_path, '/');
    for (const char *at = folder_end ? folder_end + 1 : frame_path; *at; at++) {
        if (strchr("&<>\"'", *at))
            fprintf(entries, "&#%d;", *at);
        else
            fputc(*at, entries);
    }
    fputs("\"/>", entries);
}

/* Under a name that no file has, which the caller frees. */
static FILE *create_beside(const char *path, char **name)
{
    for (int number = 1;; number++) {
        *name = format_text("%s.%d.part", path, number);
        FILE *stream = fopen(*name, "wx");
        if (stream)
            return stream;
        if (errno != EEXIST)
            fail("cannot write %s: %s", path, strerror(errno));
        free(*name);
    }
}

/* Beside its place first, so that ParaView never finds half a list. */
void collection_write(const char *path, const char *entries)
{
    char *resolved = realpath(path, NULL); /* so that a link stays a link */
    const char *target = resolved ? resolved : path;
    char *partial = NULL;
    FILE *stream = create_beside(target, &partial);
    if (fprintf(stream,
                "<?xml version=\"1.0\"?>\n%s  <Collection>\n%s  </Collection>\n</VTKFile>\n",
                collection_begin, entries) < 0 ||
        fflush(stream) != 0 || (fsync(fileno(stream)) != 0 && errno != EINVAL) ||
        fclose(stream) != 0 || rename(partial, target) != 0) {
        const int cause = errno;
        unlink(partial);
        fail("cannot write %s: %s", path, strerror(cause));
    }
    free(partial);
    free(resolved);
}
