/* What constraints supply to an unknown: at their nodes, and through sides. */
#ifndef ELSTAR_FORM_SUPPLIES_H
#define ELSTAR_FORM_SUPPLIES_H

#include "form/equations.h"

/* Reads the unknown's part of the residual at u, as if nothing were constrained. It has zeros where
 * another rank counts an entry. */
elstar_status supplies_read(struct equations *equations, int unknown, elstar_vector *u,
                            double *entries);

/* What a cell's own flux carries in through one side, against one node's shape function. */
struct side_supply {
    const element_set *cells;
    int64_t element, node;
    mesh_index image; /* of the node, for turns_frame() */
    int component;
    double value;
};

typedef void (*supply_visitor)(void *data, const struct side_supply *supply);

/* Visits the supplies of this rank's sides, at the u of the latest supplies_read(). It leaves out
 * any that are not finite, as where a coefficient is singular on the boundary, and cells of so high
 * a degree that they have no basis on a side. */
elstar_status supplies_visit_sides(struct equations *equations, int unknown,
                                   const elstar_term *where, supply_visitor visit, void *data);

#endif
