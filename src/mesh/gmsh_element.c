/* Gmsh's element types, and the order of their nodes. */
#include "mesh/gmsh_element.h"

enum { POINT, LINE, TRIANGLE, QUADRILATERAL, TETRAHEDRON, HEXAHEDRON, PRISM, PYRAMID, SHAPE_COUNT };

/* clang-format off */
static const gmsh_shape SHAPES[SHAPE_COUNT] = {
    {"points",         0, 1, 0,  {15},                                       {0}},
    {"lines",          1, 2, 1,  {1, 8, 26, 27, 28, 62, 63, 64, 65, 66},     {0}},
    {"triangles",      2, 3, 3,  {2, 9, 21, 23, 25, 42, 43, 44, 45, 46},
                                 {0, 0, 20, 22, 24, 52, 53, 54, 55, 56}},
    {"quadrilaterals", 2, 4, 4,  {3, 10, 36, 37, 38, 47, 48, 49, 50, 51},
                                 {0, 16, 39, 40, 41, 57, 58, 59, 60, 61}},
    {"tetrahedra",     3, 4, 6,  {4, 11, 29, 30, 31, 71, 72, 73, 74, 75},
                                 {0, 0, 137, 32, 33, 79, 80, 81, 82, 83}},
    {"hexahedra",      3, 8, 12, {5, 12, 92, 93, 94, 95, 96, 97, 98},
                                 {0, 17, 99, 100, 101, 102, 103, 104, 105}},
    {"prisms",         3, 6, 9,  {6, 13, 90, 91, 106, 107, 108, 109, 110},
                                 {0, 18, 111, 112, 113, 114, 115, 116, 117}},
    {"pyramids",       3, 5, 8,  {7, 14, 118, 119, 120, 121, 122, 123, 124},
                                 {0, 19, 125, 126, 127, 128, 129, 130, 131}}};
/* clang-format on */

static int complete_node_count(int shape, int order)
{
    const int width = order + 1, triangle = width * (width + 1) / 2;
    switch (shape) {
    case TRIANGLE:
        return triangle;
    case TETRAHEDRON:
        return triangle * (width + 2) / 3;
    case PRISM:
        return triangle * width;
    case PYRAMID:
        return triangle * (2 * width + 1) / 3;
    default:
        return integer_power(width, SHAPES[shape].dimension);
    }
}

void gmsh_tabulate_types(gmsh_type types[GMSH_TYPE_LIMIT])
{
    for (int type = 0; type < GMSH_TYPE_LIMIT; type++)
        types[type] = (gmsh_type){0};
    for (int s = 0; s < SHAPE_COUNT; s++)
        for (int order = 1; order <= GMSH_MAX_ORDER; order++) {
            const gmsh_shape *shape = &SHAPES[s];
            if (shape->types[order - 1])
                types[shape->types[order - 1]] =
                    (gmsh_type){shape, order, complete_node_count(s, order)};
            if (shape->edge_types[order - 1])
                types[shape->edge_types[order - 1]] =
                    (gmsh_type){shape, order, shape->corners + shape->edges * (order - 1)};
        }
}

/* Gmsh's corners as a cell's; its edges and faces by Gmsh's corners. A face is given by its first
 * corner and that corner's two neighbours. */
static const int CORNERS[MAX_CORNERS] = {0, 1, 3, 2, 4, 5, 7, 6};
static const int QUADRILATERAL_EDGES[4][2] = {{0, 1}, {1, 2}, {2, 3}, {3, 0}};
static const int HEXAHEDRON_EDGES[12][2] = {{0, 1}, {0, 3}, {0, 4}, {1, 2}, {1, 5}, {2, 3},
                                            {2, 6}, {3, 7}, {4, 5}, {4, 7}, {5, 6}, {6, 7}};
static const int HEXAHEDRON_FACES[6][3] = {{0, 3, 1}, {0, 1, 4}, {0, 4, 3},
                                           {1, 2, 5}, {2, 3, 6}, {4, 5, 7}};

/* A grid of places: its first, and the step to the next along each direction. */
typedef struct lattice {
    int dimension, order, origin, steps[3];
} lattice;

static lattice lattice_inside(lattice grid)
{
    grid.order -= 2;
    grid.origin += grid.steps[0] + grid.steps[1] + grid.steps[2];
    return grid;
}

/* The edge or face that leads from Gmsh's corner ends[0] to each of the other `ends`. */
static lattice lattice_part(const lattice *grid, int dimension, const int *ends)
{
    int reach[3] = {0};
    for (int end = 0; end <= dimension; end++)
        for (int d = 0; d < 3; d++)
            reach[end] += (CORNERS[ends[end]] >> d & 1) * grid->steps[d];
    lattice part = {dimension, grid->order, grid->origin + grid->order * reach[0], {0}};
    for (int d = 0; d < dimension; d++)
        part.steps[d] = reach[d + 1] - reach[0];
    return part;
}

static int *list_inside_edge(const lattice *grid, const int ends[2], int *places)
{
    const lattice edge = lattice_part(grid, 1, ends);
    for (int i = 1; i < edge.order; i++)
        *places++ = edge.origin + i * edge.steps[0];
    return places;
}

/* Corners, edges, faces and interior; the last two as elements of two orders less. */
/* NOLINTNEXTLINE(misc-no-recursion): the order falls at each level */
static int *list_places(lattice grid, int *places)
{
    if (grid.order == 0)
        *places++ = grid.origin;
    if (grid.order <= 0)
        return places;
    for (int corner = 0; corner < 1 << grid.dimension; corner++)
        *places++ = lattice_part(&grid, 0, &corner).origin;
    if (grid.dimension == 1)
        return list_inside_edge(&grid, QUADRILATERAL_EDGES[0], places);
    for (int edge = 0; edge < (grid.dimension == 2 ? 4 : 12); edge++)
        places = list_inside_edge(
            &grid, grid.dimension == 2 ? QUADRILATERAL_EDGES[edge] : HEXAHEDRON_EDGES[edge],
            places);
    for (int face = 0; grid.dimension == 3 && face < 6; face++)
        places =
            list_places(lattice_inside(lattice_part(&grid, 2, HEXAHEDRON_FACES[face])), places);
    return list_places(lattice_inside(grid), places);
}

void gmsh_node_places(int dimension, int order, int *places)
{
    lattice grid = {.dimension = dimension, .order = order};
    for (int d = 0; d < dimension; d++)
        grid.steps[d] = integer_power(order + 1, d);
    list_places(grid, places);
}

/* The multilinear map of the corners, plus each edge's departure from it, fading linearly. */
void gmsh_blend_edges(int dimension, int order, const double *points, int node, double *point)
{
    for (int axis = 0; axis < dimension; axis++)
        point[axis] = points[axis];
    for (int along = -1; along < dimension; along++)
        for (int corner = 0; corner < 1 << dimension; corner++) {
            double weight = along < 0 ? 1 - dimension : 1;
            int source = 0;
            for (int d = 0, stride = 1; d < dimension; d++, stride *= order + 1) {
                const int index = node / stride % (order + 1), upper = corner >> d & 1;
                source += stride * (d == along ? index : upper * order);
                weight *= d == along ? upper : (double)(upper ? index : order - index) / order;
            }
            for (int axis = 0; axis < dimension; axis++)
                point[axis] += weight * (points[source * dimension + axis] - points[axis]);
        }
}
