/* The arithmetic types of C, and its rules for constants. */
#include "symbolic/integers.h"

#include <errno.h>
#include <string.h>
#include <strings.h>

int kind_bytes(enum kind kind)
{
    static const int bytes[] = {1, 1, 1, 1, 2, 2, 4, 4, 8, 8, 4, 8, 8};
    return bytes[kind];
}

int64_t integer_wrap(enum kind kind, int64_t value)
{
    if (kind == KIND_BOOL)
        return value != 0;
    if (kind >= KIND_I64)
        return value;
    const int64_t range = INT64_C(1) << 8 * kind_bytes(kind), low = value & (range - 1);
    return !kind_is_unsigned(kind) && low >= range / 2 ? low - range : low;
}

int code_precedence(int code)
{
    switch (code) {
    case CODE_OR:
        return 1;
    case CODE_AND:
        return 2;
    case '|':
        return 3;
    case '^':
        return 4;
    case '&':
        return 5;
    case CODE_EQUAL:
    case CODE_UNEQUAL:
        return 6;
    case '<':
    case '>':
    case CODE_AT_MOST:
    case CODE_AT_LEAST:
        return 7;
    case CODE_LEFT:
    case CODE_RIGHT:
        return 8;
    case '+':
    case '-':
        return 9;
    case '*':
    case '/':
    case '%':
        return 10;
    default:
        return 0;
    }
}

bool code_compares(int code)
{
    return code_precedence(code) == 6 || code_precedence(code) == 7;
}

__extension__ typedef __int128 wide;

static wide combine(int code, wide a, wide b)
{
    switch (code) {
    case CODE_OR:
        return a || b;
    case CODE_AND:
        return a && b;
    case '|':
        return a | b;
    case '^':
        return a ^ b;
    case '&':
        return a & b;
    case CODE_EQUAL:
        return a == b;
    case CODE_UNEQUAL:
        return a != b;
    case '<':
        return a < b;
    case '>':
        return a > b;
    case CODE_AT_MOST:
        return a <= b;
    case CODE_AT_LEAST:
        return a >= b;
    case CODE_LEFT:
        return a * ((wide)1 << b);
    case CODE_RIGHT:
        return a >> b;
    case '+':
        return a + b;
    case '-':
        return a - b;
    case '*':
        return a * b;
    case '/':
        return a / b;
    default:
        return a % b;
    }
}

elstar_status integer_combine(struct site site, int code, enum kind kind, int64_t a, int64_t b,
                              int64_t *result)
{
    REQUIRE_AT(site, b != 0 || (code != '/' && code != '%'), "an integer is divided by 0");
    REQUIRE_AT(site,
               (code != CODE_LEFT && code != CODE_RIGHT) || (b >= 0 && b < 8 * kind_bytes(kind)),
               "a shift by %lld bits does not fit its type", (long long)b);
    /* The product of two large unsigned numbers would not fit, and has the same low bits. */
    const wide exact = kind == KIND_U64 && code != '*' ? combine(code, (uint64_t)a, (uint64_t)b)
                                                       : combine(code, a, b);
    *result = integer_wrap(kind, (int64_t)exact);
    REQUIRE_AT(site, kind_is_unsigned(kind) || *result == exact, "an integer overflows");
    return ELSTAR_OK;
}

static bool read_real(const char *text, struct literal *self)
{
    char *end = NULL;
    self->kind = KIND_DOUBLE;
    self->real = strtod(text, &end);
    if (strcasecmp(end, "f") != 0)
        return !*end || strcasecmp(end, "l") == 0;
    self->kind = KIND_FLOAT;
    self->real = strtof(text, NULL);
    return true;
}

static bool read_integer(const char *text, struct literal *self)
{
    static const char *const suffixes[] = {"", "u", "l", "ul", "lu", "ll", "ull", "llu", NULL};
    char *end = NULL;
    errno = 0;
    const uint64_t value = strtoull(text, &end, 0);
    const bool is_unsigned = strpbrk(end, "uU"), is_long = strpbrk(end, "lL");
    if (!is_long && !is_unsigned && value <= INT32_MAX)
        self->kind = KIND_INT;
    else if (!is_long && (is_unsigned || *text == '0') && value <= UINT32_MAX)
        self->kind = KIND_U32;
    else
        self->kind = !is_unsigned && value <= INT64_MAX ? KIND_I64 : KIND_U64;
    self->integer = (int64_t)value;
    for (const char *const *suffix = suffixes; *suffix; suffix++)
        if (strcasecmp(end, *suffix) == 0)
            return errno == 0;
    return false;
}

static bool read_character(const struct word *word, struct literal *self)
{
    char text[8] = "";
    const size_t length = strlen(word->text);
    if (length > sizeof text || word->text[length - 1] != '\'' ||
        word_unquote(word, text) != text + 1)
        return false;
    self->kind = KIND_INT;
    self->integer = integer_wrap(KIND_I8, (unsigned char)*text);
    return true;
}

elstar_status literal_read(const struct lexeme *lexeme, struct literal *self)
{
    const char *text = lexeme->word->text;
    const bool is_real = strpbrk(text, strncasecmp(text, "0x", 2) == 0 ? ".pP" : ".eE");
    *self = (struct literal){0};
    const bool is_read = lexeme->word->code == CODE_CHARACTER ? read_character(lexeme->word, self)
                         : is_real                            ? read_real(text, self)
                                                              : read_integer(text, self);
    REQUIRE_AT(lexeme->site, is_read, "%s is not a valid constant", text);
    return ELSTAR_OK;
}
