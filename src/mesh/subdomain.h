/* A rank's share of a mesh: its own cells, in the whole mesh's order, and after them its ghosts,
 * the other ranks' cells that share a vertex with one of those. With the ghosts, a rank can tell by
 * itself which of its nodes are shared or constrained, and what lies behind each side. */
#ifndef ELSTAR_MESH_SUBDOMAIN_H
#define ELSTAR_MESH_SUBDOMAIN_H

#include "mesh/mesh.h"

/* Appends the share of ranks `first` to `end` - 1. `labels` has one for each stored cell. The
 * source needs its topology, and all the share's cells and ghosts, the former in order. */
elstar_status subdomain_pack(const elstar_mesh *source, const cell_label *labels, int first,
                             int end, struct payload *payload);
elstar_status subdomain_unpack(const struct payload *payload, elstar_mesh **mesh);

/* Replaces a mesh that has labels and more cells than this rank needs by the rank's share. */
elstar_status subdomain_trim(const elstar_team *team, elstar_mesh **mesh);

/* Makes the shares of all ranks one mesh. They call it together, each with the status of making
 * its own. */
elstar_status subdomain_join(elstar_team *team, elstar_status made, elstar_mesh *mesh);

#endif
