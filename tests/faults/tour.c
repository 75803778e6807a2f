/* The tour of <elstar.h>: a mass operator on a row of linear elements, each of length 2. */
#include "faults/tour.h"

#include <elstar/cuda.h>

#include "faults/advection.h"

enum { CELLS = 4, NODES = CELLS + 1, POINTS = 2 * CELLS, LENGTH = 2 * CELLS };

static const int64_t cell_nodes[] = {0, 1, 1, 2, 2, 3, 3, 4};

typedef struct row {
    elstar_runtime *runtime;
    elstar_partition *cells;
    elstar_layout *nodes, *points;
    elstar_restriction *restriction, *strided;
    elstar_basis *basis;
    elstar_qfunction *mass;
} row;

elstar_vector *tour_vector(elstar_layout *layout, double value)
{
    elstar_vector *vector = NULL;
    CALL(elstar_vector_create, NEEDED(layout), NEEDED(&vector));
    KEEP(elstar_vector_destroy, vector);
    CALL(elstar_vector_fill, NEEDED(vector), value);
    return vector;
}

elstar_qfunction *tour_qfunction(elstar_runtime *runtime, const char *name)
{
    elstar_qfunction *made = NULL;
    CALL(elstar_qfunction_create, NEEDED(runtime),
         OPTIONS(elstar_qfunction_options, .name = TEXT(name), .source = NEEDED(physics_text)),
         NEEDED(&made));
    KEEP(elstar_qfunction_destroy, made);
    return made;
}

double tour_sum(elstar_vector *vector)
{
    double sum = 0;
    CALL(elstar_vector_sum, NEEDED(vector), NEEDED(&sum));
    return sum;
}

static void visit_runtime(row *r)
{
    elstar_runtime_info info = {.size = sizeof info};
    elstar_device_info device = {.size = sizeof device};
    elstar_statistics statistics = {.size = sizeof statistics};
    CALL(elstar_runtime_create, OPTIONAL(ELSTAR_OPTIONS(elstar_runtime_options, .devices = "cpu")),
         NEEDED(&r->runtime));
    KEEP(elstar_runtime_destroy, r->runtime);
    CALL(elstar_runtime_describe, NEEDED(r->runtime), SIZED(&info));
    assert_true(info.compiler && info.cache_directory);
    CALL(elstar_runtime_describe_device, NEEDED(r->runtime), NOT_NEGATIVE(0), SIZED(&device));
    CALL(elstar_runtime_statistics, NEEDED(r->runtime), SIZED(&statistics));
    CALL(elstar_runtime_wait, NEEDED(r->runtime));
}

static void visit_layouts(row *r)
{
    static const double centroids[CELLS] = {1, 3, 5, 7};
    elstar_partition *end = NULL;
    elstar_partition_info partition = {.size = sizeof partition};
    elstar_layout_info layout = {.size = sizeof layout};
    int64_t entries[NODES];
    CALL(elstar_partition_create, NEEDED(r->runtime),
         SIZED(ELSTAR_OPTIONS(elstar_partition_options, .cell_count = NOT_NEGATIVE(CELLS),
                              .nodes = cell_nodes, .nodes_per_cell = POSITIVE(2),
                              .centroids = centroids, .dimension = POSITIVE(1),
                              .batch_count = NOT_NEGATIVE(2))),
         NEEDED(&r->cells));
    KEEP(elstar_partition_destroy, r->cells);
    CALL(elstar_partition_create_subset, NEEDED(r->cells), NOT_NEGATIVE(1), NEEDED(cell_nodes),
         NEEDED(&end));
    KEEP(elstar_partition_destroy, end);
    CALL(elstar_partition_describe, NEEDED(r->cells), SIZED(&partition));
    CALL(elstar_partition_describe_batch, NEEDED(r->cells), NOT_NEGATIVE(0), NULL, NULL);
    CALL(elstar_layout_create, NEEDED(r->cells),
         OPTIONS(elstar_layout_options, .node_count = POSITIVE(NODES), .nodes = NEEDED(cell_nodes),
                 .nodes_per_cell = POSITIVE(2), .components = NOT_NEGATIVE(1)),
         NEEDED(&r->nodes));
    KEEP(elstar_layout_destroy, r->nodes);
    CALL(elstar_layout_describe, NEEDED(r->nodes), SIZED(&layout));
    CALL(elstar_layout_describe_batch, NEEDED(r->nodes), NOT_NEGATIVE(0), NULL, NULL, entries);
    assert_true(partition.batch_count == 2 && layout.length == NODES);
}

