/* The rotations that vectors need across periodic sides. */
#ifndef ELSTAR_DG_TURNS_H
#define ELSTAR_DG_TURNS_H

#include "base/table.h"
#include "mesh/motion.h"

/* All zeros has none. */
struct turns {
    table places; /* from a side that turns to its place in `rotations` */
    int64_t count, capacity;
    struct rotation {
        double entries[3][3];
    } * rotations;
};

/* Of the sides as the caller's map leaves them. It refuses sides that no rigid motion brings
 * together, and any that turn unless `may_turn`. */
elstar_status turns_find(struct turns *turns, const elstar_mesh *mesh,
                         const elstar_dg_options *given, bool may_turn);
void turns_clear(struct turns *turns);

/* It takes a vector behind the side to the side's own cell. NULL if the side does not turn. */
const struct rotation *turns_rotation(const struct turns *turns, int64_t side);

#endif
