/* Turns text into tokens, and obeys its directives. */
#include "symbolic/preprocessor.h"

#include <limits.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"
#include "jit/lexer.h"
#include "symbolic/condition.h"

enum { MOST_MEBIBYTES = 64, LEAST_CHARGE = 4096 /* bytes that any file counts as */ };

struct preprocessor {
    struct expander expander;
    enum text_role role;
    struct lexemes *output;
    int64_t token_budget, bytes;
    int depth;
    table read_once; /* the inode and the device of each file with #pragma once */
};

struct open_file {
    const char *path;
    const struct stat *identity; /* NULL for a text */
    struct site site;
    struct lexemes waiting; /* the lines since the last directive */
    int depth;
    struct conditional {
        int line;
        bool is_active, is_settled, has_else;
    } conditionals[MOST_NESTING];
};

static elstar_status read_file(struct preprocessor *self, struct site start);

static bool is_active(const struct open_file *file)
{
    return file->depth == 0 || file->conditionals[file->depth - 1].is_active;
}

static elstar_status flush(struct preprocessor *self, struct open_file *file)
{
    const int64_t count = file->waiting.count;
    file->waiting.count = 0;
    return expander_run(&self->expander, file->waiting.items, count, self->output);
}

static elstar_status scan_rest(struct preprocessor *self, const struct open_file *file,
                               struct token directive, struct lexemes *line)
{
    return words_scan(self->expander.words, directive.text + directive.length, file->site,
                      &self->token_budget, line);
}

static elstar_status test(struct preprocessor *self, const struct open_file *file,
                          struct token directive, bool *holds)
{
    SCOPED_LEXEMES struct lexemes line = {0};
    TRY(scan_rest(self, file, directive, &line));
    if (token_is(directive, "if") || token_is(directive, "elif"))
        return condition_holds(&self->expander, file->site, &line, holds);
    REQUIRE_AT(file->site, line.count > 0 && line.items[0].word->is_name, "#%.*s needs a name",
               directive.length, directive.text);
    *holds = (line.items[0].word->macro != NULL) == token_is(directive, "ifdef");
    return ELSTAR_OK;
}

static bool opens_conditional(struct token directive)
{
    return token_is(directive, "if") || token_is(directive, "ifdef") ||
           token_is(directive, "ifndef");
}

static elstar_status obey_conditional(struct preprocessor *self, struct open_file *file,
                                      struct token directive)
{
    if (opens_conditional(directive)) {
        REQUIRE_AT(file->site, file->depth < MOST_NESTING, "#if is nested more than %d deep",
                   MOST_NESTING);
        const struct conditional opened = {.line = file->site.line, .is_settled = !is_active(file)};
        file->conditionals[file->depth++] = opened;
    }
    REQUIRE_AT(file->site, file->depth > 0, "#%.*s has no #if", directive.length, directive.text);
    if (token_is(directive, "endif")) {
        file->depth--;
        return ELSTAR_OK;
    }
    struct conditional *top = &file->conditionals[file->depth - 1];
    REQUIRE_AT(file->site, !top->has_else, "#%.*s follows #else", directive.length, directive.text);
    top->has_else = token_is(directive, "else");
    top->is_active = !top->is_settled;
    if (top->is_active && !top->has_else)
        TRY(test(self, file, directive, &top->is_active));
    top->is_settled |= top->is_active;
    return ELSTAR_OK;
}

/* What these declare is built in. */
static bool is_standard(const char *name)
{
    static const char *const names[] = {"assert.h", "float.h",  "limits.h", "math.h",   "stdbool.h",
                                        "stddef.h", "stdint.h", "stdio.h",  "stdlib.h", "string.h",
                                        "tgmath.h", "elstar.h", NULL};
    for (const char *const *known = names; *known; known++)
        if (strcmp(name, *known) == 0)
            return true;
    return strncmp(name, "elstar/", strlen("elstar/")) == 0;
}

static elstar_status include(struct preprocessor *self, const struct open_file *file,
                             const struct lexemes *line)
{
    const int code = line->count > 0 ? line->items[0].word->code : CODE_END;
    if (code == '<')
        return ELSTAR_OK;
    REQUIRE_AT(file->site, code == CODE_STRING, "#include needs \"a file\" or <a header>");
    const char *quoted = line->items[0].word->text + 1, *slash = strrchr(file->path, '/');
    const int folder = slash && *quoted != '/' ? (int)(slash + 1 - file->path) : 0;
    SCOPED char *path = NULL;
    struct word *kept = NULL;
    TRY(text_format(&path, "%.*s%.*s", folder, file->path, (int)strcspn(quoted, "\""), quoted));
    if (is_standard(path + folder))
        return ELSTAR_OK;
    REQUIRE_AT(file->site, self->depth < MOST_NESTING, "#include is nested more than %d deep",
               MOST_NESTING);
    TRY(words_find(self->expander.words, path, strlen(path), &kept));
    self->depth++;
    const elstar_status status = read_file(self, (struct site){kept->text, 1});
    self->depth--;
    return status == ELSTAR_ERROR_FILE ? FAIL_AT(file->site, "%s", elstar_error_message()) : status;
}

