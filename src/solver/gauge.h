/* The size of a change to a solution, relative to that solution, field by field. */
#ifndef ELSTAR_SOLVER_GAUGE_H
#define ELSTAR_SOLVER_GAUGE_H

#include "linalg/vector.h"

enum { MOST_GAUGED_FIELDS = 32 };

/* The largest magnitude in each field. */
struct field_sizes {
    double of[MOST_GAUGED_FIELDS];
};

struct gauge {
    int count;                                /* at least 1 */
    elstar_vector *masks[MOST_GAUGED_FIELDS]; /* NULL if all entries are one field */
    elstar_vector *scratch;
    struct field_sizes least; /* a smaller field counts as being of this size */
    struct field_sizes noise; /* what rounding changes a field by, if that has been measured */
};

/* Checks the caller's options, and takes the masks from them. Messages begin with the name. */
elstar_status gauge_create(struct gauge *gauge, const char *name, elstar_layout *layout,
                           int field_count, elstar_vector *const *fields, double scale);
void gauge_clear(struct gauge *gauge);

/* Waits for the size of each field of v. If any entry is not finite, neither is any of the sizes.
 */
elstar_status gauge_measure(const struct gauge *gauge, elstar_vector *v, struct field_sizes *sizes);

/* The largest ratio of a field's change to its size. A change that is only noise counts as none,
 * and one a little above that counts as about the tolerance. */
double gauge_worst(const struct gauge *gauge, const struct field_sizes *change,
                   const struct field_sizes *size, double tolerance);

/* Raises each of `sizes` to `factor` times that of `other`. */
void field_sizes_raise(struct field_sizes *sizes, double factor, const struct field_sizes *other);
double field_sizes_largest(const struct field_sizes *sizes);

#endif
