/* The reference cells: their lattices of nodes, corners, sides and entities. */
#include "cell/cell.h"

#include <pthread.h>

/* The rest is worked out from the factors on first use. */
static cell_shape shapes[CELL_KINDS] = {
    [CELL_POINT] = {.name = "points"},
    [CELL_LINE] = {.name = "lines", .factors = {1}},
    [CELL_QUADRILATERAL] = {.name = "quadrilaterals", .factors = {1, 1}},
    [CELL_HEXAHEDRON] = {.name = "hexahedra", .factors = {1, 1, 1}},
    [CELL_TRIANGLE] = {.name = "triangles", .family = ELSTAR_SIMPLEX, .factors = {2}},
    [CELL_TETRAHEDRON] = {.name = "tetrahedra", .family = ELSTAR_SIMPLEX, .factors = {3}},
    [CELL_PRISM] = {.name = "prisms", .family = ELSTAR_PRISM, .factors = {2, 1}},
    [CELL_PYRAMID] = {.name = "pyramids", .family = ELSTAR_PYRAMID, .factors = {3}}};

int simplex_node_count(int dimension, int degree)
{
    int count = degree >= 0;
    for (int d = 1; d <= dimension; d++)
        count = count * (degree + d) / d;
    return count;
}

int simplex_node(int dimension, int degree, const int *at)
{
    int node = 0;
    for (int d = dimension - 1; d >= 0; degree -= at[d--]) {
        if (at[d] < 0 || at[d] > degree)
            return -1;
        node += simplex_node_count(d + 1, degree) - simplex_node_count(d + 1, degree - at[d]);
    }
    return node;
}

void simplex_node_place(int dimension, int degree, int node, int *barycentric)
{
    for (int d = dimension; d > 0; d--)
        for (barycentric[d] = 0; node >= simplex_node_count(d - 1, degree); barycentric[d]++)
            node -= simplex_node_count(d - 1, degree--);
    barycentric[0] = degree;
}

static int pyramid_node_count(int degree)
{
    return degree < 0 ? 0 : (degree + 1) * (degree + 2) * (2 * degree + 3) / 6;
}

static int pyramid_node(int degree, const int at[3])
{
    const int last = degree - at[2];
    if (MIN(MIN(at[0], at[1]), at[2]) < 0 || MAX(at[0], at[1]) > last)
        return -1;
    return pyramid_node_count(degree) - pyramid_node_count(last) + at[0] + (last + 1) * at[1];
}

static void locate_in_pyramid(int degree, int node, int at[3], int *depths)
{
    int width = degree + 1;
    for (; width > 1 && node >= width * width; width--)
        node -= width * width;
    depths[0] = at[0] = node % width;
    depths[1] = width - 1 - at[0];
    depths[2] = at[1] = node / width;
    depths[3] = width - 1 - at[1];
    depths[4] = at[2] = degree + 1 - width;
}

int cell_node_count(const cell_shape *shape, int degree)
{
    if (shape->kind == CELL_PYRAMID)
        return pyramid_node_count(degree);
    int count = 1;
    for (int f = 0; f < shape->factor_count; f++)
        count *= simplex_node_count(shape->factors[f], degree);
    return count;
}

int cell_inner_count(const cell_shape *shape, int degree)
{
    if (shape->kind == CELL_PYRAMID)
        return pyramid_node_count(cell_inner_degree(shape, 0, degree));
    int count = 1;
    for (int f = 0; f < shape->factor_count; f++)
        count *=
            simplex_node_count(shape->factors[f], simplex_inner_degree(shape->factors[f], degree));
    return count;
}

int cell_node(const cell_shape *shape, int degree, const int at[3])
{
    if (shape->kind == CELL_PYRAMID)
        return pyramid_node(degree, at);
    int node = 0;
    for (int f = 0, stride = 1; f < shape->factor_count; at += shape->factors[f++]) {
        const int own = simplex_node(shape->factors[f], degree, at);
        if (own < 0)
            return -1;
        node += stride * own;
        stride *= simplex_node_count(shape->factors[f], degree);
    }
    return node;
}

/* Also fills depths[side] with the node's distance from each side. */
static void locate(const cell_shape *shape, int degree, int node, int at[3], int *depths)
{
    if (shape->kind == CELL_PYRAMID) {
        locate_in_pyramid(degree, node, at, depths);
        return;
    }
    at[0] = at[1] = at[2] = 0;
    for (int f = 0; f < shape->factor_count; f++) {
        const int count = simplex_node_count(shape->factors[f], degree);
        int barycentric[4] = {0};
        simplex_node_place(shape->factors[f], degree, node % count, barycentric);
        node /= MAX(count, 1);
        for (int d = 1; d <= shape->factors[f]; d++)
            *at++ = *depths++ = barycentric[d];
        *depths++ = barycentric[0];
    }
}

