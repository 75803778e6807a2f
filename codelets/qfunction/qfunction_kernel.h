/* The qfunction family's arguments. */
#ifndef ELSTAR_CODELETS_QFUNCTION_KERNEL_H
#define ELSTAR_CODELETS_QFUNCTION_KERNEL_H

#include "codelets/kernel.h"

enum { QFUNCTION_MOST_FIELDS = 256 };

/* Each field is an element array of [size][points]. A group of lanes of it is laid out just as a
 * qfunction expects for n = points * lanes. */
struct qfunction_arguments {
    void (*function)(void); /* for the CPU: the qfunction, in the kernel's precision */
    void *context;
    int32_t *fault;
    int32_t count, lanes, points, input_count, field_count;
    void *fields[QFUNCTION_MOST_FIELDS];
    int32_t sizes[QFUNCTION_MOST_FIELDS];
};

#endif
