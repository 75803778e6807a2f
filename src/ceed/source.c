/* Follows a header's includes as libCEED's run-time compilers do: beside the file, and then under
 * the JIT source roots. Elstar knows nothing of those roots, so it gets one text. */
#include "source.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

enum { MOST_BYTES = 16 << 20 };

struct inclusion {
    FILE *stream;
    CeedQFunction qfunction;
    const char *path;
    uint64_t identity;
    const struct inclusion *parent;
};

/* The text after "# word", or NULL. */
static const char *after_directive(const char *line, const char *word)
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

/* The same for every path to one file. */
static uint64_t identify(const char *path)
{
    SCOPED char *real = realpath(path, NULL);
    uint64_t hash = 0xcbf29ce484222325;
    for (const char *c = real ? real : path; *c; c++)
        hash = (hash ^ (unsigned char)*c) * 0x100000001b3;
    return hash;
}

static void write_position(const struct inclusion *file, int line)
{
    fprintf(file->stream, "#line %d \"", line);
    for (const char *c = file->path; *c; c++)
        fputc(*c == '"' || *c == '\\' || (unsigned char)*c < ' ' ? '?' : *c, file->stream);
    fputs("\"\n", file->stream);
}

/* These declare libCEED's host interface, of which a qfunction needs only the types. */
static bool is_interface(const char *name)
{
    return strcmp(name, "ceed.h") == 0 || strcmp(name, "ceed/ceed.h") == 0 ||
           strcmp(name, "ceed/types.h") == 0;
}

static int expand(struct inclusion file);

/* A file that is not found is left to the compiler: it may be a system header, or lie in a branch
 * that is not taken. */
static int include(const struct inclusion *parent, const char *target, bool *replaced)
{
    char name[PATH_MAX], beside[2 * PATH_MAX];
    SCOPED char *rooted = NULL;
    snprintf(name, sizeof name, "%.*s", (int)strcspn(target + 1, "\">\n"), target + 1);
    *replaced = is_interface(name);
    if (*replaced)
        return 0;
    const char *slash = name[0] == '/' ? NULL : strrchr(parent->path, '/');
    snprintf(beside, sizeof beside, "%.*s%s", slash ? (int)(slash + 1 - parent->path) : 0,
             parent->path, name);
    const bool is_beside = *target == '"' && access(beside, R_OK) == 0;
    if (!is_beside)
        TRY(locate_header(parent->qfunction, name, &rooted));
    *replaced = is_beside || rooted;
    if (!*replaced)
        return 0;
    return expand((struct inclusion){.stream = parent->stream,
                                     .qfunction = parent->qfunction,
                                     .path = is_beside ? beside : rooted,
                                     .parent = parent});
}

static int copy_lines(const struct inclusion *file, FILE *input)
{
    SCOPED char *buffer = NULL;
    size_t capacity = 0;
    bool once = false;
    write_position(file, 1);
    for (int number = 1; getline(&buffer, &capacity, input) > 0; number++) {
        DECLINE_UNLESS(ftell(file->stream) <= MOST_BYTES, "%s makes its source longer than %d MiB",
                       file->path, MOST_BYTES >> 20);
        const char *line = buffer + (strncmp(buffer, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
        const char *target = after_directive(line, "include");
        const char *pragma = after_directive(line, "pragma");
        bool replaced = false;
        if (target && (*target == '"' || *target == '<')) {
            TRY(include(file, target, &replaced));
        } else if (pragma && strncmp(pragma, "once", 4) == 0 && !once) {
            fprintf(file->stream,
                    "#ifndef ELSTAR_CEED_%" PRIx64 "\n#define ELSTAR_CEED_%" PRIx64 "\n",
                    file->identity, file->identity);
            once = replaced = true;
        }
        if (replaced)
            write_position(file, number + 1);
        else
            fprintf(file->stream, "%.*s\n", (int)strcspn(line, "\n"), line);
    }
    if (once)
        fputs("#endif\n", file->stream);
    return 0;
}

static int expand(struct inclusion file)
{
    file.identity = identify(file.path);
    for (const struct inclusion *outer = file.parent; outer; outer = outer->parent)
        if (outer->identity == file.identity)
            return 0; /* a cycle, which the header's guard would end */
    FILE *input = fopen(file.path, "re");
    DECLINE_UNLESS(input, "%s cannot be read", file.path);
    const int result = copy_lines(&file, input);
    fclose(input);
    return result;
}

int source_write(FILE *stream, CeedQFunction qfunction, const char *path)
{
    SCOPED char *types = NULL;
    TRY(locate_header(qfunction, "ceed/types.h", &types));
    DECLINE_UNLESS(types, "libCEED's ceed/types.h was not found; see CeedAddJitSourceRoot()");
    TRY(expand((struct inclusion){.stream = stream, .qfunction = qfunction, .path = types}));
    return expand((struct inclusion){.stream = stream, .qfunction = qfunction, .path = path});
}
