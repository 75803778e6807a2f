/* Operators with active, passive and derived fields in every mode, against the reference. */
#include "support/model.h"

enum { POINTS = 4 };

static field nodal(const grid *cells, elstar_mode mode, int nodes, int components)
{
    return (field){.mode = mode,
                   .gather = gather_nodes(cells, nodes, components),
                   .shape = shape_gauss(cells, nodes, POINTS)};
}

static field at_points(const grid *cells, int components, const char *order)
{
    return (field){.gather =
                       gather_strided(cells, power(POINTS, cells->dimension), components, order)};
}

static field passive(field active)
{
    active.passive = data_random(active.gather->layout);
    return active;
}

static field in_mode(field changed, elstar_mode mode)
{
    changed.mode = mode;
    return changed;
}

static field weight(const grid *cells)
{
    return (field){.mode = ELSTAR_WEIGHT, .shape = shape_gauss(cells, 2, POINTS)};
}

static const model *passive_fields_of_other_degrees_agree(const grid *cells)
{
    const field u = nodal(cells, ELSTAR_GRADIENT, 3, 1);
    const field both = passive(nodal(cells, ELSTAR_VALUE, 5, 2));
    return model_create(cells,
                        FIELDS(passive(nodal(cells, ELSTAR_GRADIENT, 2, 3)), both, u, weight(cells),
                               in_mode(both, ELSTAR_GRADIENT), passive(at_points(cells, 3, "cne"))),
                        FIELDS(u));
}

static const model *one_restriction_serves_several_vectors_and_bases(const grid *cells)
{
    const field u = nodal(cells, ELSTAR_VALUE, 3, 1);
    field other = u;
    other.shape = shape_create(cells, (shape){.nodes = 3, .points = POINTS, .random = true});
    return model_create(cells, FIELDS(u, passive(u), other, passive(u), u), FIELDS(other, u, u));
}

/* With their contexts and indices, more than the 8 buffers of a plain StarPU task. */
static const model *many_passive_fields_agree(const grid *cells)
{
    field inputs[MIX_FIELDS + 1] = {nodal(cells, ELSTAR_VALUE, 3, 1)};
    for (int i = 1; i < MIX_FIELDS; i++)
        inputs[i] = passive(i % 2 ? at_points(cells, 1, NULL) : nodal(cells, ELSTAR_VALUE, 3, 1));
    return model_create(cells, inputs, FIELDS(inputs[0]));
}

static const model *one_node_fields_are_constant_in_a_cell(const grid *cells)
{
    const field u = nodal(cells, ELSTAR_VALUE, 1, 2), per_cell = nodal(cells, ELSTAR_VALUE, 1, 1);
    return model_create(
        cells,
        FIELDS(u, passive(per_cell), passive(in_mode(per_cell, ELSTAR_GRADIENT)), weight(cells)),
        FIELDS(u));
}

static const model *a_node_of_all_cells_collects_them_all(const grid *cells)
{
    const space *single = space_create(cells, (space){.nodes = 1, .one_for_all = true});
    const field total = {.mode = ELSTAR_VALUE,
                         .gather = gather_create(single, (gather){0}),
                         .shape = shape_gauss(cells, 1, POINTS)};
    return model_create(cells, FIELDS(nodal(cells, ELSTAR_VALUE, 3, 1), passive(total)),
                        FIELDS(total));
}

static const model *an_operator_needs_no_basis(const grid *cells)
{
    return model_create(cells,
                        FIELDS(at_points(cells, 2, "enc"), passive(at_points(cells, 1, NULL))),
                        FIELDS(at_points(cells, 3, "cen")));
}

static const model *shared_nodes_may_be_the_points(const grid *cells)
{
    const field u = {.gather = gather_nodes(cells, POINTS, 2)};
    return model_create(cells, FIELDS(u, passive(nodal(cells, ELSTAR_GRADIENT, 2, 1))), FIELDS(u));
}

static const model *passive_outputs_are_set_or_added_to(const grid *cells)
{
    const field u = nodal(cells, ELSTAR_VALUE, 3, 1);
    return model_create(cells, FIELDS(u, in_mode(u, ELSTAR_GRADIENT)),
                        FIELDS(passive(at_points(cells, 2, NULL)), u, passive(u),
                               passive(nodal(cells, ELSTAR_GRADIENT, 2, 2))));
}

static const model *an_operator_needs_no_active_field(const grid *cells)
{
    return model_create(cells, FIELDS(passive(nodal(cells, ELSTAR_GRADIENT, 2, 2)), weight(cells)),
                        FIELDS(passive(at_points(cells, 3, NULL))));
}

static const model *a_load_needs_no_active_input(const grid *cells)
{
    const space *nodes = space_create(cells, (space){.nodes = 3});
    const gather *v = gather_create(nodes, (gather){.constrained = constrain_nodes(nodes)});
    return model_create(
        cells, FIELDS(weight(cells)),
        FIELDS({.mode = ELSTAR_VALUE, .gather = v, .shape = shape_gauss(cells, 3, POINTS)}));
}

static const model *geometry(const grid *cells)
{
    return model_create(
        cells, FIELDS(passive(nodal(cells, ELSTAR_GRADIENT, 2, cells->dimension)), weight(cells)),
        FIELDS({.components = 1}, {.components = 3}));
}

