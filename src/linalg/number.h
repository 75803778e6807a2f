/* Numbers: single doubles that stay on the devices. */
#ifndef ELSTAR_LINALG_NUMBER_H
#define ELSTAR_LINALG_NUMBER_H

#include "linalg/reduction.h"
#include "linalg/replicas.h"

struct elstar_number {
    object base;
    elstar_runtime *runtime;
    struct replicas copies;
    struct history history;
};

/* It has no value, and must be written before it is read. */
elstar_status number_new(elstar_runtime *runtime, elstar_number **number);

/* Makes the submission depend on a number, which may be NULL. */
elstar_status number_for_reading(struct submission *submission, const elstar_number *number);

/* Sets one number for each word of a finished reduction, on the devices of the layout. With
 * `for_host`, one device will do. */
elstar_status numbers_take(const struct reduction *reduction, const elstar_layout *layout,
                           bool for_host, elstar_number *const *numbers);

#endif
