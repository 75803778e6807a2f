/* Sparse matrices, diagonals and point blocks against applications to unit vectors, and the
 * linearized qfunction against the qfunction itself. */
#include <math.h>
#include <string.h>

#include "support/builders.h"

/* [column][row] */
static double *apply_to_units(const model *op)
{
    const int64_t rows = op->output->length, columns = op->input->length;
    const data *x = data_random(op->input->layout), *y = data_random(op->output->layout);
    double *matrix = NEW(double, (rows * columns)), *unit = NEW(double, columns);
    for (int64_t column = 0; column < columns; column++) {
        unit[column] = 1;
        assert_ok(elstar_vector_write(x->vector, columns, unit));
        assert_ok(elstar_operator_apply(op->op, x->vector, y->vector));
        assert_ok(elstar_vector_read(y->vector, rows, matrix + column * rows));
        unit[column] = 0;
    }
    return matrix;
}

typedef struct pattern {
    elstar_matrix_info info;
    int64_t *rows, *columns;
} pattern;

static pattern pattern_of(elstar_operator *op)
{
    pattern made = {.info.size = sizeof made.info};
    assert_ok(elstar_operator_describe_matrix(op, &made.info));
    made.rows = NEW(int64_t, made.info.entry_count);
    made.columns = NEW(int64_t, made.info.entry_count);
    assert_ok(elstar_operator_matrix_pattern(op, made.info.entry_count, made.rows, made.columns));
    return made;
}

static double *add_up(const pattern *entries, const double *values)
{
    double *matrix = NEW(double, (entries->info.rows * entries->info.columns));
    for (int64_t i = 0; i < entries->info.entry_count; i++) {
        assert_in_range(entries->rows[i], 0, entries->info.rows - 1);
        assert_in_range(entries->columns[i], 0, entries->info.columns - 1);
        matrix[entries->columns[i] * entries->info.rows + entries->rows[i]] += values[i];
    }
    return matrix;
}

static double *assemble(elstar_operator *op, const pattern *entries)
{
    const data *values = data_of_nans(entries->info.layout);
    assert_ok(elstar_operator_matrix_values(op, values->vector));
    return add_up(entries, vector_values(values->vector));
}

static void check_diagonals(const model *op, const double *matrix, double tolerance)
{
    const gather *u = op->output;
    double *expected = NEW(double, u->length);
    for (int column = -1; column < u->layout_components; column++) {
        const data *result = data_of_nans(u->layout);
        for (int64_t row = 0; row < u->length; row++) {
            const int64_t own = row / u->component_stride % u->layout_components;
            const int64_t partner = column < 0 ? row : row + (column - own) * u->component_stride;
            expected[row] = matrix[partner * u->length + row];
        }
        assert_ok(column < 0 ? elstar_operator_diagonal(op->op, result->vector)
                             : elstar_operator_block_diagonal(op->op, column, result->vector));
        check_vector(__FILE__, __LINE__, test_format("column %d", column), result->vector, expected,
                     tolerance);
    }
}

static void assembly_agrees(void **state)
{
    const setting *where = *state;
    const double tolerance = tolerance_of(where->precision), *expected = NULL;
    for (int batches = 1; batches <= 3; batches += 2) {
        test_random_restart();
        const model *op = where->build(setting_grid(where, batches));
        const pattern entries = pattern_of(op->op);
        assert_int_equal(entries.info.rows, op->output->length);
        assert_int_equal(entries.info.columns, op->input->length);
        expected = expected ? expected : apply_to_units(op);
        assert_all_close(op->output->length * op->input->length, assemble(op->op, &entries),
                         expected, tolerance);
        if (op->input->layout == op->output->layout)
            check_diagonals(op, expected, tolerance);
    }
}

static const model *on_space(const grid *cells, space options, bool whole_nodes)
{
    const space *nodes = space_create(cells, options);
    const uint8_t *mask = whole_nodes ? constrain_nodes(nodes) : constrain_entries(nodes);
    return model_helmholtz(gather_create(nodes, (gather){.constrained = mask}),
                           shape_gauss(cells, 3, 4));
}

static const model *untouched_nodes(const grid *cells)
{
    return on_space(cells, (space){.nodes = 3, .components = 2, .spare_nodes = 9}, true);
}

static const model *blocked_in_the_callers_order(const grid *cells)
{
    return on_space(
        cells,
        (space){.nodes = 3, .components = 2, .ordering = ELSTAR_BLOCKED, .keep_numbering = true},
        false);
}

