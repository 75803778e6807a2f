/* Gmsh's element types. */
#include "io/gmsh_element.h"

#include "mesh/conversion.h"

enum { MAX_ORDER = 10 };

/* [kind][edges only][order - 1], with 0 where there is none. */
/* clang-format off */
static const uint8_t NUMBERS[CELL_KINDS][2][MAX_ORDER] = {
    [CELL_POINT] =         {{15}},
    [CELL_LINE] =          {{1, 8, 26, 27, 28, 62, 63, 64, 65, 66}},
    [CELL_TRIANGLE] =      {{2, 9, 21, 23, 25, 42, 43, 44, 45, 46},
                            {0, 0, 20, 22, 24, 52, 53, 54, 55, 56}},
    [CELL_QUADRILATERAL] = {{3, 10, 36, 37, 38, 47, 48, 49, 50, 51},
                            {0, 16, 39, 40, 41, 57, 58, 59, 60, 61}},
    [CELL_TETRAHEDRON] =   {{4, 11, 29, 30, 31, 71, 72, 73, 74, 75},
                            {0, 0, 137, 32, 33, 79, 80, 81, 82, 83}},
    [CELL_HEXAHEDRON] =    {{5, 12, 92, 93, 94, 95, 96, 97, 98},
                            {0, 17, 99, 100, 101, 102, 103, 104, 105}},
    [CELL_PRISM] =         {{6, 13, 90, 91, 106, 107, 108, 109, 110},
                            {0, 18, 111, 112, 113, 114, 115, 116, 117}},
    [CELL_PYRAMID] =       {{7, 14, 118, 119, 120, 121, 122, 123, 124},
                            {0, 19, 125, 126, 127, 128, 129, 130, 131}}};
/* clang-format on */

void gmsh_tabulate_types(gmsh_type types[GMSH_TYPE_LIMIT])
{
    for (int type = 0; type < GMSH_TYPE_LIMIT; type++)
        types[type] = (gmsh_type){0};
    for (int kind = 0; kind < CELL_KINDS; kind++)
        for (int edges_only = 0; edges_only < 2; edges_only++)
            for (int order = 1; order <= MAX_ORDER; order++) {
                const cell_shape *shape = cell_shape_of_kind((cell_kind)kind);
                const int number = NUMBERS[kind][edges_only][order - 1];
                if (number)
                    types[number] =
                        (gmsh_type){shape, order, conversion_count_listed(shape, order, edges_only),
                                    edges_only};
            }
}
