/* Constrains the displacements, and checks that no rigid motion is left. */
#include "elasticity/supports.h"

#include "common/nodes.h"
#include "common/program.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_MOTIONS = 6 };

/* How one connected part is held. Its motions are the translations, and then the rotations. A
 * node that ranks share counts for each, which leaves the same motions free. */
typedef struct grip {
    double products[MOST_MOTIONS][MOST_MOTIONS]; /* of the motions, over the held entries */
    double count, squared_distances;             /* likewise */
} grip;

/* Rotation k turns axis k towards the next. */
static void add_entry(grip *hold, int dimension, int motion_count, const double *origin,
                      const double *at, int axis)
{
    double moves[MOST_MOTIONS] = {0};
    moves[axis] = 1;
    for (int k = 0; k < motion_count - dimension; k++) {
        const int next = (k + 1) % dimension;
        moves[dimension + k] = axis == next ? at[k] - origin[k]
                               : axis == k  ? origin[next] - at[next]
                                            : 0;
    }
    for (int i = 0; i < motion_count; i++)
        for (int j = 0; j < motion_count; j++)
            hold->products[i][j] += moves[i] * moves[j];
    hold->count++;
    for (int k = 0; k < dimension; k++)
        hold->squared_distances += pow(at[k] - origin[k], 2);
}

/* The first motion that, with the earlier ones, can leave all held entries still; or -1. */
static int find_free_motion(grip *hold, int dimension, int motion_count)
{
    const double negligible = 1e-13;
    for (int i = 0; i < motion_count; i++) {
        const double pivot = hold->products[i][i];
        if (pivot <= negligible * (i < dimension ? hold->count : hold->squared_distances))
            return i;
        for (int j = i + 1; j < motion_count; j++)
            for (int k = i + 1; k < motion_count; k++)
                hold->products[j][k] -= hold->products[j][i] * hold->products[i][k] / pivot;
    }
    return -1;
}

/* [part][axis], for free(): the lower corner of a box around the part's held nodes. */
static double *find_origins(const elstar_mesh_info *mesh, int64_t length, const int64_t *parts,
                            const double *coordinates, const bool *held)
{
    const int d = mesh->dimension;
    double *origins = allocate(mesh->part_count * d, sizeof *origins);
    for (int64_t i = 0; i < mesh->part_count * d; i++)
        origins[i] = INFINITY;
    for (int64_t entry = 0; entry < length; entry++)
        for (int axis = 0; held[entry] && axis < d; axis++) {
            double *least = &origins[parts[entry / d] * d + axis];
            *least = fmin(*least, coordinates[entry / d * d + axis]);
        }
    ranks_reduce(ELSTAR_REDUCE_MIN, mesh->part_count * d, origins);
    return origins;
}

/* Periodicity itself prevents most rotations, so there only the translations are checked. A rank
 * that has some of a free part ends the run. */
static void require_held(const elstar_space *space, const elstar_mesh *cells,
                         const elstar_mesh_info *mesh, const bool *held)
{
    const int d = mesh->dimension, motion_count = mesh->periodic ? d : d * (d + 1) / 2;
    const int64_t node_count = nodes_describe(space).node_count;
    double *coordinates = nodes_coordinates(space, mesh);
    int64_t *parts = nodes_parts(space, cells);
    double *origins = find_origins(mesh, node_count * d, parts, coordinates, held);
    grip *grips = allocate(mesh->part_count, sizeof *grips);
    for (int64_t node = 0; node < node_count; node++)
        for (int axis = 0; axis < d; axis++)
            if (held[node * d + axis])
                add_entry(&grips[parts[node]], d, motion_count, &origins[parts[node] * d],
                          &coordinates[node * d], axis);
    ranks_reduce(ELSTAR_REDUCE_SUM, mesh->part_count * (int64_t)(sizeof(grip) / sizeof(double)),
                 (double *)grips);
    for (int64_t part = 0; part < mesh->part_count; part++) {
        const int motion = find_free_motion(&grips[part], d, motion_count);
        for (int64_t node = node_count - 1; motion >= 0 && node >= 0; node--)
            if (parts[node] == part)
                fail("%s%s is free to %s%.*s, so there is no single solution; add --clamp or --fix",
                     mesh->part_count == 1 ? "the body" : "the part at ",
                     mesh->part_count == 1 ? "" : nodes_place(space, mesh, node),
                     motion < d ? "move along " : "rotate", motion < d, &"xyz"[motion % d]);
    }
    free(origins);
    free(grips);
    free(parts);
    free(coordinates);
}

/* The flags go from last to first, each taking the entries that no later one has. */
elstar_vector *supports_apply(const problem *posed, elstar_space *space, const elstar_mesh *mesh)
{
    elstar_mesh_info mesh_info = {.size = sizeof mesh_info};
    check(elstar_mesh_describe(mesh, &mesh_info));
    const int d = mesh_info.dimension;
    const elstar_space_info info = nodes_describe(space);
    uint8_t *marks = allocate(info.node_count, sizeof *marks);
    bool *held = allocate(info.length, sizeof *held);
    double *values = allocate(info.length, sizeof *values);
    for (int i = posed->support_count - 1; i >= 0; i--) {
        const support *item = &posed->supports[i];
        if (elstar_space_constrain(space, item->group, item->axis) != ELSTAR_OK)
            fail("%s: %s", item->flag, elstar_error_message());
        for (int axis = 0; axis < d; axis++) {
            if (item->axis != axis && item->axis != ELSTAR_ALL_COMPONENTS)
                continue;
            memset(marks, 0, (size_t)info.node_count);
            check(elstar_space_mark_boundary(space, item->group, marks));
            nodes_hold(space, &mesh_info, item->displacement, marks, d, held + axis, values + axis);
        }
    }
    require_held(space, mesh, &mesh_info, held);
    elstar_vector *given = NULL;
    check(elstar_vector_create(info.layout, &given));
    check(elstar_vector_write(given, info.length, values));
    free(values);
    free(held);
    free(marks);
    return given;
}
