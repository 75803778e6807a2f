/* Operators on each way to number, store and select the nodes, against the reference. */
#include "support/model.h"

enum { NODES = 4, POINTS = 5, COMPONENTS = 2 };

static const model *on_space(const grid *cells, space options,
                             const uint8_t *(*constrain)(const space *))
{
    options.nodes = NODES;
    options.components = options.components ? options.components : COMPONENTS;
    const space *nodes = space_create(cells, options);
    const gather *u =
        gather_create(nodes, (gather){.constrained = constrain ? constrain(nodes) : NULL});
    return model_helmholtz(u, shape_gauss(cells, NODES, POINTS));
}

static const model *interlaced_components_agree(const grid *cells)
{
    return on_space(cells, (space){0}, NULL);
}

static const model *blocked_components_agree(const grid *cells)
{
    return on_space(cells, (space){.ordering = ELSTAR_BLOCKED}, NULL);
}

static const model *kept_numbering_agrees(const grid *cells)
{
    return on_space(cells, (space){.keep_numbering = true, .spare_nodes = 3}, NULL);
}

/* A CPU reads the inner nodes of a scalar field in runs, where the numbering has made any. */
static const model *constrained_scalars_agree(const grid *cells)
{
    return on_space(cells, (space){.components = 1}, constrain_nodes);
}

static const model *scalars_in_kept_numbering_agree(const grid *cells)
{
    return on_space(cells, (space){.components = 1, .keep_numbering = true}, constrain_nodes);
}

static const model *kept_blocked_numbering_agrees(const grid *cells)
{
    return on_space(cells, (space){.ordering = ELSTAR_BLOCKED, .keep_numbering = true},
                    constrain_entries);
}

static const model *a_component_stride_agrees(const grid *cells)
{
    return on_space(cells, (space){.stacked = true}, constrain_entries);
}

static const model *untouched_nodes_get_zero(const grid *cells)
{
    return on_space(cells, (space){.spare_nodes = 11}, NULL);
}

static const model *a_node_repeated_in_an_element_adds_up(const grid *cells)
{
    return on_space(cells, (space){.pinched = true}, NULL);
}

static const model *constrained_nodes_have_identity_rows(const grid *cells)
{
    return on_space(cells, (space){.spare_nodes = 11}, constrain_nodes);
}

static const model *constrained_components_have_identity_rows(const grid *cells)
{
    return on_space(cells, (space){0}, constrain_entries);
}

static const model *other_components_get_zero(const grid *cells)
{
    const space *nodes = space_create(cells, (space){.nodes = NODES, .components = 4});
    const gather *u = gather_create(nodes, (gather){.components = 2, .first_component = 1});
    return model_helmholtz(u, shape_gauss(cells, NODES, POINTS));
}

static const model *overlapping_component_subsets_add_up(const grid *cells)
{
    const space *nodes =
        space_create(cells, (space){.nodes = NODES, .components = 3, .ordering = ELSTAR_BLOCKED});
    const uint8_t *mask = constrain_entries(nodes);
    const shape *basis = shape_gauss(cells, NODES, POINTS);
    const gather *low = gather_create(nodes, (gather){.components = 2, .constrained = mask});
    const gather *high =
        gather_create(nodes, (gather){.components = 2, .first_component = 1, .constrained = mask});
    const field *fields = FIELDS({.mode = ELSTAR_GRADIENT, .gather = low, .shape = basis},
                                 {.mode = ELSTAR_VALUE, .gather = high, .shape = basis});
    return model_create(cells, fields, fields);
}

static const model *on_strided(const grid *cells, const char *order)
{
    return model_helmholtz(gather_strided(cells, power(NODES, cells->dimension), COMPONENTS, order),
                           shape_gauss(cells, NODES, POINTS));
}

static const model *an_element_vector_agrees(const grid *cells)
{
    return on_strided(cells, NULL);
}

static const model *strides_with_the_element_fastest_agree(const grid *cells)
{
    return on_strided(cells, "nce");
}

static const model *input_and_output_layouts_may_differ(const grid *cells)
{
    return model_create(cells,
                        FIELDS({.mode = ELSTAR_GRADIENT,
                                .gather = gather_nodes(cells, 2, 3),
                                .shape = shape_gauss(cells, 2, 4)}),
                        FIELDS({.mode = ELSTAR_VALUE,
                                .gather = gather_nodes(cells, 5, 1),
                                .shape = shape_gauss(cells, 5, 4)}));
}