static void visit_vectors(const row *r)
{
    static const double values[NODES] = {1, 2, 3, 4, 5};
    double result = 0, read[NODES];
    elstar_layout *plain = NULL, *found = NULL;
    CALL(elstar_layout_create_plain, NEEDED(r->runtime), NOT_NEGATIVE(NODES), ELSTAR_DOUBLE,
         NEEDED(&plain));
    KEEP(elstar_layout_destroy, plain);
    elstar_vector *x = tour_vector(plain, 0), *y = tour_vector(r->nodes, 0);
    CALL(elstar_vector_layout, NEEDED(x), NEEDED(&found));
    CALL(elstar_vector_write, NEEDED(x), POSITIVE(NODES), NEEDED(values));
    CALL(elstar_vector_copy, NEEDED(x), NEEDED(y));
    CALL(elstar_vector_wait, NEEDED(y));
    CALL(elstar_vector_read, NEEDED(y), POSITIVE(NODES), NEEDED(read));
    assert_all_close(NODES, read, values, 0);
    CALL(elstar_vector_multiply, NEEDED(x), NEEDED(x), NEEDED(y));
    assert_sum(y, 55);
    CALL_AFTER(FILL(y, 1), elstar_vector_axpby, 2, NEEDED(x), 3, NEEDED(y));
    assert_sum(y, 45);
    CALL_AFTER(FILL(y, 4), elstar_vector_invert, NEEDED(y));
    CALL(elstar_vector_dot, NEEDED(x), NEEDED(y), NEEDED(&result));
    assert_near(result, 3.75, 0);
    CALL(elstar_vector_norm, NEEDED(x), ELSTAR_NORM_MAX, NEEDED(&result));
    assert_near(result, 5, 0);

    elstar_mirror *mirror = NULL;
    CALL(elstar_mirror_create, NEEDED(r->runtime),
         SIZED(ELSTAR_OPTIONS(elstar_mirror_options, .count = NOT_NEGATIVE(3),
                              .indices64 = NEEDED(cell_nodes), .block_size = NOT_NEGATIVE(1))),
         NEEDED(&mirror));
    KEEP(elstar_mirror_destroy, mirror);
    CALL_AFTER(FILL(y, 0), elstar_mirror_gather, NEEDED(mirror), NEEDED(x), NEEDED(y),
               NOT_NEGATIVE(1));
    assert_sum(y, 5);
    CALL_AFTER(FILL(y, 0), elstar_mirror_scatter, NEEDED(mirror), 2, NEEDED(x), NOT_NEGATIVE(1),
               NEEDED(y));
    assert_sum(y, 18);
}

static void visit_loans(const row *r)
{
    static double array[NODES];
    elstar_vector *lent = NULL;
    CALL(elstar_vector_borrow, NEEDED(r->nodes), NEEDED(array), NEEDED(&lent));
    CALL(elstar_vector_fill, lent, 3);
    CALL(elstar_vector_wait, lent);
    CALL(elstar_vector_give_back, NEEDED(lent));
    assert_near(array[NODES - 1], 3, 0);
    array[NODES - 1] = 0;
    assert_fails(elstar_vector_borrow_cuda(NULL, array, NULL, &lent), ELSTAR_ERROR_ARGUMENT);
    assert_fails(elstar_vector_borrow_cuda(r->nodes, NULL, NULL, &lent), ELSTAR_ERROR_ARGUMENT);
    assert_fails(elstar_vector_borrow_cuda(r->nodes, array, NULL, NULL), ELSTAR_ERROR_ARGUMENT);
}

