/* A figure that was measured in several rounds, with its spread. */
#include "bench/figure.h"

#include <math.h>
#include <stdlib.h>

static int compare_doubles(const void *a, const void *b)
{
    const double left = *(const double *)a;
    const double right = *(const double *)b;
    return (left > right) - (left < right);
}

figure figure_of_rounds(int count, double *values)
{
    int kept = 0;
    for (int i = 0; i < count; i++)
        if (!isnan(values[i]))
            values[kept++] = values[i];
    if (2 * kept <= count)
        return figure_exact(NAN);
    if (kept == 1)
        return (figure){values[0], NAN, NAN};
    qsort(values, (size_t)kept, sizeof *values, compare_doubles);
    return (figure){(values[(kept - 1) / 2] + values[kept / 2]) / 2, values[0], values[kept - 1]};
}

figure figure_exact(double value)
{
    return (figure){value, value, value};
}

figure figure_ratio(figure numerator, figure denominator)
{
    return (figure){numerator.value / denominator.value, numerator.least / denominator.most,
                    numerator.most / denominator.least};
}

double figure_spread(figure measured)
{
    return fmax(measured.most - measured.value, measured.value - measured.least) / measured.value;
}