static const model *stacked_components(const grid *cells)
{
    return on_space(cells, (space){.nodes = 3, .components = 2, .stacked = true}, false);
}

static const model *a_sum_of_one(const grid *cells)
{
    return model_sum(1, (const model *[]){untouched_nodes(cells)});
}

static const model *overlapping_components(const grid *cells)
{
    const space *nodes = space_create(cells, (space){.nodes = 2, .components = 4});
    const shape *basis = shape_gauss(cells, 2, 3);
    const field low = {ELSTAR_GRADIENT, gather_create(nodes, (gather){.components = 2}), basis};
    const field high = {
        ELSTAR_VALUE, gather_create(nodes, (gather){.components = 2, .first_component = 1}), basis};
    return model_create(cells, FIELDS(low, high), FIELDS(high, low));
}

static const model *no_basis(const grid *cells)
{
    const field u = {.gather = gather_strided(cells, 7, 2, "nec")};
    return model_create(cells, FIELDS(u), FIELDS(u));
}

static const model *with_and_without_a_basis(const grid *cells)
{
    const gather *u = gather_create(space_create(cells, (space){.nodes = 3, .components = 2}),
                                    (gather){.oriented = true});
    const field bare = {.gather = u}, gradient = {ELSTAR_GRADIENT, u, shape_gauss(cells, 3, 3)};
    return model_create(cells, FIELDS(bare, gradient), FIELDS(gradient, bare));
}

static const grid *small_grid(const char *devices)
{
    return setting_grid(
        &(setting){
            .devices = devices, .graph = ELSTAR_GRAPH_STAGED, .dimension = 2, .extent = {3, 3}},
        2);
}

static void values_at_points_couple_only_themselves(void **state)
{
    const model *op = no_basis(small_grid(*state));
    assert_int_equal(pattern_of(op->op).info.entry_count, 2 * op->input->length);
}

static void one_pattern_serves_new_values_in_a_borrowed_array(void **state)
{
    const grid *cells = small_grid(*state);
    const gather *u = gather_nodes(cells, 2, 1);
    const field value = {ELSTAR_VALUE, u, shape_gauss(cells, 2, 3)};
    data *coefficient = data_random(u->layout);
    const model *setup = model_create(cells, FIELDS({ELSTAR_VALUE, u, value.shape, coefficient}),
                                      FIELDS({.components = 1}));
    model *op = model_create(cells, FIELDS(value, {.derived = setup}), FIELDS(value));
    const pattern entries = pattern_of(op->op);
    double *array = NEW(double, entries.info.entry_count);
    for (int round = 1; round <= 2; round++) {
        elstar_vector *values = NULL;
        data_renew(coefficient);
        model_set_context(op, round, 1);
        assert_ok(elstar_vector_borrow(entries.info.layout, array, &values));
        assert_ok(elstar_operator_matrix_values(op->op, values));
        assert_ok(elstar_vector_give_back(values));
        assert_all_close(u->length * u->length, add_up(&entries, array), apply_to_units(op), 1e-13);
    }
}

/* Enough elements for several chunks on a CPU, so checked by a product. */
static void a_large_matrix_gives_the_operators_product(void **state)
{
    const grid *cells = setting_grid(
        &(setting){
            .devices = *state, .graph = ELSTAR_GRAPH_STAGED, .dimension = 2, .extent = {61, 47}},
        1);
    const model *op = untouched_nodes(cells);
    const pattern entries = pattern_of(op->op);
    const data *values = data_of_nans(entries.info.layout), *x = data_random(op->input->layout);
    assert_ok(elstar_operator_matrix_values(op->op, values->vector));
    const double *list = vector_values(values->vector);
    double *product = NEW(double, x->length);
    for (int64_t i = 0; i < values->length; i++)
        product[entries.rows[i]] += list[i] * x->values[entries.columns[i]];
    assert_all_close(x->length, product, reference_apply(op, x->values, CONSTRAINED, NULL), 1e-12);
}

/* mix() with a passive input first, whose one value is `passive`. */
static void expect_point(const model *op, double passive, double *expected)
{
    const mix_fields *fields = &op->context.fields;
    double inputs[MIX_FIELDS][8] = {{passive}}, outputs[MIX_FIELDS][8] = {{0}};
    const double *in[] = {inputs[0], inputs[1], inputs[2], inputs[3]};
    double *out[MIX_FIELDS] = {outputs[0], outputs[1], outputs[2]};
    assert_that(fields->input_count == COUNT(in) && fields->output_count == 3, "other fields");
    mix_context context = op->context;
    for (int f = 1; f < fields->input_count; f++)
        for (int i = 0; i < fields->input_sizes[f]; i++) {
            inputs[f][i] = 1;
            mix(&context, 1, in, out);
            inputs[f][i] = 0;
            for (int g = 0; g < fields->output_count; g++)
                for (int k = 0; !op->outputs[g].passive && k < fields->output_sizes[g]; k++)
                    *expected++ = outputs[g][k];
        }
}