static void visit_stages(row *r)
{
    static const int8_t rows[sizeof cell_nodes / sizeof(int64_t) * 3] = {0, 1, 1};
    elstar_restriction *mixed = NULL;
    CALL(elstar_restriction_create, r->nodes,
         ELSTAR_OPTIONS(elstar_restriction_options, .nodes = cell_nodes, .nodes_per_element = 2,
                        .tridiagonal = rows),
         &mixed);
    KEEP(elstar_restriction_destroy, mixed);
    CALL(elstar_restriction_create, NEEDED(r->nodes),
         OPTIONS(elstar_restriction_options, .nodes = NEEDED(cell_nodes),
                 .nodes_per_element = POSITIVE(2), .components = NOT_NEGATIVE(1)),
         NEEDED(&r->restriction));
    KEEP(elstar_restriction_destroy, r->restriction);
    CALL(elstar_restriction_create_strided, NEEDED(r->cells),
         OPTIONS(elstar_strided_options, .nodes_per_element = POSITIVE(2),
                 .components = NOT_NEGATIVE(1)),
         NEEDED(&r->strided));
    KEEP(elstar_restriction_destroy, r->strided);
    CALL(elstar_restriction_layout, NEEDED(r->strided), NEEDED(&r->points));
    double abscissae[2];
    CALL(elstar_rule_evaluate, ELSTAR_GAUSS, POSITIVE(2), NEEDED(abscissae), NULL);
    CALL(elstar_basis_create, NEEDED(r->runtime),
         OPTIONS(elstar_basis_options, .dimension = POSITIVE(1), .nodes = POSITIVE(2),
                 .points = POSITIVE(2)),
         NEEDED(&r->basis));
    KEEP(elstar_basis_destroy, r->basis);
    elstar_basis *dense = NULL;
    CALL(elstar_basis_create_dense, NEEDED(r->runtime),
         OPTIONS(elstar_dense_basis_options, .dimension = POSITIVE(1), .nodes = POSITIVE(2),
                 .points = POSITIVE(2), .values = (const double[]){1, 0, 0, 1},
                 .weights = NEEDED(abscissae)),
         NEEDED(&dense));
    KEEP(elstar_basis_destroy, dense);
    r->mass = tour_qfunction(r->runtime, "mass");
    CALL(elstar_qfunction_set_context, NEEDED(r->mass), NEEDED(abscissae), sizeof abscissae);

    elstar_vector *x = tour_vector(r->nodes, 3), *a = tour_vector(r->points, 0);
    elstar_vector *b = tour_vector(r->points, 0);
    CALL(elstar_restriction_apply, NEEDED(r->restriction), NEEDED(x), NEEDED(a));
    CALL(elstar_basis_apply, NEEDED(r->basis), ELSTAR_VALUE, NEEDED(a), NEEDED(b));
    CALL(elstar_qfunction_apply, NEEDED(r->mass), NOT_NEGATIVE(2),
         NEEDED(((elstar_vector *[]){b, NEEDED(b)})), POSITIVE(1),
         NEEDED((elstar_vector *[]){NEEDED(a)}));
    CALL(elstar_basis_apply_transpose, NEEDED(dense), ELSTAR_VALUE, NEEDED(a), NEEDED(b));
    CALL(elstar_restriction_apply_transpose, NEEDED(r->restriction), NEEDED(b), NEEDED(x));
    assert_sum(x, 9 * POINTS);
}