void cell_node_place(const cell_shape *shape, int degree, int node, int at[3])
{
    int depths[MAX_SIDES];
    locate(shape, degree, node, at, depths);
}

/* A bit for each side that the node lies on. */
static unsigned sides_at(const cell_shape *shape, int degree, int node)
{
    int at[3], depths[MAX_SIDES] = {0};
    locate(shape, degree, node, at, depths);
    unsigned sides = 0;
    for (int side = 0; side < shape->side_count; side++)
        sides |= (unsigned)(depths[side] == 0) << side;
    return sides;
}

int cell_corner_node(const cell_shape *shape, int degree, int corner)
{
    int at[3];
    cell_node_place(shape, 1, corner, at);
    return cell_node(shape, degree, (int[3]){degree * at[0], degree * at[1], degree * at[2]});
}

int cell_find_slot(const cell_shape *shape, unsigned mask)
{
    int slot = 0;
    while (slot + 1 < shape->slot_count && shape->slots[slot].mask != mask)
        slot++;
    return slot;
}

int cell_node_slot(const cell_shape *shape, int degree, int node)
{
    const unsigned sides = sides_at(shape, degree, node);
    unsigned mask = shape->slots[shape->interior_slot].mask;
    for (int side = 0; side < shape->side_count; side++)
        if (sides >> side & 1)
            mask &= shape->slots[shape->sides[side].slot].mask;
    return cell_find_slot(shape, mask);
}

void cell_side_nodes(const cell_shape *shape, int degree, int side, bool outward, int *nodes)
{
    const cell_side *own = &shape->sides[side];
    const int orientation = outward && own->faces_inward ? own->shape->orientations[1] : 0;
    for (int node = 0, count = 0; node < cell_node_count(shape, degree); node++)
        if (sides_at(shape, degree, node) >> side & 1)
            nodes[orientation_apply(orientation, degree + 1, count++)] = node;
}

int cell_find_orientation(const cell_shape *shape, const int *images)
{
    for (int i = 0; i < shape->orientation_count; i++) {
        bool fits = true;
        for (int corner = 0; corner < shape->corner_count; corner++)
            fits &= orientation_apply(shape->orientations[i], 2, corner) == images[corner];
        if (fits)
            return shape->orientations[i];
    }
    return -1;
}

int tensor_side_node(int width, int side, int node)
{
    const int stride = integer_power(width, side / 2);
    return node % stride + stride * ((side % 2) * (width - 1) + width * (node / stride));
}

/* The corners of each slot: the base's as in a quadrilateral, then each of those with the apex. */
static const unsigned PYRAMID_SLOTS[] = {0x01, 0x03, 0x02, 0x05, 0x0f, 0x0a, 0x04, 0x0c, 0x08, 0x11,
                                         0x13, 0x12, 0x15, 0x1f, 0x1a, 0x14, 0x1c, 0x18, 0x10};

static void tabulate_counts(cell_shape *shape)
{
    shape->corner_count = shape->slot_count = 1;
    for (int f = 0; f < 3 && shape->factors[f]; f++) {
        for (int d = 1; d <= shape->factors[f]; d++)
            shape->direction_corners[shape->dimension++] = d * shape->corner_count;
        shape->factor_count++;
        shape->corner_count *= shape->factors[f] + 1;
        shape->side_count += shape->factors[f] + 1;
        shape->slot_count *= (2 << shape->factors[f]) - 1;
    }
    if (shape->kind == CELL_PYRAMID) {
        shape->corner_count = shape->side_count = 5;
        shape->slot_count = sizeof PYRAMID_SLOTS / sizeof *PYRAMID_SLOTS;
        shape->direction_corners[2] = 4;
    }
    const int counts[CELL_KINDS] = {
        [CELL_LINE] = 2, [CELL_QUADRILATERAL] = SQUARE_ORIENTATIONS, [CELL_TRIANGLE] = 6};
    shape->orientation_count = MAX(counts[shape->kind], 1);
    for (int i = 1; i < shape->orientation_count; i++)
        shape->orientations[i] = shape->kind == CELL_TRIANGLE ? FLIP_TRIANGLE + i - 1 : i;
}

/* An entity takes some corners of each factor. Counting those sets in Gray's code puts a line's
 * interior between its ends. */
