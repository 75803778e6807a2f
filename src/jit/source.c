/* Makes a kernel's source one text, so that the cache's key covers all of it. */
#include "jit/source.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "jit/hash.h"

enum { MOST_BYTES = 16 << 20, MOST_DEPTH = 64 };

struct inclusion {
    struct source source;
    int first_line, depth;
    const struct source *embedded;
    const struct inclusion *parent;
};

static void write_line_directive(FILE *stream, int line, const char *name)
{
    fprintf(stream, "#line %d \"", line);
    for (const char *c = name; *c; c++) {
        if (*c == '"' || *c == '\\')
            fputc('\\', stream);
        fputc((unsigned char)*c < ' ' ? '?' : *c, stream);
    }
    fputs("\"\n", stream);
}

const char *source_after_directive(const char *line, const char *word)
{
    line += strspn(line, " \t");
    if (*line != '#')
        return NULL;
    line += 1 + strspn(line + 1, " \t");
    if (strncmp(line, word, strlen(word)) != 0)
        return NULL;
    line += strlen(word);
    return line + strspn(line, " \t");
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static elstar_status expand(FILE *stream, void *data);

/* Says whether the file was found. One that was not is left to the compiler: it may be a system
 * header, or lie in a branch that is not taken. */
static elstar_status include(FILE *stream, const struct inclusion *parent, const char *name,
                             int length, bool *found)
{
    struct inclusion child = {.first_line = 1,
                              .depth = parent->depth + 1,
                              .embedded = parent->embedded,
                              .parent = parent};
    SCOPED char *path = NULL, *text = NULL;
    if (parent->embedded) {
        for (const struct source *file = parent->embedded; file->name; file++)
            if (strlen(file->name) == (size_t)length && starts_with(name, file->name))
                child.source = *file;
    } else {
        const char *slash = name[0] == '/' ? NULL : strrchr(parent->source.name, '/');
        TRY(text_format(&path, "%.*s%.*s", slash ? (int)(slash - parent->source.name) + 1 : 0,
                        parent->source.name, length, name));
        if (access(path, F_OK) == 0)
            TRY(file_read(path, &text, NULL));
        child.source = (struct source){path, text};
    }
    *found = child.source.text != NULL;
    for (const struct inclusion *outer = parent; *found && outer; outer = outer->parent)
        if (strcmp(outer->source.text, child.source.text) == 0)
            return ELSTAR_OK; /* a cycle, which the header's guard would end */
    return *found ? expand(stream, &child) : ELSTAR_OK;
}

static elstar_status expand(FILE *stream, void *data)
{
    const struct inclusion *file = data;
    const char *line = file->source.text;
    if (starts_with(line, "\xef\xbb\xbf")) /* the mark that some editors put before UTF-8 */
        line += 3;
    bool once = false;
    write_line_directive(stream, file->first_line, file->source.name);
    for (int number = file->first_line; *line; number++) {
        REQUIRE(file->depth <= MOST_DEPTH && ftell(stream) <= MOST_BYTES,
                "%s: a qfunction's source may have %d MiB and %d levels of includes",
                file->source.name, MOST_BYTES >> 20, MOST_DEPTH);
        const size_t length = strcspn(line, "\n");
        const char *target = source_after_directive(line, "include");
        const char *pragma = source_after_directive(line, "pragma");
        bool replaced = false;
        if (target && *target &&
            (starts_with(target + 1, "elstar.h") || starts_with(target + 1, "elstar/"))) {
            replaced = true; /* every kernel begins with what a qfunction needs of these */
        } else if (target && *target == '"') {
            TRY(include(stream, file, target + 1, (int)strcspn(target + 1, "\"\n"), &replaced));
        } else if (pragma && starts_with(pragma, "once") && !once) {
            const uint64_t guard = hash_text(HASH_START, file->source.text).low;
            fprintf(stream, "#ifndef ELSTAR_ONCE_%" PRIx64 "\n#define ELSTAR_ONCE_%" PRIx64 "\n",
                    guard, guard);
            once = replaced = true;
        }
        if (replaced)
            write_line_directive(stream, number + 1, file->source.name);
        else
            fprintf(stream, "%.*s\n", (int)length, line);
        line += length + (line[length] == '\n');
    }
    if (once)
        fputs("#endif\n", stream);
    return ELSTAR_OK;
}

elstar_status source_expand(struct source source, int first_line, const struct source *embedded,
                            char **expanded)
{
    struct inclusion file = {.source = source, .first_line = first_line, .embedded = embedded};
    return text_collect(expanded, expand, &file);
}
