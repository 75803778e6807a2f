/* Follows the includes of a bundle's files, and points each at the file that it means. Conditions
 * are the compiler's to decide, so every branch is followed. Each line stays one line, and what
 * needs more goes into a header that is made up for it. */
#include "includes.h"

#include <inttypes.h>
#include <stdlib.h>

#include "macros.h"

struct names {
    struct token *items;
    int count;
};

struct follower {
    struct headers *headers;
    int flags; /* the header that holds ELSTAR_CFLAGS, or HEADER_MISSING */
    /* For computed includes: all definitions, and the macros for which it matters which one holds.
     * Each definition of those also sets ELSTAR_DEFINITION_OF_<name> to a number of its own. */
    struct names definitions, numbered;
    int headers_with_definitions;
    bool computes;
};

struct draft {
    FILE *stream;
    char *text;
    size_t length;
};

static bool draft_begin(struct follower *self, struct draft *draft)
{
    *draft = (struct draft){0};
    draft->stream = open_memstream(&draft->text, &draft->length);
    self->headers->failed = self->headers->failed || !draft->stream;
    return draft->stream != NULL;
}

static char *draft_end(struct follower *self, struct draft *draft)
{
    const bool failed = ferror(draft->stream);
    if (fclose(draft->stream) != 0 || failed || !draft->text)
        self->headers->failed = true;
    return draft->text;
}

static void names_add(struct follower *self, struct names *names, struct token name)
{
    struct token *grown = realloc(names->items, ((size_t)names->count + 1) * sizeof *grown);
    self->headers->failed = self->headers->failed || !grown;
    if (!grown)
        return;
    names->items = grown;
    grown[names->count++] = name;
}

static bool names_have(const struct names *names, struct token name)
{
    for (int i = 0; i < names->count; i++)
        if (token_equals(names->items[i], name))
            return true;
    return false;
}

static struct token rest_of_line(const char *text)
{
    return (struct token){text, (int)strcspn(text, "\n")};
}

static void write_token(FILE *stream, struct token token)
{
    fwrite(token.text, 1, (size_t)token.length, stream);
}

static void write_include(FILE *stream, int header)
{
    fprintf(stream, "#include \"" BUNDLE_PREFIX "%c%d%c.h\"", LEXER_MARK, header, LEXER_MARK);
}

static void write_position(FILE *stream, int line, const char *name)
{
    fprintf(stream, "#line %d \"", line);
    for (const char *c = name; *c; c++) {
        if (*c == '"' || *c == '\\')
            fputc('\\', stream);
        fputc((unsigned char)*c < ' ' ? '?' : *c, stream);
    }
    fputs("\"\n", stream);
}

static void include_draft(struct follower *self, FILE *stream, struct draft *draft)
{
    write_include(stream,
                  headers_add(self->headers, (struct header){.rendered = draft_end(self, draft)}));
}

/* ---- Names that are written out ---- */

/* Reads a "name" or a <name> at `text`, and returns its end, or NULL if there is none. */
static const char *read_name(const char *text, struct inclusion *inclusion)
{
    text = token_at(text).text;
    inclusion->is_quoted = *text == '"';
    if (*text != '"' && *text != '<')
        return NULL;
    const size_t length = strcspn(text + 1, inclusion->is_quoted ? "\"\n" : ">\n");
    inclusion->name = (struct token){text + 1, (int)length};
    return text[1 + length] == (inclusion->is_quoted ? '"' : '>') ? text + length + 2 : NULL;
}

/* For the compiler to find among its own. Given quotes, NVRTC would look in the working folder. */
static void write_system_name(FILE *stream, struct token name)
{
    fprintf(stream, memchr(name.text, '>', (size_t)name.length) ? "\"%.*s\"" : "<%.*s>",
            name.length, name.text);
}

static void write_inclusion(struct follower *self, FILE *stream, struct inclusion inclusion)
{
    if (strncmp(inclusion.name.text, BUNDLE_PREFIX, strlen(BUNDLE_PREFIX)) == 0) {
        fprintf(stream, "#include \"%.*s\"", inclusion.name.length, inclusion.name.text);
        return;
    }
    const int found = headers_find(self->headers, inclusion);
    if (found >= 0)
        write_include(stream, found);
    if (found == HEADER_MISSING) {
        fputs("#include ", stream);
        write_system_name(stream, inclusion.name);
    }
}

static void write_presence(struct follower *self, FILE *stream, struct inclusion inclusion)
{
    if (headers_find(self->headers, inclusion) != HEADER_MISSING) {
        fputs(" 1 ", stream);
        return;
    }
    fputs(" __has_include(", stream);
    write_system_name(stream, inclusion.name);
    fputs(") ", stream);
}

/* ---- Names that macros compute ---- */

