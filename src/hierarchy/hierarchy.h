/* Multigrid for an operator on a space: down by degree, and then algebraically. */
#ifndef ELSTAR_HIERARCHY_HIERARCHY_H
#define ELSTAR_HIERARCHY_HIERARCHY_H

#include "hierarchy/levels.h"

elstar_status hierarchy_check_options(const elstar_hierarchy_options *given);

/* All ranks call it together. */
elstar_status hierarchy_create(struct problem *problem, const elstar_hierarchy_options *given,
                               elstar_multigrid **multigrid);

#endif
