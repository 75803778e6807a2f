/* Restrictions, bases and operators that make no sense are refused, with the cause. */
#include <math.h>

#include "support/model.h"

#define REFUSED ELSTAR_ERROR_ARGUMENT

static const grid *square(void)
{
    return grid_create((grid){
        .runtime = test_runtime("cpu"), .dimension = 2, .batch_count = 7, .cut = CUT_SCATTERED});
}

static void a_bad_list_of_devices_is_refused(void **state)
{
    (void)state;
    static const char *const lists[] = {"tpu", "cpu99", "cpu=-1", "cpu=x", "cpu=0", "cpu=nan"};
    elstar_runtime *runtime = NULL;
    elstar_device_info info = {.size = sizeof info};
    const int count = test_runtime_info(test_runtime(NULL)).device_count;
    assert_fails(elstar_runtime_describe_device(test_runtime(NULL), count, &info), REFUSED);
    for (int i = 0; i < COUNT(lists); i++) {
        const elstar_runtime_options options = {.size = sizeof options, .devices = lists[i]};
        assert_that(elstar_runtime_create(&options, &runtime) != ELSTAR_OK, "\"%s\" was accepted",
                    lists[i]);
        assert_contains(elstar_error_message(), "cpu");
    }
}

#define CREATE_RESTRICTION(...)                                                                    \
    elstar_restriction_create(nodes->layout,                                                       \
                              ELSTAR_OPTIONS(elstar_restriction_options, __VA_ARGS__), &made)

static void a_restriction_stays_inside_its_layout(void **state)
{
    (void)state;
    const space *nodes =
        space_create(square(), (space){.nodes = 2, .components = 2, .spare_nodes = 1});
    elstar_restriction *made = NULL;
    int64_t numbers[35 * 4];
    for (int i = 0; i < COUNT(numbers); i++)
        numbers[i] = nodes->cell_nodes[i];
    assert_fails(CREATE_RESTRICTION(.nodes_per_element = 4), REFUSED);
    assert_fails(CREATE_RESTRICTION(.nodes = numbers), REFUSED);
    assert_fails(CREATE_RESTRICTION(.nodes = numbers, .nodes_per_element = 4, .components = 3),
                 REFUSED, "component");
    assert_fails(CREATE_RESTRICTION(.nodes = numbers, .nodes_per_element = 4, .components = 1,
                                    .first_component = 2),
                 REFUSED, "component");
    assert_fails(CREATE_RESTRICTION(.nodes = numbers, .nodes_per_element = 4, .components = 1,
                                    .first_component = -1),
                 REFUSED, "component");
    assert_fails(CREATE_RESTRICTION(.nodes = numbers, .nodes_per_element = 4,
                                    .elements = square()->partition),
                 REFUSED, "partition");
    numbers[4 * 23] = 4242;
    assert_fails(CREATE_RESTRICTION(.nodes = numbers, .nodes_per_element = 4), REFUSED, "23",
                 "4242");
    numbers[4 * 23] = -42;
    assert_fails(CREATE_RESTRICTION(.nodes = numbers, .nodes_per_element = 4), REFUSED, "23",
                 "-42");
    assert_null(made);
}

static void an_element_may_not_reach_into_another_batch(void **state)
{
    (void)state;
    const space *nodes = space_create(square(), (space){.nodes = 1});
    elstar_restriction *made = NULL;
    int64_t numbers[35];
    for (int i = 0; i < COUNT(numbers); i++)
        numbers[i] = nodes->cell_nodes[i == 23 ? 24 : i];
    assert_fails(CREATE_RESTRICTION(.nodes = numbers, .nodes_per_element = 1), REFUSED, "23");
    assert_fails(CREATE_RESTRICTION(.nodes = nodes->cell_nodes, .nodes_per_element = 1,
                                    .components = 2, .component_stride = 35),
                 REFUSED);
}

static elstar_status create_strided(int nodes, int64_t node_stride, int64_t component_stride,
                                    int64_t element_stride)
{
    elstar_restriction *made = NULL;
    const elstar_status status = elstar_restriction_create_strided(
        square()->partition,
        ELSTAR_OPTIONS(elstar_strided_options, .nodes_per_element = nodes, .components = 2,
                       .node_stride = node_stride, .component_stride = component_stride,
                       .element_stride = element_stride),
        &made);
    elstar_restriction_destroy(made);
    return status;
}

static void strides_may_leave_neither_gaps_nor_overlaps(void **state)
{
    (void)state;
    assert_ok(create_strided(3, 1, 3, 6));
    assert_fails(create_strided(3, 1, 3, 7), REFUSED, "stride");
    assert_fails(create_strided(3, 1, 2, 6), REFUSED, "stride");
    assert_fails(create_strided(3, 1, 3, 0), REFUSED, "stride");
    assert_fails(create_strided(3, -1, 3, 6), REFUSED, "stride");
    assert_fails(create_strided(0, 0, 0, 0), REFUSED);
}

