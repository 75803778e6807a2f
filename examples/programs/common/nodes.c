/* The nodes of a space on the host: where they are, and which are connected. */
#include "common/nodes.h"

#include "common/program.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

double nodes_lagrange(int count, const double *nodes, int node, double x, double *slope)
{
    double value = 1;
    double derivative = 0;
    for (int other = 0; other < count; other++) {
        if (other == node)
            continue;
        derivative = (derivative * (x - nodes[other]) + value) / (nodes[node] - nodes[other]);
        value *= (x - nodes[other]) / (nodes[node] - nodes[other]);
    }
    if (slope)
        *slope = derivative;
    return value;
}

elstar_space_info nodes_describe(const elstar_space *space)
{
    elstar_space_info info = {.size = sizeof info};
    check(elstar_space_describe(space, &info));
    return info;
}

int64_t tensor_size(int64_t base, int exponent)
{
    int64_t size = 1;
    for (int i = 0; i < exponent; i++)
        size *= base;
    return size;
}

double nodes_cubes(const elstar_mesh_info *mesh)
{
    return (double)mesh->shape_counts[ELSTAR_TENSOR] +
           (double)mesh->shape_counts[ELSTAR_SIMPLEX] / (mesh->dimension == 3 ? 6 : 2) +
           (double)mesh->shape_counts[ELSTAR_PRISM] / 2 +
           (double)mesh->shape_counts[ELSTAR_PYRAMID] / 6;
}

elstar_vector *nodes_create_vector(const elstar_space *space)
{
    elstar_vector *vector = NULL;
    check(elstar_vector_create(nodes_describe(space).layout, &vector));
    return vector;
}

elstar_vector *nodes_copy_to(const elstar_space *space, elstar_vector *vector)
{
    elstar_vector *copy = nodes_create_vector(space);
    check(elstar_vector_copy(vector, copy));
    return copy;
}

void nodes_scale(elstar_vector *vector, double factor)
{
    check(elstar_vector_axpby(factor, vector, 0, vector));
}

double *nodes_read(elstar_vector *vector)
{
    elstar_layout *layout = NULL;
    elstar_layout_info info = {.size = sizeof info};
    check(elstar_vector_layout(vector, &layout));
    check(elstar_layout_describe(layout, &info));
    double *values = allocate(info.length, sizeof *values);
    check(elstar_vector_read(vector, info.length, values));
    return values;
}

double *nodes_coordinates(const elstar_space *space, const elstar_mesh_info *mesh)
{
    double *coordinates = allocate(nodes_describe(space).node_count * mesh->axes, sizeof(double));
    check(elstar_space_coordinates(space, coordinates));
    return coordinates;
}

int64_t *nodes_of_cells(const elstar_space *space, const elstar_mesh_info *mesh)
{
    const int64_t per_cell = nodes_describe(space).nodes_per_cell;
    int64_t *nodes = allocate(mesh->cell_count * per_cell, sizeof *nodes);
    check(elstar_space_cell_nodes(space, nodes));
    return nodes;
}

char *nodes_place(const elstar_space *space, const elstar_mesh_info *mesh, int64_t node)
{
    double *coordinates = nodes_coordinates(space, mesh);
    char *place = format_point(mesh->axes, &coordinates[node * mesh->axes]);
    free(coordinates);
    return place;
}

double nodes_evaluate(const expression *formula, int axes, const double *point)
{
    double at[EXPRESSION_VARIABLES] = {0};
    memcpy(at, point, (size_t)axes * sizeof *at);
    const double value = expression_evaluate(formula, at);
    if (!isfinite(value))
        fail("%s is %s at %s", expression_label(formula), isnan(value) ? "NaN" : "infinite",
             format_point(axes, at));
    return value;
}

int64_t *nodes_parts(const elstar_space *space, const elstar_mesh *mesh)
{
    const elstar_space_info info = nodes_describe(space);
    elstar_mesh_info mesh_info = {.size = sizeof mesh_info};
    check(elstar_mesh_describe(mesh, &mesh_info));
    int64_t *parts = allocate(info.node_count, sizeof *parts);
    if (mesh_info.part_count == 1)
        return parts;

    int64_t *nodes = nodes_of_cells(space, &mesh_info);
    int64_t *cell_parts = allocate(mesh_info.cell_count, sizeof *cell_parts);
    check(elstar_mesh_cell_parts(mesh, cell_parts));
    for (int64_t i = 0; i < mesh_info.cell_count * info.nodes_per_cell; i++)
        parts[nodes[i]] = cell_parts[i / info.nodes_per_cell];
    free(cell_parts);
    free(nodes);
    return parts;
}

double *nodes_least(const elstar_space *space, const elstar_mesh_info *mesh, int64_t set_count,
                    const int64_t *sets)
{
    const int axes = mesh->axes;
    const int64_t node_count = nodes_describe(space).node_count;
    double *coordinates = nodes_coordinates(space, mesh);
    double *least = allocate(set_count * axes, sizeof *least);
    for (int64_t i = 0; i < set_count * axes; i++)
        least[i] = INFINITY;
    for (int axis = 0; axis < axes; axis++) {
        for (int64_t node = 0; node < node_count; node++) {
            const double *at = &coordinates[node * axes];
            bool ties = sets[node] >= 0;
            for (int earlier = 0; ties && earlier < axis; earlier++)
                ties = at[earlier] == least[sets[node] * axes + earlier];
            if (ties)
                least[sets[node] * axes + axis] = fmin(least[sets[node] * axes + axis], at[axis]);
        }
        ranks_reduce(ELSTAR_REDUCE_MIN, set_count * axes, least);
    }
    free(coordinates);
    return least;
}

bool *nodes_owned(const elstar_space *space)
{
    const elstar_space_info info = nodes_describe(space);
    elstar_partition_info cells = {.size = sizeof cells};
    check(elstar_partition_describe(info.partition, &cells));
    bool *owned = allocate(info.node_count, sizeof *owned);
    for (int b = 0; b < cells.batch_count; b++) {
        int64_t length = 0, count = 0;
        check(elstar_layout_describe_batch(info.layout, b, &length, &count, NULL));
        int64_t *entries = allocate(length, sizeof *entries);
        check(elstar_layout_describe_batch(info.layout, b, &length, &count, entries));
        for (int64_t i = 0; i < count; i++)
            owned[entries[i] / info.components] = true;
        free(entries);
    }
    return owned;
}
