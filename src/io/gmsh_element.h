/* Gmsh's element types. */
#ifndef ELSTAR_IO_GMSH_ELEMENT_H
#define ELSTAR_IO_GMSH_ELEMENT_H

#include "cell/cell.h"

enum { GMSH_TYPE_LIMIT = 138 };

typedef struct gmsh_type {
    const cell_shape *shape; /* NULL for a number that is no known type */
    int order, node_count;
    bool edges_only; /* it lists no nodes inside its faces and its interior */
} gmsh_type;

void gmsh_tabulate_types(gmsh_type types[GMSH_TYPE_LIMIT]);

#endif
