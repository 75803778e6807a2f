/* The nodes of tensor cells in element arrays, for kernels that work on one node at a time. */
#ifndef ELSTAR_CODELETS_CELL_NODE_H
#define ELSTAR_CODELETS_CELL_NODE_H

#include "codelets/kernel.h"

/* `count` cells in groups of `lanes`, each with n nodes per direction and `nodes` in all. */
struct cell_extents {
    int32_t count, lanes, dimension, n, nodes;
};

struct cell_node {
    int32_t start, width, lane; /* its group's first cell and size, and its cell in the group */
    int32_t n, nodes;
    int32_t index, place[3]; /* in the cell, and along each direction */
};

/* In lane 0 of the group that begins at cell `start`. */
ELSTAR_STAGE struct cell_node cell_node_at(struct cell_extents shape, int32_t start, int32_t index)
{
    struct cell_node node;
    node.start = start;
    node.width = shape.count - start < shape.lanes ? shape.count - start : shape.lanes;
    node.lane = 0;
    node.n = shape.n;
    node.nodes = shape.nodes;
    node.index = index;
    node.place[0] = index % shape.n;
    node.place[1] = index / shape.n % shape.n;
    node.place[2] = index / shape.n / shape.n;
    return node;
}

/* Counting all cells' nodes in the order of an array of one component. */
ELSTAR_STAGE struct cell_node cell_node_of_item(struct cell_extents shape, uint32_t item)
{
    const uint32_t per_group = (uint32_t)(shape.lanes * shape.nodes);
    const int32_t start = (int32_t)(item / per_group) * shape.lanes;
    const int32_t within = (int32_t)(item % per_group);
    const int32_t width = shape.count - start < shape.lanes ? shape.count - start : shape.lanes;
    struct cell_node node = cell_node_at(shape, start, within / width);
    node.lane = within % width;
    return node;
}

/* In an array of `items` values for each cell. */
ELSTAR_STAGE int64_t cell_entry(const struct cell_node *node, int32_t items, int32_t item)
{
    return (int64_t)node->start * items + (item * node->width + node->lane);
}

/* In an array of [component][node]. */
ELSTAR_STAGE int64_t node_entry(const struct cell_node *node, int32_t components, int32_t component)
{
    return cell_entry(node, components * node->nodes, component * node->nodes + node->index);
}

/* Between the entries of neighbouring nodes along direction r. */
ELSTAR_STAGE int32_t node_step(const struct cell_node *node, int r)
{
    return node->width * (r == 0 ? 1 : r == 1 ? node->n : node->n * node->n);
}

/* Of direction r's two sides, the one that the node is on, or -1. */
ELSTAR_STAGE int32_t node_side(const struct cell_node *node, int r)
{
    return node->place[r] == 0 ? 2 * r : node->place[r] == node->n - 1 ? 2 * r + 1 : -1;
}

/* In an array of [component][node of a side], for a side of direction r. */
ELSTAR_STAGE int64_t side_entry(const struct cell_node *node, int dimension, int r,
                                int32_t components, int32_t component)
{
    const int32_t nodes = dimension == 2 ? node->n : node->n * node->n;
    const int32_t index = node->place[r == 0 ? 1 : 0] + node->n * node->place[r == 2 ? 1 : 2];
    return cell_entry(node, components * nodes, component * nodes + index);
}

#endif
