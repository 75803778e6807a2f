/* The Dirichlet values at the nodes. */
#include "poisson/dirichlet.h"

#include "common/nodes.h"
#include "common/program.h"

#include <math.h>
#include <stdlib.h>

static void find_ranges(const study *on, const double *values, dirichlet *given)
{
    const int64_t part_count = on->mesh_info.part_count;
    given->lowest = allocate(part_count, sizeof *given->lowest);
    given->highest = allocate(part_count, sizeof *given->highest);
    for (int64_t part = 0; part < part_count; part++) {
        given->lowest[part] = INFINITY;
        given->highest[part] = -INFINITY;
    }
    int64_t *parts = part_count > 1 ? nodes_parts(on->space, on->mesh) : NULL;
    for (int64_t node = 0; node < on->space_info.node_count; node++) {
        if (!given->held[node])
            continue;
        const int64_t part = parts ? parts[node] : 0;
        given->lowest[part] = fmin(given->lowest[part], values ? values[node] : 0);
        given->highest[part] = fmax(given->highest[part], values ? values[node] : 0);
    }
    free(parts);
    ranks_reduce(ELSTAR_REDUCE_MIN, part_count, given->lowest);
    ranks_reduce(ELSTAR_REDUCE_MAX, part_count, given->highest);
}

dirichlet dirichlet_create(const model *discrete)
{
    const study *on = discrete->on;
    const conditions *all = &discrete->posed->dirichlet;
    dirichlet given = {.held = allocate(on->space_info.node_count, sizeof *given.held),
                       .values = nodes_create_vector(on->precise)};
    for (int i = 0; i < all->count; i++)
        conditions_check(all,
                         elstar_space_mark_boundary(on->space, all->items[i].group, given.held));
    double *values = NULL;
    if (!conditions_are_zero(all, 0, 1)) {
        formulation_impose(&discrete->physics, on->precise, given.values);
        values = nodes_read(given.values);
    }
    find_ranges(on, values, &given);
    free(values);
    return given;
}

void dirichlet_destroy(dirichlet *given)
{
    free(given->highest);
    free(given->lowest);
    elstar_vector_destroy(given->values);
    free(given->held);
}

bool dirichlet_holds_part(const dirichlet *given, int64_t part)
{
    return isfinite(given->lowest[part]);
}
