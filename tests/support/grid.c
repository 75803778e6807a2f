/* Boxes of cells with their partitions, and subsets of them. */
#include "support/model.h"

static void cell_position(const grid *cells, int64_t cell, int position[3])
{
    int64_t place = cells->places[cell];
    for (int r = 0; r < 3; r++) {
        position[r] = (int)(place % cells->extent[r]);
        place /= cells->extent[r];
    }
}

int64_t *grid_nodes(const grid *cells, int nodes, int64_t *node_count)
{
    const int per_cell = power(nodes, cells->dimension), step = nodes > 1 ? nodes - 1 : 1;
    int64_t strides[4] = {1};
    for (int r = 0; r < cells->dimension; r++)
        strides[r + 1] = strides[r] * (cells->extent[r] * step + (nodes > 1));
    *node_count = strides[cells->dimension];

    int64_t *numbers = NEW(int64_t, cells->count * per_cell);
    for (int64_t cell = 0; cell < cells->count; cell++) {
        int position[3];
        cell_position(cells, cell, position);
        for (int i = 0; i < per_cell; i++)
            for (int r = 0, rest = i; r < cells->dimension; r++, rest /= nodes)
                numbers[cell * per_cell + i] += strides[r] * (position[r] * step + rest % nodes);
    }
    return numbers;
}

static double *centroids(const grid *cells)
{
    double *points = NEW(double, (cells->count * cells->dimension));
    for (int64_t cell = 0; cell < cells->count; cell++) {
        int position[3];
        cell_position(cells, cell, position);
        for (int r = 0; r < 3 && r < cells->dimension; r++)
            points[cell * cells->dimension + r] = position[r] + 0.5;
    }
    return points;
}

const grid *grid_create(grid options)
{
    static const int default_extents[3][3] = {{37, 1, 1}, {7, 5, 1}, {5, 3, 3}};
    assert_that(options.dimension >= 1 && options.dimension <= 3, "the grid needs a dimension");
    grid *cells = NEW(grid, 1);
    *cells = options;
    cells->count = 1;
    for (int r = 0; r < 3; r++) {
        if (cells->extent[r] == 0)
            cells->extent[r] = default_extents[cells->dimension - 1][r];
        cells->count *= cells->extent[r];
    }
    cells->places = test_random_order(cells->count);

    elstar_partition_options cut = {
        .size = sizeof cut, .cell_count = cells->count, .batch_count = cells->batch_count};
    if (cells->cut != CUT_ORDER) {
        int64_t vertex_count;
        cut.nodes = grid_nodes(cells, 2, &vertex_count);
        cut.nodes_per_cell = power(2, cells->dimension);
    }
    if (cells->cut == CUT_CURVE) {
        cut.centroids = centroids(cells);
        cut.dimension = cells->dimension;
    }
    if (cells->cut == CUT_SCATTERED) {
        int32_t *batches = NEW(int32_t, cells->count);
        for (int64_t cell = 0; cell < cells->count; cell++)
            batches[cell] = (int32_t)(cell % cells->batch_count);
        cut.batches = batches;
    }
    assert_ok(elstar_partition_create(cells->runtime, &cut, &cells->partition));
    DEFER(elstar_partition_destroy, cells->partition);
    return cells;
}

static grid *create_subset(const grid *whole, int64_t count)
{
    int64_t *parents = NEW(int64_t, count);
    for (int64_t i = 0; i < count; i++)
        parents[i] = i % 5 == 4 ? parents[i - 3] : test_random_below(whole->count);
    grid *subset = NEW(grid, 1);
    *subset = *whole;
    subset->count = count;
    subset->parents = parents;
    assert_ok(elstar_partition_create_subset(whole->partition, count, parents, &subset->partition));
    DEFER(elstar_partition_destroy, subset->partition);
    return subset;
}

const grid *grid_cells(const grid *whole, int64_t count)
{
    return create_subset(whole, count);
}

const grid *grid_faces(const grid *whole, int64_t count)
{
    grid *subset = create_subset(whole, count);
    int *faces = NEW(int, count);
    for (int64_t i = 0; i < count; i++)
        faces[i] = (int)test_random_below(2 * whole->dimension);
    subset->faces = faces;
    subset->dimension--;
    return subset;
}
