/* The files of a bundle while it is made: finding and reading them. */
#include "headers.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { MOST_MEBIBYTES = 64 };

static void header_clear(const struct header *header)
{
    free(header->path);
    free(header->place);
    free(header->real);
    free(header->text);
    free(header->rendered);
}

void headers_clear(struct headers *self)
{
    for (int i = 0; i < self->count; i++)
        header_clear(&self->items[i]);
    free(self->items);
    search_path_clear(&self->search);
}

int headers_add(struct headers *self, struct header header)
{
    struct header *grown =
        self->failed ? NULL : realloc(self->items, ((size_t)self->count + 1) * sizeof *grown);
    if (!grown) {
        header_clear(&header);
        self->failed = true;
        return HEADER_MISSING;
    }
    self->items = grown;
    grown[self->count] = header;
    return self->count++;
}

/* With its slash. */
static int folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash + 1 - path) : 0;
}

static void find_place(const char *path, char place[2 * PATH_MAX])
{
    char folder[PATH_MAX], real[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s.", folder_length(path), path);
    snprintf(place, (size_t)2 * PATH_MAX, "%s/%s", realpath(folder, real) ? real : folder,
             path + folder_length(path));
}

int headers_add_text(struct headers *self, const char *path, bool is_file, const char *text)
{
    struct header header = {.path = strdup(path), .folder = -1, .text = lexer_plain_text(text)};
    if (is_file) {
        char place[2 * PATH_MAX], real[PATH_MAX];
        find_place(path, place);
        header.place = strdup(place);
        header.real = strdup(realpath(path, real) ? real : path);
    }
    self->failed =
        self->failed || !header.path || !header.text || (is_file && !(header.place && header.real));
    return headers_add(self, header);
}

/* Returns why it could not be read, or NULL. */
static const char *read_text(struct headers *self, const char *path, size_t bytes, char **text)
{
    if (self->bytes + bytes > (size_t)MOST_MEBIBYTES << 20)
        return "a qfunction's headers may have 64 MiB together";
    FILE *input = fopen(path, "rbe");
    if (!input)
        return strerror(errno);
    *text = calloc(bytes + 1, 1);
    self->failed = self->failed || !*text;
    const bool is_whole = *text && fread(*text, 1, bytes, input) == bytes;
    fclose(input);
    self->bytes += bytes;
    return !is_whole                ? "it ends early"
           : strlen(*text) != bytes ? "it has NUL bytes; save it as UTF-8"
                                    : NULL;
}

/* Returns HEADER_MISSING if there is no such file. */
static int open_header(struct headers *self, const char *path, int folder)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return HEADER_MISSING;
    char place[2 * PATH_MAX], complaint[256], *text = NULL;
    find_place(path, place);
    for (int i = 0; i < self->count; i++) {
        const struct header *known = &self->items[i];
        if (known->place && strcmp(known->place, place) == 0 &&
            (known->folder == folder || !strstr(known->text, "include_next")))
            return i;
    }
    const char *obstacle = read_text(self, path, (size_t)status.st_size, &text);
    if (obstacle)
        snprintf(complaint, sizeof complaint, "#error \"this file cannot be read: %s\"", obstacle);
    const int number = headers_add_text(self, path, true, obstacle ? complaint : text);
    free(text);
    if (number >= 0)
        self->items[number].folder = folder;
    return number;
}

static int open_in(struct headers *self, struct token folder, const char *name, int number)
{
    char path[2 * PATH_MAX];
    const bool has_slash = folder.length == 0 || folder.text[folder.length - 1] == '/';
    snprintf(path, sizeof path, "%.*s%s%s", folder.length, folder.text, has_slash ? "" : "/", name);
    return open_header(self, path, number);
}

static int search(struct headers *self, struct inclusion inclusion, const char *name)
{
    if (name[0] == '/')
        return open_header(self, name, -1);
    const struct header parent = self->items[inclusion.parent];
    int found = HEADER_MISSING;
    if (inclusion.is_quoted && !inclusion.is_next && parent.place)
        found = open_in(self, (struct token){parent.path, folder_length(parent.path)}, name, -1);
    if (found == HEADER_MISSING && !inclusion.is_next && self->request->locate) {
        char *path = self->request->locate(self->request->data, name);
        found = path ? open_header(self, path, -1) : HEADER_MISSING;
        free(path);
    }
    const int first = inclusion.is_next && parent.folder >= 0 ? parent.folder + 1
                      : inclusion.is_quoted                   ? 0
                                                              : self->search.quoted_count;
    for (int i = first; found == HEADER_MISSING && i < self->search.count; i++) {
        const char *folder = self->search.folders[i];
        found = open_in(self, (struct token){folder, (int)strlen(folder)}, name, i);
    }
    return found;
}

/* Every kernel begins with what a qfunction needs of Elstar's headers. A user's file of the same
 * name lacks their guard. `text` is NULL if no file was found. */
static bool is_elstars(const char *name, const char *text)
{
    static const char *const guards[][2] = {
        {"elstar.h", "H"},           {"elstar/ceed.h", "CEED_H"},
        {"elstar/cg.h", "H"},        {"elstar/cuda.h", "CUDA_H"},
        {"elstar/dg.h", "H"},        {"elstar/element.h", "H"},
        {"elstar/geometry.h", "H"},  {"elstar/krylov.h", "H"},
        {"elstar/layout.h", "H"},    {"elstar/map.h", "H"},
        {"elstar/mesh.h", "H"},      {"elstar/mpi.h", "MPI_H"},
        {"elstar/multigrid.h", "H"}, {"elstar/number.h", "H"},
        {"elstar/operator.h", "H"},  {"elstar/qfunction.h", "QFUNCTION_H"},
        {"elstar/probe.h", "H"},     {"elstar/form.h", "H"},
        {"elstar/runtime.h", "H"},   {"elstar/solver.h", "H"},
        {"elstar/space.h", "H"},     {"elstar/starpu.h", "STARPU_H"},
        {"elstar/eigen.h", "H"},     {"elstar/newton.h", "H"},
        {"elstar/stepper.h", "H"},   {"elstar/team.h", "H"},
        {"elstar/vector.h", "H"}};
    for (size_t i = 0; i < sizeof guards / sizeof *guards; i++)
        if (strcmp(name, guards[i][0]) == 0) {
            char line[64];
            snprintf(line, sizeof line, "#ifndef ELSTAR_%s\n", guards[i][1]);
            return !text || strstr(text, line);
        }
    return false;
}

int headers_find(struct headers *self, struct inclusion inclusion)
{
    char name[PATH_MAX];
    snprintf(name, sizeof name, "%.*s", inclusion.name.length, inclusion.name.text);
    if (self->request->is_provided && self->request->is_provided(name))
        return HEADER_PROVIDED;
    const int found = search(self, inclusion, name);
    return is_elstars(name, found < 0 ? NULL : self->items[found].text) ? HEADER_PROVIDED : found;
}
