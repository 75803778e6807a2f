/* The operators of elstar-bench, apart from its headers. */
#ifndef ELSTAR_TESTS_BENCH_CASE_H
#define ELSTAR_TESTS_BENCH_CASE_H

#include <elstar.h>

/* Calls `visit` with the prepared operator of the case that the arguments choose, and then with the
 * Jacobian of its ready-made form. The arguments are as for main(). */
void bench_case_visit(elstar_runtime *runtime, char *const *arguments,
                      void (*visit)(elstar_operator *op));

#endif
