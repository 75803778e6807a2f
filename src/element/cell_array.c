/* The arrays that the geometry and split-form calls take: [cell][component][node]. */
#include "element/cell_array.h"

#include <inttypes.h>

#include "base/lagrange.h"

struct cell_extents tensor_cells_shape(const struct tensor_cells *cells, int batch)
{
    const struct elements elements = partition_elements(cells->partition, batch, cells->precision);
    return (struct cell_extents){elements.count, elements.lanes, cells->dimension, cells->n,
                                 integer_power(cells->n, cells->dimension)};
}

elstar_status cell_array_layout(const struct tensor_cells *cells, struct cell_array *array,
                                const elstar_vector *vector, elstar_layout **layout)
{
    elstar_partition *partition = cells->partition;
    elstar_layout *own = vector->layout;
    const int nodes = integer_power(cells->n, cells->dimension - array->on_sides);
    const int64_t length = partition->cell_count * nodes * array->components;
    REQUIRE(own->runtime == partition->runtime,
            "%s: the vector `%s` belongs to another runtime than the cells", cells->user,
            array->name);
    REQUIRE(own->precision == cells->precision, "%s: the vector `%s` must be in %s precision",
            cells->user, array->name, cells->precision == ELSTAR_SINGLE ? "single" : "double");
    REQUIRE(own->length == length,
            "%s: the vector `%s` has a length of %" PRId64 ", but %" PRId64
            " cells with %d components at %d nodes need %" PRId64,
            cells->user, array->name, own->length, partition->cell_count, array->components, nodes,
            length);
    *layout = own;
    if (own->kind == LAYOUT_STRIDED && own->partition == partition && own->node_count == nodes &&
        own->components == array->components)
        return ELSTAR_OK;
    if (!array->converted)
        TRY(layout_create_strided(partition,
                                  ELSTAR_OPTIONS(elstar_strided_options, .nodes_per_element = nodes,
                                                 .components = array->components,
                                                 .precision = cells->precision),
                                  &array->converted));
    *layout = array->converted;
    return ELSTAR_OK;
}

elstar_status lobatto_derivatives(int n, double *matrix, double *weights)
{
    double nodes[ELSTAR_MAX_NODES], values[ELSTAR_MAX_NODES * ELSTAR_MAX_NODES];
    TRY(elstar_rule_evaluate(ELSTAR_GAUSS_LOBATTO, n, nodes, weights));
    lagrange_evaluate(n, nodes, n, nodes, values, matrix);
    return ELSTAR_OK;
}
