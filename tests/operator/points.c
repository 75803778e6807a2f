/* Operators at arbitrary points. */
#include <math.h>

#include "support/builders.h"

static void moved_points_renew_what_is_stored(void **state)
{
    const grid *cells = setting_grid(*state, 3);
    cloud *at = cloud_create(cells, UNEVEN);
    const gather *u = gather_nodes(cells, 2, 1);
    const shape *basis = shape_gauss(cells, 2, 2);
    const model *setup = model_at_points(
        at, FIELDS({ELSTAR_VALUE, u, basis, data_random(u->layout)}), FIELDS({.components = 1}));
    const model *op = model_at_points(at, FIELDS({ELSTAR_VALUE, u, basis}, {.derived = setup}),
                                      FIELDS({ELSTAR_VALUE, u, basis}));
    assert_applies(op);
    at->coordinates = test_random_array(at->count * cells->dimension);
    assert_ok(elstar_points_move(at->points, at->coordinates));
    assert_applies(op);
}

static void no_points_give_zero(void **state)
{
    const grid *cells = setting_grid(*state, 3);
    const field u = {ELSTAR_VALUE, gather_nodes(cells, 2, 1), shape_gauss(cells, 2, 2)};
    const model *op = model_at_points(cloud_create(cells, 0), FIELDS(u), FIELDS(u));
    const data *x = data_random(u.gather->layout), *y = data_of_nans(u.gather->layout);
    assert_ok(elstar_operator_apply(op->op, x->vector, y->vector));
    assert_vector(y->vector, NEW(double, y->length), 0);
    assert_ok(elstar_operator_diagonal(op->op, x->vector));
    assert_vector(x->vector, NEW(double, x->length), 0);
}

static double dot_after(const model *op, const data *x, const data *other)
{
    const data *y = data_of_nans(op->output->layout);
    double result = 0;
    assert_ok(elstar_operator_apply(op->op, x->vector, y->vector));
    assert_ok(elstar_vector_dot(y->vector, other->vector, &result));
    return result;
}

static void spreading_is_the_adjoint_of_evaluating(void **state)
{
    const grid *cells = setting_grid(*state, 3);
    const cloud *at = cloud_create(cells, UNEVEN);
    const field nodes = {ELSTAR_GRADIENT, gather_nodes(cells, 4, 1), shape_gauss(cells, 4, 4)};
    const field points = {.gather = gather_points(at, cells->dimension)};
    model *evaluate = model_at_points(at, FIELDS(nodes), FIELDS(points));
    model *spread = model_at_points(at, FIELDS(points), FIELDS(nodes));
    model_set_context(evaluate, 1, 0);
    model_set_context(spread, 1, 0);
    const data *u = data_random(nodes.gather->layout), *v = data_random(points.gather->layout);
    assert_close(dot_after(evaluate, u, v), dot_after(spread, v, u), 1e-12);
}

/* Lagrange polynomials on lopsided nodes, known to the library only at its abscissae. */
static const model *the_callers_own_basis(const grid *cells)
{
    enum { NODES = 3, POINTS = 4 };
    static const double abscissae[POINTS] = {-0.9, -0.1, 0.5, 0.8};
    shape *basis = NEW(shape, 1);
    *basis =
        (shape){.nodes = NODES, .points = POINTS, .dimension = 1, .node_places = {-1, 0.3L, 0.7L}};
    for (int q = 0; q < POINTS; q++) {
        reference_row_at(basis, &abscissae[q], -1, basis->values + q * NODES);
        reference_row_at(basis, &abscissae[q], 0, basis->derivatives + q * NODES);
    }
    basis->dimension = cells->dimension;
    assert_ok(elstar_basis_create(
        cells->runtime,
        ELSTAR_OPTIONS(elstar_basis_options, .dimension = cells->dimension, .nodes = NODES,
                       .points = POINTS, .values = basis->values, .derivatives = basis->derivatives,
                       .weights = basis->weights, .abscissae = abscissae),
        &basis->basis));
    DEFER(elstar_basis_destroy, basis->basis);
    const gather *u = gather_nodes(cells, NODES, 1);
    return model_at_points(cloud_create(cells, 3), FIELDS({ELSTAR_GRADIENT, u, basis}),
                           FIELDS({ELSTAR_VALUE, u, basis}));
}