static void the_linearized_qfunction_is_its_response_to_units(void **state)
{
    enum { POINTS = 9, COMPONENTS = (2 + 4 + 2) * (4 + 2) };
    const grid *cells = small_grid(*state);
    const cloud *at = cloud_create(cells, UNEVEN);
    const gather *u = gather_nodes(cells, 2, 2);
    const field value = {ELSTAR_VALUE, u, shape_gauss(cells, 2, 3)},
                gradient = {ELSTAR_GRADIENT, u, value.shape};
    for (int scattered = 0; scattered < 2; scattered++) {
        const gather *one =
            scattered ? gather_points(at, 1) : gather_strided(cells, POINTS, 1, NULL);
        const gather *all = scattered ? gather_points(at, COMPONENTS)
                                      : gather_strided(cells, POINTS, COMPONENTS, "enc");
        const field given = {.gather = one, .passive = data_random(one->layout)};
        const field ignored = {.gather = one, .passive = data_random(one->layout)};
        const field *inputs = FIELDS(given, value, gradient, value),
                    *outputs = FIELDS(gradient, ignored, value);
        const model *op =
            scattered ? model_at_points(at, inputs, outputs) : model_create(cells, inputs, outputs);
        const data *result = data_of_nans(all->layout);
        double *expected = NEW(double, all->length);
        for (int64_t point = 0; point < one->length; point++)
            expect_point(op, given.passive->values[point], expected + point * COMPONENTS);
        assert_ok(elstar_operator_linearize(op->op, all->restriction, result->vector));
        assert_vector(result->vector, expected, 1e-14);
        assert_vector(ignored.passive->vector, ignored.passive->values, 0);
        assert_fails(elstar_operator_linearize(op->op, one->restriction, ignored.passive->vector),
                     ELSTAR_ERROR_ARGUMENT, "8 active input values", "6 output values");
    }
}

static void a_sum_of_none_is_zero(void **state)
{
    const grid *cells = small_grid(*state);
    const data *x = data_random(gather_nodes(cells, 2, 2)->layout);
    const double *zeros = NEW(double, x->length);
    elstar_operator *none = NULL;
    assert_ok(elstar_operator_create_sum(cells->runtime, 0, NULL, &none));
    DEFER(elstar_operator_destroy, none);
    elstar_layout *layout = NULL;
    assert_ok(elstar_vector_layout(x->vector, &layout));
    const data *y = data_random(layout), *diagonal = data_of_nans(layout);
    const data *column = data_of_nans(layout);
    assert_ok(elstar_operator_apply_add(none, x->vector, y->vector));
    assert_ok(elstar_operator_lift(none, x->vector, y->vector));
    assert_vector(y->vector, y->values, 0);
    assert_ok(elstar_operator_apply(none, x->vector, y->vector));
    assert_vector(y->vector, zeros, 0);
    assert_ok(elstar_operator_diagonal(none, diagonal->vector));
    assert_vector(diagonal->vector, zeros, 0);
    assert_ok(elstar_operator_block_diagonal(none, 1, column->vector));
    assert_vector(column->vector, zeros, 0);

    const pattern entries = pattern_of(none);
    assert_int_equal(entries.info.entry_count, 0);
    assert_ok(elstar_operator_matrix_values(none, data_of_nans(entries.info.layout)->vector));
    assert_fails(
        elstar_cg_solve(ELSTAR_OPTIONS(elstar_cg_options, .op = none), x->vector, y->vector, NULL),
        ELSTAR_ERROR_ARGUMENT, "needs an active input and output");
}

