/* The ranks that run the program together; without a launcher there is one. */
#ifndef EXAMPLES_RANKS_H
#define EXAMPLES_RANKS_H

#include <elstar.h>

/** Comes first in main(). Afterwards, only the first rank's standard output is seen. */
void ranks_join(void);

/** NULL before ranks_join(). */
elstar_team *ranks_team(void);
int ranks_count(void);

/** The one that speaks, and that writes the program's own files. */
bool ranks_is_first(void);

/** All ranks call these together, and get the same result. */
void ranks_reduce(elstar_reduction reduction, int64_t count, double *values);
double ranks_sum(double own);
double ranks_max(double own);
int64_t ranks_total(int64_t own);
bool ranks_any(bool own);

#endif
