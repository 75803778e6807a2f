/* Gmsh's element types. */
#ifndef ELSTAR_IO_GMSH_ELEMENT_H
#define ELSTAR_IO_GMSH_ELEMENT_H

#include "cell/cell.h"

enum { GMSH_MAX_ORDER = 10, GMSH_TYPE_LIMIT = 138 };

typedef struct gmsh_shape {
    cell_kind kind;
    int dimension, corners, edges;
    /* By order: with all nodes, and with those on edges only. 0 where there is none. */
    uint8_t types[GMSH_MAX_ORDER], edge_types[GMSH_MAX_ORDER];
} gmsh_shape;

typedef struct gmsh_type {
    const gmsh_shape *shape; /* NULL for a number that is no known type */
    int order, node_count;
} gmsh_type;

void gmsh_tabulate_types(gmsh_type types[GMSH_TYPE_LIMIT]);

static inline const cell_shape *gmsh_cell_shape(const gmsh_type *type)
{
    return cell_shape_of_kind(type->shape->kind);
}

#endif
