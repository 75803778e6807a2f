/* The diagonals of a term's element matrices, or a column of their point blocks. */
#ifndef ELSTAR_ASSEMBLY_ELEMENT_DIAGONAL_H
#define ELSTAR_ASSEMBLY_ELEMENT_DIAGONAL_H

#include "operator/staged.h"

/* Leaves each sink's element array in the workspace, as staged_submit() does. */
elstar_status diagonal_submit(const struct term_batch *on, const struct workspace *workspace);

#endif