#define CREATE_BASIS(...)                                                                          \
    elstar_basis_create(runtime, ELSTAR_OPTIONS(elstar_basis_options, __VA_ARGS__), &made)

static void a_basis_beyond_the_limits_is_refused(void **state)
{
    (void)state;
    elstar_runtime *runtime = test_runtime("cpu");
    elstar_basis *made = NULL;
    const double one[] = {1}, broken[] = {NAN};
    assert_fails(CREATE_BASIS(.dimension = 0, .nodes = 2, .points = 2), REFUSED, "dimension");
    assert_fails(CREATE_BASIS(.dimension = 4, .nodes = 2, .points = 2), REFUSED, "dimension");
    assert_fails(CREATE_BASIS(.dimension = 1, .nodes = 0, .points = 2), REFUSED, "nodes");
    assert_fails(CREATE_BASIS(.dimension = 1, .nodes = 18, .points = 2), REFUSED, "17");
    assert_fails(CREATE_BASIS(.dimension = 1, .nodes = 2, .points = 0), REFUSED, "points");
    assert_fails(CREATE_BASIS(.dimension = 1, .nodes = 2, .points = 21), REFUSED, "20");
    assert_fails(
        CREATE_BASIS(.dimension = 1, .nodes = 2, .points = 2, .quadrature = ELSTAR_UNIFORM),
        REFUSED);
    assert_fails(CREATE_BASIS(.dimension = 1, .nodes = 1, .points = 1, .values = one), REFUSED);
    assert_fails(CREATE_BASIS(.dimension = 1, .nodes = 1, .points = 1, .values = one,
                              .derivatives = broken, .weights = one),
                 REFUSED);
    assert_null(made);
}

/* A sound operator, whose parts the cases put together wrongly. */
typedef struct parts {
    const grid *cells;
    const model *sound;
    elstar_field u;
} parts;

static parts parts_create(void)
{
    const grid *cells = square();
    const gather *u = gather_nodes(cells, 4, 2);
    const shape *basis = shape_gauss(cells, 4, 5);
    return (parts){cells,
                   model_helmholtz(u, basis),
                   {.size = sizeof(elstar_field),
                    .mode = ELSTAR_VALUE,
                    .restriction = u->restriction,
                    .basis = basis->basis}};
}

/* The header leaves open whether adding a field or preparing finds a fault. */
static elstar_status prepare_with(const parts *p, const elstar_field *input,
                                  const elstar_field *output)
{
    elstar_operator *op = NULL;
    assert_ok(elstar_operator_create(p->sound->qfunction, &op));
    DEFER(elstar_operator_destroy, op);
    assert_ok(elstar_operator_add_input(op, &p->u));
    elstar_status status = input ? elstar_operator_add_input(op, input) : ELSTAR_OK;
    if (status == ELSTAR_OK && output)
        status = elstar_operator_add_output(op, output);
    return status == ELSTAR_OK ? elstar_operator_prepare(op, NULL, NULL) : status;
}

#define WITH_INPUT(...) prepare_with(&p, ELSTAR_OPTIONS(elstar_field, __VA_ARGS__), &p.u)
#define WITH_OUTPUT(...) prepare_with(&p, NULL, ELSTAR_OPTIONS(elstar_field, __VA_ARGS__))

static void an_incomplete_field_is_refused(void **state)
{
    (void)state;
    const parts p = parts_create();
    assert_fails(WITH_INPUT(.mode = ELSTAR_VALUE, .basis = p.u.basis), REFUSED, "restriction");
    assert_fails(WITH_INPUT(.mode = ELSTAR_GRADIENT, .restriction = p.u.restriction), REFUSED,
                 "basis");
    assert_fails(WITH_INPUT(.mode = ELSTAR_WEIGHT), REFUSED, "basis");
    assert_fails(
        WITH_INPUT(.mode = (elstar_mode)9, .restriction = p.u.restriction, .basis = p.u.basis),
        REFUSED, "mode");
    assert_fails(WITH_OUTPUT(.mode = ELSTAR_WEIGHT, .basis = p.u.basis), REFUSED, "weight");
    assert_fails(prepare_with(&p, NULL, NULL), REFUSED, "output");
}

