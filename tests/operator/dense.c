/* Dense bases, the modes of vector elements, signs and tridiagonal matrices. */
#include <math.h>

#include "support/builders.h"

static double dot(const double *a, const double *b, int64_t length)
{
    double sum = 0;
    for (int64_t i = 0; i < length; i++)
        sum += a[i] * b[i];
    return sum;
}

static void each_mode_is_its_matrix_and_has_an_adjoint(void **state)
{
    enum { NODES = 7, POINTS = 13, COMPONENTS = 2 };
    static const elstar_mode modes[] = {ELSTAR_VALUE, ELSTAR_GRADIENT, ELSTAR_DIVERGENCE,
                                        ELSTAR_CURL};
    const grid *cells =
        grid_create((grid){.runtime = test_runtime(*state), .dimension = 3, .batch_count = 2});
    const shape *basis = shape_dense(cells, NODES, POINTS, 3);
    elstar_layout *of_nodes = gather_strided(cells, NODES, COMPONENTS, NULL)->layout;
    for (int m = 0; m < COUNT(modes); m++) {
        const int arrays = shape_rows(basis, modes[m]) * COMPONENTS;
        elstar_layout *of_points = gather_strided(cells, POINTS, arrays, NULL)->layout;
        const data *u = data_random(of_nodes), *v = data_random(of_points);
        const data *forward = data_of_nans(of_points), *back = data_of_nans(of_nodes);
        double *expected = NEW(double, v->length);
        for (int64_t i = 0; i < v->length; i++) {
            const int64_t element = i / POINTS / arrays, array = i / POINTS % arrays;
            expected[i] =
                dot(basis->matrices[modes[m]] + (array / COMPONENTS * POINTS + i % POINTS) * NODES,
                    u->values + (element * COMPONENTS + array % COMPONENTS) * NODES, NODES);
        }
        assert_ok(elstar_basis_apply(basis->basis, modes[m], u->vector, forward->vector));
        assert_vector(forward->vector, expected, 1e-14);
        assert_ok(elstar_basis_apply_transpose(basis->basis, modes[m], v->vector, back->vector));
        assert_close(dot(vector_values(back->vector), u->values, u->length),
                     dot(expected, v->values, v->length), 1e-12);
    }
}

static void a_restriction_turns_signs_and_has_an_adjoint(void **state)
{
    const grid *cells =
        grid_create((grid){.runtime = test_runtime(*state), .dimension = 2, .batch_count = 3});
    const gather *r = gather_create(space_create(cells, (space){.nodes = 3, .components = 2}),
                                    (gather){.oriented = true});
    elstar_layout *of_elements = gather_strided(cells, 9, 2, NULL)->layout;
    const data *u = data_random(r->layout), *v = data_random(of_elements);
    const data *forward = data_of_nans(of_elements), *back = data_of_nans(r->layout);
    double *expected = NEW(double, v->length);
    for (int64_t i = 0; i < v->length; i++)
        expected[i] = u->values[r->entries[i]] * (r->negated[i / 18 * 9 + i % 9] ? -1 : 1);
    assert_ok(elstar_restriction_apply(r->restriction, u->vector, forward->vector));
    assert_vector(forward->vector, expected, 0);
    assert_ok(elstar_restriction_apply_transpose(r->restriction, v->vector, back->vector));
    assert_close(dot(vector_values(back->vector), u->values, u->length),
                 dot(expected, v->values, v->length), 1e-13);
    assert_vector(v->vector, v->values, 0);
}

static void a_restriction_mixes_nodes_and_has_an_adjoint(void **state)
{
    enum { NODES = 9, COMPONENTS = 2 };
    const grid *cells =
        grid_create((grid){.runtime = test_runtime(*state), .dimension = 2, .batch_count = 3});
    const gather *r =
        gather_create(space_create(cells, (space){.nodes = 3, .components = COMPONENTS}),
                      (gather){.mixed = true});
    elstar_layout *of_elements = gather_strided(cells, NODES, COMPONENTS, NULL)->layout;
    const data *u = data_random(r->layout), *v = data_random(of_elements);
    const data *forward = data_of_nans(of_elements), *back = data_of_nans(r->layout);
    double *expected = NEW(double, v->length), *transposed = NEW(double, u->length);
    for (int64_t i = 0; i < v->length; i++) {
        const int64_t node = i % NODES, element = i / NODES / COMPONENTS;
        for (int step = node > 0 ? -1 : 0; step <= 1 && node + step < NODES; step++) {
            const double weight = r->tridiagonal[(element * NODES + node) * 3 + 1 + step];
            expected[i] += weight * u->values[r->entries[i + step]];
            transposed[r->entries[i + step]] += weight * v->values[i];
        }
    }
    assert_ok(elstar_restriction_apply(r->restriction, u->vector, forward->vector));
    assert_vector(forward->vector, expected, 1e-15);
    assert_ok(elstar_restriction_apply_transpose(r->restriction, v->vector, back->vector));
    assert_vector(back->vector, transposed, 1e-14);
    assert_vector(v->vector, v->values, 0);
}

/* The last has several chunks on a CPU. */
static void operators_with_tridiagonal_matrices_run_staged(void **state)
{
    const grid grids[] = {{.dimension = 2, .batch_count = 20},
                          {.dimension = 3, .batch_count = 2, .precision = ELSTAR_SINGLE},
                          {.dimension = 2, .batch_count = 1, .extent = {61, 47}}};
    for (int i = 0; i < COUNT(grids); i++) {
        grid options = grids[i];
        options.runtime = test_runtime(*state);
        const grid *cells = grid_create(options);
        const model *op = mixed_vector_elements(cells);
        const char *reason = NULL;
        assert_ok(elstar_operator_prepare(op->op, NULL, &reason));
        assert_contains(reason, "tridiagonal");
        assert_applies(op);
        if (i == 0) {
            assert_applies(mixed_without_a_basis(cells));
            assert_applies(mixed_at_points(cells));
        }
    }
}