static elstar_operator *mass_operator(const row *r, elstar_graph graph, elstar_points *points)
{
    elstar_operator *op = NULL;
    CALL(elstar_operator_create, NEEDED(r->mass), NEEDED(&op));
    KEEP(elstar_operator_destroy, op);
    CALL(elstar_operator_add_input, NEEDED(op),
         OPTIONS(elstar_field, .mode = ELSTAR_VALUE, .restriction = NEEDED(r->restriction),
                 .basis = NEEDED(r->basis)));
    CALL(elstar_operator_add_input, op,
         ELSTAR_OPTIONS(elstar_field, .mode = ELSTAR_WEIGHT, .basis = NEEDED(r->basis)));
    CALL(elstar_operator_add_output, NEEDED(op),
         OPTIONS(elstar_field, .mode = ELSTAR_VALUE, .restriction = NEEDED(r->restriction),
                 .basis = NEEDED(r->basis)));
    if (points)
        CALL(elstar_operator_set_points, NEEDED(op), NEEDED(points));
    CALL(elstar_operator_set_graph, NEEDED(op), graph);
    elstar_graph chosen = ELSTAR_GRAPH_DEFAULT;
    CALL(elstar_operator_prepare, NEEDED(op), &chosen, NULL);
    assert_int_equal(chosen, graph);
    CALL(elstar_operator_prepare_many, 1, NEEDED(&op));
    CALL(elstar_operator_tune, NEEDED(op));
    return op;
}

static void visit_applications(const row *r, elstar_operator *op)
{
    elstar_vector *x = tour_vector(r->nodes, 1), *y = tour_vector(r->nodes, 0);
    CALL(elstar_operator_apply, NEEDED(op), NEEDED(x), NEEDED(y));
    assert_sum(y, LENGTH);
    CALL_AFTER(FILL(y, 1), elstar_operator_apply_add, NEEDED(op), NEEDED(x), NEEDED(y));
    assert_sum(y, LENGTH + NODES);
    CALL_AFTER(FILL(y, 1), elstar_operator_lift, NEEDED(op), NEEDED(x), NEEDED(y));
    assert_sum(y, NODES);
    CALL(elstar_operator_rebalance, NEEDED(op), NULL);
    CALL(elstar_operator_apply_unconstrained, NEEDED(op), NEEDED(x), NEEDED(y));
    CALL_AFTER(FILL(x, 0), elstar_cg_solve,
               OPTIONS(elstar_cg_options, .op = NEEDED(op), .jacobi = true), NEEDED(y), NEEDED(x),
               OPTIONAL(ELSTAR_OPTIONS(elstar_cg_result, .iterations = 0)));
    assert_sum(x, NODES);
    CALL_AFTER(FILL(x, 0), elstar_gmres_solve,
               OPTIONS(elstar_krylov_options, .op = NEEDED(op), .jacobi = true,
                       .restart = NOT_NEGATIVE(5)),
               NEEDED(y), NEEDED(x),
               OPTIONAL(ELSTAR_OPTIONS(elstar_krylov_result, .iterations = 0)));
    assert_sum(x, NODES);
    CALL_AFTER(FILL(x, 0), elstar_minres_solve,
               OPTIONS(elstar_krylov_options, .op = NEEDED(op), .jacobi = true), NEEDED(y),
               NEEDED(x), OPTIONAL(ELSTAR_OPTIONS(elstar_krylov_result, .iterations = 0)));
    assert_sum(x, NODES);
}

static void visit_assembly(const row *r, elstar_operator *op)
{
    enum { ENTRIES = 4 * CELLS };
    elstar_vector *y = tour_vector(r->nodes, 0), *at_points = tour_vector(r->points, 0);
    elstar_matrix_info info = {.size = sizeof info};
    int64_t rows[ENTRIES], columns[ENTRIES];
    CALL(elstar_operator_diagonal, NEEDED(op), NEEDED(y));
    assert_sum(y, LENGTH * 2.0 / 3);
    CALL(elstar_operator_block_diagonal, NEEDED(op), NOT_NEGATIVE(0), NEEDED(y));
    assert_sum(y, LENGTH * 2.0 / 3);
    CALL(elstar_operator_linearize, NEEDED(op), NEEDED(r->strided), NEEDED(at_points));
    assert_sum(at_points, LENGTH);
    CALL(elstar_operator_describe_matrix, NEEDED(op), SIZED(&info));
    CALL(elstar_operator_matrix_pattern, NEEDED(op), POSITIVE(ENTRIES), NEEDED(rows),
         NEEDED(columns));
    elstar_vector *values = tour_vector(info.layout, 0);
    CALL(elstar_operator_matrix_values, NEEDED(op), NEEDED(values));
    assert_sum(values, LENGTH);
}

