/* What an operator remembers of the fields that regions have made, so that multigrid can make them
 * again at other degrees. */
#ifndef ELSTAR_SPACE_ORIGIN_H
#define ELSTAR_SPACE_ORIGIN_H

#include "operator/operator.h"

struct origin {
    bool is_output;
    int64_t index; /* among the inputs or the outputs */
    elstar_region *region;
    bool is_constant; /* on each element; else it is a quantity of a space */
    elstar_quantity quantity;
    elstar_space *space;
};

/* Adds the field to the operator, which keeps the origin's objects. It sets the index. */
elstar_status origin_add_field(elstar_operator *op, const elstar_field *field,
                               struct origin origin);

/* NULL for a field that no region has made. */
const struct origin *origin_of(const elstar_operator *op, bool is_output, int64_t index);

#endif
