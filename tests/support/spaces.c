/* Layouts, restrictions and vectors, with the entries that the header says they name. */
#include <math.h>
#include <string.h>

#include "support/model.h"

/* Both at a corner, which other cells share, and in the interior, which they do not. */
static void pinch(int64_t *cell_nodes, int nodes, int dimension)
{
    int interior = 0;
    for (int r = 0; r < dimension; r++)
        interior += power(nodes, r);
    if (nodes > 2)
        cell_nodes[interior + 1] = cell_nodes[interior];
    cell_nodes[power(nodes, dimension) - 1] = cell_nodes[0];
}

static int64_t entry_of(const space *nodes, int64_t node, int component)
{
    return nodes->ordering == ELSTAR_BLOCKED || nodes->stacked
               ? component * nodes->node_count + node
               : node * nodes->components + component;
}

static void create_layout(space *made)
{
    const int per_cell = power(made->nodes, made->cells->dimension);
    elstar_layout_options options = {.size = sizeof options,
                                     .node_count = made->node_count,
                                     .components = made->components,
                                     .ordering = made->ordering,
                                     .precision = made->cells->precision,
                                     .nodes = made->cell_nodes,
                                     .nodes_per_cell = per_cell,
                                     .keep_numbering = made->keep_numbering};
    if (made->stacked) {
        int64_t *touched = NEW(int64_t, made->cells->count * per_cell * made->components);
        for (int64_t i = 0; i < made->cells->count * per_cell; i++)
            for (int c = 0; c < made->components; c++)
                touched[i * made->components + c] = entry_of(made, made->cell_nodes[i], c);
        options.node_count = made->length;
        options.components = 1;
        options.nodes = touched;
        options.nodes_per_cell *= made->components;
    }
    assert_ok(elstar_layout_create(made->cells->partition, &options, &made->layout));
    DEFER(elstar_layout_destroy, made->layout);
}

const space *space_create(const grid *cells, space options)
{
    space *made = NEW(space, 1);
    *made = options;
    made->cells = cells;
    made->components = options.components ? options.components : 1;

    const int per_cell = power(made->nodes, cells->dimension);
    int64_t *cell_nodes = grid_nodes(cells, made->nodes, &made->node_count);
    made->node_count = (made->one_for_all ? 1 : made->node_count) + made->spare_nodes;
    made->length = made->node_count * made->components;
    const int64_t *shuffled = test_random_order(made->node_count);
    for (int64_t i = 0; i < cells->count * per_cell; i++)
        cell_nodes[i] = shuffled[made->one_for_all ? 0 : cell_nodes[i]];
    for (int64_t cell = 0; cell < cells->count && made->pinched; cell++)
        pinch(cell_nodes + cell * per_cell, made->nodes, cells->dimension);
    made->cell_nodes = cell_nodes;
    create_layout(made);
    return made;
}

elstar_layout *plain_layout(elstar_runtime *runtime, int64_t length, elstar_precision precision)
{
    elstar_layout *layout = NULL;
    assert_ok(elstar_layout_create_plain(runtime, length, precision, &layout));
    DEFER(elstar_layout_destroy, layout);
    return layout;
}

const uint8_t *constrain_nodes(const space *nodes)
{
    uint8_t *mask = NEW(uint8_t, nodes->length);
    for (int64_t node = 0; node < nodes->node_count; node += 4)
        for (int c = 0; c < nodes->components; c++)
            mask[entry_of(nodes, node, c)] = 1;
    return mask;
}

const uint8_t *constrain_entries(const space *nodes)
{
    uint8_t *mask = NEW(uint8_t, nodes->length);
    for (int64_t i = 0; i < nodes->length; i++)
        mask[i] = test_random_below(4) == 0 ? (uint8_t)(1 + test_random_below(255)) : 0;
    return mask;
}

/* [element][node] */
static const int64_t *element_nodes(const space *nodes, const grid *elements)
{
    const int per_cell = power(nodes->nodes, nodes->cells->dimension);
    int64_t *numbers = NEW(int64_t, (elements->count * per_cell)), *next = numbers;
    for (int64_t e = 0; e < elements->count; e++) {
        const int64_t cell = elements->parents ? elements->parents[e] : e;
        for (int i = 0; i < per_cell; i++) {
            const int face = elements->faces ? elements->faces[e] : 0;
            const int across = i / power(nodes->nodes, face / 2) % nodes->nodes;
            if (!elements->faces || across == face % 2 * (nodes->nodes - 1))
                *next++ = nodes->cell_nodes[cell * per_cell + i];
        }
    }
    return numbers;
}

