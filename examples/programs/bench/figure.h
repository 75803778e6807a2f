/* A figure that was measured in several rounds, with its spread. */
#ifndef BENCH_FIGURE_H
#define BENCH_FIGURE_H

/** The median of the rounds, and their extremes. These are NaN after one round, and all three are
 * for what was not measured. */
typedef struct figure {
    double value, least, most;
} figure;

/** It leaves out rounds that are NaN, and needs more than half to be left. It reorders them. */
figure figure_of_rounds(int count, double *values);

figure figure_exact(double value);

/** Of positive figures. Its extremes set the best round of one against the worst of the other. */
figure figure_ratio(figure numerator, figure denominator);

/** The largest distance of a round from the median, relative to that. */
double figure_spread(figure measured);

#endif
