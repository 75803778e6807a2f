/* Gmsh's element types. */
#ifndef ELSTAR_IO_GMSH_ELEMENT_H
#define ELSTAR_IO_GMSH_ELEMENT_H

#include "cell/cell.h"

enum { GMSH_MAX_ORDER = 10, GMSH_TYPE_LIMIT = 138, GMSH_PYRAMID = CELL_KINDS };

typedef struct gmsh_shape {
    int kind; /* a cell_kind, or GMSH_PYRAMID */
    int dimension, corners, edges;
    /* By order: with all nodes, and with those on edges only. 0 where there is none. */
    uint8_t types[GMSH_MAX_ORDER], edge_types[GMSH_MAX_ORDER];
} gmsh_shape;

typedef struct gmsh_type {
    const gmsh_shape *shape; /* NULL for a number that is no known type */
    int order, node_count;
} gmsh_type;

void gmsh_tabulate_types(gmsh_type types[GMSH_TYPE_LIMIT]);

/* NULL for a pyramid. */
static inline const cell_shape *gmsh_cell_shape(const gmsh_type *type)
{
    return type->shape->kind == GMSH_PYRAMID ? NULL
                                             : cell_shape_of_kind((cell_kind)type->shape->kind);
}

#endif
