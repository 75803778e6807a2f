/* What an EXPR means, on the host and in a kernel, and what is refused. */
#include "examples/programs.h"

#include <string.h>

/* Each is true for 1 < x < 2. */
static const char *const truths[] = {
    "1/2 == 0.5",
    "1e1 - .5 - 2. == 7.5",
    "8/4/2 == 1 && 1 + 2*3 == 7 && (1 + 2)*3 == 9",
    "-2^2 == -4 && 2^3^2 == 512 && 2^-1 == 0.5 && - -x == +x",
    "(x > 1)/(2*(x < 2)) == 0.5",
    "x >= x && x <= x && x != 0 && !(x < x) && (0 || x) == 1 && (1 || 0 && 0)",
    "(x < 0 ? 1 : x < 1 ? 2 : 3) == 3 && (x > 0 ? 1 : log(-x)) == 1",
    "y == 0 && z == 0",
    "abs(sin(x)^2 + cos(x)^2 - 1) < 1e-14 && abs(atan2(x, -x) - 3*pi/4) < 1e-14",
    "abs(asin(sin(x/2)) + acos(cos(x)) + atan(tan(x/2)) - 2*x) < 1e-13",
    "abs(asinh(sinh(x)) + acosh(cosh(x)) + atanh(tanh(x)) - 3*x) < 1e-13",
    "abs(log(exp(x)) + log2(exp2(x)) + log1p(expm1(x)) + log10(pow(10, x)) - 4*x) < 1e-13",
    "abs(sqrt(x*x) + cbrt(x^3) + hypot(3*x, 4*x) - 7*x) < 1e-13",
    "abs(erf(x) + erfc(x) + tgamma(x + 1)/exp(lgamma(x)) - 1 - x) < 1e-13",
    "floor(-x) == -2 && ceil(x) == 2 && trunc(-x) == -1 && round(x/10) == 0",
    "fmod(x, 1) == x - 1 && remainder(x, 2) == x - 2 && copysign(x, -1) == -fabs(-x)",
    "min(x, 1) + max(x, 2) + fmin(x, 0) + fmax(x, 4) + fdim(x, 3) == 7",
};

/* The sum of 2^i over the truths that fail, so that the value names them. */
static const char *failures(void)
{
    const char *sum = "0";
    for (int i = 0; i < COUNT(truths); i++)
        sum = test_format("%s + (%s ? 0 : %d)", sum, truths[i], 1 << i);
    return sum;
}

/* Dirichlet values are evaluated on the host, and --exact in a kernel. The length is 1/4. */
static void identities_hold(void **state)
{
    const char *flags = *state;
    const json *result = poisson("--box 1 --domain 1.25:1.5 --source 0 %s '%s'", flags, failures());
    assert_near(2 * json_number(result, "l2_error"), 0, 0);
}

static void anything_else_is_refused_with_its_column(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"1+", "column 3: expected a number"},
        {" ", "column 2"},
        {"2x", "column 2: expected an operator"},
        {"x + w", "column 5: 'w' is not"},
        {"exit(1)", "column 1: 'exit' is not"},
        {"1; return 0", "column 2"},
        {"1 /* 2 */", "column 4"},
        {"x = 1", "column 3"},
        {"x[0]", "column 2"},
        {"(1", "column 3: expected ')'"},
        {"sin", "column 4: expected '('"},
        {"sin(1, 2)", "column 6: expected ')'"},
        {"pow(2)", "column 6: expected ','"},
        {"x ? 1", "column 6: expected ':'"},
        {"x**2", "pow(x, 2)"},
        {"0 < x < 1", "a < b && b < c"},
        {"0x10", "column 1: expected a decimal number"},
        {"1e999", "too large"},
        {"nan", "'nan' is not"},
    };
    for (int i = 0; i < COUNT(cases); i++)
        assert_refused(run("elstar-poisson", "--box 1 --exact '%s'", cases[i][0]), 2, cases[i][1]);
}

static const char *repeat(const char *piece, int times)
{
    const size_t length = strlen(piece);
    char *text = NEW(char, (int64_t)length *times + 1);
    for (size_t i = 0; i < length * (size_t)times; i++)
        text[i] = piece[i % length];
    return text;
}

static void limits_are_64_levels_and_4096_characters(void **state)
{
    (void)state;
    const json *result = poisson("--box 1 --source 0 --exact '%s1%s' --dirichlet '10%s'",
                                 repeat("(", 64), repeat(")", 64), repeat("+1", 2047));
    assert_close(json_number(result, "l2_error"), 2056, 1e-9);
    assert_refused(run("elstar-poisson", "--source '%s1%s'", repeat("(", 65), repeat(")", 65)), 2,
                   "more than 64 deep");
    assert_refused(run("elstar-poisson", "--source '1%s'", repeat("+1", 2048)), 2,
                   "at most 4096 characters");
}

int main(void)
{
    TEST_WITH(identities_hold, "--exact 0 --dirichlet");
    TEST_WITH(identities_hold, "--exact");
    TEST(anything_else_is_refused_with_its_column);
    TEST(limits_are_64_levels_and_4096_characters);
    return test_run();
}
