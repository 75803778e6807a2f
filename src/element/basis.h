/* Bases. */
#ifndef ELSTAR_ELEMENT_BASIS_H
#define ELSTAR_ELEMENT_BASIS_H

#include "codelets/basis/basis.h"

struct elstar_basis {
    object base;
    elstar_runtime *runtime;
    struct loaded_basis loaded;
};

/* Fails unless the basis has what a mode other than ELSTAR_NONE needs. */
elstar_status basis_check_mode(const elstar_basis *basis, elstar_mode mode);

#endif