/* Two elements of three have the identity, so that some small batches have nothing else. */
static const int8_t *random_tridiagonal(int64_t elements, int nodes)
{
    int8_t *rows = NEW(int8_t, (elements * nodes * 3));
    for (int64_t i = 0; i < elements * nodes * 3; i++)
        rows[i] = (int8_t)(i / 3 / nodes % 3 ? i % 3 == 1 : test_random_below(5) - 2);
    return rows;
}

const gather *gather_create(const space *nodes, gather options)
{
    gather *made = NEW(gather, 1);
    *made = options;
    made->elements = options.elements ? options.elements : nodes->cells;
    made->components = options.components ? options.components : nodes->components;
    made->layout = nodes->layout;
    made->length = nodes->length;
    made->layout_components = nodes->stacked ? 1 : nodes->components;
    made->component_stride = entry_of(nodes, 0, 1);
    made->nodes_per_element = power(nodes->nodes, made->elements->dimension);

    const int64_t *numbers = element_nodes(nodes, made->elements);
    int64_t *entries =
        NEW(int64_t, made->elements->count * made->components * made->nodes_per_element);
    made->entries = entries;
    for (int64_t e = 0; e < made->elements->count; e++)
        for (int c = 0; c < made->components; c++)
            for (int i = 0; i < made->nodes_per_element; i++)
                *entries++ = entry_of(nodes, numbers[e * made->nodes_per_element + i],
                                      made->first_component + c);
    if (made->oriented) {
        uint8_t *negated = NEW(uint8_t, (made->elements->count * made->nodes_per_element));
        for (int64_t i = 0; i < made->elements->count * made->nodes_per_element; i++)
            negated[i] = (uint8_t)(test_random_below(2) * 6);
        made->negated = negated;
    }
    if (made->mixed)
        made->tridiagonal = random_tridiagonal(made->elements->count, made->nodes_per_element);

    assert_ok(elstar_restriction_create(
        nodes->layout,
        ELSTAR_OPTIONS(elstar_restriction_options,
                       .elements = options.elements ? options.elements->partition : NULL,
                       .nodes = numbers, .nodes_per_element = made->nodes_per_element,
                       .components = nodes->stacked ? made->components : options.components,
                       .first_component = made->first_component,
                       .component_stride = nodes->stacked ? nodes->node_count : 0,
                       .constrained = made->constrained, .negated = made->negated,
                       .tridiagonal = made->tridiagonal),
        &made->restriction));
    DEFER(elstar_restriction_destroy, made->restriction);
    return made;
}

const gather *gather_nodes(const grid *cells, int nodes, int components)
{
    return gather_create(space_create(cells, (space){.nodes = nodes, .components = components}),
                         (gather){0});
}

const gather *gather_strided(const grid *elements, int nodes_per_element, int components,
                             const char *order)
{
    enum { ELEMENT, COMPONENT, NODE };
    static const char letters[] = "ecn";
    const int64_t sizes[] = {elements->count, components, nodes_per_element};
    int64_t strides[3] = {0}, length = 1;
    for (int k = 2; k >= 0; k--) {
        const ptrdiff_t index = strchr(letters, (order ? order : letters)[k]) - letters;
        strides[index] = length;
        length *= sizes[index];
    }
    int64_t *entries = NEW(int64_t, length);
    gather *made = NEW(gather, 1);
    *made = (gather){.elements = elements,
                     .components = components,
                     .length = length,
                     .nodes_per_element = nodes_per_element,
                     .entries = entries,
                     .layout_components = components,
                     .component_stride = strides[COMPONENT]};
    for (int64_t e = 0; e < elements->count; e++)
        for (int c = 0; c < components; c++)
            for (int i = 0; i < nodes_per_element; i++)
                *entries++ = e * strides[ELEMENT] + c * strides[COMPONENT] + i * strides[NODE];

    assert_ok(elstar_restriction_create_strided(
        elements->partition,
        ELSTAR_OPTIONS(elstar_strided_options, .nodes_per_element = nodes_per_element,
                       .components = components, .node_stride = order ? strides[NODE] : 0,
                       .component_stride = order ? strides[COMPONENT] : 0,
                       .element_stride = order ? strides[ELEMENT] : 0,
                       .precision = elements->precision),
        &made->restriction));
    DEFER(elstar_restriction_destroy, made->restriction);
    assert_ok(elstar_restriction_layout(made->restriction, &made->layout));
    return made;
}

