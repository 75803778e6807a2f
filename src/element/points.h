/* Points in cells. Each cell's points are cut into packets of one size, and a packet is an element
 * of a subset of the cells, so that an operator at points is an ordinary one on the packets. A
 * cell's last packet is filled up by repeating its last point. */
#ifndef ELSTAR_ELEMENT_POINTS_H
#define ELSTAR_ELEMENT_POINTS_H

#include "element/restriction.h"

struct elstar_points {
    object base;
    elstar_partition *cells, *packets;
    int dimension, per_packet;
    elstar_precision precision;
    int64_t count;
    int64_t *members; /* [packet][per_packet], the caller's numbers */
    /* As `places` in scattered_arguments. */
    elstar_restriction *place_restriction;
    elstar_vector *places;
};

#endif
