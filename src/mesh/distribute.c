/* Deals a mesh out to the ranks of a team, in equal pieces of a space-filling curve. In each round,
 * every rank that has cells passes half of them on, so none reads the whole mesh more than twice.
 */
#include "batch/order.h"
#include "mesh/subdomain.h"
#include "mesh/topology.h"

static elstar_status label_cells(const elstar_mesh *whole, int rank_count, cell_label **labels)
{
    const int64_t count = whole->cell_count;
    SCOPED double *centroids = NULL;
    SCOPED int64_t *order = NULL;
    SCOPED mesh_index *parts = NULL;
    TRY(mesh_centroids(whole, &centroids));
    TRY(ALLOCATE(order, count));
    TRY(order_along_curve(count, whole->axes, centroids, order));
    TRY(topology_find_parts(whole->topology, &parts));
    TRY(ALLOCATE(*labels, count));
    for (int64_t place = 0; place < count; place++)
        (*labels)[order[place]] =
            (cell_label){order[place], (int32_t)(place * rank_count / count), parts[order[place]]};
    return ELSTAR_OK;
}

/* A rank that holds the cells of twice `half` ranks writes to itself and to the one in the middle.
 * Only the whole mesh has no labels. */
static elstar_status write_halves(const elstar_team *team, const elstar_mesh *held, int half,
                                  struct payloads *payloads)
{
    SCOPED cell_label *labels = NULL;
    TRY(payloads_create(team, payloads));
    if (!held)
        return ELSTAR_OK;
    if (!held->labels)
        TRY(label_cells(held, team->size, &labels));
    for (int to = team->rank; to <= team->rank + half && to < team->size; to += half)
        TRY(subdomain_pack(held, labels ? labels : held->labels, to, to + half,
                           &payloads->of_rank[to]));
    return ELSTAR_OK;
}

static elstar_status read_half(const struct payloads *payloads, elstar_mesh **held)
{
    for (int r = 0; r < payloads->count; r++)
        if (payloads->of_rank[r].count > 0)
            TRY(subdomain_unpack(&payloads->of_rank[r], held));
    return ELSTAR_OK;
}

static elstar_status check_whole(const elstar_team *team, const elstar_mesh *whole)
{
    if (team->rank > 0)
        return ELSTAR_OK;
    REQUIRE(whole, "elstar_mesh_distribute: whole is NULL on rank 0");
    REQUIRE(!whole->team, "the mesh is distributed already");
    return ELSTAR_OK;
}

elstar_status elstar_mesh_distribute(elstar_team *team, elstar_mesh *whole, elstar_mesh **mesh)
{
    REQUIRE_GIVEN(mesh);
    *mesh = NULL;
    REQUIRE_GIVEN(team);
    TRY_TOGETHER(team_if_several(team), check_whole(team, whole));
    SCOPED_OBJECT elstar_mesh *held = team->rank == 0 ? object_retain(whole) : NULL;
    int half = 1;
    while (half < team->size)
        half *= 2;
    elstar_status status = ELSTAR_OK;
    while ((half /= 2) > 0) {
        SCOPED_PAYLOADS struct payloads payloads = {0};
        status = status != ELSTAR_OK ? status : write_halves(team, held, half, &payloads);
        object_release(TAKE(held));
        TRY(team_exchange(team, status, &payloads));
        status = read_half(&payloads, &held);
    }
    if (team->size > 1)
        TRY(subdomain_join(team, status, held));
    *mesh = TAKE(held);
    return ELSTAR_OK;
}
