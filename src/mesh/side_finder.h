/* Finds the boundary side that lies where a periodic map takes another, and links the two. */
#ifndef ELSTAR_MESH_SIDE_FINDER_H
#define ELSTAR_MESH_SIDE_FINDER_H

#include "mesh/motion.h"
#include "mesh/point_tree.h"

typedef struct side_finder {
    const elstar_mesh *mesh;
    point_tree centres; /* its items are side codes */
    bool *linked;       /* [entity] */
    double tolerance;   /* for the distance between a moved point and its image */
} side_finder;

/* Looks among these sides. It knows those that the mesh has linked already. */
elstar_status side_finder_begin(side_finder *self, const elstar_mesh *mesh, int64_t count,
                                const int64_t *sides);
void side_finder_clear(side_finder *self);
#define SCOPED_SIDE_FINDER __attribute__((cleanup(side_finder_clear)))

bool side_finder_is_linked(const side_finder *self, int64_t side);
elstar_status side_finder_link(side_finder *self, elstar_mesh *mesh, mesh_link link);

/* Finds another side, not yet linked, whose corners lie where the map takes those of `side`. The
 * map may be any affine one. */
bool side_finder_match(const side_finder *self, int64_t side, const rigid_motion *map,
                       mesh_link *link);

/* For a side that has no match: refuses it if the map takes it onto sides that are cut otherwise.
 */
elstar_status side_finder_check_unmatched(const side_finder *self, int64_t side,
                                          const rigid_motion *map, mesh_culprit *culprit);

/* Fails, and blames the cell of a side that ought to be periodic. */
elstar_status refuse_unjoined_side(const elstar_mesh *mesh, int64_t side, mesh_culprit *culprit);

#endif
