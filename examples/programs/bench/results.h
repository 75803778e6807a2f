/* The benchmark's figures, as rows of a table and as keys of a report. */
#ifndef BENCH_RESULTS_H
#define BENCH_RESULTS_H

#include "bench/measure.h"

#include <stdio.h>

void results_print_heading(FILE *stream, const options *chosen);
void results_print_row(FILE *stream, const result *figures);

/** Adds the key, and beside it KEY_spread. */
void results_report_figure(report *out, const char *key, figure measured);

void results_report_case(report *out, const result *figures);

/** The geometric means over the cases of Elstar's speed against the peer's. */
void results_report_means(report *out, int count, const result *all);

#endif
