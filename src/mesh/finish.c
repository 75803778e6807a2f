/* The steps from a filled mesh to a finished one: orientation, topology, periodicity and checks. */
#include <inttypes.h>

#include "mesh/motion.h"
#include "mesh/topology.h"

/* Glues the linked sides in the topology, and counts what is left. */
static elstar_status glue(elstar_mesh *mesh, mesh_culprit *culprit)
{
    if (mesh->link_count > 0)
        TRY(topology_glue(mesh->topology, mesh->link_count, mesh->links, culprit));
    if (mesh->labels) /* subdomain_join() does the rest */
        return ELSTAR_OK;
    SCOPED mesh_index *parts = NULL;
    TRY(topology_find_parts(mesh->topology, &parts));
    for (int64_t cell = 0; cell < mesh->cell_count; cell++)
        mesh->part_count = MAX(mesh->part_count, parts[cell] + 1);
    mesh->boundary_side_count = mesh->topology->boundary_count;
    mesh->periodic = mesh->link_count > 0;
    return ELSTAR_OK;
}

elstar_status mesh_connect(elstar_mesh *mesh, mesh_culprit *culprit)
{
    TRY(topology_create(mesh, &mesh->topology, culprit));
    return glue(mesh, culprit);
}

elstar_status mesh_join(elstar_mesh *mesh, int64_t pair_count, const int64_t *pairs,
                        mesh_culprit *culprit)
{
    if (pair_count > 0)
        TRY(periodic_find_links(mesh, pair_count, pairs, culprit));
    TRY(mesh_find_motions(mesh));
    return glue(mesh, culprit);
}

static elstar_status take_steps(elstar_mesh *mesh, int64_t pair_count, const int64_t *pairs,
                                bool slits, mesh_culprit *culprit)
{
    TRY(mesh_orient(mesh, culprit));
    TRY(topology_create(mesh, &mesh->topology, culprit));
    TRY(mesh_join(mesh, pair_count, pairs, culprit));
    if (pair_count > 0)
        TRY(periodic_check_pairs(mesh, pair_count, pairs, culprit));
    const elstar_status status = slits ? ELSTAR_OK : mesh_check_contacts(mesh, culprit);
    if (culprit->cell >= 0)
        error_set("%s; to join two cells, give them the same nodes on their common side; %s",
                  elstar_error_message(), MESH_SLITS_ADVICE);
    return status;
}

elstar_status mesh_finish(elstar_mesh *mesh, int64_t pair_count, const int64_t *pairs, bool slits)
{
    mesh_culprit culprit = NO_CULPRIT;
    const elstar_status status = take_steps(mesh, pair_count, pairs, slits, &culprit);
    if (culprit.cell >= 0)
        error_set("cell %" PRId64 " %s", mesh_cell_number(mesh, culprit.cell),
                  elstar_error_message());
    if (pairs && culprit.pair >= 0)
        error_set("nodes %" PRId64 " and %" PRId64 " %s", pairs[2 * culprit.pair],
                  pairs[2 * culprit.pair + 1], elstar_error_message());
    return status;
}