static void visit_points_and_sums(const row *r, elstar_operator *op)
{
    static const double places[] = {-0.5, 0, 0.25};
    elstar_points *points = NULL;
    elstar_restriction *at_points = NULL;
    elstar_operator *sum = NULL;
    CALL(elstar_points_create, NEEDED(r->cells),
         OPTIONS(elstar_points_options, .count = NOT_NEGATIVE(3), .cells = NEEDED(cell_nodes),
                 .dimension = POSITIVE(1), .coordinates = NEEDED(places)),
         NEEDED(&points));
    KEEP(elstar_points_destroy, points);
    CALL(elstar_points_move, NEEDED(points), NEEDED(places));
    CALL(elstar_restriction_create_at_points, NEEDED(points), NOT_NEGATIVE(1), NEEDED(&at_points));
    KEEP(elstar_restriction_destroy, at_points);
    elstar_operator *spread = mass_operator(r, ELSTAR_GRAPH_STAGED, points);
    CALL(elstar_operator_create_sum, NEEDED(r->runtime), NOT_NEGATIVE(2),
         NEEDED(((elstar_operator *[]){op, NEEDED(spread)})), NEEDED(&sum));
    KEEP(elstar_operator_destroy, sum);

    elstar_vector *x = tour_vector(r->nodes, 1), *y = tour_vector(r->nodes, 0);
    CALL(elstar_runtime_record, NEEDED(r->runtime));
    CALL(elstar_operator_apply, sum, x, y);
    assert_sum(y, LENGTH + 3);
    CALL_AFTER(assert_ok(elstar_runtime_record(r->runtime)), elstar_runtime_write_record,
               NEEDED(r->runtime), "/dev/null", "/dev/null");
}

static void visit_pieces(const row *r)
{
    elstar_layout *twin = NULL;
    elstar_restriction *fine = NULL;
    elstar_transfer *transfer = NULL;
    CALL(elstar_layout_create, r->cells,
         ELSTAR_OPTIONS(elstar_layout_options, .node_count = NODES, .nodes = cell_nodes,
                        .nodes_per_cell = 2),
         &twin);
    KEEP(elstar_layout_destroy, twin);
    CALL(elstar_restriction_create, twin,
         ELSTAR_OPTIONS(elstar_restriction_options, .nodes = cell_nodes, .nodes_per_element = 2),
         &fine);
    KEEP(elstar_restriction_destroy, fine);
    CALL(elstar_transfer_create, POSITIVE(1),
         NEEDED((const elstar_transfer_piece *[]){
             OPTIONS(elstar_transfer_piece, .coarse = NEEDED(r->restriction), .fine = NEEDED(fine),
                     .basis = NEEDED(r->basis))}),
         NEEDED(&transfer));
    KEEP(elstar_transfer_destroy, transfer);
}

void tour_lower_level(void)
{
    row r = {0};
    visit_runtime(&r);
    visit_layouts(&r);
    visit_vectors(&r);
    visit_loans(&r);
    visit_stages(&r);
    visit_applications(&r, mass_operator(&r, ELSTAR_GRAPH_STAGED, NULL));
    elstar_operator *fused = mass_operator(&r, ELSTAR_GRAPH_FUSED, NULL);
    visit_applications(&r, fused);
    visit_assembly(&r, fused);
    visit_points_and_sums(&r, fused);
    visit_pieces(&r);
    tour_numbers(r.runtime, r.nodes, NODES);
    tour_maps(fused, NODES, LENGTH, LENGTH * 2.0 / 3);
    tour_nonlinear(r.runtime);
    tour_upper_level(r.runtime);
}
