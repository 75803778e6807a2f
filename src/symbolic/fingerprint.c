/* Tells equal functions by their values at one random point of the field of 2⁶¹ - 31 elements,
 * where nothing is rounded. By the lemma of Schwartz and Zippel, different ones seldom agree there.
 */
#include <math.h>

#include "base/hash.h"
#include "symbolic/listing.h"

/* With a Mersenne prime, constants that differ by a power of two could be equal. */
static const uint64_t prime = (UINT64_C(1) << 61) - 31;

static uint64_t plus(uint64_t a, uint64_t b)
{
    return (a + b) % prime;
}

static uint64_t minus(uint64_t a, uint64_t b)
{
    return (a + prime - b) % prime;
}

static uint64_t times(uint64_t a, uint64_t b)
{
    __extension__ const unsigned __int128 product = (unsigned __int128)a * b;
    return (uint64_t)(product % prime);
}

static uint64_t power(uint64_t a, uint64_t exponent)
{
    uint64_t result = 1;
    for (; exponent > 0; exponent /= 2, a = times(a, a))
        if (exponent % 2)
            result = times(result, a);
    return result;
}

/* By Fermat's little theorem. */
static uint64_t inverse(uint64_t a)
{
    return power(a, prime - 2);
}

static uint64_t opaque(enum operation operation, uint64_t a, uint64_t b)
{
    return hash_word(hash_word(hash_word(operation) ^ a) ^ b) % prime;
}

/* A double is a whole number times a power of two. */
static uint64_t print_of_constant(double value)
{
    if (!isfinite(value))
        return opaque(OP_CONSTANT, isnan(value) ? 1U : 0U, value > 0 ? 1U : 0U);
    int exponent = 0;
    const uint64_t whole = (uint64_t)ldexp(frexp(fabs(value), &exponent), 53);
    const uint64_t base = exponent < 53 ? (prime + 1) / 2 : 2;
    const uint64_t size = times(whole, power(base, (uint64_t)abs(exponent - 53)));
    return value < 0 ? minus(0, size) : size;
}

static uint64_t print_of(const struct listing_line *line, const uint64_t *prints)
{
    uint64_t operands[MOST_OPERANDS] = {0};
    for (int k = 0; k < operation_infos[line->operation].arity; k++)
        operands[k] = prints[line->operands[k]];
    const uint64_t a = operands[0], b = operands[1], c = operands[2];
    switch (line->operation) {
    case OP_CONSTANT:
        return print_of_constant(line->value);
    case OP_VARIABLE:
        return opaque(OP_VARIABLE, (uint64_t)line->value, 0);
    case OP_NEGATE:
        return minus(0, a);
    case OP_ADD:
        return plus(a, b);
    case OP_SUBTRACT:
        return minus(a, b);
    case OP_MULTIPLY:
    case OP_AND:
        return times(a, b);
    case OP_DIVIDE:
        return b ? times(a, inverse(b)) : opaque(OP_DIVIDE, a, b);
    case OP_SELECT:
        return plus(times(a, b), times(minus(1, a), c));
    case OP_NOT:
        return minus(1, a);
    case OP_OR:
        return minus(plus(a, b), times(a, b));
    case OP_EQUAL:
    case OP_HYPOT:
        return opaque(line->operation, MIN(a, b), MAX(a, b));
    default:
        return opaque(line->operation, a, b);
    }
}

elstar_status graph_fingerprint(const graph *self, int count, const expr *roots, uint64_t *prints)
{
    SCOPED_LISTING struct listing listing = {0};
    SCOPED uint64_t *all = NULL;
    TRY(listing_make(self, count, roots, &listing));
    TRY(ALLOCATE(all, listing.count));
    for (int64_t i = 0; i < listing.count; i++)
        all[i] = print_of(&listing.lines[i], all);
    for (int i = 0; i < count; i++)
        prints[i] = all[listing.roots[i]];
    return ELSTAR_OK;
}