static const model *with_derived(const grid *cells, bool first_recomputed, bool second_recomputed)
{
    const model *setup = geometry(cells);
    const field u = nodal(cells, ELSTAR_GRADIENT, 3, 1);
    return model_create(
        cells,
        FIELDS({.derived = setup, .derived_output = 1, .recomputed = first_recomputed}, u,
               {.derived = setup, .recomputed = second_recomputed}),
        FIELDS(u));
}

static const model *stored_fields_agree(const grid *cells)
{
    return with_derived(cells, false, false);
}

static const model *recomputed_fields_agree(const grid *cells)
{
    return with_derived(cells, true, true);
}

static const model *one_setup_may_be_both_stored_and_recomputed(const grid *cells)
{
    return with_derived(cells, true, false);
}

static const model *nested(const grid *cells, bool inner_recomputed, bool outer_recomputed)
{
    model *outer = model_create(
        cells,
        FIELDS({.derived = geometry(cells), .derived_output = 1, .recomputed = inner_recomputed},
               passive(nodal(cells, ELSTAR_VALUE, 3, 1))),
        FIELDS({.components = 2}));
    model_set_context(outer, -1.5, 0.5);
    const field u = nodal(cells, ELSTAR_VALUE, 3, 1);
    return model_create(cells, FIELDS(u, {.derived = outer, .recomputed = outer_recomputed}),
                        FIELDS(u));
}

static const model *stored_from_stored_agrees(const grid *cells)
{
    return nested(cells, false, false);
}

static const model *stored_from_recomputed_agrees(const grid *cells)
{
    return nested(cells, true, false);
}

static const model *recomputed_from_stored_agrees(const grid *cells)
{
    return nested(cells, false, true);
}

static const model *recomputed_from_recomputed_agrees(const grid *cells)
{
    return nested(cells, true, true);
}

static void every_change_reaches_the_next_application(void **state)
{
    const grid *cells = setting_grid(*state, 3);
    for (int choice = 0; choice < 4; choice++) {
        const model *op = nested(cells, choice / 2, choice % 2);
        model *outer = (model *)op->inputs[1].derived, *inner = (model *)outer->inputs[0].derived;
        assert_applies(op);
        data_renew((data *)outer->inputs[1].passive);
        assert_applies(op);
        model_set_context(outer, 2, 1);
        assert_applies(op);
        model_set_context(inner, -3, 0.25);
        assert_applies(op);

        data *coordinates = (data *)inner->inputs[0].passive;
        const data *moved = data_random(inner->inputs[0].gather->layout);
        assert_ok(elstar_vector_copy(moved->vector, coordinates->vector));
        coordinates->values = moved->values;
        assert_applies(op);
    }
}

static int64_t element_tasks(const model *op)
{
    const elstar_statistics before = test_statistics(op->elements->runtime);
    assert_applies(op);
    const elstar_statistics after = test_statistics(op->elements->runtime);
    return after.fused_tasks + after.qfunction_tasks - before.fused_tasks - before.qfunction_tasks;
}

static void stored_fields_are_renewed_only_after_a_change(void **state)
{
    const model *op = stored_fields_agree(setting_grid(*state, 2));
    const int64_t first = element_tasks(op), unchanged = element_tasks(op);
    assert_true(unchanged < first);
    data_renew((data *)op->inputs[0].derived->inputs[0].passive);
    assert_int_equal(element_tasks(op), first);
    assert_int_equal(element_tasks(op), unchanged);
}

int main(void)
{
    TEST_OPERATOR(passive_fields_of_other_degrees_agree, .dimension = 3);
    TEST_OPERATOR(one_restriction_serves_several_vectors_and_bases, .dimension = 2);
    TEST_OPERATOR(many_passive_fields_agree, .dimension = 1);
    TEST_OPERATOR(one_node_fields_are_constant_in_a_cell, .dimension = 3);
    TEST_OPERATOR(a_node_of_all_cells_collects_them_all, .dimension = 2);
    TEST_OPERATOR(an_operator_needs_no_basis, .dimension = 3);
    TEST_OPERATOR(shared_nodes_may_be_the_points, .dimension = 2);
    TEST_OPERATOR(passive_outputs_are_set_or_added_to, .dimension = 2);
    TEST_OPERATOR(an_operator_needs_no_active_field, .dimension = 2);
    TEST_OPERATOR(a_load_needs_no_active_input, .dimension = 2);
    TEST_OPERATOR(stored_fields_agree, .dimension = 2);
    TEST_OPERATOR(recomputed_fields_agree, .dimension = 3);
    TEST_OPERATOR(one_setup_may_be_both_stored_and_recomputed, .dimension = 2,
                  .precision = ELSTAR_SINGLE);
    TEST_OPERATOR(stored_from_stored_agrees, .dimension = 2);
    TEST_OPERATOR(stored_from_recomputed_agrees, .dimension = 2);
    TEST_OPERATOR(recomputed_from_stored_agrees, .dimension = 2);
    TEST_OPERATOR(recomputed_from_recomputed_agrees, .dimension = 2);
    TEST_ON_GRAPHS(every_change_reaches_the_next_application);
    TEST_ON_GRAPHS(stored_fields_are_renewed_only_after_a_change);
    return test_run();
}
