/* A libCEED basis, as Elstar's. */
#ifndef ELSTAR_CEED_BASIS_H
#define ELSTAR_CEED_BASIS_H

#include "plugin.h"

int basis_create(const struct plugin *plugin, CeedBasis original, bool at_points,
                 elstar_basis **basis);
elstar_mode basis_mode(CeedEvalMode mode);

#endif
