/* An operator's qfunctions and data, on another space and with other points. */
#ifndef ELSTAR_HIERARCHY_REDISCRETIZE_H
#define ELSTAR_HIERARCHY_REDISCRETIZE_H

#include "space/region.h"

/* What an operator's fields allow, with those of its set-up operators. */
struct freedom {
    bool of_points;    /* no data are tied to its points */
    bool of_precision; /* nor to its precision, unless its contexts are */
    bool has_context;
    bool varies; /* its geometry or its coefficients may, within an element */
};

/* Fails unless the active fields of all its terms are this space's, and come from regions. */
elstar_status operator_find_freedom(const elstar_operator *op, const elstar_space *space,
                                    struct freedom *freedom);

/* The elements of a term that operator_find_freedom() has accepted. */
const element_set *term_elements(const elstar_operator *member);

enum point_choice {
    POINTS_SAME,
    POINTS_FEWEST, /* that keep it regular at the space's degree */
    POINTS_ONE
};

/* Copies an operator to a space, whose precision its freedom must allow. A term whose data are tied
 * to its points keeps them. */
elstar_status operator_rediscretize(const elstar_operator *op, elstar_space *space,
                                    enum point_choice points, elstar_operator **copy);

#endif
