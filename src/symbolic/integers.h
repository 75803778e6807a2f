/* The arithmetic types of C, and its rules for constants. */
#ifndef ELSTAR_SYMBOLIC_INTEGERS_H
#define ELSTAR_SYMBOLIC_INTEGERS_H

#include "symbolic/words.h"

/* The usual conversions take the later of two arithmetic kinds. */
// clang-format off
enum kind {
    KIND_VOID, KIND_BOOL, KIND_I8, KIND_U8, KIND_I16, KIND_U16, KIND_INT, KIND_U32, KIND_I64,
    KIND_U64, KIND_FLOAT, KIND_DOUBLE, KIND_POINTER, KIND_ARRAY, KIND_STRUCT
};
// clang-format on

static inline bool kind_is_integer(enum kind kind)
{
    return kind >= KIND_BOOL && kind <= KIND_U64;
}

static inline bool kind_is_number(enum kind kind)
{
    return kind >= KIND_BOOL && kind <= KIND_DOUBLE;
}

static inline bool kind_is_unsigned(enum kind kind)
{
    return kind == KIND_U8 || kind == KIND_U16 || kind == KIND_U32 || kind == KIND_U64;
}

static inline enum kind kind_common(enum kind a, enum kind b)
{
    return MAX(KIND_INT, MAX(a, b));
}

/* The size of a kind up to KIND_POINTER. */
int kind_bytes(enum kind kind);

/* An integer of any kind is held in an int64_t, in which the upper half of KIND_U64 is negative. */
int64_t integer_wrap(enum kind kind, int64_t value);

/* A binary operator's precedence, from 1 for || up to 10 for *. Other codes have 0. */
int code_precedence(int code);
bool code_compares(int code);

/* Any binary operator, on operands that have been converted to `kind`. */
elstar_status integer_combine(struct site site, int code, enum kind kind, int64_t a, int64_t b,
                              int64_t *result);

struct literal {
    enum kind kind;
    int64_t integer;
    double real;
};

/* A number or a character constant. The thread must be in the C locale. */
elstar_status literal_read(const struct lexeme *lexeme, struct literal *self);

#endif
