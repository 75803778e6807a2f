/* The spellings of a source's tokens, each stored once, and the memory of all that is read. */
#ifndef ELSTAR_SYMBOLIC_WORDS_H
#define ELSTAR_SYMBOLIC_WORDS_H

#include "base/table.h"

enum {
    MOST_NESTING = 256,   /* of brackets, statements, macro arguments, #if and #include */
    MOST_TOKENS = 2000000 /* read from the text; and twice as many, moved by macros */
};

struct site {
    const char *file;
    int line;
};

void error_set_at(struct site site, const char *format, ...) __attribute__((format(printf, 2, 3)));

#define FAIL_AT(site, ...) (error_set_at((site), __VA_ARGS__), (elstar_status)ELSTAR_ERROR_COMPILE)

#define REQUIRE_AT(site, condition, ...)                                                           \
    do {                                                                                           \
        if (!(condition))                                                                          \
            return FAIL_AT(site, __VA_ARGS__);                                                     \
    } while (0)

/* A single character of punctuation is its own code. */
// clang-format off
enum code {
    CODE_END = 256, CODE_NAME, CODE_NUMBER, CODE_STRING, CODE_CHARACTER,
    CODE_ELLIPSIS, CODE_COMPOUND /* such as += */, CODE_PASTE, CODE_ARROW, CODE_INCREMENT,
    CODE_DECREMENT, CODE_LEFT, CODE_RIGHT, CODE_AT_MOST, CODE_AT_LEAST, CODE_EQUAL, CODE_UNEQUAL,
    CODE_AND, CODE_OR,
    CODE_IF, CODE_ELSE, CODE_FOR, CODE_WHILE, CODE_DO, CODE_SWITCH, CODE_CASE, CODE_DEFAULT,
    CODE_BREAK, CODE_CONTINUE, CODE_RETURN, CODE_SIZEOF, CODE_STATIC_ASSERT, CODE_UNSUPPORTED,
    /* The rest may begin a declaration. */
    CODE_VOID, CODE_BOOL, CODE_CHAR, CODE_SHORT, CODE_INT, CODE_LONG, CODE_SIGNED, CODE_UNSIGNED,
    CODE_FLOAT, CODE_DOUBLE, CODE_STRUCT, CODE_ENUM, CODE_TYPEDEF, CODE_STATIC, CODE_EXTERN,
    CODE_CONST, CODE_IGNORED /* such as inline */
};
// clang-format on

struct word {
    const char *text;
    int length, code;
    bool is_name; /* also if it is a keyword */
    bool is_argument;
    int parameter; /* its position plus 1 in the macro that is being defined */
    /* What it stands for at present. */
    struct macro *macro;
    struct symbol *symbol, *tag;
};

/* All zeros is an empty one. */
struct words {
    struct chunk *chunks;
    table by_text;
    struct word **all;
    int64_t count, capacity;
};

void words_clear(struct words *self);

/* Zeroed memory that lives as long as the words. */
void *words_allocate(struct words *self, size_t bytes);

#define KEEP(words, pointer, count)                                                                \
    (((pointer) = words_allocate((words), (size_t)(count) * sizeof(__typeof__(*(pointer)))))       \
         ? ELSTAR_OK                                                                               \
         : ELSTAR_ERROR_MEMORY)

/* The first gives NULL for a new word, and the second adds it. */
struct word *words_look_up(const struct words *self, const char *text, size_t length);
elstar_status words_find(struct words *self, const char *text, size_t length, struct word **word);

struct lexeme {
    struct word *word;
    struct site site;
    bool follows_blank;
    bool is_final; /* it named a macro inside that macro's expansion, and is never expanded */
    bool is_mark;  /* no token, but the end of the expansion of the macro `word` */
};

struct lexemes {
    struct lexeme *items;
    int64_t count, capacity;
};

void lexemes_clear(struct lexemes *self);
#define SCOPED_LEXEMES __attribute__((cleanup(lexemes_clear)))

elstar_status lexemes_add(struct lexemes *self, struct lexeme lexeme);

/* Adds the tokens of one line of plain text, and takes them off `*budget`. */
elstar_status words_scan(struct words *self, const char *line, struct site site, int64_t *budget,
                         struct lexemes *lexemes);

/* Writes what a string or a character constant stands for, with no NUL, and returns its end. */
char *word_unquote(const struct word *self, char *text);

#endif