static const model *the_highest_degree(const grid *cells)
{
    const field u = {ELSTAR_GRADIENT, gather_nodes(cells, ELSTAR_MAX_NODES, 1),
                     shape_gauss(cells, ELSTAR_MAX_NODES, 1)};
    return model_at_points(cloud_create(cells, 2), FIELDS(u), FIELDS(u));
}

#define REFUSED ELSTAR_ERROR_ARGUMENT

static void wrong_points_are_refused(void **state)
{
    (void)state;
    const grid *cells = grid_create((grid){.runtime = test_runtime("cpu"), .dimension = 1});
    elstar_points *points = NULL;
#define CREATE(cell, x)                                                                            \
    elstar_points_create(cells->partition,                                                         \
                         ELSTAR_OPTIONS(elstar_points_options, .count = 1,                         \
                                        .cells = (int64_t[]){cell}, .dimension = 1,                \
                                        .coordinates = (double[]){x}),                             \
                         &points)
    assert_fails(CREATE(37, 0), REFUSED, "point 0", "cell 37");
    assert_fails(CREATE(-1, 0), REFUSED, "cell -1");
    assert_fails(CREATE(0, 1.5), REFUSED, "1.5", "reference cell");
    assert_fails(CREATE(0, NAN), REFUSED, "nan");
    assert_null(points);

    elstar_basis *basis = NULL;
    const double curved[] = {0, 1, 1, 0, 4, 1}, ones[] = {1, 1, 1, 1, 1, 1};
    assert_fails(
        elstar_basis_create(cells->runtime,
                            ELSTAR_OPTIONS(elstar_basis_options, .dimension = 1, .nodes = 2,
                                           .points = 3, .values = curved, .derivatives = ones,
                                           .weights = ones, .abscissae = (double[]){-1, 0, 1}),
                            &basis),
        REFUSED, "no polynomial");
}

static void fields_that_do_not_suit_the_points_are_refused(void **state)
{
    (void)state;
    const grid *cells = grid_create((grid){.runtime = test_runtime("cpu"), .dimension = 1});
    const cloud *at = cloud_create(cells, 2), *other = cloud_create(cells, 2);
    const gather *u = gather_nodes(cells, 2, 1);
    const field good = {ELSTAR_VALUE, u, shape_gauss(cells, 2, 2)};
    const field passive = {ELSTAR_VALUE, u, good.shape, data_random(u->layout)};
    const struct {
        field input;
        const char *words;
    } cases[] = {
        {{ELSTAR_VALUE, u, shape_dense(cells, 2, 2, 1)}, "tensor product"},
        {{ELSTAR_VALUE, u, shape_create(cells, (shape){.nodes = 2, .points = 2, .random = true})},
         "abscissae"},
        {{.gather = u}, "create_at_points"},
        {{.gather = gather_points(other, 1)}, "create_at_points"},
        {{.derived = model_create(cells, FIELDS(passive), FIELDS({.components = 1}))},
         "set-up operator"}};
    for (int i = 0; i < COUNT(cases); i++)
        assert_fails(elstar_operator_prepare(
                         model_at_points(at, FIELDS(cases[i].input), FIELDS(good))->op, NULL, NULL),
                     REFUSED, cases[i].words);
}

int main(void)
{
    TEST_OPERATOR(helmholtz_at_points, .dimension = 2);
    TEST_OPERATOR(helmholtz_at_points, .dimension = 3, .precision = ELSTAR_SINGLE);
    TEST_OPERATOR(nodes_to_points, .dimension = 3);
    TEST_OPERATOR(points_to_nodes, .dimension = 1);
    TEST_OPERATOR(points_to_points, .dimension = 2);
    TEST_OPERATOR(strided_field_at_points, .dimension = 2);
    TEST_OPERATOR(quadrature_plus_points, .dimension = 2);
    TEST_OPERATOR(the_callers_own_basis, .dimension = 2);
    TEST_OPERATOR(the_highest_degree, .dimension = 1);
    TEST_ON_GRAPHS(moved_points_renew_what_is_stored);
    TEST_ON_GRAPHS(no_points_give_zero);
    TEST_ON_GRAPHS(spreading_is_the_adjoint_of_evaluating);
    TEST(wrong_points_are_refused);
    TEST(fields_that_do_not_suit_the_points_are_refused);
    return test_run();
}
