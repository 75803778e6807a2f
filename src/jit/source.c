/* A kernel's source is one text, with its headers bundled. This makes it, and takes it apart. */
#include "jit/source.h"

#include <string.h>

#include "base/memory.h"
#include "base/text.h"

static elstar_status write_bundle(FILE *stream, void *data)
{
    const struct bundle_request *request = data;
    return bundle_write(stream, request)
               ? ELSTAR_OK
               : FAIL(ELSTAR_ERROR_MEMORY, "out of host memory for the source %s", request->name);
}

elstar_status source_bundle(const struct bundle_request *request, char **source)
{
    return text_collect(source, write_bundle, (void *)request);
}

static const char beginning[] = "\n" BUNDLE_BEGIN BUNDLE_PREFIX, ending[] = "\n" BUNDLE_END;

/* Joined bundles may each bring the same file. */
static void add_file(struct source_files *files, char *name)
{
    char *text = name + strcspn(name, "\n");
    *text++ = '\0';
    for (int i = 0; i < files->count; i++)
        if (strcmp(files->names[i], name) == 0)
            return;
    files->names[files->count] = name;
    files->texts[files->count++] = text;
}

elstar_status source_split(const char *source, int spare, struct source_files *files)
{
    int64_t most = spare;
    for (const char *at = source; (at = strstr(at, beginning)); at++)
        most++;
    TRY(ALLOCATE(files->names, most));
    TRY(ALLOCATE(files->texts, most));
    TRY(ALLOCATE(files->main, (int64_t)strlen(source) + 1));
    TRY(text_format(&files->storage, "%s", source));
    char *written = files->main, *rest = files->storage;
    for (char *begin = NULL, *end = NULL;
         (begin = strstr(rest, beginning)) && (end = strstr(begin, ending));) {
        written = mempcpy(written, rest, (size_t)(begin - rest));
        rest = end + strlen(ending) - 1;
        end[1] = '\0';
        add_file(files, begin + strlen("\n" BUNDLE_BEGIN));
    }
    memcpy(written, rest, strlen(rest) + 1);
    return ELSTAR_OK;
}

void source_files_clear(struct source_files *files)
{
    free(files->main);
    free(files->storage);
    free(files->names);
    free(files->texts);
}