static uint32_t number_of(struct token definition)
{
    const struct hash hash =
        hash_bytes(HASH_START, definition.text, (size_t)rest_of_line(definition.text).length);
    return (uint32_t)(hash_word(hash.low ^ hash.high) >> 33) | 1;
}

static void add_definition(struct follower *self, struct token name)
{
    for (int i = 0; i < self->definitions.count; i++) {
        const struct token known = self->definitions.items[i];
        if (token_equals(known, name) && number_of(known) == number_of(name))
            return;
    }
    names_add(self, &self->definitions, name);
}

static void collect_definitions(struct follower *self)
{
    while (self->headers_with_definitions < self->headers->count) {
        const char *text = self->headers->items[self->headers_with_definitions++].text;
        for (const char *line = text; line && *line; line = line_after(line))
            if (token_is(directive_of(line), "define"))
                add_definition(self, token_after(directive_of(line)));
    }
}

static void begin_expansion(struct follower *self, struct expansion *expansion)
{
    self->computes = true;
    collect_definitions(self);
    *expansion = (struct expansion){.definitions = self->definitions.items,
                                    .definition_count = self->definitions.count};
}

static void write_assumptions(struct follower *self, FILE *stream,
                              const struct expansion *expansion)
{
    fputs("1", stream);
    for (int i = 0; i < expansion->assumption_count; i++) {
        const struct assumption *assumed = &expansion->assumptions[i];
        const struct token name = assumed->name;
        fprintf(stream, " && %sdefined(%.*s)", assumed->definition < 0 ? "!" : "", name.length,
                name.text);
        if (assumed->definition < 0 || !assumed->has_rivals)
            continue;
        fprintf(stream, " && ELSTAR_DEFINITION_OF_%.*s == %" PRIu32, name.length, name.text,
                number_of(expansion->definitions[assumed->definition]));
        if (!names_have(&self->numbered, name))
            names_add(self, &self->numbered, name);
    }
}

static void write_computed_inclusion(struct follower *self, FILE *stream, struct token operand,
                                     struct inclusion inclusion, int line)
{
    struct expansion expansion;
    struct draft choice;
    begin_expansion(self, &expansion);
    if (!draft_begin(self, &choice))
        return;
    fputs("#if 0\n", choice.stream);
    while (expansion_next(&expansion, operand)) {
        if (!read_name(expansion.result, &inclusion))
            continue;
        fputs("#elif ", choice.stream);
        write_assumptions(self, choice.stream, &expansion);
        fputc('\n', choice.stream);
        write_inclusion(self, choice.stream, inclusion);
        fputc('\n', choice.stream);
    }
    fputs("#else\n", choice.stream);
    write_position(choice.stream, line, self->headers->items[inclusion.parent].path);
    fprintf(choice.stream, "#error the macros of this source make no header name of %.*s\n#endif\n",
            operand.length, operand.text);
    include_draft(self, stream, &choice);
}

static void write_computed_presence(struct follower *self, FILE *stream, struct token operand,
                                    struct inclusion inclusion)
{
    struct expansion expansion;
    begin_expansion(self, &expansion);
    fputs("(", stream);
    while (expansion_next(&expansion, operand)) {
        if (!read_name(expansion.result, &inclusion))
            continue;
        write_assumptions(self, stream, &expansion);
        fputs(" ?", stream);
        write_presence(self, stream, inclusion);
        fputs(": ", stream);
    }
    fputs("0)", stream);
}

/* ---- Lines ---- */

/* What stands between `opening` and the parenthesis that closes it. */
static struct token enclosed_by(struct token opening)
{
    struct token token = token_after(opening);
    for (int depth = 1; token.length > 0; token = token_after(token)) {
        depth += token_is(token, "(") - token_is(token, ")");
        if (depth == 0)
            break;
    }
    return (struct token){opening.text + 1, (int)(token.text - opening.text - 1)};
}

/* Answers each __has_include() in a directive. The compiler would look in other places. */
static void write_with_answers(struct follower *self, FILE *stream, int parent, const char *line)
{
    const bool is_definition = token_is(directive_of(line), "define");
    for (struct token token = token_at(line); token.length > 0; token = token_after(token)) {
        struct inclusion inclusion = {parent, .is_next = token_is(token, "__has_include_next")};
        if ((!inclusion.is_next && !token_is(token, "__has_include")) ||
            !token_is(token_after(token), "("))
            continue;
        const struct token operand = enclosed_by(token_after(token));
        const bool is_written_out = read_name(operand.text, &inclusion);
        if (is_definition && !is_written_out)
            continue;
        write_token(stream, (struct token){line, (int)(token.text - line)});
        if (is_written_out)
            write_presence(self, stream, inclusion);
        else
            write_computed_presence(self, stream, operand, inclusion);
        token = token_after(operand);
        line = token.text + token.length;
    }
    write_token(stream, rest_of_line(line));
}

