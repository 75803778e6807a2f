/* A cell's basis at the points of one of its sides. */
#include "space/side_basis.h"

#include "base/parallel.h"
#include "mesh/cell_function.h"

/* In the coordinates of cell_map.h, whose edges are half as long as a basis's. */
struct side_frame {
    vec3 origin, edges[2];
};

static struct side_frame find_frame(const cell_shape *cell, int side)
{
    const cell_side *own = &cell->sides[side];
    struct side_frame frame = {.origin = cell_corner_point(cell, own->corners[0])};
    for (int d = 0; d < own->shape->dimension; d++)
        frame.edges[d] = vec3_subtract(
            cell_corner_point(cell, own->corners[own->shape->direction_corners[d]]), frame.origin);
    return frame;
}

void side_reference_area(const cell_shape *cell, int side, double area[3])
{
    const struct side_frame frame = find_frame(cell, side);
    const vec3 normal = cell->dimension == 3   ? vec3_cross(frame.edges[0], frame.edges[1])
                        : cell->dimension == 2 ? (vec3){{frame.edges[0].x[1], -frame.edges[0].x[0]}}
                                               : (vec3){{1}};
    double inward = 0;
    for (int corner = 0; corner < cell->corner_count; corner++)
        inward += vec3_dot(normal, vec3_subtract(cell_corner_point(cell, corner), frame.origin));
    for (int d = 0; d < 3; d++)
        area[d] = inward > 0 ? -normal.x[d] : normal.x[d];
}

static void place_points(struct side_frame frame, const cell_points *points, vec3 *places,
                         double *weights)
{
    const int dimension = points->shape->dimension;
    for (int q = 0; q < points->count; q++) {
        const vec3 on_side = cell_points_place(points, q, &weights[q]);
        weights[q] *= 1 << dimension; /* a basis's edges have length 2 */
        places[q] = vec3_add(vec3_add(frame.origin, on_side.x[0], frame.edges[0]), on_side.x[1],
                             frame.edges[1]);
    }
}

struct tabulation {
    const cell_shape *cell;
    elstar_rule node_rule;
    int degree, count;
    const vec3 *places;
    double *table; /* [value or direction][point][node] */
};

/* A cell's function has three components, so this does three nodes at a time. */
static elstar_status tabulate(void *data, struct stretch own)
{
    const struct tabulation *self = data;
    __attribute__((cleanup(cell_function_clear))) cell_function function = {0};
    TRY(cell_function_begin(&function, self->cell, self->node_rule, self->degree));
    const int64_t nodes = function.map.node_count, count = self->count;
    for (int64_t first = own.begin; first < own.end; first += 3) {
        for (int n = 0; n < nodes; n++)
            function.values[n] = (vec3){{n == first, n == first + 1, n == first + 2}};
        cell_function_update(&function);
        for (int q = 0; q < count; q++) {
            vec3 slopes[3];
            const vec3 value = vec3_add(function.map.origin, 1,
                                        cell_function_apply(&function, self->places[q], slopes));
            for (int k = 0; k < 3 && first + k < own.end; k++) {
                self->table[q * nodes + first + k] = value.x[k];
                for (int d = 0; d < self->cell->dimension; d++)
                    self->table[((d + 1) * count + q) * nodes + first + k] = slopes[d].x[k] / 2;
            }
        }
    }
    return ELSTAR_OK;
}

elstar_status side_basis_create(elstar_runtime *runtime, const cell_shape *cell, int side,
                                const cell_points *points, elstar_rule node_rule, int degree,
                                elstar_basis **basis)
{
    const int nodes = cell_node_count(cell, degree), count = points->count;
    REQUIRE(nodes <= ELSTAR_MAX_DENSE_NODES,
            "a side can see the gradient and the size of a cell with up to %d nodes, and %s of "
            "degree %d have %d",
            ELSTAR_MAX_DENSE_NODES, cell->name, degree, nodes);
    SCOPED vec3 *places = NULL;
    SCOPED double *table = NULL, *weights = NULL;
    TRY(ALLOCATE(places, count));
    TRY(ALLOCATE(weights, count));
    TRY(ALLOCATE(table, (cell->dimension + 1) * count * nodes));
    place_points(find_frame(cell, side), points, places, weights);
    /* Other shapes invert a matrix for each function that they begin. */
    if (degree > 0)
        TRY(parallel_for(nodes, cell->family == ELSTAR_TENSOR ? 12 : nodes, tabulate,
                         &(struct tabulation){cell, node_rule, degree, count, places, table}));
    for (int q = 0; degree == 0 && q < count; q++)
        table[q] = 1;
    return elstar_basis_create_dense(
        runtime,
        ELSTAR_OPTIONS(elstar_dense_basis_options, .dimension = cell->dimension, .nodes = nodes,
                       .points = count, .values = table, .gradients = &table[count * nodes],
                       .weights = weights),
        basis);
}
