/* Arithmetic on single numbers that stay on a device. */
#ifndef ELSTAR_CODELETS_NUMBER_KERNEL_H
#define ELSTAR_CODELETS_NUMBER_KERNEL_H

#include "codelets/kernel.h"

/* Unlike fmax(), it keeps a NaN. */
ELSTAR_STAGE double vector_larger(double a, double b)
{
    return a > b || a != a ? a : b;
}

/* A part of a reduction has so many doubles, one for each of the results. */
enum { PART_WORDS = 32, MOST_TERMS = 32 };

struct reduction_terms {
    const double *parts[MOST_TERMS];
    int32_t count;
    int32_t largest; /* rather than the sum */
};

/* Always in the same order, so that every device and rank gets the same bits. */
ELSTAR_STAGE double reduction_total(const struct reduction_terms *terms, int32_t word, double total)
{
    for (int32_t i = 0; i < terms->count; i++)
        total = terms->largest ? vector_larger(total, terms->parts[i][word])
                               : total + terms->parts[i][word];
    return total;
}

struct number_join_arguments {
    struct reduction_terms terms;
    double *results[PART_WORDS];
    int32_t words;
    int32_t continued; /* the results are terms too */
};

ELSTAR_STAGE void number_join_word(const struct number_join_arguments *a, int32_t word)
{
    *a->results[word] = reduction_total(&a->terms, word, a->continued ? *a->results[word] : 0);
}

/* What is NULL counts as 1. */
struct number_ratio {
    const double *numerator, *denominator;
};

/* A Krylov method that has found the exact solution divides 0 by 0, and must then stand still. */
ELSTAR_STAGE double number_times_ratio(double constant, struct number_ratio ratio)
{
    const double numerator = ratio.numerator ? *ratio.numerator : 1;
    if (!ratio.denominator)
        return ratio.numerator ? constant * numerator : constant;
    const double denominator = *ratio.denominator;
    return numerator == 0 && denominator == 0 ? 0 : constant * (numerator / denominator);
}

/* The public operations, in their order, and then one that stores `value`. */
enum number_operation {
    NUMBER_ADD,
    NUMBER_SUBTRACT,
    NUMBER_MULTIPLY,
    NUMBER_DIVIDE,
    NUMBER_ROOT,
    NUMBER_COPY,
    NUMBER_SET
};

struct number_compute_arguments {
    double *result;
    const double *a, *b;
    double value;
    int32_t operation;
};

ELSTAR_STAGE void number_compute_one(const struct number_compute_arguments *n)
{
    const double a = n->a ? *n->a : n->value, b = n->b ? *n->b : 0;
    const struct number_ratio ratio = {n->a, n->b};
    *n->result = n->operation == NUMBER_ADD        ? a + b
                 : n->operation == NUMBER_SUBTRACT ? a - b
                 : n->operation == NUMBER_MULTIPLY ? a * b
                 : n->operation == NUMBER_DIVIDE   ? number_times_ratio(1, ratio)
                 : n->operation == NUMBER_ROOT     ? sqrt(a)
                                                   : a;
}

#endif
