/* The rigid rotations of a vector's space. */
#include "hierarchy/rotations.h"

#include "base/parallel.h"

static elstar_status begin(const elstar_space *space, int count, double **coordinates,
                           struct modes *modes)
{
    TRY(ALLOCATE(*coordinates, space->layout->length));
    TRY(ALLOCATE(modes->values, count * space->layout->length));
    modes->count = count;
    return elstar_space_coordinates(space, *coordinates);
}

/* Where rollers turn the nodes' frames, a translation is no constant. */
static elstar_status turn_modes(const elstar_space *space, struct modes *modes)
{
    const int axes = space->components;
    const int64_t length = space->layout->length;
    const table *turned = &space->turns->node_images;
    double *values = NULL;
    TRY(ALLOCATE(values, (axes + modes->count) * length));
    parallel_copy(&values[axes * length], modes->values,
                  modes->count * length * (int64_t)sizeof *values);
    free(modes->values);
    *modes = (struct modes){axes + modes->count, values, true};
    for (int64_t node = 0; node < space->numbering->node_count; node++)
        for (int c = 0; c < axes; c++)
            values[c * length + space_entry(space, node, c)] = 1;
    for (const table_entry *own = turned->entries; own && own < turned->entries + turned->count;
         own++) {
        const mat3 frame = turns_frame(space->turns, (mesh_index)own->value);
        for (double *mode = values; mode < values + modes->count * length; mode += length) {
            vec3 motion = {{0}};
            for (int c = 0; c < axes; c++)
                motion.x[c] = mode[space_entry(space, own->key, c)];
            motion = mat3_apply_transpose(&frame, motion);
            for (int c = 0; c < axes; c++)
                mode[space_entry(space, own->key, c)] = motion.x[c];
        }
    }
    return ELSTAR_OK;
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
    return space->rollers.sides && space->turns ? team_agree(team, turn_modes(space, modes))
                                                : ELSTAR_OK;
}
