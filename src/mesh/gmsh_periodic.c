/* Gets pairs of periodic nodes from Gmsh's $Periodic section.
 *
 * A Gmsh built without the ANN library, as Debian's is, lists no nodes for a pair of transfinite
 * surfaces. They are then matched by the affine map. */
#include <inttypes.h>
#include <math.h>

#include "mesh/gmsh_file.h"

/* Relative to the largest coordinate, as Gmsh's own tolerance is to the model's size. */
static const double MATCH_TOLERANCE = 1e-8;

/* An entity that is the image of its master. */
typedef struct periodic_entity {
    int dimension, tag, master;
    bool has_map;
    double map[4][4];
} periodic_entity;

typedef struct placed_node {
    double key; /* the distance along a direction that no grid has */
    double point[3];
    int64_t node;
} placed_node;

static elstar_status add_pair(gmsh_file *self, int64_t node, int64_t image)
{
    TRY(RESERVE(self->pairs, self->pair_capacity, 2 * self->pair_count + 2));
    self->pairs[2 * self->pair_count] = node;
    self->pairs[2 * self->pair_count++ + 1] = image;
    return ELSTAR_OK;
}

static elstar_status index_surface_nodes(gmsh_file *self)
{
    for (int64_t node = 0; node < self->node_tags.count; node++)
        if (self->nodes[node].surface)
            TRY(table_add(&self->surface_nodes, self->nodes[node].surface, node));
    for (int64_t e = 0; e < self->element_count; e++) {
        const gmsh_element *element = &self->elements[e];
        for (int n = 0; element->type->shape->dimension == 2 && n < element->type->node_count; n++)
            TRY(table_add(&self->surface_nodes, element->surface,
                          self->element_nodes[element->first + n]));
    }
    return ELSTAR_OK;
}

/* Moves the node by the map of `image`, unless that is NULL. */
static placed_node place_node(const gmsh_file *self, int64_t node, const periodic_entity *image)
{
    static const double direction[3] = {0.2071067811865, 0.3660254037844, 0.4268678150291};
    const double *x = self->nodes[node].point;
    placed_node placed = {.node = node};
    for (int axis = 0; axis < 3; axis++) {
        const double *row = image ? image->map[axis] : NULL;
        placed.point[axis] = row ? row[0] * x[0] + row[1] * x[1] + row[2] * x[2] + row[3] : x[axis];
        placed.key += direction[axis] * placed.point[axis];
    }
    return placed;
}

static bool coincide(const double *a, const double *b, double tolerance)
{
    return fabs(a[0] - b[0]) + fabs(a[1] - b[1]) + fabs(a[2] - b[2]) <= tolerance;
}

static int compare_keys(const void *a, const void *b)
{
    const double first = ((const placed_node *)a)->key, second = ((const placed_node *)b)->key;
    return (first > second) - (first < second);
}

/* Lists a surface's nodes by ascending key, and raises `*size` to their largest coordinate. */
static elstar_status sort_surface(const gmsh_file *self, int surface, const periodic_entity *image,
                                  placed_node **nodes, int64_t *count, double *size)
{
    int64_t capacity = 0;
    TRY(RESERVE(*nodes, capacity, 1));
    for (const table_entry *entry = table_find(&self->surface_nodes, surface); entry;
         entry = table_next(&self->surface_nodes, entry)) {
        const placed_node placed = place_node(self, entry->value, image);
        if (!isfinite(placed.key))
            return SCAN_FAIL(&self->input,
                             "periodic surface %d or its map has a number that is "
                             "not finite",
                             surface);
        for (int axis = 0; axis < 3; axis++)
            *size = MAX(fabs(placed.point[axis]), *size);
        TRY(RESERVE(*nodes, capacity, *count + 1));
        (*nodes)[(*count)++] = placed;
    }
    qsort(*nodes, (size_t)*count, sizeof **nodes, compare_keys);
    return ELSTAR_OK;
}

