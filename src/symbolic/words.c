/* Splits lines into tokens, and stores each spelling once. */
#include "symbolic/words.h"

#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>

#include "base/hash.h"
#include "jit/lexer.h"

void error_set_at(struct site site, const char *format, ...)
{
    char text[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    error_set("%s:%d: %s", site.file, site.line, text);
}

struct chunk {
    struct chunk *previous;
    size_t used, room;
    max_align_t start[];
};

void words_clear(struct words *self)
{
    while (self->chunks) {
        struct chunk *chunk = self->chunks;
        self->chunks = chunk->previous;
        free(chunk);
    }
    table_clear(&self->by_text);
    free(self->all);
}

void *words_allocate(struct words *self, size_t bytes)
{
    enum { CHUNK_BYTES = 65536 };
    bytes = (bytes + sizeof(double) - 1) / sizeof(double) * sizeof(double);
    if (!self->chunks || self->chunks->used + bytes > self->chunks->room) {
        const size_t room = MAX(bytes, CHUNK_BYTES);
        struct chunk *chunk = memory_allocate(1, sizeof *chunk + room);
        if (!chunk)
            return NULL;
        chunk->previous = self->chunks;
        chunk->room = room;
        self->chunks = chunk;
    }
    self->chunks->used += bytes;
    return (char *)self->chunks->start + self->chunks->used - bytes;
}

struct spelling {
    const char *text;
    int code;
};

// clang-format off
/* The longer first. */
static const struct spelling punctuation[] = {
    {"...", CODE_ELLIPSIS}, {"<<=", CODE_COMPOUND}, {">>=", CODE_COMPOUND}, {"+=", CODE_COMPOUND},
    {"-=", CODE_COMPOUND}, {"*=", CODE_COMPOUND}, {"/=", CODE_COMPOUND}, {"%=", CODE_COMPOUND},
    {"&=", CODE_COMPOUND}, {"|=", CODE_COMPOUND}, {"^=", CODE_COMPOUND}, {"##", CODE_PASTE},
    {"->", CODE_ARROW}, {"++", CODE_INCREMENT}, {"--", CODE_DECREMENT}, {"<<", CODE_LEFT},
    {">>", CODE_RIGHT}, {"<=", CODE_AT_MOST}, {">=", CODE_AT_LEAST}, {"==", CODE_EQUAL},
    {"!=", CODE_UNEQUAL}, {"&&", CODE_AND}, {"||", CODE_OR}, {NULL, 0}};

static const struct spelling keywords[] = {
    {"if", CODE_IF}, {"else", CODE_ELSE}, {"for", CODE_FOR}, {"while", CODE_WHILE}, {"do", CODE_DO},
    {"switch", CODE_SWITCH}, {"case", CODE_CASE}, {"default", CODE_DEFAULT}, {"break", CODE_BREAK},
    {"continue", CODE_CONTINUE}, {"return", CODE_RETURN}, {"sizeof", CODE_SIZEOF},
    {"_Static_assert", CODE_STATIC_ASSERT}, {"void", CODE_VOID}, {"_Bool", CODE_BOOL},
    {"char", CODE_CHAR}, {"short", CODE_SHORT}, {"int", CODE_INT}, {"long", CODE_LONG},
    {"signed", CODE_SIGNED}, {"unsigned", CODE_UNSIGNED}, {"float", CODE_FLOAT},
    {"double", CODE_DOUBLE}, {"struct", CODE_STRUCT}, {"enum", CODE_ENUM},
    {"typedef", CODE_TYPEDEF}, {"static", CODE_STATIC}, {"extern", CODE_EXTERN},
    {"const", CODE_CONST}, {"inline", CODE_IGNORED}, {"__inline__", CODE_IGNORED},
    {"__inline", CODE_IGNORED}, {"restrict", CODE_IGNORED}, {"__restrict__", CODE_IGNORED},
    {"__restrict", CODE_IGNORED}, {"volatile", CODE_IGNORED}, {"register", CODE_IGNORED},
    {"auto", CODE_IGNORED}, {"goto", CODE_UNSUPPORTED}, {"union", CODE_UNSUPPORTED},
    {"_Complex", CODE_UNSUPPORTED}, {"_Generic", CODE_UNSUPPORTED}, {"_Atomic", CODE_UNSUPPORTED},
    {"_Alignof", CODE_UNSUPPORTED}, {"_Thread_local", CODE_UNSUPPORTED},
    {"__asm__", CODE_UNSUPPORTED}, {"__typeof__", CODE_UNSUPPORTED}, {NULL, 0}};
// clang-format on

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool starts_number(const char *text)
{
    return is_digit(text[0]) || (text[0] == '.' && is_digit(text[1]));
}

static void classify(struct word *word)
{
    const char *text = word->text;
    word->is_name = token_is_name(token_at(text));
    word->code = word->is_name         ? CODE_NAME
                 : starts_number(text) ? CODE_NUMBER
                 : *text == '"'        ? CODE_STRING
                 : *text == '\''       ? CODE_CHARACTER
                 : *text               ? (unsigned char)*text
                                       : CODE_END;
    for (const struct spelling *known = word->is_name ? keywords : punctuation; known->text;
         known++)
        if (*known->text == *text && strcmp(known->text, text) == 0)
            word->code = known->code;
}

static int64_t key_of(const char *text, size_t length)
{
    const struct hash hash = hash_bytes(HASH_START, text, length);
    return (int64_t)(hash_word(hash.low ^ hash.high) >> 1);
}

struct word *words_look_up(const struct words *self, const char *text, size_t length)
{
    for (const table_entry *entry = table_find(&self->by_text, key_of(text, length)); entry;
         entry = table_next(&self->by_text, entry)) {
        struct word *word = self->all[entry->value];
        if (strncmp(word->text, text, length) == 0 && word->text[length] == '\0')
            return word;
    }
    return NULL;
}

elstar_status words_find(struct words *self, const char *text, size_t length, struct word **word)
{
    *word = words_look_up(self, text, length);
    if (*word)
        return ELSTAR_OK;
    char *copy = NULL;
    TRY(KEEP(self, *word, 1));
    TRY(KEEP(self, copy, length + 1));
    (*word)->text = memcpy(copy, text, length);
    (*word)->length = (int)length;
    classify(*word);
    TRY(RESERVE(self->all, self->capacity, self->count + 1));
    TRY(table_add(&self->by_text, key_of(text, length), self->count));
    self->all[self->count++] = *word;
    return ELSTAR_OK;
}

void lexemes_clear(struct lexemes *self)
{
    free(self->items);
}

elstar_status lexemes_add(struct lexemes *self, struct lexeme lexeme)
{
    TRY(RESERVE(self->items, self->capacity, self->count + 1));
    self->items[self->count++] = lexeme;
    return ELSTAR_OK;
}

/* The lexer's tokens end at a number's point or sign, and at each character of an operator. */
static size_t full_length(struct token token)
{
    const char *end = token.text;
    if (starts_number(end)) {
        while (is_digit(*end) || *end == '.' || *end == '_' ||
               ((*end | 32) >= 'a' && (*end | 32) <= 'z') ||
               ((*end == '+' || *end == '-') && strchr("eEpP", end[-1])))
            end++;
        return (size_t)(end - token.text);
    }
    for (const struct spelling *known = punctuation; known->text; known++)
        if (*known->text == *end && strncmp(known->text, end, strlen(known->text)) == 0)
            return strlen(known->text);
    return (size_t)token.length;
}

elstar_status words_scan(struct words *self, const char *line, struct site site, int64_t *budget,
                         struct lexemes *lexemes)
{
    const char *end = line;
    for (struct token token = token_at(end); token.length > 0; token = token_at(end)) {
        struct lexeme lexeme = {.site = site, .follows_blank = token.text > end || end == line};
        REQUIRE_AT(site, --*budget >= 0, "the source is too long: it may have %d tokens",
                   MOST_TOKENS);
        end = token.text + full_length(token);
        TRY(words_find(self, token.text, (size_t)(end - token.text), &lexeme.word));
        TRY(lexemes_add(lexemes, lexeme));
    }
    return ELSTAR_OK;
}

/* `*at` is after the backslash, and moves past the escape. */
static char unescape(const char **at)
{
    static const char letters[] = "abfnrtv", meanings[] = "\a\b\f\n\r\t\v";
    const char *letter = strchr(letters, **at);
    char digits[4] = "", *end = NULL;
    if (**at == 'x') {
        const unsigned long value = strtoul(*at + 1, &end, 16);
        *at = end;
        return (char)value;
    }
    const size_t count = MIN(strspn(*at, "01234567"), sizeof digits - 1);
    if (count == 0)
        return (char)(letter ? ((*at)++, meanings[letter - letters]) : *(*at)++);
    memcpy(digits, *at, count);
    *at += count;
    return (char)strtoul(digits, NULL, 8);
}

char *word_unquote(const struct word *self, char *text)
{
    for (const char *at = self->text + 1; *at && *at != *self->text;) {
        const char c = *at++;
        *text++ = (char)(c == '\\' && *at ? unescape(&at) : c);
    }
    return text;
}
