/* The map from the reference cell to a cell of a mesh at any point. */
#include "mesh/cell_map.h"

#include "cell/pyramid.h"

int cell_barycentric(const cell_shape *shape, vec3 at, double whole, double *barycentric)
{
    if (shape->kind == CELL_PYRAMID) {
        for (int b = 0; b < shape->side_count; b++)
            barycentric[b] = b < 3 ? at.x[b] : whole - at.x[b - 3] - at.x[2];
        return shape->side_count;
    }
    for (int f = 0, d = 0; f < shape->factor_count; f++) {
        barycentric[shape->dimension + f] = whole;
        for (const int end = d + shape->factors[f]; d < end; d++) {
            barycentric[d] = at.x[d];
            barycentric[shape->dimension + f] -= at.x[d];
        }
    }
    return shape->dimension + shape->factor_count;
}

static vec3 lattice_point(const cell_shape *shape, int degree, int node)
{
    int at[3] = {0};
    cell_node_place(shape, degree, node, at);
    return (vec3){{at[0], at[1], at[2]}};
}

vec3 cell_corner_point(const cell_shape *shape, int corner)
{
    return lattice_point(shape, 1, corner);
}

elstar_status cell_map_begin(cell_map *self, const cell_shape *shape, int order)
{
    *self = (cell_map){.shape = shape, .order = order, .node_count = cell_node_count(shape, order)};
    TRY(ALLOCATE(self->lattice, self->node_count));
    TRY(ALLOCATE(self->offsets, self->node_count));
    for (int node = 0; node < self->node_count; node++) {
        double barycentric[MAX_BARYCENTRIC] = {0};
        cell_barycentric(shape, lattice_point(shape, order, node), order, barycentric);
        for (int b = 0; b < MAX_BARYCENTRIC; b++)
            self->lattice[node][b] = (int)barycentric[b];
    }
    if (shape->kind != CELL_PYRAMID)
        return ELSTAR_OK;
    TRY(ALLOCATE(self->layered, self->node_count));
    TRY(ALLOCATE(self->to_layered, self->node_count * self->node_count));
    return pyramid_to_layered(order, self->to_layered);
}

void cell_map_clear(cell_map *self)
{
    free(self->lattice);
    free(self->offsets);
    free(self->layered);
    free(self->to_layered);
}

void cell_map_update(cell_map *self)
{
    for (int to = 0; self->layered && to < self->node_count; to++) {
        const double *row = &self->to_layered[to * self->node_count];
        self->layered[to] = (vec3){{0}};
        for (int n = 0; n < self->node_count; n++)
            self->layered[to] = vec3_add(self->layered[to], row[n], self->offsets[n]);
    }
}

void cell_map_load(cell_map *self, const elstar_mesh *mesh, int64_t cell)
{
    const mesh_index *nodes = &mesh->nodes[cell * mesh->nodes_per_cell];
    self->origin = mesh_point(mesh, nodes[0]);
    for (int n = 0; n < self->node_count; n++)
        self->offsets[n] = vec3_subtract(mesh_point(mesh, nodes[n]), self->origin);
    cell_map_update(self);
}

vec3 cell_map_middle(const cell_map *self, int slot)
{
    const cell_entity *entity = &self->shape->slots[slot];
    vec3 middle = {{0}};
    for (int c = 0; c < entity->shape->corner_count; c++)
        middle = vec3_add(middle, 1.0 / entity->shape->corner_count,
                          cell_corner_point(self->shape, entity->corners[c]));
    return middle;
}

/* The Lagrange polynomial of an equally spaced node is a product with a term for each barycentric
 * coordinate. This fills those terms, and their derivatives, for each place in the lattice. */
static void tabulate_terms(int order, double barycentric, double *values, double *slopes)
{
    values[0] = 1;
    slopes[0] = 0;
    for (int i = 0; i < order; i++) {
        const double root = (order * barycentric - i) / (i + 1);
        values[i + 1] = values[i] * root;
        slopes[i + 1] = slopes[i] * root + values[i] * order / (i + 1);
    }
}

/* The functions have poles beside the apex, so the map goes on linearly there. */
static vec3 apply_pyramid(const cell_map *self, vec3 reference, vec3 tangents[3])
{
    double collapsed[3];
    long double table[4 * MAX_PYRAMID_NODES];
    pyramid_collapse(reference.x, collapsed);
    pyramid_layered_basis(self->order, collapsed, table);
    vec3 sums[4] = {{{0}}};
    for (int d = 0; d < 4; d++)
        for (int n = 0; n < self->node_count; n++)
            sums[d] = vec3_add(sums[d], (double)table[d * self->node_count + n], self->layered[n]);
    for (int d = 0; d < 3; d++)
        tangents[d] = sums[d + 1];
    for (int d = 0; d < 2; d++)
        sums[0] =
            vec3_add(sums[0], reference.x[d] - collapsed[d] * (1 - collapsed[2]), tangents[d]);
    return sums[0];
}

vec3 cell_map_apply(const cell_map *self, vec3 reference, vec3 tangents[3])
{
    const cell_shape *shape = self->shape;
    if (shape->kind == CELL_PYRAMID)
        return apply_pyramid(self, reference, tangents);
    double barycentric[MAX_BARYCENTRIC] = {0};
    double values[MAX_BARYCENTRIC][ELSTAR_MAX_NODES], slopes[MAX_BARYCENTRIC][ELSTAR_MAX_NODES];
    const int count = cell_barycentric(shape, reference, 1, barycentric);
    for (int b = 0; b < count; b++)
        tabulate_terms(self->order, barycentric[b], values[b], slopes[b]);

    vec3 offset = {{0}}, partials[MAX_BARYCENTRIC] = {{{0}}};
    for (int n = 0; n < self->node_count; n++) {
        const int *at = self->lattice[n];
        double before[MAX_BARYCENTRIC + 1] = {1}, after = 1;
        for (int b = 0; b < count; b++)
            before[b + 1] = before[b] * values[b][at[b]];
        offset = vec3_add(offset, before[count], self->offsets[n]);
        for (int b = count - 1; b >= 0; b--) {
            partials[b] =
                vec3_add(partials[b], before[b] * slopes[b][at[b]] * after, self->offsets[n]);
            after *= values[b][at[b]];
        }
    }
    for (int f = 0, d = 0; f < shape->factor_count; f++)
        for (const int end = d + shape->factors[f]; d < end; d++)
            tangents[d] = vec3_subtract(partials[d], partials[shape->dimension + f]);
    return offset;
}

void dual_basis(int dimension, const vec3 tangents[3], vec3 gradients[3])
{
    for (int d = 0; d < dimension; d++) {
        const vec3 zero = {{0}};
        const vec3 first = dimension > 1 ? vec3_unit(tangents[(d + 1) % dimension]) : zero;
        const vec3 second =
            dimension > 2 ? vec3_unit(vec3_reject(tangents[(d + 2) % 3], first)) : zero;
        /* Twice, since the first pass loses digits in a sliver. */
        vec3 height = vec3_reject(vec3_reject(tangents[d], first), second);
        height = vec3_reject(vec3_reject(height, first), second);
        const double square = vec3_dot(height, height);
        gradients[d] = square > 0 ? vec3_scale(1 / square, height) : zero;
    }
}