static void fields_that_do_not_fit_together_are_refused(void **state)
{
    (void)state;
    const parts p = parts_create();
    elstar_basis *other_nodes = shape_gauss(p.cells, 3, 5)->basis;
    elstar_basis *other_points = shape_gauss(p.cells, 4, 6)->basis;
    const gather *elsewhere = gather_nodes(square(), 4, 2);
    grid single = *p.cells;
    single.precision = ELSTAR_SINGLE;
    const gather *floats = gather_nodes(&single, 4, 2), *longer = gather_nodes(p.cells, 4, 3);

    assert_fails(
        WITH_INPUT(.mode = ELSTAR_VALUE, .restriction = p.u.restriction, .basis = other_nodes),
        REFUSED, "16", "9");
    assert_fails(WITH_INPUT(.mode = ELSTAR_WEIGHT, .basis = other_points), REFUSED, "points");
    assert_fails(WITH_INPUT(.restriction = p.u.restriction), REFUSED, "points");
    assert_fails(WITH_OUTPUT(.mode = ELSTAR_VALUE, .restriction = elsewhere->restriction,
                             .basis = p.u.basis),
                 REFUSED, "elements");
    assert_fails(
        WITH_OUTPUT(.mode = ELSTAR_VALUE, .restriction = floats->restriction, .basis = p.u.basis),
        REFUSED, "precision");
    assert_fails(
        WITH_INPUT(.mode = ELSTAR_VALUE, .restriction = longer->restriction, .basis = p.u.basis),
        REFUSED);
    assert_fails(WITH_INPUT(.mode = ELSTAR_VALUE, .restriction = p.u.restriction,
                            .basis = p.u.basis, .vector = data_random(longer->layout)->vector),
                 REFUSED);
}

static const model *setup_on(const grid *cells, int points)
{
    return model_create(cells,
                        FIELDS({.mode = ELSTAR_WEIGHT, .shape = shape_gauss(cells, 2, points)}),
                        FIELDS({.components = 1}));
}

static void a_derived_field_needs_a_fitting_setup_operator(void **state)
{
    (void)state;
    const parts p = parts_create();
    elstar_operator *setup = setup_on(p.cells, 5)->op;
    assert_fails(WITH_INPUT(.derived = p.sound->op), REFUSED, "active");
    assert_fails(WITH_INPUT(.derived = setup, .derived_output = 1), REFUSED, "output");
    assert_fails(WITH_INPUT(.derived = setup, .derived_output = -1), REFUSED, "output");
    assert_fails(WITH_INPUT(.derived = setup_on(p.cells, 6)->op), REFUSED, "points");
    assert_fails(WITH_OUTPUT(.derived = setup), REFUSED);

    elstar_operator *circular = setup_on(p.cells, 5)->op;
    const elstar_field itself = {.size = sizeof itself, .derived = circular};
    assert_fails(elstar_operator_add_input(circular, &itself), REFUSED);
}

static void an_operator_in_use_cannot_be_changed(void **state)
{
    (void)state;
    const parts p = parts_create();
    assert_ok(elstar_operator_prepare(p.sound->op, NULL, NULL));
    assert_fails(elstar_operator_add_input(p.sound->op, &p.u), REFUSED);
    assert_fails(elstar_operator_add_output(p.sound->op, &p.u), REFUSED);
    assert_fails(elstar_operator_set_graph(p.sound->op, ELSTAR_GRAPH_STAGED), REFUSED);
    assert_applies(p.sound);
}

static void operators_prepared_together_are_sound_and_of_one_runtime(void **state)
{
    (void)state;
    const parts p = parts_create();
    elstar_operator *ops[] = {p.sound->op, NULL};
    assert_ok(elstar_operator_prepare_many(0, NULL));
    assert_fails(elstar_operator_prepare_many(-1, ops), REFUSED, "-1");
    assert_fails(elstar_operator_prepare_many(2, ops), REFUSED, "operator 1 is NULL");
    assert_ok(elstar_operator_create_sum(test_new_runtime(NULL), 0, NULL, &ops[1]));
    DEFER(elstar_operator_destroy, ops[1]);
    assert_fails(elstar_operator_prepare_many(2, ops), REFUSED, "another runtime");
    assert_ok(elstar_operator_create(p.sound->qfunction, &ops[1]));
    DEFER(elstar_operator_destroy, ops[1]);
    assert_fails(elstar_operator_prepare_many(2, ops), REFUSED, "no output");
    assert_ok(elstar_operator_prepare_many(1, ops));
    assert_applies(p.sound);
}

static void the_number_of_fields_is_limited(void **state)
{
    (void)state;
    const parts p = parts_create();
    elstar_operator *op = NULL;
    assert_ok(elstar_operator_create(p.sound->qfunction, &op));
    DEFER(elstar_operator_destroy, op);
    for (int i = 0; i < ELSTAR_MAX_FIELDS; i++)
        assert_ok(elstar_operator_add_input(op, &p.u));
    assert_fails(elstar_operator_add_output(op, &p.u), REFUSED, "256");
}