/* Nodes on the axis of a rotation belong to both surfaces, and are their own images. */
static elstar_status pair_axis(gmsh_file *self, const periodic_entity *image, double tolerance)
{
    if (image->map[0][0] + image->map[1][1] + image->map[2][2] == 3)
        return ELSTAR_OK;
    for (int64_t node = 0; node < self->node_tags.count; node++) {
        const placed_node moved = place_node(self, node, image);
        if (coincide(moved.point, self->nodes[node].point, tolerance))
            TRY(add_pair(self, node, node));
    }
    return ELSTAR_OK;
}

static elstar_status pair_by_map(gmsh_file *self, const periodic_entity *image)
{
    if (self->surface_nodes.count == 0)
        TRY(index_surface_nodes(self));
    SCOPED placed_node *moved = NULL, *targets = NULL;
    int64_t moved_count = 0, target_count = 0;
    double size = 0;
    TRY(sort_surface(self, image->master, image, &moved, &moved_count, &size));
    TRY(sort_surface(self, image->tag, NULL, &targets, &target_count, &size));
    const double tolerance = MATCH_TOLERANCE * size;
    const int64_t pairs_before = self->pair_count;
    for (int64_t m = 0, first = 0; m < moved_count; m++) {
        while (first < target_count && targets[first].key < moved[m].key - tolerance)
            first++;
        for (int64_t t = first; t < target_count && targets[t].key <= moved[m].key + tolerance; t++)
            if (coincide(moved[m].point, targets[t].point, tolerance)) {
                TRY(add_pair(self, targets[t].node, moved[m].node));
                break;
            }
    }
    if (target_count > 0 && self->pair_count == pairs_before)
        return SCAN_FAIL(&self->input,
                         "periodic surfaces %d and %d list no nodes, and none can be matched; put "
                         "both in physical groups, or read the mesh without periodicity",
                         image->tag, image->master);
    return pair_axis(self, image, tolerance);
}

static elstar_status read_entity(gmsh_file *self, periodic_entity *image)
{
    scanner *input = &self->input;
    TRY(gmsh_read_dimension(self, &image->dimension));
    TRY(scan_int(input, "a periodic entity's tag", &image->tag));
    TRY(scan_int(input, "the tag of its master", &image->master));
    int64_t length = 0;
    if (self->version == 2)
        length = scan_optional_word(input, "Affine") ? 16 : 0;
    else
        TRY(scan_size(input, "the length of the affine map", &length));
    if (length != 0 && length != 16)
        return SCAN_FAIL(input, "an affine map has 16 entries, not %" PRId64, length);
    image->has_map = length > 0;
    for (int i = 0; i < length; i++)
        TRY(scan_real(input, "an entry of the affine map", &image->map[i / 4][i % 4]));
    return ELSTAR_OK;
}

static elstar_status read_pair(gmsh_file *self)
{
    const table_entry *nodes[2];
    for (int end = 0; end < 2; end++) {
        int64_t tag = 0;
        TRY(scan_size(&self->input, "a periodic node", &tag));
        nodes[end] = table_find(&self->node_tags, tag);
    }
    /* Gmsh also lists the pairs of entities whose nodes it did not save. */
    return nodes[0] && nodes[1] ? add_pair(self, nodes[0]->value, nodes[1]->value) : ELSTAR_OK;
}

elstar_status gmsh_read_periodic(gmsh_file *self)
{
    self->periodic_place = self->input.item;
    if (self->node_tags.count == 0)
        return SCAN_FAIL(&self->input, "$Periodic must follow $Nodes");
    if (self->version == 4)
        scanner_begin_data(&self->input);
    int64_t entity_count = 0;
    TRY(scan_count(&self->input, "periodic entities", 4, &entity_count));
    for (int64_t e = 0; e < entity_count; e++) {
        periodic_entity image = {0};
        int64_t pair_count = 0;
        TRY(read_entity(self, &image));
        TRY(scan_count(&self->input, "periodic pairs", 2, &pair_count));
        for (int64_t pair = 0; pair < pair_count; pair++)
            TRY(read_pair(self));
        if (pair_count == 0 && image.dimension == 2 && image.has_map)
            TRY(pair_by_map(self, &image));
    }
    return ELSTAR_OK;
}
