/* The records that all versions of a Gmsh file share. */
#include "io/gmsh_file.h"

#include <inttypes.h>

void gmsh_file_clear(gmsh_file *self)
{
    for (int dimension = 0; dimension < 4; dimension++)
        table_clear(&self->entity_groups[dimension]);
    table_clear(&self->parents);
    table_clear(&self->bounding);
    table_clear(&self->node_tags);
    for (int64_t i = 0; i < self->name_count; i++)
        free(self->names[i].text);
    free(self->names);
    free(self->nodes);
    free(self->elements);
    free(self->element_nodes);
    free(self->memberships);
    free(self->periods);
    free(self->pairs);
}

elstar_status gmsh_read_dimension(gmsh_file *self, int *dimension)
{
    TRY(scan_int(&self->input, "a dimension", dimension));
    if (*dimension < 0 || *dimension > 3)
        return SCAN_FAIL(&self->input, "expected a dimension, but found %d", *dimension);
    return ELSTAR_OK;
}

elstar_status gmsh_skip_ints(gmsh_file *self, const char *what, int64_t count)
{
    int value = 0;
    for (int64_t i = 0; i < count; i++)
        TRY(scan_int(&self->input, what, &value));
    return ELSTAR_OK;
}

elstar_status gmsh_skip_reals(gmsh_file *self, const char *what, int64_t count)
{
    double value = 0;
    for (int64_t i = 0; i < count; i++)
        TRY(scan_real(&self->input, what, &value));
    return ELSTAR_OK;
}

elstar_status gmsh_read_node_tag(gmsh_file *self)
{
    const int64_t node = self->node_tags.count;
    int64_t tag = 0;
    TRY(scan_tag(&self->input, "a node's tag", &tag));
    if (table_find(&self->node_tags, tag))
        return SCAN_FAIL(&self->input, "node %" PRId64 " is defined twice", tag);
    if (node == MESH_INDEX_MAX)
        return SCAN_FAIL(&self->input, "a mesh has at most %d nodes", MESH_INDEX_MAX);
    TRY(RESERVE(self->nodes, self->node_capacity, node + 1));
    self->nodes[node] = (gmsh_node){.entity = 0};
    return table_add(&self->node_tags, tag, node);
}

elstar_status gmsh_read_point(gmsh_file *self, int64_t node)
{
    for (int axis = 0; axis < 3; axis++)
        TRY(scan_real(&self->input, "a coordinate", &self->nodes[node].point[axis]));
    return ELSTAR_OK;
}

elstar_status gmsh_read_type(gmsh_file *self, const gmsh_type **type)
{
    int number = 0;
    TRY(scan_int(&self->input, "an element type", &number));
    if (number < 0 || number >= GMSH_TYPE_LIMIT || !self->types[number].shape)
        return SCAN_FAIL(&self->input, "element type %d is not one that Elstar knows", number);
    *type = &self->types[number];
    return ELSTAR_OK;
}

elstar_status gmsh_read_element_nodes(gmsh_file *self, gmsh_element element)
{
    element.first = self->element_node_count;
    TRY(RESERVE(self->elements, self->element_capacity, self->element_count + 1));
    TRY(RESERVE(self->element_nodes, self->element_node_capacity,
                element.first + element.type->node_count));
    for (int n = 0; n < element.type->node_count; n++) {
        int64_t tag = 0;
        TRY(scan_tag(&self->input, "a node of an element", &tag));
        const table_entry *node = table_find(&self->node_tags, tag);
        if (!node)
            return SCAN_FAIL(&self->input,
                             "element %" PRId64 " has node %" PRId64
                             ", which no $Nodes before it defines",
                             element.tag, tag);
        self->element_nodes[self->element_node_count++] = (mesh_index)node->value;
    }
    self->elements[self->element_count++] = element;
    return ELSTAR_OK;
}

elstar_status gmsh_add_membership(gmsh_file *self, int group)
{
    TRY(RESERVE(self->memberships, self->membership_capacity, self->membership_count + 1));
    /* The sign only records that the entity was reversed. */
    self->memberships[self->membership_count++] =
        (gmsh_membership){self->element_count - 1, abs(group)};
    return ELSTAR_OK;
}
