/* Lets one thread at a time use METIS, which orders large matrices for both factors and keeps its
 * state in global variables. */
#ifndef ELSTAR_SPARSE_ORDERING_H
#define ELSTAR_SPARSE_ORDERING_H

#include "base/error.h"

/* Unless it fails, ordering_end() must follow. */
elstar_status ordering_begin(int64_t entry_count);
void ordering_end(void);

#endif