static void write_numbered_definition(struct follower *self, FILE *stream, const char *line)
{
    const struct token name = token_after(directive_of(line));
    struct draft both;
    if (!draft_begin(self, &both))
        return;
    fprintf(both.stream,
            "#undef ELSTAR_DEFINITION_OF_%.*s\n#define ELSTAR_DEFINITION_OF_%.*s %" PRIu32
            "\n%.*s\n",
            name.length, name.text, name.length, name.text, number_of(name),
            rest_of_line(line).length, line);
    include_draft(self, stream, &both);
}

static bool says_once(const char *line)
{
    const struct token word = directive_of(line);
    return token_is(word, "pragma") && token_is(token_after(word), "once");
}

/* The first header that is the same file, perhaps through a link. */
static int original_of(const struct headers *headers, int number)
{
    const char *real = headers->items[number].real;
    for (int i = 0; real && i < number; i++)
        if (headers->items[i].real && strcmp(headers->items[i].real, real) == 0)
            return i;
    return number;
}

static void write_once_guard(const struct follower *self, FILE *stream, const char *directive,
                             int number)
{
    fprintf(stream, "#%s ELSTAR_ONCE_%c%d%c", directive, LEXER_MARK,
            original_of(self->headers, number), LEXER_MARK);
}

static void write_line(struct follower *self, FILE *stream, int parent, const char *line,
                       int number)
{
    const struct token word = directive_of(line), first = token_after(word);
    struct inclusion inclusion = {parent, .is_next = token_is(word, "include_next")};
    if (inclusion.is_next || token_is(word, "include")) {
        if (read_name(first.text, &inclusion))
            write_inclusion(self, stream, inclusion);
        else
            write_computed_inclusion(self, stream, rest_of_line(first.text), inclusion, number);
    } else if (says_once(line)) {
        write_once_guard(self, stream, "define", parent);
    } else if (token_is(word, "define") && names_have(&self->numbered, first)) {
        write_numbered_definition(self, stream, line);
    } else if (token_is(word, "if") || token_is(word, "elif") || token_is(word, "define")) {
        write_with_answers(self, stream, parent, line);
    } else {
        write_token(stream, rest_of_line(line));
    }
    fputc('\n', stream);
}

static int count_duplicates(const struct headers *headers, int number, const char *text)
{
    int duplicates = 0;
    for (int i = 0; i < original_of(headers, number); i++)
        duplicates += headers->items[i].text && original_of(headers, i) == i &&
                      strcmp(headers->items[i].text, text) == 0;
    return duplicates;
}

static void render(struct follower *self, int number)
{
    const struct header header = self->headers->items[number];
    struct draft draft;
    if (!header.text || !draft_begin(self, &draft))
        return;
    bool once = false;
    for (const char *line = header.text; *line && !once; line = line_after(line))
        once = says_once(line);
    if (number == 0 && self->flags >= 0) {
        write_include(draft.stream, self->flags);
        fputc('\n', draft.stream);
    }
    if (once) {
        write_once_guard(self, draft.stream, "ifndef", number);
        fputc('\n', draft.stream);
    }
    int line_number = number == 0 ? self->headers->request->first_line : 1;
    write_position(draft.stream, line_number, header.path);
    for (const char *line = header.text; *line; line = line_after(line))
        write_line(self, draft.stream, number, line, line_number++);
    if (once)
        fputs("#endif\n", draft.stream);
    free(header.rendered);
    self->headers->items[number].rendered = draft_end(self, &draft);
    self->headers->items[number].duplicates =
        once ? count_duplicates(self->headers, number, header.text) : 0;
}

/* As a file in the working folder, which is where -include looks first. */
static int add_flags(struct follower *self)
{
    struct draft draft;
    if (!draft_begin(self, &draft))
        return HEADER_MISSING;
    cflags_write_directives(draft.stream);
    const bool has_any = ftell(draft.stream) > 0;
    fputs("#pragma once\n", draft.stream);
    char *text = draft_end(self, &draft);
    const int number =
        has_any && text ? headers_add_text(self->headers, "ELSTAR_CFLAGS", true, text) : -1;
    free(text);
    return number;
}

void includes_follow(struct headers *headers)
{
    struct follower self = {.headers = headers};
    self.flags = add_flags(&self);
    /* A computed include may depend on a definition in a file that is found after it. */
    for (int known = -1; known < self.definitions.count + self.numbered.count;) {
        known = self.definitions.count + self.numbered.count;
        for (int i = 0; i < headers->count && !headers->failed; i++)
            render(&self, i);
        if (self.computes)
            collect_definitions(&self);
    }
    free(self.definitions.items);
    free(self.numbered.items);
}
