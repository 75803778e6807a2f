/* What ELSTAR_CFLAGS and the environment tell a preprocessor. */
#include "cflags.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char *cflags_given(void)
{
    const char *flags = getenv("ELSTAR_CFLAGS");
    return flags ? flags : "";
}

static struct token take_word(const char **rest)
{
    const char *word = *rest + strspn(*rest, " ");
    *rest = word + strcspn(word, " ");
    return (struct token){word, (int)(*rest - word)};
}

bool cflags_next(const char **rest, struct cflag *flag)
{
    static const char *const options[] = {"-D",       "-U",         "-I",       "-iquote",
                                          "-isystem", "-idirafter", "-include", "-imacros"};
    const struct token word = take_word(rest);
    *flag = (struct cflag){"", word};
    for (size_t i = 0; i < sizeof options / sizeof *options; i++) {
        const int length = (int)strlen(options[i]);
        if (strncmp(word.text, options[i], (size_t)length) != 0)
            continue;
        flag->option = options[i];
        flag->value = word.length > length
                          ? (struct token){word.text + length, word.length - length}
                          : take_word(rest);
    }
    return word.length > 0;
}

bool cflag_includes_a_file(struct cflag flag)
{
    return strcmp(flag.option, "-include") == 0 || strcmp(flag.option, "-imacros") == 0;
}

static void write_definition(FILE *stream, struct token given)
{
    const int head = (int)strcspn(given.text, "= ");
    const struct token body = head < given.length
                                  ? (struct token){given.text + head + 1, given.length - head - 1}
                                  : token_at("1");
    fprintf(stream, "#define %.*s %.*s\n", head, given.text, body.length, body.text);
}

void cflags_write_directives(FILE *stream)
{
    struct cflag flag;
    for (const char *rest = cflags_given(); cflags_next(&rest, &flag);) {
        const bool defines = strcmp(flag.option, "-D") == 0;
        if (defines || strcmp(flag.option, "-U") == 0)
            fprintf(stream, "#undef %.*s\n", token_at(flag.value.text).length, flag.value.text);
        if (defines)
            write_definition(stream, flag.value);
    }
    for (const char *rest = cflags_given(); cflags_next(&rest, &flag);)
        if (cflag_includes_a_file(flag))
            fprintf(stream, "#include \"%.*s\"\n", flag.value.length, flag.value.text);
}

bool folder_has_c_library(struct token folder)
{
    static const char *const signs[] = {"stdio.h", "stdarg.h", "bits/types.h"};
    for (size_t i = 0; i < sizeof signs / sizeof *signs; i++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%.*s/%s", folder.length, folder.text, signs[i]);
        if (access(path, F_OK) == 0)
            return true;
    }
    return false;
}

/* A folder counts once, or #include_next would find the same file again. */
static bool is_listed(const struct search_path *path, const char *real)
{
    char other[PATH_MAX];
    for (int i = path->quoted_count; i < path->count; i++)
        if (realpath(path->folders[i], other) && strcmp(other, real) == 0)
            return true;
    return false;
}

static bool add_folder(struct search_path *path, struct token folder)
{
    char name[PATH_MAX], real[PATH_MAX];
    snprintf(name, sizeof name, "%.*s", folder.length, folder.text);
    if (!realpath(name, real) || folder_has_c_library(folder) || is_listed(path, real))
        return true;
    char **grown = realloc(path->folders, ((size_t)path->count + 1) * sizeof *grown);
    if (!grown)
        return false;
    path->folders = grown;
    grown[path->count] = strdup(name);
    return grown[path->count++] != NULL;
}

static bool add_flags(struct search_path *path, const char *option)
{
    struct cflag flag;
    for (const char *rest = cflags_given(); cflags_next(&rest, &flag);)
        if (strcmp(flag.option, option) == 0 && !add_folder(path, flag.value))
            return false;
    return true;
}

/* An empty entry is the working folder. */
static bool add_variable(struct search_path *path, const char *name)
{
    const char *entry = getenv(name);
    for (bool more = entry && *entry; more;) {
        const int length = (int)strcspn(entry, ":");
        if (!add_folder(path, length > 0 ? (struct token){entry, length} : token_at(".")))
            return false;
        more = entry[length] == ':';
        entry += length + more;
    }
    return true;
}

bool search_path_read(struct search_path *path)
{
    static const char local[] = "/usr/local/include";
    *path = (struct search_path){0};
    if (!add_flags(path, "-iquote"))
        return false;
    path->quoted_count = path->count;
    return add_flags(path, "-I") && add_variable(path, "CPATH") && add_flags(path, "-isystem") &&
           add_variable(path, "C_INCLUDE_PATH") &&
           add_folder(path, (struct token){local, sizeof local - 1}) &&
           add_flags(path, "-idirafter");
}

void search_path_clear(struct search_path *path)
{
    for (int i = 0; i < path->count; i++)
        free(path->folders[i]);
    free(path->folders);
}
