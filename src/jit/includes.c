/* Copies a source with the files that it includes put in place. */
#include "includes.h"

#include <inttypes.h>
#include <limits.h>

#include "hash.h"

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

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

const char *source_after_directive(const char *line, const char *word)
{
    line += strspn(line, " \t");
    if (*line != '#')
        return NULL;
    line += 1 + strspn(line + 1, " \t");
    if (!starts_with(line, word))
        return NULL;
    line += strlen(word);
    return line + strspn(line, " \t");
}

/* `target` begins with a quote or an angle bracket. */
static int include(struct includer *self, const char *parent, const char *target, bool *replaced)
{
    const bool quoted = *target == '"';
    char name[PATH_MAX], beside[2 * PATH_MAX];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(target + 1, quoted ? "\"\n" : ">\n"),
             target + 1);
    const char *slash = name[0] == '/' ? NULL : strrchr(parent, '/');
    snprintf(beside, sizeof beside, "%.*s%s", slash ? (int)(slash + 1 - parent) : 0, parent, name);
    return self->include(self, name, quoted ? beside : NULL, replaced);
}

static int copy_lines(struct includer *self, struct source source, const char *identity,
                      int first_line)
{
    const char *line = source.text;
    if (starts_with(line, "\xef\xbb\xbf")) /* the mark that some editors put before UTF-8 */
        line += 3;
    bool once = false;
    write_line_directive(self->stream, first_line, source.name);
    for (int number = first_line; *line; number++) {
        if (ftell(self->stream) > MOST_SOURCE_MEBIBYTES << 20)
            return self->refuse(source.name);
        const size_t length = strcspn(line, "\n");
        const char *target = source_after_directive(line, "include");
        const char *pragma = source_after_directive(line, "pragma");
        bool replaced = false;
        if (target && (*target == '"' || *target == '<')) {
            const int result = include(self, source.name, target, &replaced);
            if (result != 0)
                return result;
        } else if (pragma && starts_with(pragma, "once") && !once) {
            const uint64_t guard = hash_text(HASH_START, identity).low;
            fprintf(self->stream,
                    "#ifndef ELSTAR_ONCE_%" PRIx64 "\n#define ELSTAR_ONCE_%" PRIx64 "\n", guard,
                    guard);
            once = replaced = true;
        }
        if (replaced)
            write_line_directive(self->stream, number + 1, source.name);
        else
            fprintf(self->stream, "%.*s\n", (int)length, line);
        line += length + (line[length] == '\n');
    }
    if (once)
        fputs("#endif\n", self->stream);
    return 0;
}

int includes_expand(struct includer *self, struct source source, const char *identity,
                    int first_line)
{
    for (int i = 0; i < self->depth; i++)
        if (strcmp(self->open[i], identity) == 0)
            return 0; /* a cycle, which the header's guard would end */
    if (self->depth > MOST_INCLUDE_DEPTH)
        return self->refuse(source.name);
    self->open[self->depth++] = identity;
    const int result = copy_lines(self, source, identity, first_line);
    self->depth--;
    return result;
}
