/* A polynomial on a reference cell, at any point. */
#include "mesh/cell_function.h"

#include "base/lagrange.h"

elstar_status cell_function_begin(cell_function *self, const cell_shape *shape, elstar_rule rule,
                                  int degree)
{
    *self = (cell_function){0};
    TRY(cell_map_begin(&self->map, shape, degree));
    TRY(ALLOCATE(self->values, 2 * self->map.node_count));
    if (rule == ELSTAR_UNIFORM || degree <= 2)
        return ELSTAR_OK;
    self->is_lobatto_tensor = shape->family == ELSTAR_TENSOR || shape->dimension == 1;
    return self->is_lobatto_tensor
               ? elstar_rule_evaluate(rule, degree + 1, self->abscissae, NULL)
               : interpolation_between_nodes(shape, rule, degree, ELSTAR_UNIFORM, degree,
                                             &self->to_uniform);
}

void cell_function_clear(cell_function *self)
{
    cell_map_clear(&self->map);
    free(self->values);
    object_release(self->to_uniform);
}

void cell_function_update(cell_function *self)
{
    cell_map *map = &self->map;
    vec3 *values = self->values;
    map->origin = values[0];
    for (int n = 0; n < map->node_count; n++)
        values[n] = vec3_subtract(values[n], map->origin);
    if (self->to_uniform)
        values = (vec3 *)interpolation_apply(self->to_uniform, 3, (double *)values,
                                             (double *)&values[map->node_count]);
    for (int n = 0; n < map->node_count; n++)
        map->offsets[n] = values[n];
    cell_map_update(map);
}

static vec3 apply_lobatto_tensor(const cell_function *self, vec3 reference, vec3 slopes[3])
{
    const int dimension = self->map.shape->dimension, width = self->map.order + 1;
    double values[3][ELSTAR_MAX_NODES] = {{1}, {1}, {1}}, rates[3][ELSTAR_MAX_NODES] = {{0}};
    for (int d = 0; d < dimension; d++)
        lagrange_evaluate(width, self->abscissae, 1, (double[]){2 * reference.x[d] - 1}, values[d],
                          rates[d]);
    vec3 sum = {{0}}, partials[3] = {{{0}}};
    for (int line = 0; line * width < self->map.node_count; line++) {
        const int j = line % width, k = line / width;
        vec3 value = {{0}}, rate = {{0}};
        for (int i = 0; i < width; i++) {
            value = vec3_add(value, values[0][i], self->map.offsets[line * width + i]);
            rate = vec3_add(rate, rates[0][i], self->map.offsets[line * width + i]);
        }
        sum = vec3_add(sum, values[1][j] * values[2][k], value);
        partials[0] = vec3_add(partials[0], 2 * values[1][j] * values[2][k], rate);
        partials[1] = vec3_add(partials[1], 2 * rates[1][j] * values[2][k], value);
        partials[2] = vec3_add(partials[2], 2 * values[1][j] * rates[2][k], value);
    }
    for (int d = 0; d < dimension; d++)
        slopes[d] = partials[d];
    return sum;
}

vec3 cell_function_apply(const cell_function *self, vec3 reference, vec3 slopes[3])
{
    return self->is_lobatto_tensor ? apply_lobatto_tensor(self, reference, slopes)
                                   : cell_map_apply(&self->map, reference, slopes);
}

vec3 cell_function_node(const cell_function *self, int node)
{
    int at[3] = {0};
    vec3 reference = {{0}};
    cell_node_place(self->map.shape, self->map.order, node, at);
    for (int d = 0; d < self->map.shape->dimension; d++)
        reference.x[d] = self->is_lobatto_tensor ? (1 + self->abscissae[at[d]]) / 2
                                                 : (double)at[d] / self->map.order;
    return reference;
}

elstar_status cell_functions_begin(cell_functions *self, const elstar_mesh *mesh, elstar_rule rule,
                                   int degree)
{
    for (int family = 0; family < SHAPE_COUNT; family++)
        if (mesh->blocks[family].shape)
            TRY(cell_function_begin(&self->of[family], mesh->blocks[family].shape, rule, degree));
    return ELSTAR_OK;
}

void cell_functions_clear(cell_functions *self)
{
    for (int family = 0; family < SHAPE_COUNT; family++)
        cell_function_clear(&self->of[family]);
}

const cell_function *cell_functions_load(cell_functions *self, const elstar_mesh *mesh,
                                         int64_t cell)
{
    cell_function *own = &self->of[mesh_family(mesh, cell)];
    cell_map_load(&own->map, mesh, cell);
    return own;
}

vec3 cell_points_place(const cell_points *points, int index, double *weight)
{
    const cell_shape *shape = points->shape;
    vec3 reference = {{0}};
    double product = 1.0 / (1 << shape->dimension); /* the points' cell has edges of length 2 */
    for (int f = 0, d = 0; f < shape->factor_count; index /= points->factors[f++].count) {
        const point_set *own = &points->factors[f];
        product *= own->weights[index % own->count];
        for (int i = 0; i < shape->factors[f]; i++)
            reference.x[d++] = (1 + own->points[index % own->count * shape->factors[f] + i]) / 2;
    }
    if (weight)
        *weight = product;
    return reference;
}
