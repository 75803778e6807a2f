/* QFunctions. Elstar's contexts are read-only, so the program's function runs inside a guard that
 * notices a write: guard.h for its source, and call_guarded() for the function as compiled in. */
#include "qfunction.h"

#include <ctype.h>
#include <string.h>

#include "guard.h"
#include "source.h"

ELSTAR_EMBED(ceed_prelude_text, "prelude.h");
ELSTAR_EMBED(ceed_guard_text, "guard.h");

/* A fused kernel calls the function for a few points at a time, too often to copy more. */
enum { WORD = 8, MOST_WATCHED_BYTES = 256 * WORD };

/* Only call_guarded() reads it, so the pointer never leaves the host. */
struct header {
    CeedQFunctionUser function;
    size_t bytes;
    bool watched;
};

_Static_assert(sizeof(struct header) <= ELSTAR_CEED_HEADER_BYTES, "the context follows it");

static int call_guarded(void *context, int n, const double *const *in, double *const *out)
{
    const struct header *header = context;
    char *given = header->bytes ? (char *)context + ELSTAR_CEED_HEADER_BYTES : NULL;
    if (!given || !header->watched)
        return header->function(given, n, in, out);
    SCOPED char *copy = malloc(header->bytes);
    if (!copy)
        return CEED_ERROR_MAJOR;
    memcpy(copy, given, header->bytes);
    const int result = header->function(copy, n, in, out);
    return memcmp(copy, given, header->bytes) != 0 ? ELSTAR_CEED_WROTE : result;
}

static size_t words_of(const struct qfunction *self)
{
    return (self->bytes + WORD - 1) / WORD;
}

static int survey_context(CeedQFunction original, size_t *bytes, bool *watched)
{
    CeedQFunctionContext context = NULL;
    bool has_data = false, writable = false;
    *bytes = 0;
    TRY(CeedQFunctionGetInnerContext(original, &context));
    TRY(CeedQFunctionIsContextWritable(original, &writable));
    if (context)
        TRY(CeedQFunctionContextHasValidData(context, &has_data));
    if (has_data)
        TRY(CeedQFunctionContextGetContextSize(context, bytes));
    *watched = writable && *bytes > 0;
    return 0;
}

static bool context_can_be_watched(const struct qfunction *self)
{
    return !self->watched || self->bytes <= MOST_WATCHED_BYTES;
}

static int write_source(FILE *stream, const struct plugin *plugin, const struct qfunction *self,
                        char **guard_name)
{
    const char *path = NULL, *name = NULL;
    TRY(locate_source(self->original, &path, &name));
    DECLINE_UNLESS(context_can_be_watched(self),
                   "its context is writable and has more than %d bytes; if it is only read, call "
                   "CeedQFunctionSetContextWritable(qfunction, false)",
                   MOST_WATCHED_BYTES);
    for (const char *c = name; *c; c++)
        DECLINE_UNLESS(isalnum((unsigned char)*c) || *c == '_', "%s is no name of a C function",
                       name);
    /* Traces and messages show the guard's name. */
    FAIL_UNLESS(asprintf(guard_name, "libceed_%s", name) > 0, "there is no memory");
    fputs(ceed_prelude_text, stream);
    TRY(write_definitions(plugin->ceed, stream));
    TRY(source_write(stream, self->original, path));
    fprintf(stream,
            "#define elstar_ceed_guard %s\n#define ELSTAR_CEED_FUNCTION %s\n"
            "#define ELSTAR_CEED_WORDS %zu\n#define ELSTAR_CEED_WATCHED %d\n"
            "#line 1 \"Elstar's guard.h\"\n%s",
            *guard_name, name, words_of(self), self->watched, ceed_guard_text);
    return 0;
}

int qfunction_create(const struct plugin *plugin, CeedQFunction original, struct qfunction *self)
{
    CeedInt vector_length = 1;
    CeedQFunctionUser function = NULL;
    CeedQFunctionContext inner = NULL;
    self->original = original;
    TRY(CeedQFunctionGetVectorLength(original, &vector_length));
    DECLINE_UNLESS(vector_length <= 1, "its qfunction takes points in multiples of %d",
                   (int)vector_length);
    TRY(survey_context(original, &self->bytes, &self->watched));
    TRY(CeedQFunctionGetUserFunction(original, &function));
    TRY(CeedQFunctionGetInnerContext(original, &inner));
    /* A Fortran function is called through libCEED, which only one thread may do. A context for a
     * GPU may point into its memory. */
    const bool is_callable = function && inner == outer_context_of(original) &&
                             (plugin->memory == CEED_MEM_HOST || context_can_be_watched(self));

    SCOPED char *source = NULL, *name = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&source, &length);
    FAIL_UNLESS(stream, "there is no memory for its source");
    const int result = write_source(stream, plugin, self, &name);
    FAIL_UNLESS(fclose(stream) == 0, "there is no memory for its source");
    if (result != DECLINED || !is_callable)
        TRY(result);
    if (result == DECLINED)
        self->no_source = strdup(result_reason());
    return result_of(elstar_qfunction_create(
        plugin->runtime,
        ELSTAR_OPTIONS(elstar_qfunction_options, .name = name, .source = result ? NULL : source,
                       .function = is_callable ? call_guarded : NULL),
        &self->made));
}

void qfunction_clear(struct qfunction *self)
{
    elstar_qfunction_destroy(self->made);
    free(self->no_source);
    free(self->sent);
}

int qfunction_fits(const struct qfunction *self, bool *fits)
{
    size_t bytes = 0;
    bool watched = false;
    TRY(survey_context(self->original, &bytes, &watched));
    *fits = bytes == self->bytes && watched == self->watched;
    return 0;
}

/* By its bytes, since the state counter misses writes through a borrowed pointer. */
static int copy_if_changed(struct qfunction *self, bool *changed)
{
    CeedQFunctionContext context = NULL;
    const void *values = NULL;
    char *ours = self->sent + ELSTAR_CEED_HEADER_BYTES;
    TRY(CeedQFunctionGetInnerContext(self->original, &context));
    TRY(CeedQFunctionContextGetDataRead(context, CEED_MEM_HOST, &values));
    *changed = *changed || memcmp(ours, values, self->bytes) != 0;
    if (*changed)
        memcpy(ours, values, self->bytes);
    return CeedQFunctionContextRestoreDataRead(context, &values);
}

int qfunction_refresh(struct qfunction *self)
{
    const size_t bytes = ELSTAR_CEED_HEADER_BYTES + WORD * words_of(self);
    bool changed = !self->sent;
    if (!self->sent) {
        struct header header = {.bytes = self->bytes, .watched = self->watched};
        TRY(CeedQFunctionGetUserFunction(self->original, &header.function));
        TRY_ALLOCATE(self->sent, bytes);
        memcpy(self->sent, &header, sizeof header);
    }
    int result = self->bytes > 0 ? copy_if_changed(self, &changed) : 0;
    if (result == 0 && changed)
        result = result_of(elstar_qfunction_set_context(self->made, self->sent, bytes));
    if (result != 0) {
        free(self->sent);
        self->sent = NULL;
    }
    return result;
}
