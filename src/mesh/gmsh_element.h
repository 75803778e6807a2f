/* Gmsh's element types, and the order of their nodes. */
#ifndef ELSTAR_MESH_GMSH_ELEMENT_H
#define ELSTAR_MESH_GMSH_ELEMENT_H

#include "mesh/cell.h"

enum { GMSH_MAX_ORDER = 10, GMSH_TYPE_LIMIT = 138 };

typedef struct gmsh_shape {
    const char *name; /* in the plural */
    int dimension, corners, edges;
    /* By order: with all nodes, and with those on edges only. 0 where there is none. */
    uint8_t types[GMSH_MAX_ORDER], edge_types[GMSH_MAX_ORDER];
} gmsh_shape;

typedef struct gmsh_type {
    const gmsh_shape *shape; /* NULL for a number that is no known type */
    int order, node_count;
} gmsh_type;

void gmsh_tabulate_types(gmsh_type types[GMSH_TYPE_LIMIT]);

/* True of points, lines, quadrilaterals and hexahedra. */
static inline bool gmsh_shape_is_tensor(const gmsh_shape *shape)
{
    return shape->corners == 1 << shape->dimension;
}

/* For each node of a complete tensor element, in Gmsh's order, its place in a cell. An element with
 * nodes on its edges only has the first of these. */
void gmsh_node_places(int dimension, int order, int *places);

/* Given points[node][dimension] on a cell's edges, computes that at another node as the element
 * with nodes on its edges only does. */
void gmsh_blend_edges(int dimension, int order, const double *points, int node, double *point);

#endif
