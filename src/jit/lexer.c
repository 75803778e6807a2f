/* The first phases of a C compiler: lines, comments and tokens. */
#include "lexer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* isalnum() would depend on the host program's locale. */
static bool is_in_name(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' ||
           c == '$' || (unsigned char)c > 127;
}

struct token token_at(const char *text)
{
    text += strspn(text, " \t");
    const char *end = text;
    if (is_in_name(*end)) {
        while (is_in_name(*end))
            end++;
    } else if (*end == '"' || *end == '\'') {
        for (end++; *end && *end != '\n' && *end != *text; end++)
            end += *end == '\\' && end[1] && end[1] != '\n';
        end += *end == *text;
    } else if (*end && *end != '\n') {
        end += end[0] == '#' && end[1] == '#' ? 2 : 1;
    }
    return (struct token){text, (int)(end - text)};
}

struct token token_after(struct token token)
{
    return token_at(token.text + token.length);
}

bool token_equals(struct token a, struct token b)
{
    return a.length == b.length && memcmp(a.text, b.text, (size_t)a.length) == 0;
}

bool token_is(struct token token, const char *text)
{
    return token_equals(token, (struct token){text, (int)strlen(text)});
}

bool token_is_name(struct token token)
{
    return token.length > 0 && is_in_name(*token.text) && (*token.text < '0' || *token.text > '9');
}

const char *line_after(const char *line)
{
    line += strcspn(line, "\n");
    return line + (*line == '\n');
}

struct token directive_of(const char *line)
{
    const struct token first = token_at(line);
    return token_is(first, "#") ? token_after(first)
                                : (struct token){line + strcspn(line, "\n"), 0};
}

struct lexer {
    const char *at;
    FILE *stream;
    int joined_lines; /* their newlines follow the line that they became part of */
    /* Of the present line: */
    int tokens;
    bool is_directive, takes_header;
};

static int newline_length(const char *text)
{
    return text[0] == '\r' ? 1 + (text[1] == '\n') : text[0] == '\n';
}

/* The next character, past continuations. Compilers allow blanks after the backslash. */
static char peek(struct lexer *self)
{
    while (*self->at == '\\') {
        const char *end = self->at + 1 + strspn(self->at + 1, " \t");
        if (newline_length(end) == 0)
            break;
        self->at = end + newline_length(end);
        self->joined_lines++;
    }
    return (char)(*self->at == '\r' ? '\n' : *self->at);
}

static char take(struct lexer *self)
{
    const char c = peek(self);
    self->at += c == '\n' ? newline_length(self->at) : c != '\0';
    return c;
}

static bool take_if(struct lexer *self, char wanted)
{
    return peek(self) == wanted && take(self);
}

static bool ends_line(struct lexer *self)
{
    return peek(self) == '\n' || peek(self) == '\0';
}

static void put(const struct lexer *self, char c)
{
    if (c == LEXER_MARK)
        fputs("\\001", self->stream);
    else
        fputc(c, self->stream);
}

static void end_line(struct lexer *self)
{
    for (int i = 0; i <= self->joined_lines; i++)
        put(self, '\n');
    *self = (struct lexer){.at = self->at, .stream = self->stream};
}

/* Blanks keep the columns of what follows. */
static void skip_block_comment(struct lexer *self)
{
    int width = 4;
    for (char c = take(self); c != '*' || !take_if(self, '/'); c = take(self)) {
        width = c == '\n' ? 2 : width + 1;
        if (c == '\0') {
            fputs("\n#error a comment does not end", self->stream);
            return;
        }
        if (c == '\n' && self->is_directive)
            self->joined_lines++;
        else if (c == '\n')
            end_line(self);
    }
    fprintf(self->stream, "%*s", width, "");
}

/* One that is not closed, as an apostrophe in a skipped branch, ends with its line. */
static void copy_literal(struct lexer *self, char closing, bool has_escapes)
{
    while (!ends_line(self)) {
        const char c = take(self);
        put(self, c);
        if (c == closing)
            return;
        if (c == '\\' && has_escapes && !ends_line(self))
            put(self, take(self));
    }
}

/* Writes the R"end(...)end" that follows as an ordinary string, if one follows. */
static bool copy_raw_string(struct lexer *self)
{
    enum { LONGEST_DELIMITER = 16 };
    if (strncmp(self->at, "R\"", 2) != 0)
        return false;
    const char *delimiter = self->at + 2;
    const size_t length = strcspn(delimiter, "() \\\t\r\n");
    if (length > LONGEST_DELIMITER || delimiter[length] != '(')
        return false;
    char closing[LONGEST_DELIMITER + 3];
    snprintf(closing, sizeof closing, ")%.*s\"", (int)length, delimiter);
    const char *end = strstr(delimiter + length, closing);
    if (!end)
        return false;
    put(self, '"');
    for (const char *c = delimiter + length + 1; c < end; c++) {
        if (*c == '\r' && c[1] == '\n')
            continue;
        const bool is_newline = newline_length(c) > 0;
        self->joined_lines += is_newline;
        if (is_newline || *c == '"' || *c == '\\')
            put(self, '\\');
        put(self, (char)(is_newline ? 'n' : *c));
    }
    put(self, '"');
    self->at = end + strlen(closing);
    return true;
}

static void copy_name(struct lexer *self)
{
    char start[sizeof "include"] = "";
    if (copy_raw_string(self))
        return;
    for (size_t i = 0; is_in_name(peek(self)); i++) {
        if (i < sizeof start - 1)
            start[i] = peek(self);
        put(self, take(self));
    }
    self->takes_header = self->is_directive && self->tokens == 1 && strcmp(start, "include") == 0;
}

static void copy_punctuation(struct lexer *self, char c)
{
    if (self->tokens == 0 && (c == '#' || (c == '%' && take_if(self, ':')))) {
        self->is_directive = true;
        c = '#';
    }
    put(self, c);
    if (c == '"' || c == '\'' || (c == '<' && self->takes_header))
        copy_literal(self, (char)(c == '<' ? '>' : c), !self->takes_header);
    self->takes_header = false;
}

static void copy_next(struct lexer *self)
{
    if (is_in_name(peek(self))) {
        copy_name(self);
        self->tokens++;
        return;
    }
    const char c = take(self);
    if (c == '\n') {
        end_line(self);
    } else if (c == ' ' || c == '\t' || c == '\f' || c == '\v') {
        put(self, (char)(c == '\t' ? c : ' '));
    } else if (c == '/' && take_if(self, '*')) {
        skip_block_comment(self);
    } else if (c == '/' && take_if(self, '/')) {
        while (!ends_line(self))
            take(self);
    } else {
        copy_punctuation(self, c);
        self->tokens++;
    }
}

char *lexer_plain_text(const char *text)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    char *plain = NULL;
    size_t length = 0;
    struct lexer self = {.at = text, .stream = open_memstream(&plain, &length)};
    if (!self.stream)
        return NULL;
    if (strncmp(text, byte_order_mark, strlen(byte_order_mark)) == 0)
        self.at += strlen(byte_order_mark);
    while (peek(&self) != '\0')
        copy_next(&self);
    end_line(&self);
    const bool failed = ferror(self.stream);
    if (fclose(self.stream) == 0 && !failed)
        return plain;
    free(plain);
    return NULL;
}
