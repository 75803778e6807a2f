/* Follows a header's includes as libCEED's run-time compilers do: beside the file, and then under
 * the JIT source roots. Elstar knows nothing of those roots, so it gets one text. */
#include "source.h"

#include <string.h>
#include <unistd.h>

#include "../jit/includes.h"

static int expand(struct includer *includer, const char *path)
{
    SCOPED char *text = NULL, *real = realpath(path, NULL);
    FILE *input = real ? fopen(real, "re") : NULL;
    DECLINE_UNLESS(input, "%s cannot be read", path);
    const bool has_text = getdelim(&text, &(size_t){0}, '\0', input) > 0;
    const bool is_whole = feof(input);
    fclose(input);
    DECLINE_UNLESS(is_whole, "%s cannot be read as text", path);
    return includes_expand(includer, (struct source){path, has_text ? text : ""}, real, 1);
}

/* These declare libCEED's host interface, of which a qfunction needs only the types. */
static bool is_interface(const char *name)
{
    return strcmp(name, "ceed.h") == 0 || strcmp(name, "ceed/ceed.h") == 0 ||
           strcmp(name, "ceed/types.h") == 0;
}

static int include(struct includer *includer, const char *name, const char *beside, bool *replaced)
{
    const CeedQFunction *qfunction = includer->data;
    SCOPED char *rooted = NULL;
    *replaced = true;
    if (is_interface(name))
        return 0;
    if (beside && access(beside, R_OK) == 0)
        return expand(includer, beside);
    TRY(locate_header(*qfunction, name, &rooted));
    *replaced = rooted != NULL;
    return rooted ? expand(includer, rooted) : 0;
}

static int refuse(const char *path)
{
    result_explain("%s takes its source past %d MiB or %d levels of includes", path,
                   MOST_SOURCE_MEBIBYTES, MOST_INCLUDE_DEPTH);
    return DECLINED;
}

int source_write(FILE *stream, CeedQFunction qfunction, const char *path)
{
    SCOPED char *types = NULL;
    struct includer includer = {
        .stream = stream, .include = include, .refuse = refuse, .data = &qfunction};
    TRY(locate_header(qfunction, "ceed/types.h", &types));
    DECLINE_UNLESS(types, "libCEED's ceed/types.h was not found; see CeedAddJitSourceRoot()");
    TRY(expand(&includer, types));
    return expand(&includer, path);
}