static void signs_beside_tridiagonal_matrices_are_refused(void **state)
{
    (void)state;
    const grid *cells =
        grid_create((grid){.runtime = test_runtime("cpu"), .dimension = 1, .extent = {1}});
    const space *nodes = space_create(cells, (space){.nodes = 2});
    elstar_restriction *restriction = NULL;
    assert_fails(elstar_restriction_create(
                     nodes->layout,
                     ELSTAR_OPTIONS(elstar_restriction_options, .nodes = nodes->cell_nodes,
                                    .nodes_per_element = 2, .negated = (uint8_t[2]){0},
                                    .tridiagonal = (int8_t[6]){0}),
                     &restriction),
                 ELSTAR_ERROR_ARGUMENT, "both");
}

static void signs_hold_in_reproducible_mode(void **state)
{
    const grid *cells =
        grid_create((grid){.runtime = test_new_runtime(ELSTAR_OPTIONS(
                               elstar_runtime_options, .devices = *state, .reproducible = true)),
                           .dimension = 2,
                           .batch_count = 3});
    assert_applies(vector_elements(cells));
    assert_applies(nodes_to_points(cells));
}

static void a_tensor_basis_too_large_to_expand_runs_staged(void **state)
{
    (void)state;
    const grid *cells =
        grid_create((grid){.runtime = test_runtime("cpu"), .dimension = 3, .extent = {2, 1, 1}});
    const model *op = model_create(
        cells, FIELDS({ELSTAR_VALUE, gather_nodes(cells, 11, 1), shape_gauss(cells, 11, 2)}),
        FIELDS({ELSTAR_VALUE, gather_nodes(cells, 2, 1), shape_dense(cells, 8, 8, 1)}));
    const char *reason = NULL;
    assert_ok(elstar_operator_prepare(op->op, NULL, &reason));
    assert_contains(reason, "1331 nodes");
    assert_applies(op);
}

static void wrong_bases_are_refused(void **state)
{
    (void)state;
    const grid *cells = grid_create((grid){.runtime = test_runtime("cpu"), .dimension = 1});
    const double ones[] = {1, 1}, broken[] = {1, NAN};
    elstar_basis *basis = NULL;
#define CREATE(...)                                                                                \
    elstar_basis_create_dense(                                                                     \
        cells->runtime, ELSTAR_OPTIONS(elstar_dense_basis_options, .dimension = 1, __VA_ARGS__),   \
        &basis)
    assert_fails(CREATE(.nodes = 1025, .points = 1), ELSTAR_ERROR_ARGUMENT, "1024 nodes");
    assert_fails(CREATE(.nodes = 2, .points = 0), ELSTAR_ERROR_ARGUMENT, "4096 points");
    assert_fails(CREATE(.nodes = 2, .points = 1, .value_size = 4), ELSTAR_ERROR_ARGUMENT,
                 "value_size");
    assert_fails(CREATE(.nodes = 2, .points = 1, .values = ones), ELSTAR_ERROR_ARGUMENT, "weights");
    assert_fails(CREATE(.nodes = 2, .points = 1, .curls = ones, .weights = ones),
                 ELSTAR_ERROR_ARGUMENT, "curl");
    assert_fails(CREATE(.nodes = 2, .points = 1, .gradients = broken, .weights = ones),
                 ELSTAR_ERROR_ARGUMENT, "gradients[1]");
    assert_ok(CREATE(.nodes = 2, .points = 1, .values = ones, .weights = ones));
    DEFER(elstar_basis_destroy, basis);

    const gather *u = gather_nodes(cells, 2, 1);
    const shape *tensor = shape_gauss(cells, 2, 1);
    elstar_operator *op = model_helmholtz(u, tensor)->op;
    assert_fails(elstar_operator_add_input(
                     op, ELSTAR_OPTIONS(elstar_field, ELSTAR_GRADIENT, u->restriction, basis)),
                 ELSTAR_ERROR_ARGUMENT, "input 3", "no gradients");
    assert_fails(elstar_operator_add_output(
                     op, ELSTAR_OPTIONS(elstar_field, ELSTAR_CURL, u->restriction, tensor->basis)),
                 ELSTAR_ERROR_ARGUMENT, "output 2", "no curls");
}

int main(void)
{
    TEST_OPERATOR(dense_helmholtz, .dimension = 2);
    TEST_OPERATOR(dense_helmholtz, .dimension = 3, .precision = ELSTAR_SINGLE);
    TEST_OPERATOR(vector_elements, .dimension = 2);
    TEST_OPERATOR(vector_elements, .dimension = 3);
    TEST_OPERATOR(tensor_beside_dense, .dimension = 2);
    TEST_OPERATOR(oriented_tensor_field, .dimension = 2);
    TEST_ON_DEVICES(each_mode_is_its_matrix_and_has_an_adjoint);
    TEST_ON_DEVICES(a_restriction_turns_signs_and_has_an_adjoint);
    TEST_ON_DEVICES(a_restriction_mixes_nodes_and_has_an_adjoint);
    TEST_ON_DEVICES(operators_with_tridiagonal_matrices_run_staged);
    TEST(signs_beside_tridiagonal_matrices_are_refused);
    TEST_ON_DEVICES(signs_hold_in_reproducible_mode);
    TEST(a_tensor_basis_too_large_to_expand_runs_staged);
    TEST(wrong_bases_are_refused);
    return test_run();
}
