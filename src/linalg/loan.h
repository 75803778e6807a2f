/* The arrays that are lent at present. StarPU orders tasks by handle, so it would not notice that
 * two vectors share memory. They may do so as long as neither is written. */
#ifndef ELSTAR_LINALG_LOAN_H
#define ELSTAR_LINALG_LOAN_H

#include <sys/queue.h>

#include "base/error.h"

/* All zero is no loan. */
struct loan {
    LIST_ENTRY(loan) link;
    uintptr_t first, end;
    int64_t overlaps; /* with other loans */
    bool written;
};

/* Fails if the array overlaps one that has been written. */
elstar_status loan_begin(struct loan *loan, const void *array, size_t bytes);
void loan_end(struct loan *loan);

/* Notes that the array is about to be written. Fails if it overlaps another. */
elstar_status loan_write(struct loan *loan);

#endif
