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

/* Of a term whose freedom has been found. */
const element_set *term_elements(const elstar_operator *member);

enum point_choice {
    POINTS_SAME,
    POINTS_FEWEST, /* that keep it regular at the space's degree */
    POINTS_ONE
};

/* For an operator whose freedom allows the space's precision. A term keeps its points if it must.
 */
elstar_status operator_rediscretize(const elstar_operator *op, elstar_space *space,
                                    enum point_choice points, elstar_operator **copy);

#endif
