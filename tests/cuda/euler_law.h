/* The law of elstar-euler, apart from its headers, whose names clash with those of the tests. */
#ifndef ELSTAR_TESTS_EULER_LAW_H
#define ELSTAR_TESTS_EULER_LAW_H

#include <elstar.h>

/* With every function that a viscous or an inviscid law can have. It ends with the case. */
const elstar_law *euler_law(elstar_runtime *runtime, int dimension, bool is_viscous);

#endif
