/* Makes a kernel's source one text, so that the cache's key covers all of it. */
#include "jit/source.h"

#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"

struct expansion {
    struct source source;
    int first_line;
    const struct source *embedded;
};

static int include(struct includer *self, const char *name, const char *beside, bool *replaced)
{
    /* Every kernel begins with what a qfunction needs of these. */
    *replaced = strcmp(name, "elstar.h") == 0 || strncmp(name, "elstar/", strlen("elstar/")) == 0;
    if (*replaced || !beside)
        return 0;
    SCOPED char *text = NULL;
    struct source found = {beside, NULL};
    for (const struct source *file = self->data; file && file->name; file++)
        if (strcmp(name, file->name) == 0)
            found = *file;
    if (!self->data && access(beside, F_OK) == 0) {
        const elstar_status status = file_read(beside, &text, NULL);
        if (status != ELSTAR_OK)
            return (int)status;
        found.text = text;
    }
    *replaced = found.text != NULL;
    return *replaced ? includes_expand(self, found, found.text, 1) : 0;
}

static int refuse(const char *name)
{
    return (int)FAIL(ELSTAR_ERROR_ARGUMENT,
                     "%s: a qfunction's source may have %d MiB and %d levels of includes", name,
                     MOST_SOURCE_MEBIBYTES, MOST_INCLUDE_DEPTH);
}

static elstar_status expand(FILE *stream, void *data)
{
    const struct expansion *job = data;
    struct includer includer = {
        .stream = stream, .include = include, .refuse = refuse, .data = job->embedded};
    return (elstar_status)includes_expand(&includer, job->source, job->source.text,
                                          job->first_line);
}

elstar_status source_expand(struct source source, int first_line, const struct source *embedded,
                            char **expanded)
{
    return text_collect(expanded, expand, &(struct expansion){source, first_line, embedded});
}
