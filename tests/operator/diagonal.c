/* Diagonals against the reference on unit vectors, and what else honours constraints. */
#include <math.h>

#include "support/model.h"

enum { NODES = 4, POINTS = 5 };

static const model *on_space(const grid *cells, space options)
{
    const space *nodes = space_create(cells, options);
    return model_helmholtz(gather_create(nodes, (gather){.constrained = constrain_entries(nodes)}),
                           shape_gauss(cells, options.nodes, options.nodes + 1));
}

static const model *coupled_components(const grid *cells)
{
    return on_space(cells, (space){.nodes = NODES, .components = 2, .spare_nodes = 9});
}

static const model *blocked_components(const grid *cells)
{
    return on_space(cells, (space){.nodes = 3, .components = 2, .ordering = ELSTAR_BLOCKED});
}

static const model *repeated_nodes(const grid *cells)
{
    return on_space(cells, (space){.nodes = NODES, .components = 2, .pinched = true});
}

static const model *unsymmetric_bases_with_few_points(const grid *cells)
{
    const gather *u = gather_nodes(cells, NODES, 1);
    const shape options = {.nodes = NODES, .points = 3, .random = true};
    return model_create(
        cells,
        FIELDS({.mode = ELSTAR_GRADIENT, .gather = u, .shape = shape_create(cells, options)}),
        FIELDS({.mode = ELSTAR_VALUE, .gather = u, .shape = shape_create(cells, options)}));
}

static const model *component_subsets(const grid *cells)
{
    const space *nodes = space_create(cells, (space){.nodes = 3, .components = 4});
    const shape *basis = shape_gauss(cells, 3, 3);
    const field low = {.mode = ELSTAR_GRADIENT,
                       .gather = gather_create(nodes, (gather){.components = 2}),
                       .shape = basis};
    const field high = {.mode = ELSTAR_VALUE,
                        .gather =
                            gather_create(nodes, (gather){.components = 2, .first_component = 1}),
                        .shape = basis};
    return model_create(cells, FIELDS(low, high), FIELDS(high, low));
}

static const model *passive_and_derived_fields(const grid *cells)
{
    const gather *corners = gather_nodes(cells, 2, 2);
    const field x = {.mode = ELSTAR_GRADIENT,
                     .gather = corners,
                     .shape = shape_gauss(cells, 2, 4),
                     .passive = data_random(corners->layout)};
    const model *setup = model_create(cells, FIELDS(x), FIELDS({.components = 2}));
    const field u = {.mode = ELSTAR_GRADIENT,
                     .gather = gather_nodes(cells, 3, 1),
                     .shape = shape_gauss(cells, 3, 4)};
    return model_create(
        cells, FIELDS({.derived = setup}, u, x, {.derived = setup, .recomputed = true}), FIELDS(u));
}

static const model *values_at_points(const grid *cells)
{
    const field u = {.gather = gather_strided(cells, 7, 2, "nec")};
    return model_create(cells, FIELDS(u), FIELDS(u));
}

static const model *a_volume_and_a_boundary(const grid *cells)
{
    const space *nodes = space_create(cells, (space){.nodes = NODES, .components = 2});
    const uint8_t *mask = constrain_entries(nodes);
    const grid *faces = grid_faces(cells, 21);
    const model *terms[] = {
        model_helmholtz(gather_create(nodes, (gather){.constrained = mask}),
                        shape_gauss(cells, NODES, POINTS)),
        model_helmholtz(gather_create(nodes, (gather){.elements = faces, .constrained = mask}),
                        shape_gauss(faces, NODES, POINTS))};
    return model_sum(COUNT(terms), terms);
}

static void an_unconstrained_application_ignores_the_mask(void **state)
{
    const model *op = a_volume_and_a_boundary(setting_grid(*state, 3));
    const data *x = data_random(op->input->layout), *y = data_of_nans(op->input->layout);
    assert_ok(elstar_operator_apply_unconstrained(op->op, x->vector, y->vector));
    assert_vector(y->vector, reference_apply(op, x->values, UNCONSTRAINED, NULL), 1e-12);
    assert_applies(op);
}

static void lifting_moves_boundary_values_to_the_right_hand_side(void **state)
{
    for (int batches = 1; batches <= 7; batches += 6) {
        const model *op = a_volume_and_a_boundary(setting_grid(*state, batches));
        const uint8_t *mask = op->input->constrained;
        const data *values = data_of_nans(op->input->layout), *b = data_random(op->input->layout);
        double *boundary = NEW(double, b->length);
        for (int64_t i = 0; i < b->length; i++)
            if (mask[i])
                boundary[i] = values->values[i] = test_random();
        assert_ok(elstar_vector_write(values->vector, values->length, values->values));

        double *expected = reference_apply(op, boundary, UNCONSTRAINED, NULL);
        for (int64_t i = 0; i < b->length; i++)
            expected[i] = mask[i] ? boundary[i] : b->values[i] - expected[i];
        assert_ok(elstar_operator_lift(op->op, values->vector, b->vector));
        assert_vector(b->vector, expected, 1e-12);
    }
}

static void a_nan_at_a_constrained_entry_stays_there(void **state)
{
    const model *op = coupled_components(setting_grid(*state, 3));
    const uint8_t *mask = op->input->constrained;
    const data *x = data_random(op->input->layout), *y = data_of_nans(op->input->layout);
    double *expected = reference_apply(op, x->values, CONSTRAINED, NULL);
    for (int64_t i = 0; i < x->length; i++)
        x->values[i] = mask[i] ? NAN : x->values[i];
    assert_ok(elstar_vector_write(x->vector, x->length, x->values));
    assert_ok(elstar_operator_apply(op->op, x->vector, y->vector));

    double *actual = vector_values(y->vector);
    for (int64_t i = 0; i < x->length; i++)
        if (mask[i]) {
            assert_true(isnan(actual[i]));
            actual[i] = expected[i] = 0;
        }
    assert_all_close(x->length, actual, expected, 1e-12);
}

#define TEST_DIAGONAL(builder, ...)                                                                \
    test_add_settings(diagonal_agrees_with_reference, "the_diagonal_agrees_for_" #builder,         \
                      (setting){.build = builder, __VA_ARGS__})

int main(void)
{
    TEST_DIAGONAL(coupled_components, .dimension = 2);
    TEST_DIAGONAL(coupled_components, .dimension = 1, .precision = ELSTAR_SINGLE);
    TEST_DIAGONAL(blocked_components, .dimension = 3, .extent = {3, 3, 2});
    TEST_DIAGONAL(repeated_nodes, .dimension = 2);
    TEST_DIAGONAL(unsymmetric_bases_with_few_points, .dimension = 2);
    TEST_DIAGONAL(component_subsets, .dimension = 2);
    TEST_DIAGONAL(passive_and_derived_fields, .dimension = 2);
    TEST_DIAGONAL(values_at_points, .dimension = 1);
    TEST_DIAGONAL(a_volume_and_a_boundary, .dimension = 2);
    TEST_ON_GRAPHS(an_unconstrained_application_ignores_the_mask);
    TEST_ON_GRAPHS(lifting_moves_boundary_values_to_the_right_hand_side);
    TEST_ON_GRAPHS(a_nan_at_a_constrained_entry_stays_there);
    return test_run();
}
