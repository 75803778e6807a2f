/* Names the files of a bundle, and writes it. */
#include "bundle.h"

#include <inttypes.h>
#include <stdlib.h>

#include "includes.h"

/* The headers that one includes, directly or not, from itself on. */
struct reach {
    int count;
    int *headers;
    int *positions; /* [header]: in that list, plus 1 */
};

/* Returns the end of the text before the next name, and sets `*header` to -1 if there is none. */
static const char *find_name(const char *text, int *header, const char **rest)
{
    const char *mark = strchrnul(text, LEXER_MARK);
    char *end = NULL;
    *header = *mark ? (int)strtol(mark + 1, &end, 10) : -1;
    *rest = *mark ? end + 1 : NULL;
    return mark;
}

static void reach_from(const struct headers *all, int first, struct reach *reach)
{
    memset(reach->positions, 0, (size_t)all->count * sizeof *reach->positions);
    reach->headers[0] = first;
    reach->positions[first] = reach->count = 1;
    for (int i = 0; i < reach->count; i++)
        for (const char *text = all->items[reach->headers[i]].rendered; text;) {
            int header = -1;
            find_name(text, &header, &text);
            if (header >= 0 && reach->positions[header] == 0) {
                reach->headers[reach->count++] = header;
                reach->positions[header] = reach->count;
            }
        }
}

/* Paths do not count, so that two bundles agree on a header that they reach by different ones. */
static struct hash hash_contents(const struct header *header)
{
    struct hash hash = hash_bytes(HASH_START, &header->duplicates, sizeof header->duplicates);
    for (const char *line = header->rendered; *line; line = line_after(line))
        if (!token_is(directive_of(line), "line"))
            hash = hash_bytes(hash, line, strcspn(line, (const char[]){LEXER_MARK, '\n', 0}) + 1);
    return hash;
}

static struct hash hash_reach(const struct headers *all, const struct hash *contents,
                              const struct reach *reach)
{
    struct hash hash = HASH_START;
    for (int i = 0; i < reach->count; i++) {
        hash = hash_bytes(hash, &contents[reach->headers[i]], sizeof *contents);
        for (const char *text = all->items[reach->headers[i]].rendered; text;) {
            int header = -1;
            find_name(text, &header, &text);
            if (header >= 0)
                hash = hash_bytes(hash, &reach->positions[header], sizeof *reach->positions);
        }
    }
    return hash;
}

static void write_name(FILE *stream, const struct header *header)
{
    fprintf(stream, "%016" PRIx64 "%016" PRIx64, header->name.high, header->name.low);
}

/* Returns whether it includes header 0. */
static bool write_text(FILE *stream, const struct headers *all, const char *text)
{
    bool names_first = false;
    while (text) {
        int header = -1;
        const char *start = text, *end = find_name(text, &header, &text);
        fwrite(start, 1, (size_t)(end - start), stream);
        if (header >= 0)
            write_name(stream, &all->items[header]);
        names_first = names_first || (header == 0 && *text == '.');
    }
    return names_first;
}

static bool write_file(FILE *stream, const struct headers *all, int header)
{
    fputs(BUNDLE_BEGIN BUNDLE_PREFIX, stream);
    write_name(stream, &all->items[header]);
    fputs(".h\n", stream);
    const bool names_first = write_text(stream, all, all->items[header].rendered);
    fputs(BUNDLE_END, stream);
    return names_first;
}

static void name_and_write(FILE *stream, struct headers *all, struct hash *contents,
                           struct reach *reach)
{
    for (int i = 0; i < all->count; i++)
        contents[i] = hash_contents(&all->items[i]);
    for (int i = all->count - 1; i >= 0; i--) {
        reach_from(all, i, reach);
        all->items[i].name = hash_reach(all, contents, reach);
    }
    bool names_first = write_text(stream, all, all->items[0].rendered);
    for (int i = 1; i < reach->count; i++)
        names_first = write_file(stream, all, reach->headers[i]) || names_first;
    if (names_first)
        write_file(stream, all, 0);
}

bool bundle_write(FILE *stream, const struct bundle_request *request)
{
    struct headers all = {.request = request};
    all.failed = !search_path_read(&all.search);
    if (headers_add_text(&all, request->name, request->is_file, request->text) == 0)
        includes_follow(&all);
    const size_t count = (size_t)all.count + 1;
    struct hash *contents = calloc(count, sizeof *contents);
    struct reach reach = {0, calloc(count, sizeof(int)), calloc(count, sizeof(int))};
    const bool succeeded = !all.failed && contents && reach.headers && reach.positions;
    if (succeeded)
        name_and_write(stream, &all, contents, &reach);
    free(reach.positions);
    free(reach.headers);
    free(contents);
    headers_clear(&all);
    return succeeded;
}
