/* A code with its own MPI and its own mesh. Two groups of ranks each solve on a ring of linear
 * elements, which lie scattered over the ranks. The third rank of a group has none. In the end
 * one group starts and stops StarPU once more, while the other waits for it elsewhere. */
#include "tutorial/check.h"

#include <elstar/mpi.h>

#include "ranks/ring.h"
ELSTAR_EMBED(physics, "ranks/ring.h");

enum { MOST_CELLS = 100 };

typedef struct part {
    int64_t cell_count, node_count, nodes[MOST_CELLS][2];
    int64_t names[MOST_CELLS];
    double wave[MOST_CELLS];
} part;

static int64_t find_node(part *own, int vertex, int cells)
{
    const int64_t name = INT64_MAX - (int64_t)vertex * 1000000007;
    int64_t node = 0;
    while (node < own->node_count && own->names[node] != name)
        node++;
    own->node_count += node == own->node_count;
    own->names[node] = name;
    own->wave[node] = cos(6 * M_PI * vertex / cells);
    return node;
}

static elstar_operator *create_ring(elstar_runtime *runtime, elstar_layout *layout, const part *own)
{
    const elstar_qfunction_options named = {
        .size = sizeof named, .name = "ring", .source = physics, .function = ring};
    const elstar_restriction_options gather = {
        .size = sizeof gather, .nodes = *own->nodes, .nodes_per_element = 2};
    const elstar_basis_options linear = {
        .size = sizeof linear, .dimension = 1, .nodes = 2, .points = 2};
    elstar_qfunction *qfunction = NULL;
    elstar_operator *op = NULL;
    elstar_field field = {.size = sizeof field, .mode = ELSTAR_WEIGHT};
    check(elstar_qfunction_create(runtime, &named, &qfunction));
    check(elstar_operator_create(qfunction, &op));
    check(elstar_basis_create(runtime, &linear, &field.basis));
    check(elstar_operator_add_input(op, &field));
    check(elstar_restriction_create(layout, &gather, &field.restriction));
    for (int k = 0; k < 2; k++) {
        field.mode = k == 0 ? ELSTAR_VALUE : ELSTAR_GRADIENT;
        check(elstar_operator_add_input(op, &field));
        check(elstar_operator_add_output(op, &field));
    }
    elstar_restriction_destroy(field.restriction);
    elstar_basis_destroy(field.basis);
    elstar_qfunction_destroy(qfunction);
    return op;
}

/* The wave is an eigenvector. Its squares add up to half the number of vertices. */
static int solve(elstar_runtime *runtime, const part *own, int cells, bool names_for_partition)
{
    const elstar_partition_options cut = {.size = sizeof cut,
                                          .cell_count = own->cell_count,
                                          .nodes = *own->nodes,
                                          .nodes_per_cell = 2,
                                          .batch_count = 3,
                                          .global_nodes = names_for_partition ? own->names : NULL};
    const elstar_layout_options vertices = {.size = sizeof vertices,
                                            .node_count = own->node_count,
                                            .nodes = *own->nodes,
                                            .nodes_per_cell = 2,
                                            .global_nodes = own->names};
    elstar_partition *partition = NULL;
    elstar_layout *layout = NULL;
    elstar_vector *u = NULL, *b = NULL;
    check(elstar_partition_create(runtime, &cut, &partition));
    check(elstar_layout_create(partition, &vertices, &layout));
    check(elstar_vector_create(layout, &u));
    check(elstar_vector_create(layout, &b));
    check(elstar_vector_write(b, own->node_count, own->wave));

    const elstar_cg_options cg = {
        .size = sizeof cg, .op = create_ring(runtime, layout, own), .tolerance = 1e-13};
    const double c = cos(6 * M_PI / cells), eigenvalue = 2 - 2 * c + (4 + 2 * c) / 6;
    double squares = 0;
    check(elstar_cg_solve(&cg, b, u, NULL));
    check(elstar_vector_dot(b, b, &squares));
    check(elstar_vector_axpby(0, b, eigenvalue, u));
    const int status = judge(u, b, 1e-11) || !(fabs(squares - cells / 2.0) < 1e-11);

    elstar_operator_destroy(cg.op);
    elstar_vector_destroy(b);
    elstar_vector_destroy(u);
    elstar_layout_destroy(layout);
    elstar_partition_destroy(partition);
    return status;
}

int main(int argc, char **argv)
{
    int threading = 0, world_rank = 0, rank = 0, failures = 0;
    MPI_Comm group = MPI_COMM_NULL;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &threading);
    MPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
    MPI_Comm_split(MPI_COMM_WORLD, world_rank % 2, -world_rank, &group);
    MPI_Comm_rank(group, &rank);

    const int cells = world_rank % 2 ? 37 : MOST_CELLS;
    part own = {0};
    for (int cell = 0; cell < cells; cell++)
        if (cell * cell / 23 % 2 == rank) {
            own.nodes[own.cell_count][0] = find_node(&own, cell, cells);
            own.nodes[own.cell_count++][1] = find_node(&own, (cell + 1) % cells, cells);
        }

    elstar_runtime_options options = {.size = sizeof options};
    check(elstar_team_create_mpi(group, &options.team));
    for (int round = 0; round < 2; round++) { /* StarPU stops and starts in between */
        elstar_runtime *runtime = NULL;
        check(elstar_runtime_create(&options, &runtime));
        failures += solve(runtime, &own, cells, round == 0);
        MPI_Allreduce(MPI_IN_PLACE, &failures, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
        elstar_runtime_destroy(runtime);
    }
    if (world_rank % 2 == 0) {
        elstar_runtime *runtime = NULL;
        check(elstar_runtime_create(&options, &runtime));
        failures += solve(runtime, &own, cells, true);
        elstar_runtime_destroy(runtime);
    }
    MPI_Allreduce(MPI_IN_PLACE, &failures, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    MPI_Comm_free(&group);
    MPI_Finalize();
    elstar_team_destroy(options.team);
    return failures > 0;
}
