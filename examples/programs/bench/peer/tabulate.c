/* Reads a basis's matrices from an operator that copies a field to its points, on a small box. */
#include "bench/peer/tabulate.h"

#include "common/nodes.h"
#include "common/program.h"

#include <stdlib.h>

typedef struct probe {
    const workload *work;
    elstar_mesh_info mesh;
    elstar_space *space;
    elstar_space_info info;
    elstar_region *region;
} probe;

/* [row][point][node] in the first cell. The weights have one column. */
static double *read_matrix(const probe *on, elstar_quantity quantity, int rows)
{
    const int points = on->work->points_per_cell;
    const int columns = quantity == ELSTAR_POINT_WEIGHT ? 1 : on->info.nodes_per_cell;
    const int64_t length = on->mesh.cell_count * rows * points;
    elstar_field output = {.size = sizeof output};
    elstar_layout *layout = NULL;
    elstar_vector *at_points = NULL;
    check(elstar_restriction_create_strided(
        on->info.partition,
        ELSTAR_OPTIONS(elstar_strided_options, .nodes_per_element = points, .components = rows),
        &output.restriction));
    check(elstar_restriction_layout(output.restriction, &layout));
    check(elstar_vector_create(layout, &at_points));
    elstar_operator *copy = workload_begin_operator(on->work, rows == 1 ? "copy_1" : "copy_3");
    check(elstar_operator_set_graph(copy, ELSTAR_GRAPH_STAGED));
    check(elstar_region_add_input(on->region, copy, quantity, NULL, NULL));
    check(elstar_operator_add_output(copy, &output));

    elstar_vector *unit = nodes_create_vector(on->space);
    int64_t *nodes = nodes_of_cells(on->space, &on->mesh);
    double *at_nodes = allocate(on->info.length, sizeof *at_nodes);
    double *column = allocate(length, sizeof *column);
    double *matrix = allocate((int64_t)rows * points * columns, sizeof *matrix);
    for (int node = 0; node < columns; node++) {
        at_nodes[nodes[node]] = 1;
        check(elstar_vector_write(unit, on->info.length, at_nodes));
        at_nodes[nodes[node]] = 0;
        check(
            elstar_operator_apply(copy, quantity == ELSTAR_POINT_WEIGHT ? NULL : unit, at_points));
        check(elstar_vector_read(at_points, length, column));
        for (int i = 0; i < rows * points; i++)
            matrix[i * columns + node] = column[i];
    }
    free(column);
    free(at_nodes);
    free(nodes);
    elstar_vector_destroy(unit);
    elstar_operator_destroy(copy);
    elstar_vector_destroy(at_points);
    elstar_restriction_destroy(output.restriction);
    return matrix;
}

tabulation tabulate_tetrahedron(const workload *work, int degree)
{
    probe on = {.work = work, .mesh.size = sizeof on.mesh, .info.size = sizeof on.info};
    elstar_mesh *mesh = NULL;
    check(elstar_mesh_create_box(ELSTAR_OPTIONS(elstar_box_options, .dimension = 3,
                                                .cells = {1, 1, 1}, .shape = ELSTAR_SIMPLEX),
                                 &mesh));
    check(elstar_mesh_describe(mesh, &on.mesh));
    check(elstar_space_create(work->runtime, mesh,
                              ELSTAR_OPTIONS(elstar_space_options, .degree = degree), &on.space));
    check(elstar_space_describe(on.space, &on.info));
    on.region = workload_region(work, on.space);
    const tabulation table = {.nodes = on.info.nodes_per_cell,
                              .values = read_matrix(&on, ELSTAR_SPACE_VALUE, 1),
                              .gradients = read_matrix(&on, ELSTAR_SPACE_GRADIENT, 3),
                              .weights = read_matrix(&on, ELSTAR_POINT_WEIGHT, 1)};
    elstar_region_destroy(on.region);
    elstar_space_destroy(on.space);
    elstar_mesh_destroy(mesh);
    return table;
}
