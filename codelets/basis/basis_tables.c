/* Lays a basis's matrices out for the kernels. */
#include <string.h>

#include "codelets/basis/basis.h"

static int tensor_weights_at(const struct tensor_basis *tensor)
{
    return BASIS_MATRIX_COUNT * tensor->nodes * tensor->points;
}

int64_t basis_coefficients_at(const struct loaded_basis *basis)
{
    return (tensor_weights_at(basis->tensor) + basis->tensor->points) * (int64_t)sizeof(double);
}

static int64_t row_count(const struct loaded_basis *basis)
{
    return basis_first_row(&basis->sizes, MODE_COUNT);
}

static int64_t scalars_by_points(const struct loaded_basis *basis)
{
    return row_count(basis) * basis->sizes.nodes * dense_padded_points(basis->sizes.points);
}

static int64_t scalars_by_nodes(const struct loaded_basis *basis)
{
    return row_count(basis) * basis->sizes.nodes * basis->sizes.points;
}

int64_t basis_by_nodes_at(const struct loaded_basis *basis)
{
    return scalars_by_points(basis) * (int64_t)sizeof(double);
}

int64_t basis_weights_at(const struct loaded_basis *basis)
{
    return (scalars_by_points(basis) + scalars_by_nodes(basis)) * (int64_t)sizeof(double);
}

elstar_status basis_upload(struct loaded_basis *basis)
{
    const struct tensor_basis *tensor = basis->tensor;
    if (!tensor)
        return basis_upload_dense(basis, ELSTAR_DOUBLE);
    const int size = tensor->nodes * tensor->points, weights = tensor_weights_at(tensor);
    const int coefficients = 2 * tensor->nodes * tensor->nodes;
    SCOPED double *table = NULL;
    TRY(ALLOCATE(table, weights + tensor->points + coefficients));
    for (int i = 0; i < size; i++) {
        const double value = tensor->values[i], derivative = tensor->derivatives[i];
        table[BASIS_VALUES * size + i] = value;
        table[BASIS_DERIVATIVES * size + i] = derivative;
        table[BASIS_VALUES_SQUARED * size + i] = value * value;
        table[BASIS_VALUES_BY_DERIVATIVES * size + i] = value * derivative;
        table[BASIS_DERIVATIVES_SQUARED * size + i] = derivative * derivative;
    }
    memcpy(table + weights, tensor->weights, (size_t)tensor->points * sizeof *table);
    memcpy(table + weights + tensor->points, tensor->coefficients,
           (size_t)coefficients * sizeof *table);
    return buffer_upload(&basis->table, basis->host_node, table,
                         weights + tensor->points + coefficients, sizeof *table);
}

/* A tensor basis has the values as its first row, and then a row for each direction. */
static double entry_of(const struct loaded_basis *basis, int64_t row, int point, int node)
{
    const struct tensor_basis *tensor = basis->tensor;
    if (!tensor)
        return basis->matrices[(row * basis->sizes.points + point) * basis->sizes.nodes + node];
    double entry = 1;
    for (int axis = 0; axis < tensor->dimension;
         axis++, point /= tensor->points, node /= tensor->nodes)
        entry *=
            (axis == row - 1
                 ? tensor->derivatives
                 : tensor->values)[point % tensor->points * tensor->nodes + node % tensor->nodes];
    return entry;
}

static double weight_of(const struct loaded_basis *basis, int point)
{
    const struct tensor_basis *tensor = basis->tensor;
    if (!tensor)
        return basis->matrices[scalars_by_nodes(basis) + point];
    double weight = 1;
    for (int axis = 0; axis < tensor->dimension; axis++, point /= tensor->points)
        weight *= tensor->weights[point % tensor->points];
    return weight;
}

static int64_t scalars_in_tiles(const struct loaded_basis *basis)
{
    return row_count(basis) * dense_tile_count(basis->sizes.points) *
           dense_tile_count(basis->sizes.nodes) * DENSE_TILE * DENSE_TILE;
}

/* Points past the last repeat it, so that a qfunction sees only real data. */
static void fill_tiles(const struct loaded_basis *basis, double *tiles)
{
    const int nodes = basis->sizes.nodes, points = basis->sizes.points;
    const int64_t across = dense_tile_count(nodes), down = dense_tile_count(points);
    for (int64_t row = 0; row < row_count(basis); row++)
        for (int point = 0; point < down * DENSE_TILE; point++)
            for (int node = 0; node < nodes; node++) {
                const int64_t tile = (row * down + point / DENSE_TILE) * across + node / DENSE_TILE;
                tiles[tile * DENSE_TILE * DENSE_TILE +
                      dense_tile_place(point % DENSE_TILE, node % DENSE_TILE)] =
                    entry_of(basis, row, MIN(point, points - 1), node);
            }
}

elstar_status basis_upload_dense(struct loaded_basis *basis, elstar_precision precision)
{
    const int nodes = basis->sizes.nodes, points = basis->sizes.points;
    if (basis->dense[precision].handle)
        return ELSTAR_OK;
    if (nodes > ELSTAR_MAX_DENSE_NODES || points > ELSTAR_MAX_DENSE_POINTS)
        return FAIL(ELSTAR_ERROR_COMPILE,
                    "a tensor basis of %d nodes and %d points is too large to stand beside a dense "
                    "one in a kernel",
                    nodes, points);
    const bool single = precision == ELSTAR_SINGLE;
    const int64_t padded = dense_padded_points(points), by_nodes = scalars_by_points(basis);
    const int64_t weights = by_nodes + scalars_by_nodes(basis);
    const int64_t tiles = dense_tiles_at(weights + points);
    const int64_t length = tiles + (single ? 0 : scalars_in_tiles(basis));
    SCOPED void *table = memory_allocate(length, scalar_bytes(precision));
    if (!table)
        return ELSTAR_ERROR_MEMORY;
    for (int point = 0; point < points; point++) {
        for (int64_t row = 0; row < row_count(basis); row++)
            for (int node = 0; node < nodes; node++) {
                const double entry = entry_of(basis, row, point, node);
                elstar_store(table, (row * nodes + node) * padded + point, entry, single);
                elstar_store(table, by_nodes + (row * points + point) * nodes + node, entry,
                             single);
            }
        elstar_store(table, weights + point, weight_of(basis, point), single);
    }
    if (!single)
        fill_tiles(basis, (double *)table + tiles);
    return buffer_upload(&basis->dense[precision], basis->host_node, table, length,
                         scalar_bytes(precision));
}

void basis_unload(struct loaded_basis *basis)
{
    buffer_free(&basis->table);
    buffer_free(&basis->dense[ELSTAR_DOUBLE]);
    buffer_free(&basis->dense[ELSTAR_SINGLE]);
    free(basis->matrices);
    free(basis->tensor);
}
