/* Gmsh's element types. */
#include "io/gmsh_element.h"

/* clang-format off */
static const gmsh_shape SHAPES[CELL_KINDS] = {
    {CELL_POINT,         0, 1, 0,  {15},                                       {0}},
    {CELL_LINE,          1, 2, 1,  {1, 8, 26, 27, 28, 62, 63, 64, 65, 66},     {0}},
    {CELL_TRIANGLE,      2, 3, 3,  {2, 9, 21, 23, 25, 42, 43, 44, 45, 46},
                                   {0, 0, 20, 22, 24, 52, 53, 54, 55, 56}},
    {CELL_QUADRILATERAL, 2, 4, 4,  {3, 10, 36, 37, 38, 47, 48, 49, 50, 51},
                                   {0, 16, 39, 40, 41, 57, 58, 59, 60, 61}},
    {CELL_TETRAHEDRON,   3, 4, 6,  {4, 11, 29, 30, 31, 71, 72, 73, 74, 75},
                                   {0, 0, 137, 32, 33, 79, 80, 81, 82, 83}},
    {CELL_HEXAHEDRON,    3, 8, 12, {5, 12, 92, 93, 94, 95, 96, 97, 98},
                                   {0, 17, 99, 100, 101, 102, 103, 104, 105}},
    {CELL_PRISM,         3, 6, 9,  {6, 13, 90, 91, 106, 107, 108, 109, 110},
                                   {0, 18, 111, 112, 113, 114, 115, 116, 117}},
    {CELL_PYRAMID,       3, 5, 8,  {7, 14, 118, 119, 120, 121, 122, 123, 124},
                                   {0, 19, 125, 126, 127, 128, 129, 130, 131}}};
/* clang-format on */

void gmsh_tabulate_types(gmsh_type types[GMSH_TYPE_LIMIT])
{
    for (int type = 0; type < GMSH_TYPE_LIMIT; type++)
        types[type] = (gmsh_type){0};
    for (int s = 0; s < CELL_KINDS; s++)
        for (int order = 1; order <= GMSH_MAX_ORDER; order++) {
            const gmsh_shape *shape = &SHAPES[s];
            if (shape->types[order - 1])
                types[shape->types[order - 1]] = (gmsh_type){
                    shape, order, cell_node_count(cell_shape_of_kind(shape->kind), order)};
            if (shape->edge_types[order - 1])
                types[shape->edge_types[order - 1]] =
                    (gmsh_type){shape, order, shape->corners + shape->edges * (order - 1)};
        }
}
