/* The rigid rotations of a vector's space. */
#include "hierarchy/rotations.h"

static elstar_status begin(const elstar_space *space, int count, double **coordinates,
                           struct modes *modes)
{
    TRY(ALLOCATE(*coordinates, space->layout->length));
    TRY(ALLOCATE(modes->values, count * space->layout->length));
    modes->count = count;
    return elstar_space_coordinates(space, *coordinates);
}

/* They turn about the nodes' centre, since one far away would cost digits. */
elstar_status space_rotations(const elstar_space *space, struct modes *modes)
{
    const int axes = space->components, count = axes * (axes - 1) / 2;
    const int64_t node_count = space->numbering->node_count;
    elstar_team *team = space->domain->runtime->team;
    SCOPED double *coordinates = NULL;
    double sums[4] = {0, 0, 0, (double)node_count};
    if (space->kind != ELSTAR_VECTOR || count == 0)
        return ELSTAR_OK;
    TRY_TOGETHER(team, begin(space, count, &coordinates, modes));
    for (int64_t i = 0; i < node_count * axes; i++)
        sums[i % axes] += coordinates[i];
    team_reduce(team, ELSTAR_REDUCE_SUM, 4, sums);
    for (int m = 0; m < count; m++) {
        const int from = m, to = (m + 1) % axes;
        double *mode = modes->values + m * space->layout->length;
        for (int64_t node = 0; node < node_count; node++) {
            mode[space_entry(space, node, to)] =
                coordinates[node * axes + from] - sums[from] / sums[3];
            mode[space_entry(space, node, from)] =
                sums[to] / sums[3] - coordinates[node * axes + to];
        }
    }
    return ELSTAR_OK;
}
