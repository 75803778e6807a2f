/* Operators on two hexahedra that are joined in each of the 24 rotations, against the reference.
 * The mesh layer numbers the nodes; tests/mesh/spaces.c checks where they lie. */
#include "support/model.h"

enum { NODES = 4, PER_CELL = NODES * NODES * NODES };

/* Says whether `turn` is a rotation: of the 48 symmetries, the others mirror the cell. */
static bool join_cells(int turn, elstar_mesh **mesh)
{
    static const int axes[6][3] = {{0, 1, 2}, {1, 2, 0}, {2, 0, 1},
                                   {1, 0, 2}, {0, 2, 1}, {2, 1, 0}};
    if ((turn / 8 >= 3) != __builtin_parity((unsigned)turn % 8))
        return false;
    double coordinates[12][3];
    int64_t cells[2][8];
    for (int node = 0; node < 12; node++) {
        const int place[3] = {node % 3, node / 3 % 2, node / 6};
        for (int axis = 0; axis < 3; axis++)
            coordinates[node][axis] = place[axis];
    }
    for (int corner = 0; corner < 8; corner++) {
        int at[3];
        for (int axis = 0; axis < 3; axis++)
            at[axis] = (corner >> axes[turn / 8][axis] ^ turn >> axis) & 1;
        cells[0][corner] = corner % 2 + 3 * (corner / 2);
        cells[1][corner] = 1 + at[0] + 3 * at[1] + 6 * at[2];
    }
    assert_ok(elstar_mesh_create(ELSTAR_OPTIONS(elstar_mesh_options, .dimension = 3,
                                                .node_count = 12, .coordinates = coordinates[0],
                                                .cell_count = 2, .cells = cells[0]),
                                 mesh));
    DEFER(elstar_mesh_destroy, *mesh);
    return true;
}

static void assert_agrees_on(const setting *where, elstar_mesh *mesh, int batch_count)
{
    grid *cells = NEW(grid, 1);
    *cells = (grid){
        .runtime = test_runtime(where->devices), .dimension = 3, .graph = where->graph, .count = 2};
    elstar_space *nodes = NULL;
    elstar_space_info info = {.size = sizeof info};
    assert_ok(elstar_space_create(
        cells->runtime, mesh,
        ELSTAR_OPTIONS(elstar_space_options, .degree = NODES - 1, .batch_count = batch_count),
        &nodes));
    DEFER(elstar_space_destroy, nodes);
    assert_ok(elstar_space_describe(nodes, &info));
    assert_int_equal(info.length, 2 * PER_CELL - NODES * NODES);
    cells->partition = info.partition;

    int64_t *entries = NEW(int64_t, (int64_t)2 * PER_CELL);
    assert_ok(elstar_space_cell_nodes(nodes, entries));
    gather *u = NEW(gather, 1);
    *u = (gather){.elements = cells,
                  .components = 1,
                  .layout = info.layout,
                  .length = info.length,
                  .nodes_per_element = PER_CELL,
                  .entries = entries};
    assert_ok(elstar_restriction_create(
        info.layout,
        ELSTAR_OPTIONS(elstar_restriction_options, .nodes = entries, .nodes_per_element = PER_CELL),
        &u->restriction));
    DEFER(elstar_restriction_destroy, u->restriction);
    const model *op = model_helmholtz(u, shape_gauss(cells, NODES, NODES + 1));
    elstar_graph graph = ELSTAR_GRAPH_DEFAULT;
    assert_ok(elstar_operator_prepare(op->op, &graph, NULL));
    assert_int_equal(graph, where->graph);
    assert_applies(op);
}

static void two_hexahedra_agree_in_every_rotation(void **state)
{
    int rotations = 0;
    for (int turn = 0; turn < 48; turn++) {
        elstar_mesh *mesh = NULL;
        if (!join_cells(turn, &mesh))
            continue;
        rotations++;
        assert_agrees_on(*state, mesh, 1);
        assert_agrees_on(*state, mesh, 2);
        assert_agrees_on(*state, mesh, 7);
    }
    assert_int_equal(rotations, 24);
}

int main(void)
{
    test_add_settings(two_hexahedra_agree_in_every_rotation,
                      "two_hexahedra_agree_in_every_rotation", (setting){.dimension = 3});
    return test_run();
}