static void a_refused_application_leaves_its_output_alone(void **state)
{
    (void)state;
    const parts p = parts_create();
    elstar_operator *op = p.sound->op;
    const data *y = data_random(p.sound->input->layout);
    elstar_vector *x = data_random(p.sound->input->layout)->vector;
    elstar_vector *shorter = data_random(plain_layout(p.cells->runtime, 41, ELSTAR_DOUBLE))->vector;
    assert_fails(elstar_operator_apply(op, shorter, y->vector), REFUSED, "41", "704");
    assert_fails(elstar_operator_apply(op, x, shorter), REFUSED, "41", "704");
    assert_fails(elstar_operator_apply(op, y->vector, y->vector), REFUSED);
    assert_fails(elstar_operator_apply_add(op, y->vector, y->vector), REFUSED);
    assert_fails(elstar_operator_apply(op, NULL, y->vector), REFUSED);
    assert_fails(elstar_operator_apply(op, x, NULL), REFUSED);
    assert_fails(elstar_operator_apply(NULL, x, y->vector), REFUSED);
    assert_fails(elstar_operator_lift(op, shorter, y->vector), REFUSED);
    assert_fails(elstar_operator_diagonal(op, shorter), REFUSED);
    assert_vector(y->vector, y->values, 0);
}

static void a_passive_input_cannot_be_the_output(void **state)
{
    (void)state;
    const grid *cells = square();
    const field u = {.gather = gather_nodes(cells, 2, 1)};
    const data *x = data_random(u.gather->layout), *factor = data_random(u.gather->layout);
    const model *op =
        model_create(cells, FIELDS(u, {.gather = u.gather, .passive = factor}), FIELDS(u));
    assert_fails(elstar_operator_apply(op->op, x->vector, factor->vector), REFUSED);
    assert_vector(factor->vector, factor->values, 0);
}

static void sums_and_diagonals_need_matching_layouts(void **state)
{
    (void)state;
    const parts p = parts_create();
    const model *wide = model_create(p.cells, FIELDS({.gather = gather_nodes(p.cells, 2, 2)}),
                                     FIELDS({.gather = gather_nodes(p.cells, 2, 1)}));
    assert_fails(elstar_operator_diagonal(wide->op, data_random(wide->output->layout)->vector),
                 REFUSED, "layout");

    elstar_operator *terms[] = {p.sound->op, wide->op, NULL}, *sum = NULL;
    assert_fails(elstar_operator_create_sum(p.cells->runtime, -1, terms, &sum), REFUSED);
    assert_fails(elstar_operator_create_sum(p.cells->runtime, 2, terms + 1, &sum), REFUSED);
    const elstar_status created = elstar_operator_create_sum(p.cells->runtime, 2, terms, &sum);
    DEFER(elstar_operator_destroy, sum);
    assert_fails(created == ELSTAR_OK ? elstar_operator_prepare(sum, NULL, NULL) : created,
                 REFUSED);
}

static void a_term_may_not_add_to_what_another_constrains(void **state)
{
    (void)state;
    const grid *cells = square();
    const space *nodes = space_create(cells, (space){.nodes = 2, .components = 2});
    const shape *basis = shape_gauss(cells, 2, 2);
    const uint8_t *mask = constrain_entries(nodes);
    uint8_t *of_first = NEW(uint8_t, nodes->length);
    for (int64_t i = 0; i < nodes->length; i += 2)
        of_first[i] = mask[i];
    const model *held =
        model_helmholtz(gather_create(nodes, (gather){.constrained = of_first}), basis);
    for (int c = 0; c < 2; c++) {
        const gather *unmasked =
            gather_create(nodes, (gather){.components = 1, .first_component = c});
        const model *sum = model_sum(2, (const model *[]){held, model_helmholtz(unmasked, basis)});
        if (c == 0)
            assert_fails(elstar_operator_prepare(sum->op, NULL, NULL), REFUSED, "`constrained`");
        else
            assert_ok(elstar_operator_prepare(sum->op, NULL, NULL));
    }
}

int main(void)
{
    TEST(a_bad_list_of_devices_is_refused);
    TEST(a_restriction_stays_inside_its_layout);
    TEST(an_element_may_not_reach_into_another_batch);
    TEST(strides_may_leave_neither_gaps_nor_overlaps);
    TEST(a_basis_beyond_the_limits_is_refused);
    TEST(an_incomplete_field_is_refused);
    TEST(fields_that_do_not_fit_together_are_refused);
    TEST(a_derived_field_needs_a_fitting_setup_operator);
    TEST(an_operator_in_use_cannot_be_changed);
    TEST(operators_prepared_together_are_sound_and_of_one_runtime);
    TEST(the_number_of_fields_is_limited);
    TEST(a_refused_application_leaves_its_output_alone);
    TEST(a_passive_input_cannot_be_the_output);
    TEST(sums_and_diagonals_need_matching_layouts);
    TEST(a_term_may_not_add_to_what_another_constrains);
    return test_run();
}
