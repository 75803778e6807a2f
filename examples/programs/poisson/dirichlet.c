/* The Dirichlet values at the nodes. */
#include "poisson/dirichlet.h"

#include "common/nodes.h"
#include "common/program.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void find_nodes(const model *discrete, dirichlet *given)
{
    const conditions *all = &discrete->posed->dirichlet;
    const int64_t node_count = discrete->space_info.node_count;
    given->held = allocate(node_count, sizeof *given->held);
    for (int i = 0; i < all->count; i++)
        conditions_check(
            all, elstar_space_mark_boundary(discrete->space, all->items[i].group, given->held));
    int64_t capacity = 0;
    const uint8_t *end = given->held + node_count;
    for (const uint8_t *at = given->held; (at = memchr(at, 1, (size_t)(end - at))); at++) {
        if (given->count == capacity) {
            capacity = 2 * capacity + 64;
            given->nodes = reallocate(given->nodes, capacity, sizeof *given->nodes);
        }
        given->nodes[given->count++] = at - given->held;
    }
    given->values = allocate(given->count, sizeof *given->values);
}

typedef struct holding {
    const model *discrete;
    dirichlet *given;
    const int *holders; /* [node]: the last condition that has it */
} holding;

/* A periodic node takes its value at the image that the group has. */
static void take_value(void *data, const elstar_node_view *view)
{
    const holding *self = data;
    if (view->group != self->holders[view->node])
        return;
    int64_t place = 0;
    for (int64_t left = self->given->count; left > 1; left -= left / 2)
        place += self->given->nodes[place + left / 2] <= view->node ? left / 2 : 0;
    self->given->values[place] =
        nodes_evaluate(self->discrete->posed->dirichlet.items[view->group].values[VALUE],
                       self->discrete->mesh_info.axes, view->place);
}

static void find_values(const model *discrete, dirichlet *given)
{
    const conditions *all = &discrete->posed->dirichlet;
    bool are_zero = true;
    for (int i = 0; i < all->count; i++)
        are_zero = are_zero && expression_is_zero(all->items[i].values[VALUE]);
    if (are_zero)
        return;
    const char **groups = conditions_groups(all);
    int *holders = allocate(discrete->space_info.node_count, sizeof *holders);
    check(elstar_space_node_groups(discrete->space, all->count, groups, holders));
    check(elstar_space_visit_nodes(discrete->space, true, all->count, groups, take_value,
                                   &(holding){discrete, given, holders}));
    free(holders);
    free((void *)groups);
}

static void find_ranges(const model *discrete, dirichlet *given)
{
    const int64_t part_count = discrete->mesh_info.part_count;
    given->lowest = allocate(part_count, sizeof *given->lowest);
    given->highest = allocate(part_count, sizeof *given->highest);
    for (int64_t part = 0; part < part_count; part++) {
        given->lowest[part] = INFINITY;
        given->highest[part] = -INFINITY;
    }
    int64_t *parts = part_count > 1 ? nodes_parts(discrete->space, discrete->mesh) : NULL;
    for (int64_t i = 0; i < given->count; i++) {
        const int64_t part = parts ? parts[given->nodes[i]] : 0;
        given->lowest[part] = fmin(given->lowest[part], given->values[i]);
        given->highest[part] = fmax(given->highest[part], given->values[i]);
    }
    free(parts);
    ranks_reduce(ELSTAR_REDUCE_MIN, part_count, given->lowest);
    ranks_reduce(ELSTAR_REDUCE_MAX, part_count, given->highest);
}

dirichlet dirichlet_create(const model *discrete)
{
    dirichlet given = {0};
    find_nodes(discrete, &given);
    find_values(discrete, &given);
    find_ranges(discrete, &given);
    return given;
}

void dirichlet_destroy(dirichlet *given)
{
    free(given->highest);
    free(given->lowest);
    free(given->values);
    free(given->nodes);
    free(given->held);
}

elstar_vector *dirichlet_vector(const model *discrete, const dirichlet *given)
{
    elstar_vector *vector = nodes_create_vector(discrete->precise);
    bool any = false;
    for (int64_t i = 0; i < given->count; i++)
        any = any || given->values[i] != 0;
    if (!ranks_any(any))
        return vector;
    double *values = allocate(discrete->space_info.node_count, sizeof *values);
    for (int64_t i = 0; i < given->count; i++)
        values[given->nodes[i]] = given->values[i];
    check(elstar_vector_write(vector, discrete->space_info.node_count, values));
    free(values);
    return vector;
}

bool dirichlet_holds_part(const dirichlet *given, int64_t part)
{
    return isfinite(given->lowest[part]);
}
