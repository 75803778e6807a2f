/* Bundles a header with what it includes. As libCEED's run-time compilers do, it looks beside the
 * file and then under the JIT source roots, of which Elstar knows nothing. */
#include "source.h"

#include <string.h>

#include "../jit/bundle.h"
#include "../jit/cflags.h"

/* These declare libCEED's host interface, of which a qfunction needs only the types. */
static bool is_interface(const char *name)
{
    return strcmp(name, "ceed.h") == 0 || strcmp(name, "ceed/ceed.h") == 0 ||
           strcmp(name, "ceed/types.h") == 0;
}

/* A libCEED that is installed in /usr has the C library's headers under its root. */
static char *locate(void *qfunction, const char *name)
{
    char *path = NULL;
    if (locate_header(qfunction, name, &path) != 0 || !path)
        return path;
    const int root_length = (int)strlen(path) - (int)strlen(name);
    if (strncmp(name, "ceed/", strlen("ceed/")) == 0 || root_length <= 0 ||
        !folder_has_c_library((struct token){path, root_length}))
        return path;
    free(path);
    return NULL;
}

static int write_file(FILE *stream, CeedQFunction qfunction, const char *path)
{
    SCOPED char *text = NULL;
    FILE *input = fopen(path, "re");
    DECLINE_UNLESS(input, "%s cannot be read", path);
    const bool has_text = getdelim(&text, &(size_t){0}, '\0', input) > 0;
    const bool is_whole = feof(input);
    fclose(input);
    DECLINE_UNLESS(is_whole, "%s cannot be read as text", path);
    const struct bundle_request request = {.name = path,
                                           .text = has_text ? text : "",
                                           .first_line = 1,
                                           .is_file = true,
                                           .is_provided = is_interface,
                                           .locate = locate,
                                           .data = qfunction};
    FAIL_UNLESS(bundle_write(stream, &request), "there is no memory for its source");
    return 0;
}

int source_write(FILE *stream, CeedQFunction qfunction, const char *path)
{
    SCOPED char *types = NULL;
    TRY(locate_header(qfunction, "ceed/types.h", &types));
    DECLINE_UNLESS(types, "libCEED's ceed/types.h was not found; see CeedAddJitSourceRoot()");
    TRY(write_file(stream, qfunction, types));
    return write_file(stream, qfunction, path);
}
