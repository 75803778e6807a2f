/* Restrictions, bases and qfunctions, each applied by itself. */
#include <math.h>

#include "support/model.h"

static const grid *cells_on(const char *devices, int dimension, int batch_count)
{
    return grid_create((grid){
        .runtime = test_runtime(devices), .dimension = dimension, .batch_count = batch_count});
}

/* (F u, v) = (u, Fᵀ v) */
static void assert_adjoint(const data *u, const data *forward, const data *v, const data *backward)
{
    double left, right, size;
    assert_ok(elstar_vector_dot(forward->vector, v->vector, &left));
    assert_ok(elstar_vector_dot(u->vector, backward->vector, &right));
    assert_ok(elstar_vector_norm(forward->vector, ELSTAR_NORM_2, &size));
    assert_near(left, right, 1e-12 * size);
}

static void assert_restricts(const gather *r)
{
    const gather *local = gather_strided(r->elements, r->nodes_per_element, r->components, NULL);
    const data *x = data_random(r->layout), *gathered = data_of_nans(local->layout);
    const data *v = data_random(local->layout), *y = data_of_nans(r->layout);
    double *expected_gathered = NEW(double, local->length), *expected_y = NEW(double, r->length);
    for (int64_t i = 0; i < local->length; i++)
        if (!r->constrained || !r->constrained[r->entries[i]]) {
            expected_gathered[i] = x->values[r->entries[i]];
            expected_y[r->entries[i]] += v->values[i];
        }

    const int64_t before = test_statistics(r->elements->runtime).restriction_tasks;
    assert_ok(elstar_restriction_apply(r->restriction, x->vector, gathered->vector));
    assert_ok(elstar_restriction_apply_transpose(r->restriction, v->vector, y->vector));
    assert_true(test_statistics(r->elements->runtime).restriction_tasks >= before + 2);
    assert_vector(gathered->vector, expected_gathered, 0);
    assert_vector(y->vector, expected_y, 1e-12);
    assert_adjoint(x, gathered, v, y);
}

static void a_restriction_gathers_and_its_transpose_adds(void **state)
{
    static const space variants[] = {
        {.nodes = 4, .components = 2, .spare_nodes = 5},
        {.nodes = 4, .components = 2, .ordering = ELSTAR_BLOCKED},
        {.nodes = 4, .components = 2, .keep_numbering = true, .pinched = true},
        {.nodes = 4, .components = 2, .stacked = true}};
    for (int batches = 1; batches < 100; batches *= 7)
        for (int i = 0; i < COUNT(variants); i++) {
            const space *nodes = space_create(cells_on(*state, 2, batches), variants[i]);
            assert_restricts(gather_create(nodes, (gather){0}));
            assert_restricts(
                gather_create(nodes, (gather){.constrained = constrain_entries(nodes)}));
        }
}

static void a_restriction_selects_components_and_elements(void **state)
{
    const grid *cells = cells_on(*state, 3, 7);
    const space *nodes = space_create(cells, (space){.nodes = 4, .components = 3});
    assert_restricts(gather_create(
        nodes, (gather){.elements = grid_faces(cells, 77), .components = 2, .first_component = 1}));
}

static void a_strided_restriction_takes_its_strides_in_any_order(void **state)
{
    static const char *const orders[] = {"ecn", "enc", "cen", "cne", "nec", "nce"};
    for (int i = 0; i < COUNT(orders); i++)
        assert_restricts(gather_strided(cells_on(*state, 2, 1 + i), 7, 3, orders[i]));
}

static void assert_interpolates(const grid *cells, const shape *basis, elstar_mode mode,
                                int components)
{
    const int nodes = power(basis->nodes, cells->dimension);
    const int points = power(basis->points, cells->dimension);
    const int rows = components * (mode == ELSTAR_GRADIENT ? cells->dimension : 1);
    assert_that(rows > 0, "the basis has no directions");
    elstar_layout *nodal = gather_strided(cells, nodes, components, NULL)->layout;
    elstar_layout *at_points = gather_strided(cells, points, rows, NULL)->layout;
    const data *u = data_random(nodal), *forward = data_of_nans(at_points);
    const data *v = data_random(at_points), *backward = data_of_nans(nodal);

    double *expected_forward = NEW(double, v->length), *expected_backward = NEW(double, u->length);
    double *row = NEW(double, nodes);
    for (int64_t k = 0; k < v->length; k++) {
        const int64_t element = k / points / rows;
        const int index = (int)(k / points % rows);
        const int64_t first = (element * components + index % components) * nodes;
        reference_row(basis, (int)(k % points), mode == ELSTAR_VALUE ? -1 : index / components,
                      row);
        for (int i = 0; i < nodes; i++) {
            expected_forward[k] += row[i] * u->values[first + i];
            expected_backward[first + i] += row[i] * v->values[k];
        }
    }

    const int64_t before = test_statistics(cells->runtime).basis_tasks;
    assert_ok(elstar_basis_apply(basis->basis, mode, u->vector, forward->vector));
    assert_ok(elstar_basis_apply_transpose(basis->basis, mode, v->vector, backward->vector));
    assert_true(test_statistics(cells->runtime).basis_tasks >= before + 2);
    assert_vector(forward->vector, expected_forward, 1e-12);
    assert_vector(backward->vector, expected_backward, 1e-12);
    assert_adjoint(u, forward, v, backward);
}