static void wrong_requests_are_refused(void **state)
{
    (void)state;
    const grid *cells = small_grid("cpu");
    const model *op = untouched_nodes(cells), *sum = a_sum_of_one(cells);
    const data *y = data_random(op->output->layout);
    int64_t index = 0;
    assert_fails(elstar_operator_block_diagonal(op->op, 2, y->vector), ELSTAR_ERROR_ARGUMENT,
                 "column 2", "2 components");
    assert_fails(elstar_operator_matrix_pattern(op->op, 1, &index, &index), ELSTAR_ERROR_ARGUMENT,
                 "the arrays have 1");
    assert_fails(elstar_operator_matrix_values(op->op, y->vector), ELSTAR_ERROR_ARGUMENT, "length");
    assert_fails(elstar_operator_linearize(op->op, op->input->restriction, y->vector),
                 ELSTAR_ERROR_ARGUMENT, "strided");
    assert_fails(elstar_operator_linearize(sum->op, op->input->restriction, y->vector),
                 ELSTAR_ERROR_ARGUMENT, "its terms");
}

/* The vector has another layout than the operator, which would read and write its converted copy.
 */
static void point_blocks_are_not_written_to_a_passive_input(void **state)
{
    (void)state;
    const grid *cells = small_grid("cpu");
    const gather *u = gather_nodes(cells, 2, 2);
    const field value = {ELSTAR_VALUE, u, shape_gauss(cells, 2, 2)};
    data *passive = data_random(plain_layout(cells->runtime, u->length, ELSTAR_DOUBLE));
    const model *op =
        model_create(cells, FIELDS(value, {ELSTAR_VALUE, u, value.shape, passive}), FIELDS(value));
    assert_fails(elstar_operator_block_diagonal(op->op, 0, passive->vector), ELSTAR_ERROR_ARGUMENT,
                 "passive inputs");
    assert_vector(passive->vector, passive->values, 0);
}

/* Assembly is the same for both graphs. */
static void add_case(const char *name, setting where)
{
    static const char *const devices[] = {"cpu", "cuda"};
    where.graph = ELSTAR_GRAPH_STAGED;
    memcpy(where.extent, where.dimension == 3 ? (int[]){3, 2, 1} : (int[]){5, 2, 0},
           sizeof where.extent);
    for (int i = 0; i < COUNT(devices); i++) {
        where.devices = devices[i];
        test_add(assembly_agrees, &where, sizeof where, "assembly_agrees_for_%s/%dd/%s", name,
                 where.dimension, devices[i]);
    }
}

#define TEST_ASSEMBLY(builder, ...) add_case(#builder, (setting){.build = builder, __VA_ARGS__})

int main(void)
{
    TEST_ASSEMBLY(untouched_nodes, .dimension = 2);
    TEST_ASSEMBLY(blocked_in_the_callers_order, .dimension = 2);
    TEST_ASSEMBLY(stacked_components, .dimension = 2);
    TEST_ASSEMBLY(a_sum_of_one, .dimension = 2, .precision = ELSTAR_SINGLE);
    TEST_ASSEMBLY(overlapping_components, .dimension = 2);
    TEST_ASSEMBLY(no_basis, .dimension = 2);
    TEST_ASSEMBLY(with_and_without_a_basis, .dimension = 2);
    TEST_ASSEMBLY(oriented_tensor_field, .dimension = 2);
    TEST_ASSEMBLY(dense_helmholtz, .dimension = 2);
    TEST_ASSEMBLY(vector_elements, .dimension = 2);
    TEST_ASSEMBLY(vector_elements, .dimension = 3);
    TEST_ASSEMBLY(mixed_vector_elements, .dimension = 2);
    TEST_ASSEMBLY(mixed_vector_elements, .dimension = 3);
    TEST_ASSEMBLY(mixed_without_a_basis, .dimension = 2);
    TEST_ASSEMBLY(mixed_at_points, .dimension = 2);
    TEST_ASSEMBLY(tensor_beside_dense, .dimension = 2);
    TEST_ASSEMBLY(helmholtz_at_points, .dimension = 3);
    TEST_ASSEMBLY(nodes_to_points, .dimension = 2);
    TEST_ASSEMBLY(points_to_points, .dimension = 2);
    TEST_ASSEMBLY(strided_field_at_points, .dimension = 2);
    TEST_ASSEMBLY(quadrature_plus_points, .dimension = 2);
    TEST_ON_DEVICES(values_at_points_couple_only_themselves);
    TEST_ON_DEVICES(one_pattern_serves_new_values_in_a_borrowed_array);
    TEST_ON_DEVICES(a_large_matrix_gives_the_operators_product);
    TEST_ON_DEVICES(the_linearized_qfunction_is_its_response_to_units);
    TEST_ON_DEVICES(a_sum_of_none_is_zero);
    TEST(wrong_requests_are_refused);
    TEST(point_blocks_are_not_written_to_a_passive_input);
    return test_run();
}
