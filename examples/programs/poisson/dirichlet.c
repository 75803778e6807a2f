/* The Dirichlet values at the nodes. */
#include "poisson/dirichlet.h"

#include "common/nodes.h"
#include "common/program.h"

#include <math.h>
#include <stdlib.h>

static void find_ranges(const model *discrete, dirichlet *given)
{
    const int64_t part_count = discrete->mesh_info.part_count;
    given->lowest = allocate(part_count, sizeof *given->lowest);
    given->highest = allocate(part_count, sizeof *given->highest);
    for (int64_t part = 0; part < part_count; part++) {
        given->lowest[part] = INFINITY;
        given->highest[part] = -INFINITY;
    }
    int64_t *parts = nodes_parts(discrete->space, discrete->mesh);
    for (int64_t node = 0; node < discrete->space_info.node_count; node++) {
        if (!given->held[node])
            continue;
        given->lowest[parts[node]] = fmin(given->lowest[parts[node]], given->values[node]);
        given->highest[parts[node]] = fmax(given->highest[parts[node]], given->values[node]);
    }
    free(parts);
    ranks_reduce(ELSTAR_REDUCE_MIN, part_count, given->lowest);
    ranks_reduce(ELSTAR_REDUCE_MAX, part_count, given->highest);
}

dirichlet dirichlet_create(const model *discrete)
{
    const int64_t node_count = discrete->space_info.node_count;
    dirichlet given = {.held = allocate(node_count, sizeof *given.held),
                       .values = allocate(node_count, sizeof *given.values)};
    nodes_hold_conditions(discrete->space, &discrete->mesh_info, &discrete->posed->dirichlet, VALUE,
                          given.held, given.values);
    find_ranges(discrete, &given);
    return given;
}

void dirichlet_destroy(dirichlet *given)
{
    free(given->highest);
    free(given->lowest);
    free(given->values);
    free(given->held);
}

bool dirichlet_holds_part(const dirichlet *given, int64_t part)
{
    return isfinite(given->lowest[part]);
}
