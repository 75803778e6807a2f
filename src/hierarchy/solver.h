/* What the library itself asks of a solver. */
#ifndef ELSTAR_HIERARCHY_SOLVER_H
#define ELSTAR_HIERARCHY_SOLVER_H

#include "base/error.h"

/* Takes the tolerance, the limit on iterations and the monitor for later solves. */
void solver_set_limits(elstar_solver *solver, const elstar_solver_options *limits);

/* The map lives until the next solve or renewal. */
elstar_map *solver_preconditioner(const elstar_solver *solver);

#endif