static elstar_status renumber(struct preprocessor *self, struct open_file *file,
                              const struct lexemes *line)
{
    char *end = NULL, *name = NULL;
    const long number = line->count > 0 ? strtol(line->items[0].word->text, &end, 10) : 0;
    REQUIRE_AT(file->site, end && !*end && number <= INT_MAX / 2, "#line needs a line's number");
    file->site.line = (int)number - 1;
    if (line->count > 1 && line->items[1].word->code == CODE_STRING) {
        TRY(KEEP(self->expander.words, name, strlen(line->items[1].word->text)));
        word_unquote(line->items[1].word, name);
        file->site.file = name;
    }
    return ELSTAR_OK;
}

static elstar_status obey(struct preprocessor *self, struct open_file *file, struct token directive)
{
    SCOPED_LEXEMES struct lexemes line = {0}, expanded = {0};
    REQUIRE_AT(file->site, self->role == TEXT_SOURCE || token_is(directive, "error"),
               "an expression cannot have directives");
    TRY(flush(self, file));
    if (opens_conditional(directive) || token_is(directive, "elif") ||
        token_is(directive, "else") || token_is(directive, "endif"))
        return obey_conditional(self, file, directive);
    if (!is_active(file) || directive.length == 0 || token_is(directive, "warning"))
        return ELSTAR_OK;
    REQUIRE_AT(file->site, !token_is(directive, "error"), "#%.*s",
               (int)strcspn(directive.text, "\n"), directive.text);
    if (token_is(directive, "pragma"))
        return file->identity && token_is(token_after(directive), "once")
                   ? table_add(&self->read_once, (int64_t)file->identity->st_ino,
                               (int64_t)file->identity->st_dev)
                   : ELSTAR_OK;
    TRY(scan_rest(self, file, directive, &line));
    if (token_is(directive, "define"))
        return expander_define(&self->expander, file->site, &line);
    if (token_is(directive, "undef")) {
        REQUIRE_AT(file->site, line.count > 0, "#undef needs a name");
        line.items[0].word->macro = NULL;
        return ELSTAR_OK;
    }
    REQUIRE_AT(file->site, token_is(directive, "include") || token_is(directive, "line"),
               "#%.*s is not a known directive", directive.length, directive.text);
    TRY(expander_run(&self->expander, line.items, line.count, &expanded));
    return token_is(directive, "line") ? renumber(self, file, &expanded)
                                       : include(self, file, &expanded);
}

static elstar_status read_lines(struct preprocessor *self, struct open_file *file, const char *text)
{
    for (const char *line = text; *line; line = line_after(line), file->site.line++) {
        if (token_is(token_at(line), "#"))
            TRY(obey(self, file, directive_of(line)));
        else if (is_active(file))
            TRY(words_scan(self->expander.words, line, file->site, &self->token_budget,
                           &file->waiting));
    }
    if (file->depth > 0) {
        file->site.line = file->conditionals[file->depth - 1].line;
        return FAIL_AT(file->site, "#if has no #endif");
    }
    return flush(self, file);
}

static elstar_status charge(struct preprocessor *self, struct site site, int64_t bytes)
{
    self->bytes += MAX(bytes, LEAST_CHARGE);
    REQUIRE_AT(site, self->bytes <= (int64_t)MOST_MEBIBYTES << 20,
               "the source is too long: with all that it includes, it may have %d MiB",
               MOST_MEBIBYTES);
    return ELSTAR_OK;
}

static elstar_status read_text(struct preprocessor *self, const char *text, struct site start,
                               const struct stat *identity)
{
    struct open_file file = {.path = start.file, .identity = identity, .site = start};
    SCOPED char *plain = lexer_plain_text(text);
    if (!plain)
        return FAIL(ELSTAR_ERROR_MEMORY, "out of host memory for the source %s", start.file);
    const elstar_status status = read_lines(self, &file, plain);
    lexemes_clear(&file.waiting);
    return status;
}

static elstar_status read_file(struct preprocessor *self, struct site start)
{
    struct stat identity = {0};
    SCOPED char *text = NULL;
    size_t bytes = 0;
    const bool exists = stat(start.file, &identity) == 0;
    if (exists && !S_ISREG(identity.st_mode))
        return FAIL(ELSTAR_ERROR_FILE, "%s is not an ordinary file", start.file);
    if (exists && table_has(&self->read_once, (int64_t)identity.st_ino, (int64_t)identity.st_dev))
        return ELSTAR_OK;
    TRY(charge(self, start, identity.st_size));
    TRY(file_read(start.file, &text, &bytes));
    if (strlen(text) != bytes)
        return FAIL(ELSTAR_ERROR_FILE, "%s has NUL bytes, so it is no C source; save it as UTF-8",
                    start.file);
    return read_text(self, text, start, &identity);
}

elstar_status preprocess_text(struct words *words, const char *text, struct site start,
                              enum text_role role, struct lexemes *tokens)
{
    struct preprocessor self = {
        .expander = {.words = words}, .role = role, .output = tokens, .token_budget = MOST_TOKENS};
    if (text)
        TRY(charge(&self, start, (int64_t)strlen(text)));
    const elstar_status status =
        text ? read_text(&self, text, start, NULL) : read_file(&self, start);
    table_clear(&self.read_once);
    TRY(status);
    struct lexeme end = {.site = tokens->count ? tokens->items[tokens->count - 1].site : start};
    TRY(words_find(words, "", 0, &end.word));
    return lexemes_add(tokens, end);
}