static const model *a_subset_of_cells_agrees(const grid *cells)
{
    const space *nodes = space_create(cells, (space){.nodes = NODES, .components = COMPONENTS});
    const grid *subset = grid_cells(cells, 19);
    return model_helmholtz(gather_create(nodes, (gather){.elements = subset}),
                           shape_gauss(subset, NODES, POINTS));
}

static const model *on_faces(const space *nodes, int64_t count, const uint8_t *mask)
{
    const grid *faces = grid_faces(nodes->cells, count);
    const gather *at_points = gather_strided(faces, power(POINTS, faces->dimension), 1, NULL);
    const field u = {.mode = ELSTAR_VALUE,
                     .gather =
                         gather_create(nodes, (gather){.elements = faces, .constrained = mask}),
                     .shape = shape_gauss(faces, NODES, POINTS)};
    return model_create(faces,
                        FIELDS(u, {.gather = at_points, .passive = data_random(at_points->layout)}),
                        FIELDS(u));
}

static const model *a_subset_of_faces_agrees(const grid *cells)
{
    return on_faces(space_create(cells, (space){.nodes = NODES, .components = COMPONENTS}), 53,
                    NULL);
}

static const model *a_sum_has_each_identity_row_once(const grid *cells)
{
    const space *nodes = space_create(cells, (space){.nodes = NODES, .components = COMPONENTS});
    const uint8_t *mask = constrain_entries(nodes);
    const model *volume = model_helmholtz(gather_create(nodes, (gather){.constrained = mask}),
                                          shape_gauss(cells, NODES, POINTS));
    const model *terms[] = {on_faces(nodes, 21, mask), volume, on_faces(nodes, 0, mask), volume};
    return model_sum(COUNT(terms), terms);
}

static const model *a_sum_of_sums_agrees(const grid *cells)
{
    const space *nodes = space_create(cells, (space){.nodes = NODES, .components = COMPONENTS});
    const model *inner[] = {on_faces(nodes, 9, NULL), on_faces(nodes, 17, NULL)};
    const model *outer[] = {on_faces(nodes, 3, NULL), model_sum(COUNT(inner), inner)};
    return model_sum(COUNT(outer), outer);
}

int main(void)
{
    TEST_OPERATOR(interlaced_components_agree, .dimension = 2);
    TEST_OPERATOR(interlaced_components_agree, .dimension = 3, .precision = ELSTAR_SINGLE);
    TEST_OPERATOR(blocked_components_agree, .dimension = 2);
    TEST_OPERATOR(kept_numbering_agrees, .dimension = 2);
    TEST_OPERATOR(constrained_scalars_agree, .dimension = 3);
    TEST_OPERATOR(scalars_in_kept_numbering_agree, .dimension = 3);
    TEST_OPERATOR(kept_blocked_numbering_agrees, .dimension = 2);
    TEST_OPERATOR(a_component_stride_agrees, .dimension = 2);
    TEST_OPERATOR(untouched_nodes_get_zero, .dimension = 2);
    TEST_OPERATOR(a_node_repeated_in_an_element_adds_up, .dimension = 2);
    TEST_OPERATOR(constrained_nodes_have_identity_rows, .dimension = 2);
    TEST_OPERATOR(constrained_components_have_identity_rows, .dimension = 2);
    TEST_OPERATOR(constrained_components_have_identity_rows, .dimension = 3);
    TEST_OPERATOR(other_components_get_zero, .dimension = 2);
    TEST_OPERATOR(overlapping_component_subsets_add_up, .dimension = 2);
    TEST_OPERATOR(an_element_vector_agrees, .dimension = 2);
    TEST_OPERATOR(strides_with_the_element_fastest_agree, .dimension = 2);
    TEST_OPERATOR(input_and_output_layouts_may_differ, .dimension = 3);
    TEST_OPERATOR(a_subset_of_cells_agrees, .dimension = 2);
    TEST_OPERATOR(a_subset_of_faces_agrees, .dimension = 3);
    TEST_OPERATOR(a_sum_has_each_identity_row_once, .dimension = 2);
    TEST_OPERATOR(a_sum_of_sums_agrees, .dimension = 2);
    return test_run();
}