static void a_basis_and_its_transpose_agree_with_the_dense_matrix(void **state)
{
    static const shape bases[] = {{.nodes = 4, .points = 4, .quadrature = ELSTAR_GAUSS_LOBATTO},
                                  {.nodes = 5, .points = 3, .random = true},
                                  {.nodes = 4, .points = 5}};
    for (int dimension = 1; dimension <= 3; dimension++)
        for (int batches = 1; batches < 100; batches *= 7) {
            const grid *cells = cells_on(*state, dimension, batches);
            const shape *basis = shape_create(cells, bases[dimension - 1]);
            assert_interpolates(cells, basis, ELSTAR_VALUE, 2);
            assert_interpolates(cells, basis, ELSTAR_GRADIENT, 2);
        }
}

static void weights_are_products_that_sum_to_the_cells_volume(void **state)
{
    for (int dimension = 1; dimension <= 3; dimension++) {
        const grid *cells = cells_on(*state, dimension, 2);
        const shape *basis = shape_gauss(cells, 4, 5);
        const int points = power(5, dimension);
        const data *weights = data_of_nans(gather_strided(cells, points, 1, NULL)->layout);
        assert_ok(elstar_basis_apply(basis->basis, ELSTAR_WEIGHT, NULL, weights->vector));
        for (int64_t k = 0; k < weights->length; k++)
            weights->values[k] = reference_weight(basis, (int)(k % points));
        assert_vector(weights->vector, weights->values, 1e-14);
        double volume = 0;
        assert_ok(elstar_vector_sum(weights->vector, &volume));
        assert_close(volume, ldexp((double)cells->count, dimension), 1e-13);
    }
}

static void a_qfunction_runs_at_every_point(void **state)
{
    for (int i = 0; i < 6; i++) {
        const grid *cells = cells_on(*state, 2, power(7, i / 2));
        const field u = {.gather = gather_strided(cells, 11, 2, NULL)};
        const gather *scalars = gather_strided(cells, 11, 1, "nec");
        const gather *triples = gather_strided(cells, 11, 3, "enc");
        const data *x = data_random(u.gather->layout), *factor = data_random(scalars->layout);
        const data *y = data_of_nans(u.gather->layout), *z = data_of_nans(triples->layout);
        const model *op = model_create_from(i % 2 ? FROM_POINTER : FROM_SOURCE, cells,
                                            FIELDS(u, {.gather = scalars, .passive = factor}),
                                            FIELDS(u, {.gather = triples, .passive = z}));

        elstar_vector *const inputs[] = {x->vector, factor->vector};
        elstar_vector *const outputs[] = {y->vector, z->vector};
        const int64_t before = test_statistics(cells->runtime).qfunction_tasks;
        assert_ok(elstar_qfunction_apply(op->qfunction, 2, inputs, 2, outputs));
        assert_true(test_statistics(cells->runtime).qfunction_tasks > before);
        assert_vector(y->vector, reference_apply(op, x->values, CONSTRAINED, NULL), 1e-12);
        assert_vector(z->vector, reference_apply(op, x->values, CONSTRAINED, z), 1e-12);
    }
}

static void vectors_of_the_wrong_shape_are_refused(void **state)
{
    (void)state;
    const grid *cells = cells_on("cpu", 2, 2);
    const gather *r = gather_nodes(cells, 2, 1);
    const shape *basis = shape_gauss(cells, 2, 3);
    const model *op = model_helmholtz(r, basis);
    elstar_vector *x = data_random(r->layout)->vector;
    elstar_vector *fours = data_random(gather_strided(cells, 4, 1, NULL)->layout)->vector;
    elstar_vector *nines = data_random(gather_strided(cells, 9, 1, NULL)->layout)->vector;
    const elstar_status refused = ELSTAR_ERROR_ARGUMENT;
    assert_fails(elstar_restriction_apply(r->restriction, x, nines), refused);
    assert_fails(elstar_restriction_apply(r->restriction, nines, fours), refused);
    assert_fails(elstar_restriction_apply_transpose(r->restriction, nines, x), refused);
    assert_fails(elstar_basis_apply(basis->basis, ELSTAR_VALUE, nines, fours), refused);
    assert_fails(elstar_basis_apply(basis->basis, ELSTAR_VALUE, x, nines), refused);
    assert_fails(elstar_basis_apply(basis->basis, ELSTAR_VALUE, NULL, nines), refused);
    assert_fails(elstar_basis_apply(basis->basis, ELSTAR_GRADIENT, fours, nines), refused);
    assert_fails(elstar_basis_apply_transpose(basis->basis, ELSTAR_WEIGHT, nines, fours), refused);
    assert_fails(elstar_qfunction_apply(op->qfunction, 1, &fours, 1, &nines), refused);
    assert_fails(elstar_qfunction_apply(op->qfunction, 1, &x, 1, &nines), refused);
    assert_fails(elstar_qfunction_apply(op->qfunction, 1, NULL, 1, &nines), refused);
}

int main(void)
{
    TEST_ON_DEVICES(a_restriction_gathers_and_its_transpose_adds);
    TEST_ON_DEVICES(a_restriction_selects_components_and_elements);
    TEST_ON_DEVICES(a_strided_restriction_takes_its_strides_in_any_order);
    TEST_ON_DEVICES(a_basis_and_its_transpose_agree_with_the_dense_matrix);
    TEST_ON_DEVICES(weights_are_products_that_sum_to_the_cells_volume);
    TEST_ON_DEVICES(a_qfunction_runs_at_every_point);
    TEST(vectors_of_the_wrong_shape_are_refused);
    return test_run();
}
