/* The nodes of a space on the host: where they are, and which are connected. */
#include "common/nodes.h"

#include "common/program.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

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
           (double)mesh->shape_counts[ELSTAR_PRISM] / 2;
}

elstar_vector *nodes_create_vector(const elstar_space *space)
{
    elstar_vector *vector = NULL;
    check(elstar_vector_create(nodes_describe(space).layout, &vector));
    return vector;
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
    const double *at = &coordinates[node * mesh->axes];
    char *place = NULL;
    if (mesh->axes == 1)
        place = format_text("x = %g", at[0]);
    else if (mesh->axes == 2)
        place = format_text("(%g, %g)", at[0], at[1]);
    else
        place = format_text("(%g, %g, %g)", at[0], at[1], at[2]);
    free(coordinates);
    return place;
}

void nodes_interpolate(const elstar_space *space, const elstar_mesh_info *mesh,
                       const expression *formula, const uint8_t *marks, int stride, double *values)
{
    const int64_t node_count = nodes_describe(space).node_count;
    double *coordinates = nodes_coordinates(space, mesh);
    for (int64_t node = 0; node < node_count; node++) {
        if (!marks[node])
            continue;
        double at[EXPRESSION_VARIABLES] = {0};
        memcpy(at, &coordinates[node * mesh->axes], (size_t)mesh->axes * sizeof *at);
        const double value = expression_evaluate(formula, at);
        if (!isfinite(value))
            fail("%s is %s at %s", expression_label(formula), isnan(value) ? "NaN" : "infinite",
                 nodes_place(space, mesh, node));
        values[node * stride] = value;
    }
    free(coordinates);
}

static int64_t find_root(int64_t *parents, int64_t node)
{
    while (parents[node] != node) {
        parents[node] = parents[parents[node]];
        node = parents[node];
    }
    return node;
}

int64_t *nodes_parts(const elstar_space *space, const elstar_mesh_info *mesh)
{
    const elstar_space_info info = nodes_describe(space);
    int64_t *parts = allocate(info.node_count, sizeof *parts);
    if (mesh->part_count == 1)
        return parts;

    const int64_t per_cell = info.nodes_per_cell;
    int64_t *nodes = nodes_of_cells(space, mesh);
    int64_t *parents = allocate(info.node_count, sizeof *parents);
    for (int64_t node = 0; node < info.node_count; node++) {
        parents[node] = node;
        parts[node] = -1;
    }
    for (int64_t cell = 0; cell < mesh->cell_count; cell++) {
        const int64_t root = find_root(parents, nodes[cell * per_cell]);
        for (int64_t k = 1; k < per_cell; k++)
            parents[find_root(parents, nodes[cell * per_cell + k])] = root;
    }
    int64_t count = 0;
    for (int64_t cell = 0; cell < mesh->cell_count; cell++) {
        const int64_t root = find_root(parents, nodes[cell * per_cell]);
        if (parts[root] < 0)
            parts[root] = count++;
    }
    for (int64_t node = 0; node < info.node_count; node++)
        parts[node] = parts[find_root(parents, node)];
    free(parents);
    free(nodes);
    return parts;
}