static unsigned corners_of_product(const cell_shape *shape, int slot, int *dimension)
{
    unsigned sets[3] = {0}, mask = 0;
    for (int f = 0, rest = slot; f < shape->factor_count; f++) {
        const int set_count = (2 << shape->factors[f]) - 1;
        const unsigned rank = (unsigned)(rest % set_count + 1);
        sets[f] = rank ^ rank >> 1;
        *dimension += __builtin_popcount(sets[f]) - 1;
        rest /= set_count;
    }
    for (int corner = 0; corner < shape->corner_count; corner++) {
        bool touches = true;
        for (int f = 0, rest = corner; f < shape->factor_count; rest /= shape->factors[f++] + 1)
            touches &= sets[f] >> rest % (shape->factors[f] + 1) & 1;
        mask |= (unsigned)touches << corner;
    }
    return mask;
}

static void tabulate_slot(cell_shape *shape, int slot)
{
    cell_entity *entity = &shape->slots[slot];
    int dimension = 0, count = 0;
    entity->mask = shape->kind == CELL_PYRAMID ? PYRAMID_SLOTS[slot]
                                               : corners_of_product(shape, slot, &dimension);
    for (int corner = 0; corner < shape->corner_count; corner++)
        if (entity->mask >> corner & 1)
            entity->corners[count++] = corner;
    if (shape->kind == CELL_PYRAMID)
        dimension = count - 1 - (count > 3);
    for (int kind = 0; kind < CELL_KINDS; kind++)
        if (shapes[kind].dimension == dimension && shapes[kind].corner_count == count)
            entity->shape = &shapes[kind];
    if (dimension == 0)
        shape->corner_slots[entity->corners[0]] = slot;
    if (dimension == shape->dimension)
        shape->interior_slot = slot;
}

/* It does if the way into the cell and the side's directions form a right-handed frame. */
static bool faces_inward(const cell_shape *shape, const cell_side *side)
{
    int m[3][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, origin[3];
    cell_node_place(shape, 1, side->corners[0], origin);
    for (int d = 0; d < shape->dimension; d++) {
        const int corner = d == 0 ? __builtin_ctz(~shape->slots[side->slot].mask)
                                  : side->corners[side->shape->direction_corners[d - 1]];
        cell_node_place(shape, 1, corner, m[d]);
        for (int axis = 0; axis < 3; axis++)
            m[d][axis] -= origin[axis];
    }
    int volume = 0;
    for (int i = 0; i < 3; i++)
        volume += m[0][i] *
                  (m[1][(i + 1) % 3] * m[2][(i + 2) % 3] - m[1][(i + 2) % 3] * m[2][(i + 1) % 3]);
    return volume > 0;
}

static void tabulate_side(cell_shape *shape, int number)
{
    cell_side *side = &shape->sides[number];
    unsigned mask = 0;
    for (int corner = 0; corner < shape->corner_count; corner++)
        mask |= (sides_at(shape, 1, corner) >> number & 1) << corner;
    side->slot = cell_find_slot(shape, mask);
    side->shape = shape->slots[side->slot].shape;
    side->corners = shape->slots[side->slot].corners;
    side->faces_inward = faces_inward(shape, side);
    for (int slot = 0; slot < side->shape->slot_count; slot++) {
        mask = 0;
        for (int c = 0; c < side->shape->corner_count; c++)
            mask |= (side->shape->slots[slot].mask >> c & 1) << side->corners[c];
        side->slots[slot] = cell_find_slot(shape, mask);
    }
}

static void tabulate_shapes(void)
{
    for (int kind = 0; kind < CELL_KINDS; kind++) {
        shapes[kind].kind = (cell_kind)kind;
        tabulate_counts(&shapes[kind]);
    }
    for (int kind = 0; kind < CELL_KINDS; kind++)
        for (int slot = 0; slot < shapes[kind].slot_count; slot++)
            tabulate_slot(&shapes[kind], slot);
    for (int kind = 0; kind < CELL_KINDS; kind++)
        for (int side = 0; side < shapes[kind].side_count; side++)
            tabulate_side(&shapes[kind], side);
}

const cell_shape *cell_shape_of_kind(cell_kind kind)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, tabulate_shapes);
    return &shapes[kind];
}

const cell_shape *cell_shape_of(elstar_shape family, int dimension)
{
    if (family == ELSTAR_PRISM || family == ELSTAR_PYRAMID)
        return dimension == 3
                   ? cell_shape_of_kind(family == ELSTAR_PRISM ? CELL_PRISM : CELL_PYRAMID)
                   : NULL;
    if (family == ELSTAR_SIMPLEX && dimension > 1)
        return cell_shape_of_kind(dimension == 2 ? CELL_TRIANGLE : CELL_TETRAHEDRON);
    return cell_shape_of_kind((cell_kind)dimension);
}
