/* The diagonals that one fused kernel finds, against the reference on unit vectors. */
#include "support/model.h"

#include "operator/fused_diagonal.h"

static const gather *constrained_scalars(const grid *cells, int nodes)
{
    const space *all = space_create(cells, (space){.nodes = nodes, .spare_nodes = 3});
    return gather_create(all, (gather){.constrained = constrain_nodes(all)});
}

static const model *unsymmetric_basis(const grid *cells)
{
    return model_helmholtz(constrained_scalars(cells, 3),
                           shape_create(cells, (shape){.nodes = 3, .points = 2, .random = true}));
}

static const model *derived_fields_and_a_repeated_input(const grid *cells)
{
    const gather *corners = gather_nodes(cells, 2, 1);
    const shape *basis = shape_gauss(cells, 2, 2);
    const field x = {ELSTAR_VALUE, corners, basis, data_random(corners->layout)};
    const model *setup = model_create(cells, FIELDS(x), FIELDS({.components = 2}));
    const field u = {ELSTAR_GRADIENT, constrained_scalars(cells, 2), basis};
    return model_create(
        cells, FIELDS({.derived = setup}, u, {.derived = setup, .recomputed = true}, u), FIELDS(u));
}

/* The faces' term stays staged. */
static const model *a_volume_and_a_boundary(const grid *cells)
{
    const space *nodes = space_create(cells, (space){.nodes = 3});
    const uint8_t *mask = constrain_nodes(nodes);
    const grid *faces = grid_faces(cells, 21);
    const model *terms[] = {
        model_helmholtz(
            gather_create(nodes, (gather){.constrained = mask}),
            shape_create(cells,
                         (shape){.nodes = 3, .points = 3, .quadrature = ELSTAR_GAUSS_LOBATTO})),
        model_helmholtz(gather_create(nodes, (gather){.elements = faces, .constrained = mask}),
                        shape_gauss(faces, 3, 3))};
    return model_sum(COUNT(terms), terms);
}

static elstar_status fuse_first_term(elstar_operator *op)
{
    SUBMISSION(submission, op->runtime);
    TRY(operator_plan(op));
    return fused_diagonal_create(op->members[0]);
}

/* Says whether a fused kernel found it. */
static bool check_diagonal(const model *op, const double *expected, double tolerance)
{
    const data *diagonal = data_of_nans(op->output->layout);
    const int64_t before = test_statistics(op->op->runtime).fused_tasks;
    assert_ok(elstar_operator_diagonal(op->op, diagonal->vector));
    assert_vector(diagonal->vector, expected, tolerance);
    return test_statistics(op->op->runtime).fused_tasks > before &&
           op->op->members[0]->term->diagonal;
}

static void it_agrees(void **state)
{
    const setting *where = *state;
    const model *op = where->build(setting_grid(where, 3));
    assert_ok(fuse_first_term(op->op));
    assert_true(check_diagonal(op, reference_diagonal(op), tolerance_of(where->precision)));
}

static void it_follows_the_context(void **state)
{
    model *op = (model *)unsymmetric_basis(setting_grid(*state, 1));
    assert_ok(fuse_first_term(op->op));
    assert_true(check_diagonal(op, reference_diagonal(op), 1e-12));
    model_set_context(op, 3, -2);
    assert_true(check_diagonal(op, reference_diagonal(op), 1e-12));
}

static void other_operators_keep_the_staged_one(void **state)
{
    (void)state;
    const grid *cells = grid_create((grid){.runtime = test_runtime("cpu"), .dimension = 2});
    const shape *basis = shape_gauss(cells, 4, 5);
    const space *plain = space_create(cells, (space){.nodes = 4});
    const field u = {ELSTAR_VALUE, gather_create(plain, (gather){0}), basis};
    const field other_basis = {ELSTAR_VALUE, u.gather, shape_gauss(cells, 4, 5)};
    const model *ops[] = {
        model_helmholtz(gather_nodes(cells, 4, 2), basis),
        model_helmholtz(gather_create(plain, (gather){.oriented = true}), basis),
        model_helmholtz(
            gather_create(space_create(cells, (space){.nodes = 4, .pinched = true}), (gather){0}),
            basis),
        model_create(cells, FIELDS(u), FIELDS(other_basis))};
    for (int i = 0; i < COUNT(ops); i++) {
        assert_ok(fuse_first_term(ops[i]->op));
        assert_null(ops[i]->op->term->diagonal);
    }
}

static void without_a_source_it_falls_back(void **state)
{
    (void)state;
    const grid *cells = grid_create((grid){.runtime = test_runtime("cpu"), .dimension = 2});
    const field u = {ELSTAR_GRADIENT, constrained_scalars(cells, 3), shape_gauss(cells, 3, 3)};
    const model *op = model_create_from(FROM_POINTER, cells, FIELDS(u), FIELDS(u));
    assert_ok(fuse_first_term(op->op));
    assert_non_null(op->op->term->diagonal);
    assert_false(check_diagonal(op, reference_diagonal(op), 1e-12));
}

static elstar_status consider(elstar_operator *op)
{
    SUBMISSION(submission, op->runtime);
    TRY(operator_plan(op));
    return fused_diagonal_consider(op);
}

static void only_a_large_operator_gets_it_and_not_in_reproducible_mode(void **state)
{
    (void)state;
    for (int i = 0; i < 3; i++) {
        const grid *cells = grid_create(
            (grid){.runtime = test_new_runtime(ELSTAR_OPTIONS(
                       elstar_runtime_options, .devices = "cpu", .reproducible = i == 2)),
                   .dimension = 3,
                   .extent = {8, 8, i == 0 ? 3 : 4}});
        const model *op = model_helmholtz(gather_nodes(cells, 2, 1), shape_gauss(cells, 2, 16));
        assert_ok(consider(op->op));
        assert_int_equal(op->op->term->diagonal != NULL, i == 1);
    }
}

static void add_on_devices(CMUnitTestFunction function, const char *name, setting where)
{
    for (int i = 0; i < 2; i++) {
        where.devices = i ? "cuda" : "cpu";
        test_add(function, &where, sizeof where, "%s/%dd/%s", name, where.dimension, where.devices);
    }
}

#define TEST_AGREES(builder, ...)                                                                  \
    add_on_devices(it_agrees, "it_agrees_for_" #builder, (setting){.build = builder, __VA_ARGS__})

int main(void)
{
    TEST_AGREES(unsymmetric_basis, .dimension = 1, .precision = ELSTAR_SINGLE);
    TEST_AGREES(unsymmetric_basis, .dimension = 3, .extent = {3, 3, 2});
    TEST_AGREES(derived_fields_and_a_repeated_input, .dimension = 2);
    TEST_AGREES(a_volume_and_a_boundary, .dimension = 2);
    add_on_devices(it_follows_the_context, "it_follows_the_context", (setting){.dimension = 1});
    TEST(other_operators_keep_the_staged_one);
    TEST(without_a_source_it_falls_back);
    TEST(only_a_large_operator_gets_it_and_not_in_reproducible_mode);
    return test_run();
}
