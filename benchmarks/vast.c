/* Checks every entry of the product of an operator that has more than 2^31 quadrature values. */
#include "common/flags.h"
#include "common/program.h"
#include "cube.h"

const char program_name[] = "vast";

static const char *const help[] = {
    "Usage: vast [--recomputed] [--batches N]\n"
    "Applies an operator with more than 2^31 stored values, which take 9 GB, or with\n"
    "--recomputed one with more than 2^31 quadrature points, and checks the result.\n",
    NULL};

int main(int argc, char **argv)
{
    const double tolerance = 2e-5;
    cube options = {.precision = ELSTAR_SINGLE};
    for (flags line = flags_begin(argc, argv, help); flags_next(&line);)
        if (flag_is(&line, "--recomputed"))
            options.recomputed = true;
        else if (flag_is(&line, "--batches"))
            options.batch_count = flag_integer(&line, 1, 1 << 16);
        else
            flag_unknown(&line);
    options.side = options.recomputed ? 82 : 90;
    options.points = options.recomputed ? 16 : 8;

    cube made = cube_create(options);
    check(elstar_operator_apply(made.op, made.ones, made.product));
    const double error = cube_error(&made);
    const long long across = (long long)made.side * made.points, points = across * across * across;
    printf("%lld points, %lld stored values, largest relative error %.1e\n", points,
           made.recomputed ? 0 : points * CUBE_STORED_PER_POINT, error);
    cube_destroy(&made);
    if (error > tolerance)
        fail("the product is wrong");
    return finish_output();
}
