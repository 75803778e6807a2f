/* Tensor bases. */
#ifndef ELSTAR_OPERATOR_BASIS_H
#define ELSTAR_OPERATOR_BASIS_H

#include "codelets/basis/basis.h"

struct elstar_basis {
    object base;
    elstar_runtime *runtime;
    struct loaded_basis loaded;
};

#endif