cloud *cloud_create(const grid *cells, int per_cell)
{
    enum { CROWD = 71 };
    cloud *made = NEW(cloud, 1);
    int64_t *owners = NEW(int64_t, (cells->count * (per_cell < 0 ? 8 : per_cell) + CROWD));
    made->cells = cells;
    for (int64_t cell = 0; cell < cells->count; cell++) {
        const int64_t count = per_cell >= 0 ? per_cell
                              : cell == 3   ? CROWD
                                            : test_random_below(12) - 3;
        for (int64_t i = 0; i < count; i++)
            owners[made->count++] = cell;
    }
    const int64_t *order = test_random_order(made->count);
    made->owners = NEW(int64_t, made->count);
    for (int64_t i = 0; i < made->count; i++)
        made->owners[i] = owners[order[i]];
    made->coordinates = test_random_array(made->count * cells->dimension);
    assert_ok(elstar_points_create(
        cells->partition,
        ELSTAR_OPTIONS(elstar_points_options, .count = made->count, .cells = made->owners,
                       .dimension = cells->dimension, .coordinates = made->coordinates,
                       .precision = cells->precision),
        &made->points));
    DEFER(elstar_points_destroy, made->points);
    return made;
}

const gather *gather_points(const cloud *at, int components)
{
    gather *made = NEW(gather, 1);
    int64_t *entries = NEW(int64_t, (at->count * components));
    *made = (gather){.elements = at->cells,
                     .components = components,
                     .length = at->count * components,
                     .nodes_per_element = 1,
                     .entries = entries,
                     .layout_components = components,
                     .component_stride = 1,
                     .at_points = true};
    for (int64_t i = 0; i < made->length; i++)
        entries[i] = i;
    assert_ok(elstar_restriction_create_at_points(at->points, components, &made->restriction));
    DEFER(elstar_restriction_destroy, made->restriction);
    assert_ok(elstar_restriction_layout(made->restriction, &made->layout));
    return made;
}

static int64_t layout_length(elstar_layout *layout)
{
    elstar_layout_info info = {.size = sizeof info};
    assert_ok(elstar_layout_describe(layout, &info));
    return info.length;
}

static int64_t vector_length(const elstar_vector *vector)
{
    elstar_layout *layout = NULL;
    assert_ok(elstar_vector_layout(vector, &layout));
    return layout_length(layout);
}

static data *create_data(elstar_layout *layout)
{
    data *made = NEW(data, 1);
    made->length = layout_length(layout);
    assert_ok(elstar_vector_create(layout, &made->vector));
    DEFER(elstar_vector_destroy, made->vector);
    return made;
}

void data_renew(data *changed)
{
    changed->values = test_random_array(changed->length);
    assert_ok(elstar_vector_write(changed->vector, changed->length, changed->values));
}

data *data_random(elstar_layout *layout)
{
    data *made = create_data(layout);
    data_renew(made);
    return made;
}

data *data_of_nans(elstar_layout *layout)
{
    data *made = create_data(layout);
    made->values = NEW(double, made->length);
    for (int64_t i = 0; i < made->length; i++)
        made->values[i] = NAN;
    assert_ok(elstar_vector_write(made->vector, made->length, made->values));
    return made;
}

double *vector_values(elstar_vector *vector)
{
    const int64_t length = vector_length(vector);
    double *values = NEW(double, length);
    for (int64_t i = 0; i < length; i++)
        values[i] = NAN;
    assert_ok(elstar_vector_read(vector, length, values));
    return values;
}

void check_vector(const char *file, int line, const char *what, elstar_vector *vector,
                  const double *expected, double tolerance)
{
    test_check_all_close(file, line, what, vector_length(vector), vector_values(vector), expected,
                         tolerance);
}
