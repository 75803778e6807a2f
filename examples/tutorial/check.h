/* What the tutorial's programs share: they end at the first failure, and judge their own error. */
#ifndef TUTORIAL_CHECK_H
#define TUTORIAL_CHECK_H

#include <elstar.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static inline void check(elstar_status status)
{
    if (status != ELSTAR_OK) {
        fprintf(stderr, "%s\n", elstar_error_message());
        exit(EXIT_FAILURE);
    }
}

static inline double *allocate(int64_t count)
{
    double *values = calloc((size_t)count, sizeof *values);
    if (!values) {
        perror("calloc");
        exit(EXIT_FAILURE);
    }
    return values;
}

/* Prints the largest difference at a node, and gives the program's exit status. It overwrites
 * `exact` with the differences. */
static inline int judge(elstar_vector *computed, elstar_vector *exact, double tolerance)
{
    double error;
    check(elstar_vector_axpby(1, computed, -1, exact));
    check(elstar_vector_norm(exact, ELSTAR_NORM_MAX, &error));
    printf("the largest error is %.1e, and should be below %.0e\n", error, tolerance);
    return error < tolerance ? EXIT_SUCCESS : EXIT_FAILURE;
}

#endif
